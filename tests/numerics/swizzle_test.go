package numerics

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// widening has types that share a register until they are converted.
var widening = []flavour{
	{keys{"DataType": "S", "DataTypeA": "H", "DataTypeB": "B", "DestDataType": "S"}, 4, 4, for32Bits},
	{keys{"DataType": "S", "DataTypeA": "F8N", "DataTypeB": "H", "DestDataType": "S", "F32XdlMathOp": "X"}, 4, 4, [][4]int{{16, 16, 8, 1}}},
}

func TestRandomSwizzledSolutions(t *testing.T) {
	rng, dir, rounds := rand.New(rand.NewPCG(*seed, 5)), t.TempDir(), 1
	if *full {
		rounds = 6
	}
	for i, f := range slices.Repeat(slices.Concat(flavours, widening), rounds) {
		if f.widest > f.bytes {
			continue // A swizzled operand is never narrowed.
		}
		f.instructions = f.instructions[:1]
		problem, sides := randomProblem(rng, f), pick(rng, "A", "A", "B", "B", "AB")
		for _, side := range sides {
			problem["SwizzleTensor"+string(side)], problem["Transpose"+string(side)] = true, side == 'A'
		}
		var solutions []keys
		for len(solutions) < 2 {
			s := randomSolution(rng, f, problem)
			// A wave's load takes 64 bytes along K.
			least := 64 / f.bytes
			if f.types["DataTypeA"] != nil {
				least = 64
			}
			s["DepthU"] = max(s["DepthU"].(int), least*s["LocalSplitU"].(int))
			if s["DepthU"].(int)*f.bytes <= 512 {
				s["1LDSBuffer"], solutions = pick(rng, -1, 1), append(solutions, s)
			}
		}
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
	}
	kernels := kerneltest.Build(t, dir, "--shards=1")
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 6))
}

// These have more bands than scalar registers hold, steps beyond a constant offset, direct loads beside them, and several runs a product.
func TestSwizzledCorners(t *testing.T) {
	dir := t.TempDir()
	tile := func(depth, tilesM, depthU int) keys {
		return keys{"MatrixInstruction": []int{16, 16, depth, 1, 1, tilesM, 1, 1, 1}, "DepthU": depthU, "DirectToLds": 1, "VectorWidthA": 1}
	}
	problem := func(typ string) keys {
		return keys{"DataType": typ, "DestDataType": "S", "ComputeDataType": "S", "TransposeA": true, "TransposeB": false, "SwizzleTensorA": true}
	}
	kerneltest.WriteLogicFor(t, "gfx950", filepath.Join(dir, "f16.yaml"), problem("H"), tile(32, 15, 32), tile(16, 2, 320))
	kerneltest.WriteLogicFor(t, "gfx950", filepath.Join(dir, "f8.yaml"), problem("F8"), tile(128, 2, 256))
	kernels := kerneltest.BuildFor(t, "gfx950", dir, "--shards=1")
	check(t, kernels, shareOfCases(kernels, 4))
	// The last tiles of this A lie past 4 GiB.
	check(t, kernels, func(k *gemmcheck.Kernel) []gemmcheck.Case {
		return []gemmcheck.Case{k.LargeCase(gemmcheck.Large{M: 9_000_001, N: 3, K: 515})}
	})
}

func TestConversionAfterLDSOfValuesThatShareAWord(t *testing.T) {
	dir := t.TempDir()
	for i, f := range widening {
		problem := keys{"ComputeDataType": "S", "TransposeA": []bool{false, true}, "TransposeB": 0}
		maps.Copy(problem, f.types)
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem,
			keys{"MatrixInstruction": f.instructions[0], "MIWaveTile": []int{4, 2}, "MIWaveGroup": []int{1, 1}, "DepthU": 32, "ConvertAfterDS": true})
	}
	check(t, kerneltest.Build(t, dir, "--shards=1"), quickCase)
}
