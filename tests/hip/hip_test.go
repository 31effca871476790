// Package hip_test builds HIP, C++ and Python on Bazel 7, and runs them on the simulator. Its parts share one Bazel server.
package hip_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

const simulate = "--config=simulate"

func TestHIP(t *testing.T) {
	w := workspace.NewForHIP(t)
	w.CopyExample(t, "hip_library")
	t.Run("the library example", func(t *testing.T) { libraryExample(t, w) })
	w.Copy(t, "cases", "testdata")
	testenv.Must(t, os.Rename(w.Path("cases/BUILD.in"), w.Path("cases/BUILD.bazel")))
	t.Run("edits", func(t *testing.T) { edits(t, w) })
	t.Run("attributes and findings", func(t *testing.T) { attributesAndFindings(t, w) })
	w.CopyExample(t, "runfiles")
	t.Run("the runfiles example", func(t *testing.T) { runfilesExample(t, w) })
	t.Run("LLVM alone", func(t *testing.T) {
		const noHIP = "--repo_env=RULES_ROCM_HIP="
		w.Build(t, noHIP, "//:fused", "//:saxpy")
		w.Fail(t, []string{"build", noHIP, "//cases:scale"}, "lacks HIP's headers", "device libraries", "RULES_ROCM_HIP")
	})
}

func libraryExample(t *testing.T, w *workspace.Workspace) {
	actions := w.Build(t, "//:rows_test")
	if diff := cmp.Diff(map[string]int{"RocmCompileDevice": 2 * 2, "RocmBundle": 2, "RocmCompileHost": 2}, actions.Counts()); diff != "" {
		t.Errorf("two sources for two GPUs (-want +got):\n%s", diff)
	}
	if runners := actions.Runners(); len(runners) != 1 || runners["linux-sandbox"]+runners["processwrapper-sandbox"] == 0 {
		t.Errorf("the actions ran in %v", runners)
	}

	// This program is linked against the real runtime, whose place hipsim takes.
	hipsim := exec.Command(testenv.Built(t, "HIPSIM"), "--llvm="+testenv.LLVM(t), "--target=gfx90a", w.Path("bazel-bin/rows_test"))
	if output := workspace.Output(t, hipsim); output != "softmax and gelu are right\n" {
		t.Errorf("on gfx90a: %s", output)
	}
	w.Expect(t, []string{"test", simulate, "--test_output=all", "//:rows_test"}, "softmax and gelu are right")
}

func edits(t *testing.T, w *workspace.Workspace) {
	expect := func(edit string, want ...string) {
		t.Helper()
		var got []string
		actions := w.Build(t, simulate, "//cases:scale", "//cases:code")
		for _, output := range append(actions.Outputs("RocmCompile"), actions.Outputs("RocmCompileDevice")...) {
			if !strings.HasSuffix(output, ".unread") {
				got = append(got, strings.Replace(strings.TrimPrefix(output, "bazel-bin/cases/"), "/package/", "/", 1))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("device code compiled after %s (-want +got):\n%s", edit, diff)
		}
	}
	expect("nothing", "_code/gfx942/code.hip.s", "_scale/gfx942/other.cc.co", "_scale/gfx942/scale.hip.co")
	w.Replace(t, "cases/include/a $b/factor.h", "Factor", "The factor")
	expect("an edit of a dependency's header", "_code/gfx942/code.hip.s", "_scale/gfx942/scale.hip.co")
	w.Replace(t, "cases/include/unused.h", "Nothing", "No source")
	expect("an edit of a header that nothing includes")
	w.Replace(t, "cases/BUILD.bazel", `TARGETS = ["gfx942"]`, `TARGETS = ["gfx942", "gfx1100"]`)
	expect("adding a GPU target", "_code/gfx1100/code.hip.s", "_scale/gfx1100/other.cc.co", "_scale/gfx1100/scale.hip.co")
}

func attributesAndFindings(t *testing.T, w *workspace.Workspace) {
	w.Expect(t, []string{"run", simulate, "//cases:main"}, "scaled to 21", "built for gfx942, to be simulated")
	// The program ignores HIP's statuses, and returns 0.
	w.Fail(t, []string{"run", simulate, "//cases:main", "--", "overrun"}, "scaled to", "hipsim:", "scaleKernel")
}

func runfilesExample(t *testing.T, w *workspace.Workspace) {
	w.Expect(t, []string{"run", simulate, "//:linear"}, "the layer is right")
	w.Expect(t, []string{"run", simulate, "//:serve"}, "TensileLibrary_lazy_gfx942.dat", "saxpy gives [12.0, 24.0, 36.0]")
	w.Expect(t, []string{"test", simulate, "--test_output=all", "--test_arg=-quick", "//:fused_test"}, "2 of 2 kernels and 2 of 2 cases passed")

	// A copy runs elsewhere, on the library's other GPU.
	copied := t.TempDir()
	workspace.Output(t, exec.Command("cp", "-rL", w.Path("bazel-bin/linear"), w.Path("bazel-bin/linear.runfiles"), copied))
	testenv.Must(t, os.Remove(filepath.Join(copied, "linear.runfiles/MANIFEST")))
	program := exec.Command(filepath.Join(copied, "linear"))
	program.Dir, program.Env = "/", []string{"RULES_ROCM_HIPSIM_FLAGS=--target=gfx90a"}
	if output := workspace.Output(t, program); output != "the layer is right\n" {
		t.Errorf("the copy printed %s", output)
	}
}
