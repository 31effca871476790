package quality

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// shippedName matches the f16, bf16 and f32 kernels with the usual epilogue, which is most of AMD's library.
var shippedName = regexp.MustCompile(`^Cijk_A(ilk|lik)_B(ljk|jlk)_(H|B|S)(?:HS_BH|BS_BH|_B)_Bias_HA_S_SAV_UserArgs_MT`)

// spelledParameters are the parameters that AMD's kernel names spell out, by their abbreviation.
var spelledParameters = map[string]string{
	"LDSB": "1LDSBuffer", "GRVWA": "GlobalReadVectorWidthA", "GRVWB": "GlobalReadVectorWidthB",
	"LBSPPA": "LdsBlockSizePerPadA", "LBSPPB": "LdsBlockSizePerPadB", "LPA": "LdsPadA", "LPB": "LdsPadB",
	"LRVW": "LocalReadVectorWidth", "PGR": "PrefetchGlobalRead", "PLR": "PrefetchLocalRead", "SS": "SourceSwap",
	"SVW": "StoreVectorWidth", "TLDS": "TransposeLDS", "VWA": "VectorWidthA", "VWB": "VectorWidthB",
	"NLCA": "NumLoadsCoalescedA", "NLCB": "NumLoadsCoalescedB", "WSGRA": "WaveSeparateGlobalReadA", "WSGRB": "WaveSeparateGlobalReadB",
	"CLR": "ClusterLocalRead", "SIA": "ScheduleIterAlg",
}

var namePart = regexp.MustCompile(`_([A-Z]+)(\d+)`)

// recipe returns the logic that asks for the same kernel as one of AMD's.
func recipe(t *testing.T, k *gemmcheck.Kernel) (problem, solution kerneltest.Keys) {
	match, tile := shippedName.FindStringSubmatch(k.Name), k.Tile()
	mi := tile.Instruction
	wavesM := tile.Threads[0] / mi[0]
	wavesN := tile.Waves / wavesM / tile.Threads[2]
	solution = kerneltest.Keys{
		"MatrixInstruction": mi, "DepthU": tile.K, "LocalSplitU": tile.Threads[2],
		"MIWaveGroup": []int{wavesM, wavesN}, "MIWaveTile": []int{tile.M / mi[0] / wavesM, tile.N / mi[1] / wavesN},
	}
	for _, part := range namePart.FindAllStringSubmatch(k.Name, -1) {
		if key := spelledParameters[part[1]]; key != "" {
			n, err := strconv.Atoi(part[2])
			testenv.Must(t, err)
			solution[key] = n
		}
	}
	return kerneltest.Keys{
		"DataType": match[3], "DestDataType": match[3], "ComputeDataType": "S", "TransposeA": match[1] == "lik", "TransposeB": match[2] == "jlk",
	}, solution
}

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
	shipped := gemmcheck.Sample(slices.DeleteFunc(kerneltest.ShippedGFX90a(t), func(k *gemmcheck.Kernel) bool {
		// Grouped kernels have the same names. Only the instructions that gfx942 also has are comparable.
		mi := k.Tile().Instruction
		oldBFloat16 := strings.Contains(k.Name, "_BBS_") && mi[0]*mi[2] != 256
		return !shippedName.MatchString(k.Name) || strings.Contains(k.CodeObject, "_GG_") || mi[3] != 1 || oldBFloat16
	}), *tiles, 1)

	dir := t.TempDir()
	for i, k := range shipped {
		problem, solution := recipe(t, k)
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solution)
	}
	names, built := kerneltest.KernelNames(t, dir), kerneltest.Build(t, dir, "--shards=1")

	pairs := make([][]pair, len(scheduleMeasures))
	load := kerneltest.Loader(t)
	for i, theirs := range shipped {
		name := names[kerneltest.Place{File: fmt.Sprintf("%d.yaml", i)}]
		ours := built[slices.IndexFunc(built, func(k *gemmcheck.Kernel) bool { return k.Name == name })]
		if ours.Tile() != theirs.Tile() {
			t.Fatalf("%s has the tile %v, and our kernel for it %v", theirs.Name, theirs.Tile(), ours.Tile())
		}
		ourCounters, waveSteps := steadyState(t, ours, load(ours))
		theirCounters, _ := steadyState(t, theirs, load(theirs))
		label := shippedName.FindString(theirs.Name)[5:18] + " " + summary.ReplaceAllString(theirs.Name, "$1$2$3$4$5")
		for m, measure := range scheduleMeasures {
			pairs[m] = append(pairs[m], pair{label, measure.figure(ourCounters, waveSteps), measure.figure(theirCounters, waveSteps)})
		}
	}
	var report table
	for m, measure := range scheduleMeasures {
		report.addEach(measure.name, measure.target, pairs[m], measure.meets)
	}
	report.print(t)
}

// summary keeps the parts of one of AMD's names that shape the main loop.
var summary = regexp.MustCompile(`.*_(MT.*_LDSB.).*(_GRVWA\d+_GRVWB\d+).*(_LBSPPA.*_MIWT\d+_\d+).*(_PGR._PLR\d+).*(_TLDS.*)`)
