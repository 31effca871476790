// Package slow_test holds the tests of rocm_library that need a second Bazel server, a remote worker or rocWMMA.
package slow_test

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/servers"
	"rules_rocm/tests/internal/workspace"
)

// Debug information is where a path would most likely stay.
func TestTwoCheckoutsAndRemoteExecutionGiveTheSameBytes(t *testing.T) {
	address := servers.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	servers.Start(t, address, exec.Command(workspace.Install(t, "bazel_worker.sh"), "--listen_port="+port, "--work_path="+t.TempDir(), "--cas_path="+t.TempDir()))
	remote := []string{"--remote_executor=grpc://" + address, "--spawn_strategy=remote", "--remote_download_all"}

	var results []string
	for _, flags := range [][]string{nil, remote} {
		w := workspace.NewForHIP(t)
		w.CopyExample(t, "hip_library")
		flags = append(flags, "--config=simulate", "--compilation_mode=dbg", "//:rows", "//:rows_test")
		actions := w.Build(t, flags...)
		if isRemote := actions.Runners()["remote"] == len(actions); len(actions) == 0 || isRemote != (results != nil) {
			t.Errorf("with %q the actions ran in %v", flags, actions.Runners())
		}
		w.Expect(t, append([]string{"test", "--test_output=all"}, flags...), "softmax and gelu are right")
		results = append(results, t.TempDir())
		// Under remote execution, Bazel keeps its lists of arguments and of unread headers in memory.
		workspace.Output(t, exec.Command("sh", "-c", `cd "$0" && find -L _rows librows*.a rows_test -type f ! -name '*.params' ! -name '*.unread' -exec cp -L --parents {} "$1" \;`,
			w.Path("bazel-bin"), results[len(results)-1]))
	}
	workspace.SameFiles(t, results[0], results[1])
}

func TestRocWMMAsDLRMAgreesWithOurs(t *testing.T) {
	w := workspace.NewForHIP(t)
	w.CopyExample(t, "hip_library")
	w.Copy(t, "dlrm", "testdata")
	w.Copy(t, "dlrm/rocwmma", testenv.Data(t, "rocwmma"))
	testenv.Must(t, os.Rename(w.Path("dlrm/BUILD.in"), w.Path("dlrm/BUILD.bazel")))
	// This release of rocWMMA does not compile with HIP 7's headers.
	hip := "--repo_env=RULES_ROCM_HIP=" + workspace.Install(t, "hip.sh", "6.4.3")
	output := w.Run(t, "run", hip, "--config=simulate", "--@rules_rocm//rules:targets=gfx942", "//dlrm:compare")
	t.Log(output)
	// The sample's own main checks three results, and so does the comparison.
	if strings.Count(output, "PASSED!") != 3 || strings.Count(output, " agrees") != 3 {
		t.Error("some result is wrong")
	}
}
