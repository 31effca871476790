package helper

import (
	"slices"

	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/logic"
)

// NameLists holds a solution's helper names by family, in TensileLite's order and with its repeats.
type NameLists struct {
	Conversion         []string `json:"conversionKernelNames"`
	BetaOnly           []string `json:"betaOnlyKernelNames"`
	Reduction          []string `json:"reductionKernelNames"`
	ActivationEnum     []string `json:"activationEnumHeaderNames"`
	ActivationFunction []string `json:"activationFunctionNames"`
}

// Names lists the names of the helpers that Listed gives.
func Names(p *logic.ProblemType, s *logic.Solution) NameLists {
	listed := Listed(p, s)
	slices.Reverse(listed)
	return NamesOf(listed)
}

// NamesOf sorts the names of helpers into their families.
func NamesOf(listed []Helper) NameLists {
	names := func(family Family) []string {
		list := []string{}
		for _, h := range listed {
			if h.Family == family {
				list = append(list, h.Name())
			}
		}
		return list
	}
	return NameLists{names(Conversion), names(BetaOnly), names(Reduction), names(ActivationEnum), names(ActivationFunction)}
}

// Listed gives the helpers that TensileLite attaches to a solution, in its order: the activation enum
// first, then reductions, the activation function, conversions and beta-only kernels, each family backwards.
func Listed(p *logic.ProblemType, s *logic.Solution) []Helper {
	ungrouped := *p
	ungrouped.GroupedGemm = false
	p = &ungrouped

	var listed []Helper
	if s.GlobalSplitU > 1 || s.GlobalSplitU == logic.Auto || s.StreamK > 0 && s.StreamKAtomic {
		listed = listedBetaOnly(p, s)
	}
	switch {
	case s.GlobalSplitUAlgorithm == logic.SingleBuffer:
		listed = append(listed, conversions(p, p.BiasDataTypeList, 1)...)
	case s.GlobalSplitUAlgorithm == logic.MultipleBuffer || s.AdaptiveGemmGSUA:
		listed = append(listed, conversions(p, p.BiasDataTypeList, hostabi.ConversionSliceCap)...)
	}
	if p.HasActivation() {
		listed = append(listed, activationFunction(p))
	}
	listed = append(listed, reductions(p)...)
	if p.HasActivation() {
		listed = append(listed, activationFunction(p).enum())
	}
	slices.Reverse(listed)
	return listed
}

// listedBetaOnly gives one kernel for each bias type, even where they are all the same.
func listedBetaOnly(p *logic.ProblemType, s *logic.Solution) []Helper {
	inPlace := s.StreamK > 0 && s.StreamKAtomic ||
		s.StreamK == 0 && s.GlobalSplitUAlgorithm == logic.SingleBuffer && p.ComputeDataType == p.DestDataType
	h := betaOnly(p, !inPlace)
	if p.UseBias == 0 {
		return []Helper{h.plainest()}
	}
	var list []Helper
	for _, t := range p.BiasDataTypeList {
		if p.BetaOnlyUseBias {
			list = append(list, h.withBias(p, t).plainest())
		} else {
			list = append(list, h.plainest())
		}
	}
	return list
}

// Needed gives the helpers that a library must hold for a solution whose catalog entry has the given
// accumulation mode: those listed, and all that the host can ask for. A caller may split K at run time,
// so GlobalSplitU plays no part in the latter. There may be repeats.
func Needed(p *logic.ProblemType, s *logic.Solution, accumulation int) []Helper {
	needed := launched(p, accumulation)
	for _, h := range Listed(p, s) {
		sameName := func(other Helper) bool { return other == h || other.Family == BetaOnly && other.Name() == h.Name() }
		if !slices.ContainsFunc(needed, sameName) {
			needed = append(needed, h)
		}
	}
	return needed
}

func launched(p *logic.ProblemType, accumulation int) (needed []Helper) {
	biasTypes := launchedBiasTypes(p)
	switch accumulation {
	case hostabi.AccumulateInD:
		if p.UseBias == 0 || p.Gradient {
			return append(needed, betaOnly(p, false))
		}
		for _, t := range biasTypes {
			needed = append(needed, betaOnly(p, false).withBias(p, t))
		}
	case hostabi.AccumulateSingleBuffer:
		needed = append(append(needed, betaOnly(p, true)), conversions(p, biasTypes, 1)...)
	case hostabi.AccumulateMultipleBuffer:
		needed = append(needed, conversions(p, biasTypes, hostabi.ConversionSliceCap)...)
	case hostabi.AccumulateStreamK:
		needed = append(append(needed, betaOnly(p, true)), conversions(p, biasTypes, hostabi.ConversionSliceCap)...)
	}
	return needed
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
