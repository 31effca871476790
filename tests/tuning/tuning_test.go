// Package tuning_test uses rocm_tuning from another module, with the simulator in place of a GPU.
package tuning_test

import (
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

const build = `load("@rules_rocm//rules:defs.bzl", "rocm_tuning", "tensile_library")
rocm_tuning(name = "tune", shapes = ["my shapes.csv"], targets = ["gfx942"], type = "f32", candidates = 2, out = "it's tuned")
tensile_library(name = "winners", srcs = glob(["it's tuned/*.yaml"], allow_empty = True), targets = ["gfx942"], strict = True)
rocm_tuning(name = "two_gpus", shapes = ["my shapes.csv"], targets = ["gfx942", "gfx950"])
rocm_tuning(name = "outside", shapes = ["my shapes.csv"], targets = ["gfx942"], out = "a/../../b")
`

func TestRunWritesTheWinnersIntoTheSourceTree(t *testing.T) {
	w := workspace.New(t)
	w.AddPrebuilt(t, "HIPBLASLT_TOOL", "simulator/cmd/hipblaslt")
	w.Write(t, "model/BUILD.bazel", build)
	w.Write(t, "model/my shapes.csv", "M,N,K\n40,24,64\n64,1,256\n")
	install := testenv.HipBLASLtRelease(t, "7.2.4", "RULES_ROCM_HIPBLASLT_7_2")
	printed := w.Run(t, "run", "//model:tune", "--", "--gpu=false", "--install="+install)
	winners := w.Read(t, "model/it's tuned/gfx942_Alik_Bljk_S_B.yaml")
	for _, want := range []string{"from the simulator's times", "[[40, 24, 1, 64], ", "[[64, 1, 1, 256], "} {
		if !strings.Contains(winners, want) {
			t.Errorf("the winners lack %q:\n%s\nThe run printed:\n%s", want, winners, printed)
		}
	}
	w.Run(t, "build", "//model:winners")

	w.Write(t, "model/my shapes.csv", "M,N,K\n40,24,sixty\n")
	w.Fail(t, []string{"build", "--keep_going", "//model:tune", "//model:two_gpus", "//model:outside"},
		"my shapes.csv:2:1: k must be a whole number", "tuning is for one GPU", "expected a folder within the package")
}
