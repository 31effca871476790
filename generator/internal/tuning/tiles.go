package tuning

import (
	"maps"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/estimate"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// This file lists the kernels that are worth a try. It need not be exact: what cannot be built is dropped later.

const (
	matrixSize  = 16 // AMD's winners nearly all use it, and the estimate prefers it
	widestLoad  = 16 // bytes
	mostStaging = 64 // registers of a lane that a step's loads may fill
)

var (
	// The extents of tiles, in matrix instructions.
	tileSteps = []int{1, 2, 3, 4, 6, 8, 10, 12, 14, 16}
	// The bytes of K in a step.
	stepBytes = []int{32, 64, 128, 256, 512, 1024}
)

// recipes lists solutions for a problem type, none of which splits K among workgroups.
func recipes(arch *amdgpu.Arch, machine *estimate.Machine, p *logic.ProblemType) (all []logic.Keys) {
	tiles := matrixTiles
	depths := matrixDepths(arch, p)
	if len(depths) == 0 {
		tiles = threadTiles
	}
	for _, t := range tiles(arch) {
		for _, bytes := range stepBytes {
			depthU := bytes / p.DataType.Bytes()
			loaded := depthU * (t.extent[0]*p.DataTypeA.Bytes() + t.extent[1]*p.DataTypeB.Bytes())
			// A step gives each thread a load, and is no shorter than a cache line unless the tile is too large for that.
			if loaded > arch.LDSBytes || loaded > mostStaging*amdgpu.WordBytes*t.threads || loaded < widestLoad*t.threads || bytes < 64 && len(depths) > 0 {
				continue
			}
			keys := maps.Clone(t.keys)
			keys.Set("DepthU", depthU)
			if len(depths) > 0 && !setInstruction(keys, depths, depthU/t.localSplit) {
				continue
			}
			setPipeline(keys, arch, p, loaded)
			// The default group is the device's units, and the host would refuse the solution where the dies do not divide those.
			if machine.Dies > 1 && amdgpu.IsPowerOfTwo(machine.Dies) {
				keys.Set("WorkGroupMappingXCC", machine.Dies)
				keys.Set("WorkGroupMappingXCCGroup", machine.Units/machine.Dies*machine.Dies)
			}
			all = append(all, keys)
		}
	}
	return all
}

// tile is a macro tile, and the keys that share it among the threads.
type tile struct {
	keys                logic.Keys
	extent              [2]int
	threads, localSplit int
}

// matrixTiles gives each SIMD a wave, in the squarest parts. A tile too small for that splits K among them.
func matrixTiles(arch *amdgpu.Arch) (tiles []tile) {
	for _, m := range tileSteps {
		for _, n := range tileSteps {
			group := [2]int{1, 1}
			for _, other := range [][2]int{{2, 1}, {1, 2}, {2, 2}, {4, 1}, {1, 4}} {
				isBetter := other[0]*other[1] > group[0]*group[1] || m/other[0]+n/other[1] < m/group[0]+n/group[1]
				if m%other[0] == 0 && n%other[1] == 0 && isBetter {
					group = other
				}
			}
			t := tile{logic.Keys{}, [2]int{m * matrixSize, n * matrixSize}, target.SIMDsPerUnit * arch.WavefrontSize, target.SIMDsPerUnit / group[0] / group[1]}
			t.keys.Set("MIWaveGroup", group)
			t.keys.Set("MIWaveTile", [2]int{m / group[0], n / group[1]})
			if t.localSplit > 1 {
				t.keys.Set("LocalSplitU", t.localSplit)
			}
			tiles = append(tiles, t)
		}
	}
	return tiles
}

// threadTiles serves the types for which the target has no matrix instruction.
func threadTiles(*amdgpu.Arch) (tiles []tile) {
	const threads = 256
	for _, group := range [][3]int{{16, 16, 1}, {64, 4, 1}, {4, 64, 1}} {
		for _, each := range [][2]int{{1, 1}, {2, 2}, {4, 2}, {2, 4}, {4, 4}, {8, 4}, {4, 8}, {8, 8}, {16, 8}} {
			if group[0] != group[1] && each[0]*each[1] > 16 {
				continue
			}
			t := tile{logic.Keys{}, [2]int{group[0] * each[0], group[1] * each[1]}, threads, 1}
			t.keys.Set("WorkGroup", group)
			t.keys.Set("ThreadTile", each)
			tiles = append(tiles, t)
		}
	}
	return tiles
}

// matrixDepths lists the K of the target's instructions for the problem's inputs, the deepest first.
func matrixDepths(arch *amdgpu.Arch, p *logic.ProblemType) (depths []int) {
	inputA, inputB := p.Inputs()
	a, b := inputA.Format().Part(), inputB.Format().Part()
	if p.F32XdlMathOp == logic.XFloat32 && arch.Multiplies(element.XF32) {
		a, b = element.XF32, element.XF32
	}
	for depth := 128; depth > 0; depth /= 2 {
		isSwizzled, swizzledDepth := p.SwizzleTensorA || p.SwizzleTensorB, a.Count(4*widestLoad)
		if _, err := arch.Matrix(a, b, matrixSize, depth, 1); err == nil && (!isSwizzled || depth <= swizzledDepth) {
			depths = append(depths, depth)
		}
	}
	return depths
}

// setInstruction takes the deepest instruction that a wave's share of a step can hold.
func setInstruction(keys logic.Keys, depths []int, waveDepth int) bool {
	for _, depth := range depths {
		if depth <= waveDepth {
			keys.Set("MatrixInstruction", [4]int{matrixSize, matrixSize, depth, 1})
			return true
		}
	}
	return false
}

func setPipeline(keys logic.Keys, arch *amdgpu.Arch, p *logic.ProblemType, loaded int) {
	keys.Set("PrefetchGlobalRead", 2)
	switch {
	case keys["MatrixInstruction"] == "" && p.DataType == logic.Int8 && arch.Has(amdgpu.Dot4):
		keys.Set("LocalDotLayout", 4)
	case keys["MatrixInstruction"] != "" && !p.SwizzleTensorA && !p.SwizzleTensorB:
		keys.Set("SourceSwap", true)
	}
	if direct := arch.DirectLoadBytes; len(direct) > 0 && direct[len(direct)-1] == widestLoad && 2*loaded < arch.LDSBytes {
		keys.Set("DirectToLds", 1)
	} else {
		keys.Set("1LDSBuffer", logic.Auto)
	}
}
