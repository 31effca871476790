package hipblaslt_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/simulator/hipruntime"
)

func kernelsOf(launches []hipruntime.Launch) (kernels []string) {
	for _, l := range launches {
		kernels = append(kernels, l.Kernel)
	}
	return kernels
}

func TestOverlayOnAMDsLibrary(t *testing.T) {
	const logic = "testdata/overlay.yaml"
	stock := simulated(t, "7.1.1", "gfx90a", "")
	overlay := stock
	overlay.Library = createLibrary(t, "gfx90a", []string{logic}, "--base="+stock.Library)
	ours := kernelNames(t, logic)
	program := buildProbe(t, stock.Install)

	t.Run("check takes only the overlay's own solutions", func(t *testing.T) {
		outcomes := checkLibrary(t, overlay)
		passing(t, outcomes)
		if len(outcomes) != len(ours) {
			t.Errorf("%d solutions were checked, want %d", len(outcomes), len(ours))
		}
	})

	for _, units := range []int{104, 110} {
		t.Run(fmt.Sprint(units, " CUs"), func(t *testing.T) {
			stock.Options.ComputeUnits, overlay.Options.ComputeUnits = units, units
			for position, tuned := range []struct {
				size   string
				splitK int
			}{{"-m 96 -n 80 -k 64", 1}, {"-m 64 -n 48 -k 520", 3}} {
				got := choiceOf(bench(t, overlay, tuned.size+" --beta 2")[0])
				if got.Kernel != ours[position] || got.GlobalSplitU != tuned.splitK {
					t.Errorf("%s launched %v, want %s with K split in %d", tuned.size, got, ours[position], tuned.splitK)
				}
			}

			for _, other := range []string{"-m 97 -n 80 -k 64", "-m 64 -n 48 -k 512 --api_method cpp --splitk 3"} {
				got := kernelsOf(bench(t, overlay, other+" --beta 2"))
				if diff := cmp.Diff(kernelsOf(bench(t, stock, other+" --beta 2")), got); diff != "" {
					t.Errorf("%s (-AMD's library +overlay):\n%s", other, diff)
				}
			}

			problems := []string{"2 0 0 0 4096 4096 1 4096", "14 1 0 1 512 128 4 256", "0 0 1 0 100 200 1 300"}
			indices, want := probe(t, stock, program, problems, nil)
			if _, got := probe(t, overlay, program, problems, indices); !cmp.Equal(want, got) {
				t.Errorf("AMD's indices %v launch %v in the overlay, want %v", indices, got, want)
			}
		})
	}
}
