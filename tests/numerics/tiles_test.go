package numerics

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/kerneltest"
)

// TestFourByFourInstructions gives each a solution with one product a step, whose chain needs wait states, and random ones.
func TestFourByFourInstructions(t *testing.T) {
	sixteenBlocks := [][4]int{{4, 4, 4, 16}}
	common := []flavour{
		{keys{"DataType": "H", "DestDataType": "H"}, 2, 2, sixteenBlocks},
		{keys{"DataType": "B", "DestDataType": "S"}, 2, 2, sixteenBlocks},
		{keys{"DataType": "S", "DestDataType": "S"}, 4, 4, [][4]int{{4, 4, 1, 16}}},
		{keys{"DataType": "D", "DestDataType": "D", "ComputeDataType": "D"}, 8, 8, [][4]int{{4, 4, 4, 4}}},
		{keys{"DataType": "I8", "DestDataType": "I", "ComputeDataType": "I"}, 1, 1, sixteenBlocks},
	}
	extra := map[string][]flavour{"gfx90a": {{keys{"DataType": "B", "DestDataType": "B"}, 2, 2, [][4]int{{4, 4, 2, 16}}}}}
	rng, count := rand.New(rand.NewPCG(*seed, 4)), 1
	if *full {
		count = 8
	}
	for _, arch := range []string{"gfx90a", "gfx942", "gfx950"} {
		dir := t.TempDir()
		for i, f := range slices.Concat(common, extra[arch]) {
			mi, problem := f.instructions[0], randomProblem(rng, f)
			solutions := []keys{{"MatrixInstruction": append(mi[:], 2, 1, 1, 1, 1), "DepthU": 16}}
			for range count {
				s := randomSolution(rng, f, problem)
				alongM := min(mi[3], 1<<rng.IntN(5))
				s["MIBlock"] = append(mi[:], alongM, mi[3]/alongM)
				solutions = append(solutions, s)
			}
			kerneltest.WriteLogicFor(t, arch, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
		}
		kernels := kerneltest.BuildFor(t, arch, dir, "--shards=1")
		check(t, kernels, shareOfCases(kernels, 8))
	}
}

func TestSumsBeyondTheAccumulators(t *testing.T) {
	dir := t.TempDir()
	// One wave holds as many sums as each of a larger tile's four, and runs sooner.
	tile := func(mi [4]int, tilesM, tilesN int, more keys) keys {
		s := keys{"MatrixInstruction": mi, "MIWaveTile": []int{tilesM, tilesN}, "MIWaveGroup": []int{1, 1}, "DepthU": 2 * mi[2], "1LDSBuffer": 1}
		maps.Copy(s, more)
		return s
	}
	kerneltest.WriteLogic(t, filepath.Join(dir, "bf16.yaml"),
		keys{"DataType": "B", "ComputeDataType": "S", "TransposeA": true, "TransposeB": false, "UseBias": 1, "Activation": true},
		tile(for16Bits[0], 8, 10, keys{"PrefetchGlobalRead": 2, "SourceSwap": true}),
		tile(for16Bits[1], 6, 4, keys{"GlobalSplitUAlgorithm": "MultipleBufferSingleKernel"}),
		tile(for16Bits[0], 9, 8, keys{"StreamK": 3}))
	kerneltest.WriteLogic(t, filepath.Join(dir, "f64.yaml"), keys{"DataType": "D"}, tile(for32Bits[0], 5, 8, nil))
	kernels := kerneltest.Build(t, dir, "--shards=1")
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 8))
}

// Both tiles need more than gfx1030's 256 registers as they are written.
func TestKernelsThatWereMadeLeaner(t *testing.T) {
	dir := t.TempDir()
	for name, tile := range map[string][2]int{"0": {8, 16}, "4": {16, 16}} {
		logic := fmt.Sprintf(`[{MinimumRequiredVersion: 4.30.0}, mine, gfx1030, [], {DataType: %s, TransposeA: true, TransposeB: false},
  [{ThreadTile: [%d, %d], WorkGroup: [16, 8, 1], DepthU: 16, LocalReadVectorWidth: 4}], [2, 3, 0, 1], [[[256, 256, 1, 256], [0, 1.0]]], null]`, name, tile[0], tile[1])
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(logic), 0o666))
	}
	kernels := kerneltest.BuildFor(t, "gfx1030", dir, "--shards=1")
	if len(kernels) != 2 {
		t.Errorf("there are %d kernels, want 2", len(kernels))
	}
	check(t, kernels, shareOfCases(kernels, 8))
}
