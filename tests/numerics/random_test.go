package numerics

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

type keys = kerneltest.Keys

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// A flavour is a choice of data types with the matrix instructions that multiply them.
type flavour struct {
	types keys
	// bytes is the size of an element as it is multiplied, and widest the greater size in memory.
	bytes, widest int
	instructions  [][4]int
}

var (
	for32Bits = [][4]int{{16, 16, 4, 1}, {32, 32, 2, 1}}
	for16Bits = [][4]int{{16, 16, 16, 1}, {32, 32, 8, 1}}
	for8Bits  = [][4]int{{16, 16, 32, 1}, {32, 32, 16, 1}}
)

var flavours = []flavour{
	{keys{"DataType": "H", "DestDataType": "H"}, 2, 2, for16Bits},
	{keys{"DataType": "B", "DestDataType": "B"}, 2, 2, for16Bits},
	{keys{"DataType": "S", "DestDataType": "S"}, 4, 4, for32Bits},
	{keys{"DataType": "H", "DestDataType": "S"}, 2, 2, append(for16Bits, [4]int{16, 16, 4, 4})},
	{keys{"DataType": "S", "DestDataType": "S", "F32XdlMathOp": "X"}, 4, 4, [][4]int{{16, 16, 8, 1}, {32, 32, 4, 1}}},
	{keys{"DataType": "D", "DestDataType": "D", "ComputeDataType": "D"}, 8, 8, [][4]int{{16, 16, 4, 1}}},
	{keys{"DataType": "I8", "DestDataType": "I", "ComputeDataType": "I"}, 1, 1, for8Bits},
	{keys{"DataType": "I8", "DestDataType": "I8", "ComputeDataType": "I"}, 1, 1, for8Bits},
	{keys{"DataType": "F8N", "DestDataType": "F8N", "UseScaleAB": "Scalar", "UseScaleCD": true}, 1, 1, for8Bits},
	{keys{"DataType": "F8B8N", "DestDataType": "B", "UseScaleAB": "Vector"}, 1, 1, for8Bits},
	{keys{"DataType": "H", "DataTypeA": "F8N", "DestDataType": "H", "UseScaleAB": "Scalar"}, 2, 2, for16Bits},
	{keys{"DataType": "F8N", "DataTypeA": "H", "DataTypeB": "H", "DestDataType": "H"}, 1, 2, for8Bits},
}

func randomProblem(rng *rand.Rand, f flavour) keys {
	p := keys{"ComputeDataType": "S", "TransposeA": rng.IntN(2), "TransposeB": rng.IntN(2)}
	maps.Copy(p, f.types)
	p["StochasticRounding"] = p["DataType"] == "F8N" && rng.IntN(2) == 0
	direction := pick(rng, 0, 1, 1, 2, 3)
	if p["ComputeDataType"] == "S" && direction > 0 {
		p["UseBias"], p["BiasDataTypeList"] = direction, pick(rng, []string{"S"}, []string{"S", "H", "B"})
	}
	p["UseScaleAlphaVec"], p["Activation"] = pick(rng, 0, direction), p["ComputeDataType"] != "D" && rng.IntN(2) == 0
	switch feature := rng.IntN(9); {
	case feature == 0:
		p["GroupedGemm"], p["SupportUserArgs"] = true, direction < 3
	case feature == 1:
		p["StridedBatched"] = false
	case p["ComputeDataType"] != "S":
	case feature == 2:
		p["UseE"], p["Activation"] = true, true
	case feature == 3:
		p["OutputAmaxD"] = true
	case feature <= 5:
		source := pick(rng, "A", "B", "D", "D")
		p["Gradient"], p["BiasSrc"], p["UseE"], p["Activation"] = true, source, source == "D", source == "D"
		p["UseBias"], p["BiasDataTypeList"], p["UseScaleAlphaVec"] = 1, []string{"S", "H"}, rng.IntN(2)
	}
	return p
}

