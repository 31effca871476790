package gemmcheck

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/internal/isa"
)

func predicate(typ string, values ...any) host.Predicate {
	return host.Predicate{Type: typ, Values: values}
}

func TestAdmitGrowsExcludedSizes(t *testing.T) {
	k := testKernel(number.Half, number.Half, predicate("Free0SizeMultiple", 8), predicate("LeadingFree1SizesGreaterOrEqual", 4),
		predicate("BoundSizeMultiple", 10), predicate("GlobalSplitUCheckMinK", 32, 1))
	c := k.PlainCase(9, 1, 50, 1, 3)
	exclusions, err := c.admit(304)
	if err != nil {
		t.Fatal(err)
	}
	if want := (host.Size{M: 16, N: 4, K: 100, Batch: 1}); c.sizes[0] != want {
		t.Errorf("the size is %v, want %v", c.sizes[0], want)
	}
	want := []string{
		"Free0SizeMultiple [8] excludes M=9 N=1 K=50", "LeadingFree1SizesGreaterOrEqual [4] excludes M=16 N=1 K=50",
		"GlobalSplitUCheckMinK [32 1] excludes M=16 N=4 K=50", "BoundSizeMultiple [10] excludes M=16 N=4 K=51",
	}
	if !slices.Equal(exclusions, want) {
		t.Errorf("exclusions are %q, want %q", exclusions, want)
	}
}

func TestAdmitFailsOnPredicatesThatNoSizeMeets(t *testing.T) {
	for want, p := range map[string]host.Predicate{
		"refuses a problem of the solution's own type": predicate("TypesEqual", "Float", "Float", "Float", "Float", "Float"),
		`unknown predicate "PhaseOfMoon"`:              predicate("PhaseOfMoon", 1),
		"needs 2 integers":                             predicate("GlobalSplitUCheckMinK", 32),
		"admit no size":                                predicate("Free0SizeMultiple", 0),
	} {
		c := testKernel(number.Half, number.Half, p).QuickCase()
		if _, err := c.admit(304); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", p, err, want)
		}
	}
}

func TestDiesShareTheDeviceEvenly(t *testing.T) {
	for _, c := range []struct{ named, own, dies, want int }{
		{0, 1, 1, 110}, {0, 1, 4, 108}, {0, 8, 8, 104},
		{38, 1, 4, 36},
		{38, 8, 8, 38}, // The host never chooses this solution, and the check must say so.
	} {
		k := testKernel(number.Half, number.Half)
		k.processor, k.solutions[0].Mapping.XCC = isa.Targets[0], c.own
		if c.named > 0 {
			k.solutions[0].HardwarePredicate = predicate("CUCount", c.named)
		}
		quick := k.QuickCase()
		if quick.settings.XCC = c.dies; k.computeUnits(&quick) != c.want {
			t.Errorf("%+v: got %d", c, k.computeUnits(&quick))
		}
	}
}

func TestSampleCoversEveryProblemType(t *testing.T) {
	rare := testKernel(number.Float, number.Float)
	kernels := []*Kernel{rare}
	for range 50 {
		kernels = append(kernels, testKernel(number.Half, number.Half))
	}
	for seed := range uint64(5) {
		for n, want := range map[int]int{1: 2, 7: 7, 100: 51} {
			if sample := Sample(kernels, n, seed); len(sample) != want || sample[0] != rare {
				t.Errorf("a sample of %d has %d kernels, want %d with the rare one", n, len(sample), want)
			}
		}
	}
}
