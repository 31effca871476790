// Package numerics checks generated GEMM kernels against a reference in the simulator.
// By default each test takes a share that suits CI; with -full it takes everything.
package numerics

import (
	"flag"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

var (
	full = flag.Bool("full", false, "run every kernel and case instead of a sample")
	seed = flag.Uint64("seed", 1, "seed for the samples and the data")
)

func quickCase(k *gemmcheck.Kernel) []gemmcheck.Case { return []gemmcheck.Case{k.QuickCase()} }

// shareOfCases gives each kernel every n-th of its cases, so that n kernels cover all between them.
func shareOfCases(kernels []*gemmcheck.Kernel, n int) func(*gemmcheck.Kernel) []gemmcheck.Case {
	if *full {
		return (*gemmcheck.Kernel).Cases
	}
	turns := map[*gemmcheck.Kernel]int{}
	for i, k := range kernels {
		turns[k] = i + int(*seed%uint64(n))
	}
	return func(k *gemmcheck.Kernel) (share []gemmcheck.Case) {
		for i, c := range k.Cases() {
			if (i+turns[k])%n == 0 {
				share = append(share, c)
			}
		}
		return share
	}
}

// check runs the cases with the hardware's rules on, and requires that every kernel ran.
func check(t *testing.T, kernels []*gemmcheck.Kernel, cases func(*gemmcheck.Kernel) []gemmcheck.Case) {
	t.Helper()
	checkWith(t, gemmcheck.Options{Seed: *seed}, kernels, cases)
}

func checkWith(t *testing.T, options gemmcheck.Options, kernels []*gemmcheck.Kernel, cases func(*gemmcheck.Kernel) []gemmcheck.Case) {
	t.Helper()
	ran, total := 0, 0
	for results := range gemmcheck.Sweep(kernels, cases, options) {
		ran, total = ran+1, total+len(results)
		for _, r := range results {
			if r.Err != nil {
				t.Errorf("%s\n%v\n%.1500v", r.Kernel.Name, r.Case, r.Err)
				break
			}
		}
	}
	if ran != len(kernels) {
		t.Errorf("%d of %d kernels ran", ran, len(kernels))
	}
	t.Logf("%d kernels, %d cases", ran, total)
}

// checkMFMAs requires each main loop to hold one step's worth of the tile's matrix instructions,
// and returns the counts by kernel name.
func checkMFMAs(t *testing.T, kernels []*gemmcheck.Kernel) map[string]int {
	t.Helper()
	figures, perStep := kerneltest.Figures(t, kernels), map[string]int{}
	for _, k := range kernels {
		got, want := figures[k.Name].Loop.MFMA, kerneltest.MFMAsPerStep(k)
		// A loop that swaps the order of its loads holds two steps. TestLoadOrderSwaps sees that no other does.
		if got != want && got != 2*want {
			t.Errorf("%s has %d MFMAs in its main loop, and its tile needs %d a step", k.Name, got, want)
		}
		if scratch := figures[k.Name].ScratchBytes; scratch != 0 {
			t.Errorf("%s uses %d bytes of scratch", k.Name, scratch)
		}
		perStep[k.Name] = want
	}
	return perStep
}

func TestOwnLibrary(t *testing.T) {
	kernels := kerneltest.Open(t, testenv.Built(t, "GFX942"))
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 32))
}

func TestBench(t *testing.T) {
	kernels := kerneltest.Build(t, testenv.Data(t, "corpus/bench"))
	perStep, rows := checkMFMAs(t, kernels), kerneltest.BenchRows(t)
	if len(rows) != 331 {
		t.Errorf("AMD's table has %d rows, want 331", len(rows))
	}
	for _, row := range rows {
		if got, want := perStep[row.Kernel], row.Int(t, "loop_mfma")/row.Int(t, "loop_copies"); got != want {
			t.Errorf("%s, solution %s: %d MFMAs a step, and AMD's kernel has %d", row.Text["file"], row.Text["position"], got, want)
		}
	}
	check(t, kernels, shareOfCases(kernels, 32))
}
