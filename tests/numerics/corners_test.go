package numerics

import (
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// Each file needs something unusual of the checker itself:
//
//   - bf8_to_fp8: a conversion on load that keeps every bit but not the range;
//   - gradient_no_activation: E with no derivative to take;
//   - streamk_multiple: a Stream-K grid for sizes that a predicate has enlarged;
//   - use_beta_false: the predicate BetaZero;
//   - xf32_fma: XFloat32 with no matrix instruction, which multiplies in full.
func TestCheckerFollowsUnusualSolutions(t *testing.T) {
	kernels := kerneltest.Build(t, filepath.Join("testdata", "corners"), "--shards=1")
	if len(kernels) != 5 {
		t.Errorf("built %d kernels, want 5", len(kernels))
	}
	check(t, kernels, (*gemmcheck.Kernel).Cases)
}

func TestOverlayIsCheckedWithoutItsBase(t *testing.T) {
	create := func(depth int, flags ...string) string {
		logic, out := t.TempDir(), t.TempDir()
		kerneltest.WriteLogic(t, filepath.Join(logic, "logic.yaml"), keys{"DataType": "S"}, keys{"WorkGroup": []int{8, 8, 1}, "ThreadTile": []int{2, 2}, "DepthU": depth})
		kerneltest.Kernelgen(t, append([]string{"create-library", logic, out, "HIP", "--architecture=gfx942"}, flags...)...)
		return filepath.Join(out, "library")
	}
	overlay := create(16, "--base="+create(8))
	for withBase, want := range map[bool][]int{false: {16}, true: {8, 16}} {
		kernels, _, err := gemmcheck.OpenOwn(testenv.LLVM(t), overlay, withBase)
		testenv.Must(t, err)
		var depths []int
		for _, k := range kernels {
			depths = append(depths, k.Tile().K)
		}
		if slices.Sort(depths); !slices.Equal(depths, want) {
			t.Errorf("with the base %t: the kernels have depths %v, want %v", withBase, depths, want)
		}
		check(t, kernels, quickCase)
	}
}

// The allocator gives this kernel's last register to the amount of a 64-bit shift, which gfx90a misreads.
func TestShiftOnGFX90a(t *testing.T) {
	check(t, kerneltest.Build(t, filepath.Join("testdata", "gfx90a"), "--architecture=gfx90a"), (*gemmcheck.Kernel).Cases)
}
