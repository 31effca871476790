// Package abitest has a layout for the tests of kernel families, which know no host.
package abitest

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

// Layout is no host's. Its record has every argument that a kernel may read, whatever the problem type.
var Layout = &abi.Layout{
	ID: "test",
	Header: abi.Header{
		Bytes: 16, GemmCount: abi.Bits{Width: 8}, ArgumentKind: abi.Bits{First: 8, Width: 2},
		Slices: abi.Bits{Width: 8}, Stagger: abi.Bits{First: 8, Width: 8}, StaggerShift: abi.Bits{First: 16, Width: 8}, StaggerMapping: abi.Bits{First: 24, Width: 6},
		RoundRobin: abi.Bits{First: 30, Width: 1}, Coalesced: abi.Bits{First: 31, Width: 1},
		Band: abi.Bits{Width: 16}, Dies: abi.Bits{First: 16, Width: 8}, DieGroup: abi.Bits{First: 24, Width: 8},
	},
	Record: func(p *logic.ProblemType, a abi.Accumulation, _ int) (r abi.Record) {
		r.Add(true, 16, abi.ArgSizes)
		r.Add(true, 8, abi.ArgA, abi.ArgB, abi.ArgC, abi.ArgD, abi.ArgE, abi.ArgStridesA, abi.ArgStridesB, abi.ArgStridesC, abi.ArgStridesD, abi.ArgStridesE,
			abi.ArgScaleA, abi.ArgScaleB, abi.ArgScaleC, abi.ArgScaleD, abi.ArgScaleAlphaVec, abi.ArgBias,
			abi.ArgStreamWorkspace, abi.ArgStreamFlags, abi.ArgAmax, abi.ArgAmaxSynchronizer)
		r.Add(a == abi.AccumulateSingleKernel, 8, abi.ArgFinalD, abi.ArgSynchronizer)
		r.Add(true, max(p.ComputeDataType.Bytes(), 4), abi.ArgAlpha, abi.ArgBeta, abi.ArgActivationP, abi.ArgActivationQ)
		r.Add(true, 4, abi.ArgStepsPerTile, abi.ArgStepsPerWorkgroup, abi.ArgStreamTiles, abi.ArgBiasType, abi.ArgBiasStride, abi.ArgFactorDim, abi.ArgActivation)
		return r
	},
	Group:             abi.Group{Records: 16, Synchronizer: 24, Workspace: 32, Bytes: 40},
	Activations:       func(*logic.ProblemType) []abi.Activation { return []abi.Activation{abi.None, abi.Relu} },
	ActivationNumbers: map[abi.Activation]int{abi.Relu: 1, abi.Dgelu: 2},
	TypeNumber:        func(t logic.DataType) int { return int(t) },
}
