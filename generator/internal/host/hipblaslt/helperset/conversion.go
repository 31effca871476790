package helperset

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// conversions gives a problem type's conversion kernels for each width and each of the bias types.
func conversions(layout *abi.Layout, p *logic.ProblemType, biasTypes []logic.DataType, slices int) []helper.Helper {
	var list []helper.Helper
	for _, width := range conversionWidths(p) {
		plain := conversion(layout, p, slices, width)
		if p.UseBias == 0 || p.Gradient {
			list = append(list, plain)
		}
		if p.UseBias != 0 {
			for _, t := range biasTypes {
				list = append(list, withConversionBias(plain, p, t))
			}
		}
	}
	return list
}

func conversionWidths(p *logic.ProblemType) []int {
	switch bytes := p.DataType.Bytes(); {
	case bytes > 8:
		return []int{1}
	case bytes > 4 && !p.GroupedGemm: // for a group of doubles the host asks for width 4 whatever M is
		return []int{1, 2}
	}
	return []int{1, 2, 4}
}

func conversion(layout *abi.Layout, p *logic.ProblemType, slices, width int) helper.Helper {
	h := helper.Helper{
		Family:        helper.Conversion,
		Compute:       p.ComputeDataType,
		Dest:          p.DestDataType,
		Grouped:       p.GroupedGemm,
		PointerArrays: !p.StridedBatched,
		FactorDim:     p.UseScaleAlphaVec != 0,
		AlphaVector:   helper.Axis(p.UseScaleAlphaVec),
		ScaleAB:       p.UseScaleAB,
		ScaleCD:       p.UseScaleCD,
		Slices:        slices,
		Width:         width,
	}
	if layout.ArraysKind != 0 { // such a host also passes factorDim only where there is a choice
		h.BatchMode, h.FactorDim = p.StridedBatched && !p.GroupedGemm, h.AlphaVector == helper.AlongEither
	}
	switch {
	case p.DataTypeA.IsInteger():
		h.Accumulator = logic.Int32
	case p.DataTypeA == logic.Double || p.DataTypeA.IsComplex():
		h.Accumulator = p.DataTypeA
	}
	if p.UseE {
		h.UseE, h.EType, h.Gradient = true, p.DataTypeE, p.Gradient
	}
	if p.HasActivation() {
		h.Activation, h.ActivationType, h.NoGuard = p.ActivationType, p.ActivationComputeDataType, p.ActivationNoGuard
	}
	return h
}

func withBiasPointer(h helper.Helper, p *logic.ProblemType) helper.Helper {
	h.BiasPointer = true
	h.FactorDim = h.FactorDim || helper.Axis(p.UseBias) == helper.AlongEither
	return h
}

func withBias(h helper.Helper, p *logic.ProblemType, t logic.DataType) helper.Helper {
	h.Bias, h.BiasType = helper.Axis(p.UseBias), t
	return withBiasPointer(h, p)
}

func withConversionBias(h helper.Helper, p *logic.ProblemType, t logic.DataType) helper.Helper {
	if !p.Gradient {
		return withBias(h, p, t)
	}
	h.BiasSource, h.BiasType = p.BiasSrc, t
	if p.BiasSrc == "D" {
		return h
	}
	return withBiasPointer(h, p)
}

func conversionSymbol(h helper.Helper, slices int) string {
	activation := map[string]string{logic.ActivationCommon: "_HA", logic.ActivationAll: "_A"}[h.Activation]
	return "Cijk_" + h.Accumulator.Letter() + h.Dest.Letter() + batchSuffix(h) +
		when(h.Bias != helper.Absent, "_Bias"+h.BiasType.Letter()) +
		when(h.BiasSource != "", "_DBias"+h.BiasType.Letter()+"_BiasSrc"+h.BiasSource) +
		axisSuffixes[max(h.Bias, h.AlphaVector)] +
		when(h.UseE && h.Gradient, "_Grad"+h.EType.Letter()) +
		when(h.UseE && !h.Gradient, "_Aux"+h.EType.Letter()) +
		when(h.Activation != "", activation+h.ActivationType.Letter()+when(h.NoGuard, "ng")) +
		when(h.ScaleAB == logic.ScaleScalar, "_ScaleAB") +
		when(h.ScaleAB == logic.ScaleVector, "_ScaleABVec") +
		when(h.ScaleCD, "_ScaleCD") +
		when(h.AlphaVector != helper.Absent, "_ScaleAlphaVec") +
		fmt.Sprintf("_PostGSU%d_VW%d", slices, h.Width)
}

// defineConversion gives a symbol for each power of two to which the host may round the number of slices.
// They share one body, which reads that number from its arguments.
func defineConversion(k *helper.Kernel) {
	k.Name = conversionSymbol(k.Helper, k.Slices)
	k.Group, _, _ = strings.Cut(k.Name, "_PostGSU")
	k.Symbols = []string{k.Name}
	for slices := k.Slices / 2; slices > 1; slices /= 2 {
		k.Symbols = append(k.Symbols, conversionSymbol(k.Helper, slices))
	}
	k.Arguments = arguments(when(k.UseE, "e"), "d workspace c", when(k.BiasPointer, "bias"), scaleArguments(k.Helper), "alpha beta",
		when(k.Activation != "", "p q activation"), when(k.UseE, "eLeading eStride"),
		"dLeading dStride workspaceLeading workspaceStride cLeading cStride", when(k.BiasPointer, "biasStride"),
		"m n batches slices", when(k.FactorDim, "factorDim"), when(k.BatchMode, "batchMode padding dOffset cOffset"))
}