// randomSolution returns a solution whose parts fit together, with a tile small enough to run quickly.
func randomSolution(rng *rand.Rand, f flavour, problem keys) keys {
	for {
		mi, waves := pick(rng, f.instructions...), pick(rng, [2]int{1, 1}, [2]int{2, 1}, [2]int{1, 2}, [2]int{2, 2}, [2]int{4, 1}, [2]int{1, 4})
		waveTile, split := [2]int{pick(rng, 1, 2, 3, 4), pick(rng, 1, 2, 3, 4)}, pick(rng, 1, 1, 1, 2, 4)
		m, n := mi[0]*waveTile[0]*waves[0], mi[1]*mi[3]*waveTile[1]*waves[1]
		depth, threads := mi[2]*split*pick(rng, 1, 2, 4, 8), 64*waves[0]*waves[1]*split
		if threads > 256 || m*n*split > 96*64 || (m+n)*depth*f.bytes > 16<<10 || depth < 8 || min(m, n)*depth < threads {
			continue
		}
		// width picks a power of two that divides all the counts, or leaves the choice to the generator.
		width := func(bytes int, counts ...int) int {
			w := min(pick(rng, 1, 2, 4, 8, 16), 16/bytes)
			for _, count := range counts {
				w = min(w, count&-count)
			}
			return pick(rng, w, w, -1)
		}
		s := keys{
			"MatrixInstruction": mi, "MIWaveTile": waveTile, "MIWaveGroup": waves, "DepthU": depth, "LocalSplitU": split,
			"GlobalReadVectorWidthA": width(f.widest, m, depth, m*depth/threads),
			"GlobalReadVectorWidthB": width(f.widest, n, depth, n*depth/threads),
			"VectorWidthA":           width(f.bytes, waveTile[0]), "VectorWidthB": width(f.bytes, waveTile[1]),
			"PrefetchGlobalRead": rng.IntN(3), "PrefetchLocalRead": rng.IntN(3), "1LDSBuffer": rng.IntN(2),
			"TransposeLDS": rng.IntN(3), "SourceSwap": rng.IntN(2), "PreloadKernArgs": rng.IntN(2),
			"LdsPadA": pick(rng, -1, 0, 16/f.bytes), "LdsPadB": pick(rng, -1, 0, 16/f.bytes),
			"NonTemporalA": pick(rng, 0, 0, 4), "NonTemporalD": pick(rng, 0, 0, 7),
			"AssertFree0ElementMultiple": pick(rng, 1, 1, 1, 2, 8), "AssertSummationElementMultiple": pick(rng, 1, 1, 1, 2, 32),
			"GlobalSplitU":          pick(rng, 1, 1, 3, -1),
			"GlobalSplitUAlgorithm": pick(rng, "MultipleBuffer", "MultipleBufferSingleKernel", "SingleBuffer"),
			"WorkGroupMapping":      pick(rng, 1, 4, -3), "WorkGroupMappingXCC": pick(rng, 1, 8), "StaggerU": pick(rng, 0, 8),
			"MIArchVgpr": rng.IntN(2),
		}
		maps.Copy(s, randomAccessOrder(rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE(fmt.Append(nil, s)))))))
		if problem["StridedBatched"] == false && s["GlobalSplitUAlgorithm"] == "MultipleBufferSingleKernel" {
			continue // The host gives that mode no array of pointers to D.
		}
		if problem["GroupedGemm"] == nil && problem["StridedBatched"] == nil && problem["OutputAmaxD"] == nil &&
			problem["Gradient"] == nil && rng.IntN(4) == 0 {
			s["StreamK"], s["GlobalSplitU"], s["StreamKXCCMapping"] = 1+rng.IntN(3), 0, pick(rng, 0, 8)
		}
		return s
	}
}

// randomAccessOrder returns parameters that any solution may have, since they take no room.
func randomAccessOrder(rng *rand.Rand) keys {
	return keys{
		"WaveSeparateGlobalReadA": rng.IntN(3), "WaveSeparateGlobalReadB": rng.IntN(3),
		"NumLoadsCoalescedA": pick(rng, 1, 1, 2, -1), "NumLoadsCoalescedB": pick(rng, 1, 1, 2, -1),
		"GlobalSplitUCoalesced": rng.IntN(2), "GlobalSplitUWorkGroupMappingRoundRobin": rng.IntN(2),
		"UnrollLoopSwapGlobalReadOrder": pick(rng, 0, 1, 1), "StorePriorityOpt": rng.IntN(2), "StoreRemapVectorWidth": pick(rng, 0, 0, 1, 4, 8),
	}
}

// Few of the random problem types have no epilogue, and only those take the shortcut for whole tiles.
func TestRandomPlainSolutions(t *testing.T) {
	const floatFlavours = 5
	rng, dir := rand.New(rand.NewPCG(*seed, 1)), t.TempDir()
	for i, f := range flavours[:floatFlavours] {
		problem := keys{"ComputeDataType": "S", "TransposeA": rng.IntN(2), "TransposeB": rng.IntN(2)}
		maps.Copy(problem, f.types)
		solutions := make([]keys, map[bool]int{false: 6, true: 30}[*full])
		for n := range solutions {
			solutions[n] = randomSolution(rng, f, problem)
			maps.Copy(solutions[n], keys{"StoreRemapVectorWidth": 0, "StoreVectorWidth": pick(rng, -1, 1, 2, 8)})
		}
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
	}
	check(t, kerneltest.Build(t, dir, "--shards=1"), func(k *gemmcheck.Kernel) []gemmcheck.Case {
		return slices.DeleteFunc(k.Cases(), func(c gemmcheck.Case) bool { return !*full && !strings.HasPrefix(c.Name, "whole") })
	})
}

func TestRandomSolutions(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(*seed, 0)), t.TempDir()
	rounds := 1
	if *full {
		rounds = 4
	}
	for i, f := range slices.Repeat(flavours, rounds) {
		problem := randomProblem(rng, f)
		var solutions []keys
		for range 4 {
			solutions = append(solutions, randomSolution(rng, f, problem))
		}
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
	}
	kernels := kerneltest.Build(t, dir, "--shards=1")
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 6))
}

