package quality

import (
	"testing"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// steadyState returns the counters that more steps of the main loop add, and the number of wave-steps in them.
func steadyState(t *testing.T, k *gemmcheck.Kernel, module *simulator.Module) (added simulator.Counters, waveSteps float64) {
	const fewer, more = 4, 6
	tile := k.Tile()
	for steps, sign := range map[int]int64{fewer: -1, more: 1} {
		c, err := kerneltest.Measure(k, module, k.PlainCase(tile.M, tile.N, steps*tile.K, 1, 1), true)
		if err != nil {
			t.Fatalf("%s: %v", k.Name, err)
		}
		added.LDSReads.Conflicts += sign * c.LDSReads.Conflicts
		added.LDSWrites.Conflicts += sign * c.LDSWrites.Conflicts
		for sum, part := range map[*simulator.Distances]simulator.Distances{&added.GlobalLoads: c.GlobalLoads, &added.LDSLoads: c.LDSLoads} {
			sum.Loads, sum.MFMAs = sum.Loads+sign*part.Loads, sum.MFMAs+sign*part.MFMAs
		}
	}
	return added, float64((more - fewer) * tile.Waves)
}

// scheduleMeasures are per wave and step, or per load.
var scheduleMeasures = []struct {
	name, target string
	meets        func(pair) bool
	figure       func(c simulator.Counters, waveSteps float64) float64
}{
	{"LDS bank conflict cycles a step", "each <= AMD's", noMore, func(c simulator.Counters, waveSteps float64) float64 {
		return float64(c.LDSReads.Conflicts+c.LDSWrites.Conflicts) / waveSteps
	}},
	{"MFMAs from a global load to its wait", "each >= AMD's", noFewer, func(c simulator.Counters, _ float64) float64 {
		return float64(c.GlobalLoads.MFMAs) / float64(c.GlobalLoads.Loads)
	}},
	{"MFMAs from an LDS read to its wait", "each >= AMD's", noFewer, func(c simulator.Counters, _ float64) float64 {
		return float64(c.LDSLoads.MFMAs) / float64(c.LDSLoads.Loads)
	}},
}

// TestScheduleFigures builds the recipes of a sample of AMD's shipped gfx90a kernels, runs both
// versions, and prints their bank conflicts and load-to-wait distances in the main loop.
func TestScheduleFigures(t *testing.T) {
	sample := sampleTwins(t, "gfx90a", kerneltest.Shipped(t, "gfx90a"), *tiles)
	pairs := make([][]pair, len(scheduleMeasures))
	load := kerneltest.Loader(t)
	for _, w := range sample {
		ours, theirs := w.ours, w.amds
		ourCounters, waveSteps := steadyState(t, ours, load(ours))
		theirCounters, _ := steadyState(t, theirs, load(theirs))
		for m, measure := range scheduleMeasures {
			pairs[m] = append(pairs[m], pair{w.label(), measure.figure(ourCounters, waveSteps), measure.figure(theirCounters, waveSteps)})
		}
	}
	var report table
	for m, measure := range scheduleMeasures {
		report.addEach(measure.name, measure.target, pairs[m], measure.meets)
	}
	report.print(t)
}
