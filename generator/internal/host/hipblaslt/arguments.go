package hipblaslt

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

const (
	argumentsVersion     = 2      // of the header that generated kernels take
	activationArguments  = 2      // that precede the activation's number
	synchronizerCounters = 409600 // 32-bit words that one GEMM may use
)

// layout7 is how the releases of ROCm 7.1 and 7.2 launch a kernel.
var layout7 = &abi.Layout{
	Header: abi.Header{
		Bytes:          16,
		GemmCount:      abi.Bits{First: 0, Width: 30},
		ArgumentKind:   abi.Bits{First: 30, Width: 2},
		Slices:         abi.Bits{First: 0, Width: 14},
		RoundRobin:     abi.Bits{First: 14, Width: 1},
		Coalesced:      abi.Bits{First: 15, Width: 1},
		Stagger:        abi.Bits{First: 16, Width: 8},
		StaggerShift:   abi.Bits{First: 24, Width: 5},
		StaggerMapping: abi.Bits{First: 29, Width: 3},
		Band:           abi.Bits{First: 0, Width: 16},
		Dies:           abi.Bits{First: 16, Width: 6},
		DieGroup:       abi.Bits{First: 22, Width: 10},
	},
	Record: func(p *logic.ProblemType, accumulation abi.Accumulation, streamK int) abi.Record {
		return gemmRecord(p, accumulation, streamK, abi.ArgTotalSteps, abi.ArgStepsPerWorkgroup)
	},
	Group: abi.Group{
		Records: 16, Synchronizer: 24, Workspace: 32, Bytes: 40,
		UserKind: 2, User: userRecord(), SynchronizerStride: 4 * synchronizerCounters,
	},
	Activations: activations,
	ActivationNumbers: map[abi.Activation]int{
		abi.None: 0, abi.Abs: 1, abi.Clippedrelu: 2, abi.Gelu: 3, abi.Leakyrelu: 4, abi.Relu: 5, abi.Sigmoid: 6,
		abi.Tanh: 7, abi.Dgelu: 8, abi.Geluscaling: 9, abi.Silu: 10, abi.Swish: 11, abi.Clamp: 12,
	},
	TypeNumber: func(t logic.DataType) int { return int(t) },
}

// layout10 is how ROCm 10.1 launches a kernel. Activation number 9 is Relu's derivative, which no kernel of ours offers.
var layout10 = &abi.Layout{
	ID:     "offsets",
	Header: layout7.Header,
	Record: func(p *logic.ProblemType, accumulation abi.Accumulation, streamK int) abi.Record {
		r := gemmRecord(p, accumulation, streamK, abi.ArgStepsPerWorkgroup)
		r.Add(!p.GroupedGemm, 8, abi.ArgOffsetD, abi.ArgOffsetC, abi.ArgOffsetA, abi.ArgOffsetB)
		return r
	},
	Group:       layout7.Group,
	Activations: activations,
	ActivationNumbers: map[abi.Activation]int{
		abi.None: 0, abi.Abs: 1, abi.Clippedrelu: 2, abi.Gelu: 3, abi.Leakyrelu: 4, abi.Relu: 5, abi.Sigmoid: 6,
		abi.Tanh: 7, abi.Dgelu: 8, abi.Geluscaling: 10, abi.Silu: 11, abi.Swish: 12, abi.Clamp: 13,
	},
	TypeNumber: layout7.TypeNumber,
	ArraysKind: 3,
}

// activations lists what the kernels of p implement and its catalog entries offer.
func activations(p *logic.ProblemType) []abi.Activation {
	all := p.ActivationType == logic.ActivationAll
	piecewiseOnly := p.ActivationComputeDataType.IsInteger() || p.ActivationComputeDataType == logic.Double
	switch {
	case !p.HasActivation():
		return nil
	case p.Gradient:
		return []abi.Activation{abi.None, abi.Dgelu}
	case piecewiseOnly && all:
		return []abi.Activation{abi.None, abi.Abs, abi.Clippedrelu, abi.Leakyrelu, abi.Relu, abi.Clamp}
	case piecewiseOnly:
		return []abi.Activation{abi.None, abi.Relu, abi.Clamp}
	case all:
		return []abi.Activation{
			abi.None, abi.Abs, abi.Clippedrelu, abi.Gelu, abi.Leakyrelu, abi.Relu, abi.Sigmoid, abi.Tanh, abi.Geluscaling, abi.Silu, abi.Swish, abi.Clamp,
		}
	}
	return []abi.Activation{abi.None, abi.Gelu, abi.Relu, abi.Silu, abi.Clamp}
}

