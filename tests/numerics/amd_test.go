package numerics

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// faultsOfAMDs are the cases that AMD's library fails for reasons that docs/testing.md traces.
var faultsOfAMDs = regexp.MustCompile(`^(batches|group-block-split|reduce-6-columns)$`)

// TestJudgeAcceptsAMDsKernels checks the host model and the reference against kernels that we did not write.
// The hardware's rules are the simulator's own tests' concern, so they are off.
func TestJudgeAcceptsAMDsKernels(t *testing.T) {
	kernels := gemmcheck.Sample(slices.DeleteFunc(kerneltest.Shipped(t, "gfx90a"), func(k *gemmcheck.Kernel) bool {
		return !*full && !strings.HasPrefix(k.Name, "Cijk_Ailk_Bljk_")
	}), 0, *seed)
	share := shareOfCases(kernels, 16)
	checkWith(t, gemmcheck.Options{Seed: *seed, Unchecked: true}, kernels, func(k *gemmcheck.Kernel) []gemmcheck.Case {
		return slices.DeleteFunc(share(k), func(c gemmcheck.Case) bool { return faultsOfAMDs.MatchString(c.Name) })
	})
}
