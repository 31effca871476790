package helperset

import (
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// Listed gives the helpers that TensileLite attaches to a solution, in the order of its lists of names and with its repeats.
func Listed(layout *abi.Layout, p *logic.ProblemType, s *logic.Solution) []*helper.Kernel {
	ungrouped := *p
	ungrouped.GroupedGemm = false
	p = &ungrouped

	var listed []helper.Helper
	if s.GlobalSplitU > 1 || s.GlobalSplitU == logic.Auto || s.StreamK > 0 && s.StreamKAtomic {
		listed = listedBetaOnly(p, s)
	}
	switch {
	case s.GlobalSplitUAlgorithm == logic.SingleBuffer:
		listed = append(listed, conversions(layout, p, p.BiasDataTypeList, 1)...)
	case s.GlobalSplitUAlgorithm == logic.MultipleBuffer || s.AdaptiveGemmGSUA:
		listed = append(listed, conversions(layout, p, p.BiasDataTypeList, SliceCap)...)
	}
	listed = append(listed, reductions(p)...)
	if p.HasActivation() {
		function := functionOf(helper.Helper{Gradient: p.Gradient, Activation: p.ActivationType, ActivationType: p.ActivationComputeDataType, NoGuard: p.ActivationNoGuard})
		listed = append(listed, function, enumOf(function))
	}
	return defineAll(layout, listed)
}

// listedBetaOnly gives one kernel for each bias type, even where they are all the same.
func listedBetaOnly(p *logic.ProblemType, s *logic.Solution) []helper.Helper {
	inPlace := s.StreamK > 0 && s.StreamKAtomic ||
		s.StreamK == 0 && s.GlobalSplitUAlgorithm == logic.SingleBuffer && p.ComputeDataType == p.DestDataType
	h := betaOnly(p, !inPlace)
	if p.UseBias == 0 {
		return []helper.Helper{plainest(h)}
	}
	var list []helper.Helper
	for _, t := range p.BiasDataTypeList {
		if p.BetaOnlyUseBias {
			list = append(list, plainest(withBias(h, p, t)))
		} else {
			list = append(list, plainest(h))
		}
	}
	return list
}

// Launched gives every helper that the host can ask for with a kernel that accumulates in the given way.
// A caller may split K at run time, so GlobalSplitU plays no part. There may be repeats.
func Launched(layout *abi.Layout, p *logic.ProblemType, accumulation abi.Accumulation) []*helper.Kernel {
	return defineAll(layout, launched(layout, p, accumulation))
}

func launched(layout *abi.Layout, p *logic.ProblemType, accumulation abi.Accumulation) (needed []helper.Helper) {
	biasTypes := launchedBiasTypes(p)
	switch accumulation {
	case abi.AccumulateInD:
		if p.UseBias == 0 || p.Gradient {
			needed = append(needed, betaOnly(p, false))
			break
		}
		for _, t := range biasTypes {
			needed = append(needed, withBias(betaOnly(p, false), p, t))
		}
	case abi.AccumulateSingleBuffer:
		needed = append(append(needed, betaOnly(p, true)), conversions(layout, p, biasTypes, 1)...)
	case abi.AccumulateMultipleBuffer, abi.AccumulateStreamK:
		needed = append(needed, conversions(layout, p, biasTypes, SliceCap)...)
	}
	return append(needed, reductions(p)...)
}

// launchedBiasTypes lists the types that the host can put after _Bias or _DBias.
func launchedBiasTypes(p *logic.ProblemType) []logic.DataType {
	switch {
	case !p.Gradient: // a request without a bias counts as Float
		return append(slices.Clone(p.BiasDataTypeList), logic.Float)
	case p.BiasSrc == "D":
		return []logic.DataType{p.ComputeDataType}
	}
	return p.BiasDataTypeList
}

// PlainBetaOnly is the beta-only kernel of a problem type without bias or scales.
func PlainBetaOnly(layout *abi.Layout, p *logic.ProblemType, toWorkspace bool) *helper.Kernel {
	return define(layout, betaOnly(p, toWorkspace))
}

// PlainConversion is the conversion kernel of such a problem type, for any number of slices.
func PlainConversion(layout *abi.Layout, p *logic.ProblemType, width int) *helper.Kernel {
	return define(layout, conversion(layout, p, SliceCap, width))
}