// gemmRecord lays out what the host passes after the header, or once per GEMM of a group.
func gemmRecord(p *logic.ProblemType, accumulation abi.Accumulation, streamK int, stepCounts ...abi.Argument) abi.Record {
	var r abi.Record
	scalar := max(p.ComputeDataType.Bytes(), 4)
	r.Add(true, 16, abi.ArgSizes)
	r.Add(true, 8, abi.ArgD, abi.ArgC, abi.ArgA, abi.ArgB)
	r.Add(accumulation == abi.AccumulateStreamK, 8, abi.ArgStreamWorkspace, abi.ArgStreamFlags)
	r.Add(true, 8, abi.ArgStridesD, abi.ArgStridesC, abi.ArgStridesA, abi.ArgStridesB)
	r.Add(true, scalar, abi.ArgAlpha)
	r.Add(p.UseBeta, scalar, abi.ArgBeta)
	r.Add(streamK > 0, 4, abi.ArgStepsPerTile)
	r.Add(streamK > 0, 8, abi.ArgStepsMagic)
	r.Add(streamK > 0, 4, stepCounts...)
	r.Add(streamK > 1, 4, abi.ArgStreamGrid, abi.ArgStreamTiles)
	r.Add(p.UseScaleAB != "", 8, abi.ArgScaleA, abi.ArgScaleB)
	r.Add(p.UseScaleCD, 8, abi.ArgScaleC, abi.ArgScaleD)
	r.Add(p.UseScaleAlphaVec != 0, 8, abi.ArgScaleAlphaVec)
	r.Add(p.UseBias != 0, 8, abi.ArgBias)
	r.Add(p.UseBias != 0 && (!p.Gradient || p.BiasSrc != "D"), 4, abi.ArgBiasType, abi.ArgBiasStride)
	r.Add(p.UseBias == 3 || p.UseScaleAlphaVec == 3, 4, abi.ArgFactorDim)
	r.Add(p.UseE, 8, abi.ArgE, abi.ArgStridesE)
	r.Add(p.HasActivation(), scalar, abi.ArgActivationP, abi.ArgActivationQ)
	r.Add(p.HasActivation(), 4, abi.ArgActivation)
	r.Add(p.OutputAmaxD, 8, abi.ArgAmax, abi.ArgAmaxWorkspace, abi.ArgAmaxSynchronizer)
	r.Add(accumulation == abi.AccumulateSingleKernel, 8, abi.ArgFinalD, abi.ArgSynchronizer)
	r.Add(accumulation == abi.AccumulateSingleKernel, 4, abi.ArgSliceCounter)
	return r
}

// userRecord is hipblaslt_ext::UserArguments, which the caller of a grouped GEMM may fill on the device.
func userRecord() abi.Record {
	var r abi.Record
	r.Add(true, 16, abi.ArgSizes)
	r.Add(true, 8, abi.ArgD, abi.ArgC, abi.ArgA, abi.ArgB, abi.ArgStridesD, abi.ArgStridesC, abi.ArgStridesA, abi.ArgStridesB)
	r.Add(true, 16, abi.ArgAlpha, abi.ArgBeta)
	r.Add(true, 8, abi.ArgScaleA, abi.ArgScaleB, abi.ArgScaleC, abi.ArgScaleD, abi.ArgScaleAlphaVec, abi.ArgBias, abi.ArgBiasType, abi.ArgE, abi.ArgStridesE)
	r.Add(true, 4, abi.ArgActivationP, abi.ArgActivationQ, abi.ArgActivation)
	r.Fields[abi.ArgFinalD] = r.Fields[abi.ArgD]
	return r
}
