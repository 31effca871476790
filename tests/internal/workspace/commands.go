package workspace

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// Command returns a Bazel command that has not started.
func (w *Workspace) Command(tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	startup := []string{"--output_base=" + w.OutputBase, "--nohome_rc", "--max_idle_secs=600"}
	if w.uncached {
		// bazelw's own setting would override one in the workspace's .bazelrc.
		args = slices.Insert(slices.Clone(args), 1, "--disk_cache=")
	}
	cmd := exec.Command(testenv.Built(tb, "BAZELW"), append(startup, args...)...)
	cmd.Dir = w.Dir
	cmd.Env = append(os.Environ(), "USE_BAZEL_VERSION="+w.BazelVersion, "RULES_ROCM_HIPBLASLT=", "RULES_ROCM_REGISTRY=local")
	return cmd
}

// Run runs a Bazel command that must succeed, and returns what it printed.
func (w *Workspace) Run(tb testing.TB, args ...string) string {
	tb.Helper()
	return Output(tb, w.Command(tb, args...))
}

// Expect runs a Bazel command that must succeed and print each of the messages.
func (w *Workspace) Expect(tb testing.TB, args []string, messages ...string) {
	tb.Helper()
	wantMessages(tb, args, w.Run(tb, args...), messages)
}

// Fail runs a Bazel command that must fail and print each of the messages.
func (w *Workspace) Fail(tb testing.TB, args []string, messages ...string) {
	tb.Helper()
	output, err := w.Command(tb, args...).CombinedOutput()
	if err == nil {
		tb.Fatalf("bazel %q succeeded:\n%s", args, output)
	}
	wantMessages(tb, args, string(output), messages)
}

func wantMessages(tb testing.TB, args []string, output string, messages []string) {
	tb.Helper()
	for _, message := range messages {
		if !strings.Contains(output, message) {
			tb.Errorf("bazel %q did not say %q:\n%s", args, message, output)
		}
	}
}

// ServerPID returns the process ID of the workspace's Bazel server, which it starts if need be.
func (w *Workspace) ServerPID(tb testing.TB) int {
	tb.Helper()
	output, err := w.Command(tb, "info", "server_pid").Output()
	testenv.Must(tb, err)
	pid, err := strconv.Atoi(string(bytes.TrimSpace(output)))
	testenv.Must(tb, err)
	return pid
}

// Output runs a command that must succeed, and returns what it printed.
func Output(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}