func TestRandomStreamedOperands(t *testing.T) {
	rng, dir, rounds := rand.New(rand.NewPCG(*seed, 13)), t.TempDir(), 1
	if *full {
		rounds = 4
	}
	unconverted := slices.DeleteFunc(slices.Clone(flavours), func(f flavour) bool { return f.types["DataTypeA"] != nil })
	for i, f := range slices.Repeat(unconverted, rounds) {
		problem := randomProblem(rng, f)
		var solutions []keys
		for _, sides := range [][]string{{"A"}, {"B"}, {"A", "B"}} {
			s := randomSolution(rng, f, problem)
			for _, side := range sides {
				s["DirectToVgpr"+side], s["GlobalReadVectorWidth"+side] = true, 1
			}
			solutions = append(solutions, s)
		}
		kerneltest.WriteLogic(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
	}
	kernels := kerneltest.Build(t, dir, "--shards=1")
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 6))
}

func TestRandomTransposingReads(t *testing.T) {
	rng, dir, count := rand.New(rand.NewPCG(*seed, 7)), t.TempDir(), 4
	if *full {
		count = 16
	}
	for i := range count {
		f := flavours[i%2]
		f.instructions = append([][4]int{{16, 16, 32, 1}, {32, 32, 16, 1}}, f.instructions...)
		problem := randomProblem(rng, f)
		problem["TransposeA"], problem["TransposeB"] = i%4 == 2, i%4 != 3
		var solutions []keys
		for range 3 {
			s := randomSolution(rng, f, problem)
			s["LDSTrInst"], s["DirectToLds"] = true, rng.IntN(2)
			solutions = append(solutions, s)
		}
		kerneltest.WriteLogicFor(t, "gfx950", filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), problem, solutions...)
	}
	kernels := kerneltest.BuildFor(t, "gfx950", dir, "--shards=1")
	checkMFMAs(t, kernels)
	check(t, kernels, shareOfCases(kernels, 6))
}

// These come closest to the scalar registers that a wave has.
func TestStreamKWithEveryEpilogueOperand(t *testing.T) {
	dir := t.TempDir()
	tile := func(mode int, waveTile ...int) keys {
		return keys{"MatrixInstruction": for8Bits[0], "MIWaveTile": waveTile, "MIWaveGroup": []int{1, 1}, "DepthU": 32, "StreamK": mode}
	}
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{
		"DataType": "F8N", "DestDataType": "F8N", "ComputeDataType": "S", "UseBias": 3, "BiasDataTypeList": []string{"S", "H"},
		"UseScaleAlphaVec": 3, "UseScaleAB": "Vector", "UseScaleCD": true, "UseE": true, "Activation": true,
	}, tile(2, 2, 4), tile(3, 4, 3))
	kernels := kerneltest.Build(t, dir, "--shards=1")
	check(t, kernels, (*gemmcheck.Kernel).Cases)
}

func TestPredicatesExcludeWhatASolutionAsserts(t *testing.T) {
	dir := t.TempDir()
	kerneltest.WriteLogic(t, filepath.Join(dir, "logic.yaml"), keys{"DataType": "H", "DestDataType": "H", "ComputeDataType": "S"}, keys{
		"MatrixInstruction": for16Bits[0], "MIWaveTile": []int{2, 2}, "MIWaveGroup": []int{1, 1}, "DepthU": 32,
		"AssertFree0ElementMultiple": 8, "AssertFree1ElementMultiple": 4, "AssertSummationElementMultiple": 16,
	})
	kernels := kerneltest.Build(t, dir)
	for _, c := range []struct {
		m, n, k, gsu int
		want         string
	}{
		{40, 36, 48, 1, ""},
		{41, 36, 48, 1, "Free0SizeMultiple [8] excludes M=41 N=36 K=48"},
		{40, 38, 48, 1, "Free1SizeMultiple [4] excludes M=40 N=38 K=48"},
		{40, 36, 40, 1, "BoundSizeMultiple [16] excludes M=40 N=36 K=40"},
		{40, 36, 48, 2, "GlobalSplitUCheckMinK [32 1] excludes M=40 N=36 K=48"},
	} {
		one := func(k *gemmcheck.Kernel) []gemmcheck.Case {
			return []gemmcheck.Case{k.PlainCase(c.m, c.n, c.k, 1, c.gsu)}
		}
		r := slices.Concat(slices.Collect(gemmcheck.Sweep(kernels, one, gemmcheck.Options{}))...)[0]
		if r.Err != nil {
			t.Errorf("%v: %v", r.Case, r.Err)
		}
		if excluded := slices.ContainsFunc(r.Exclusions, func(e string) bool { return strings.HasPrefix(e, c.want) }); excluded != (c.want != "") {
			t.Errorf("%d x %d x %d: exclusions are %q, want %q", c.m, c.n, c.k, r.Exclusions, c.want)
		}
	}
}
