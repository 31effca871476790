package numerics

import (
	"path/filepath"
	"testing"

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
