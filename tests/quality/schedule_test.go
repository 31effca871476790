package quality

import (
	"math"
	"math/rand/v2"
	"testing"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// measurer runs a case of a kernel, and fails the test unless the result is right.
type measurer func(*gemmcheck.Kernel, gemmcheck.Case) simulator.Counters

// steadyState returns the counters that more steps of the main loop add, and the number of wave-steps in them.
func (measure measurer) steadyState(k *gemmcheck.Kernel) (added simulator.Counters, waveSteps float64) {
	const fewer, more = 4, 6
	tile := tileOf(k)
	for steps, sign := range map[int]int64{fewer: -1, more: 1} {
		c := measure(k, k.PlainCase(tile.M, tile.N, steps*tile.K, 1, 1))
		added.CacheLines += sign * c.CacheLines
		added.LDSReads.Conflicts += sign * c.LDSReads.Conflicts
		added.LDSWrites.Conflicts += sign * c.LDSWrites.Conflicts
		for sum, part := range map[*simulator.Distances]simulator.Distances{&added.GlobalLoads: c.GlobalLoads, &added.LDSLoads: c.LDSLoads} {
			sum.Loads, sum.MFMAs = sum.Loads+sign*part.Loads, sum.MFMAs+sign*part.MFMAs
		}
	}
	return added, float64((more - fewer) * tile.Waves)
}

// loopMeasures are per wave and step, or per load.
var loopMeasures = []struct {
	name   string
	goal   goal
	figure func(c simulator.Counters, waveSteps float64) float64
}{
	{"LDS bank conflict cycles a step", atMost(1), func(c simulator.Counters, waveSteps float64) float64 {
		return float64(c.LDSReads.Conflicts+c.LDSWrites.Conflicts) / waveSteps
	}},
	{"Cache lines a step", atMost(1), func(c simulator.Counters, waveSteps float64) float64 { return float64(c.CacheLines) / waveSteps }},
	{"MFMAs from a global load to its wait", atLeast(1), func(c simulator.Counters, _ float64) float64 {
		return float64(c.GlobalLoads.MFMAs) / float64(c.GlobalLoads.Loads)
	}},
	{"MFMAs from an LDS read to its wait", atLeast(1), func(c simulator.Counters, _ float64) float64 {
		return float64(c.LDSLoads.MFMAs) / float64(c.LDSLoads.Loads)
	}},
}

// The rows or columns that a launch has of a tile's.
func whole(extent int, _ *rand.Rand) int       { return extent }
func nearlyWhole(extent int, _ *rand.Rand) int { return extent - 3 }

// ragged leaves enough for one load, which AMD's kernels require.
func ragged(extent int, random *rand.Rand) int {
	const widestLoad = 8
	return widestLoad + random.IntN(extent-widestLoad)
}

// launches are of one tile, with a K so short that the prologue and the epilogue count.
var launches = []struct {
	name    string
	size    func(extent int, random *rand.Rand) int
	isFused bool
}{
	{"whole tile", whole, false}, {"whole tile, bias and GELU", whole, true},
	{"ragged tile", ragged, false}, {"ragged tile, bias and GELU", ragged, true},
	{"nearly whole tile", nearlyWhole, false}, {"nearly whole tile, bias and GELU", nearlyWhole, true},
}

const launchDepth = 256

func (measure measurer) addLoops(report *table, sample []twins) {
	pairs := make([][]pair, len(loopMeasures))
	for _, w := range sample {
		ours, waveSteps := measure.steadyState(w.ours)
		amds, _ := measure.steadyState(w.amds)
		for i, m := range loopMeasures {
			// A kernel that keeps both operands out of LDS has no distance for its reads.
			if p := (pair{w.label(), m.figure(ours, waveSteps), m.figure(amds, waveSteps)}); !math.IsNaN(p.amds) {
				pairs[i] = append(pairs[i], p)
			}
		}
	}
	for i, m := range loopMeasures {
		report.addMean(m.name, pairs[i], m.goal)
	}
}

func (measure measurer) addLaunches(report *table, sample []twins) {
	for _, launch := range launches {
		random := rand.New(rand.NewPCG(*seed, 1))
		run := func(k *gemmcheck.Kernel, m, n int) simulator.Counters {
			c := k.PlainCase(m, n, launchDepth, 1, 1)
			if launch.isFused {
				c = c.WithBiasAndGelu()
			}
			return measure(k, c)
		}
		var instructions, lines []pair
		for _, w := range sample {
			if p := w.amds.Problem(); !launch.isFused || p.HasBias && p.HasActivation {
				m, n := launch.size(w.amds.Tile().M, random), launch.size(w.amds.Tile().N, random)
				ours, amds := run(w.ours, m, n), run(w.amds, m, n)
				instructions = append(instructions, pair{w.label(), float64(ours.Instructions), float64(amds.Instructions)})
				lines = append(lines, pair{w.label(), float64(ours.CacheLines), float64(amds.CacheLines)})
			}
		}
		if len(instructions) > 0 {
			report.addMean("Instructions, "+launch.name, instructions, atMost(0.8))
			report.addMean("Cache lines, "+launch.name, lines, atMost(1))
		}
	}
}

// TestScheduleFigures builds the recipes of a sample of AMD's shipped kernels for the same target and host,
// runs both versions, and prints what the simulator counts in their main loops and in whole launches.
func TestScheduleFigures(t *testing.T) {
	for _, from := range []origin{{"gfx90a", hipBLASLt}, {"gfx942", rocBLAS}} {
		t.Run(from.arch, func(t *testing.T) {
			load := kerneltest.Loader(t)
			var measure measurer = func(k *gemmcheck.Kernel, c gemmcheck.Case) simulator.Counters {
				counters, err := kerneltest.Measure(k, load(k), c, true)
				if err != nil {
					t.Fatalf("%s, %v: %v", k.Name, c, err)
				}
				return counters
			}
			sample := sampleTwins(t, from, *tiles)
			var report table
			measure.addLoops(&report, sample)
			measure.addLaunches(&report, sample)
			report.print(t)
		})
	}
}
