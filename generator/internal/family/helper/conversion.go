package helper

import (
	_ "embed"
	"fmt"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// conversions gives a problem type's conversion kernels for each width and each of the bias types.
func conversions(p *logic.ProblemType, biasTypes []logic.DataType, slices int) []Helper {
	var list []Helper
	for _, width := range conversionWidths(p) {
		plain := conversion(p, slices, width)
		if p.UseBias == 0 || p.Gradient {
			list = append(list, plain.withoutBias(p))
		}
		if p.UseBias != 0 {
			for _, t := range biasTypes {
				list = append(list, plain.withConversionBias(p, t))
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

func conversion(p *logic.ProblemType, slices, width int) Helper {
	h := Helper{
		Family:        Conversion,
		Compute:       p.ComputeDataType,
		Dest:          p.DestDataType,
		Grouped:       p.GroupedGemm,
		PointerArrays: !p.StridedBatched,
		FactorDim:     p.UseScaleAlphaVec != 0,
		AlphaVector:   Axis(p.UseScaleAlphaVec),
		ScaleAB:       p.UseScaleAB,
		ScaleCD:       p.UseScaleCD,
		Slices:        slices,
		Width:         width,
	}
	switch {
	case p.DataTypeA.IsInteger():
		h.Accumulator = logic.Int32
	case p.DataTypeA == logic.Double:
		h.Accumulator = logic.Double
	}
	if p.UseE {
		h.UseE, h.EType, h.Gradient = true, p.DataTypeE, p.Gradient
	}
	if p.HasActivation() {
		h.Activation, h.ActivationType, h.NoGuard = p.ActivationType, p.ActivationComputeDataType, p.ActivationNoGuard
	}
	return h
}

// withoutBias is the kernel for a request with no bias. If the solution could have given the bias gradient
// of A or B, the host still passes that pointer; but only a solution with E can get such a request.
func (h Helper) withoutBias(p *logic.ProblemType) Helper {
	if p.UseBias != 0 && p.BiasSrc != "D" && p.UseE {
		return h.withBiasPointer(p)
	}
	return h
}

func (h Helper) withBiasPointer(p *logic.ProblemType) Helper {
	h.BiasPointer = true
	h.FactorDim = h.FactorDim || Axis(p.UseBias) == AlongEither
	return h
}

func (h Helper) withBias(p *logic.ProblemType, t logic.DataType) Helper {
	h.Bias, h.BiasType = Axis(p.UseBias), t
	return h.withBiasPointer(p)
}

func (h Helper) withConversionBias(p *logic.ProblemType, t logic.DataType) Helper {
	if !p.Gradient {
		return h.withBias(p, t)
	}
	h.BiasSource, h.BiasType = p.BiasSrc, t
	if p.BiasSrc == "D" {
		return h
	}
	return h.withBiasPointer(p)
}

func conversionName(h Helper) string { return conversionSymbol(h, h.Slices) }

func conversionSymbol(h Helper, slices int) string {
	activation := map[string]string{logic.ActivationHipblasltAll: "_HA", logic.ActivationAll: "_A"}[h.Activation]
	return "Cijk_" + h.Accumulator.Letter() + h.Dest.Letter() + h.batchSuffix() +
		when(h.Bias != Absent, "_Bias"+h.BiasType.Letter()) +
		when(h.BiasSource != "", "_DBias"+h.BiasType.Letter()+"_BiasSrc"+h.BiasSource) +
		max(h.Bias, h.AlphaVector).suffix() +
		when(h.UseE && h.Gradient, "_Grad"+h.EType.Letter()) +
		when(h.UseE && !h.Gradient, "_Aux"+h.EType.Letter()) +
		when(h.Activation != "", activation+h.ActivationType.Letter()+when(h.NoGuard, "ng")) +
		when(h.ScaleAB == logic.ScaleScalar, "_ScaleAB") +
		when(h.ScaleAB == logic.ScaleVector, "_ScaleABVec") +
		when(h.ScaleCD, "_ScaleCD") +
		when(h.AlphaVector != Absent, "_ScaleAlphaVec") +
		fmt.Sprintf("_PostGSU%d_VW%d", slices, h.Width)
}

// conversionSymbols has one name for each power of two to which the host may round the number of slices.
// They share one body, which reads that number from its arguments.
func conversionSymbols(h Helper) []string {
	symbols := []string{h.Name()}
	for slices := h.Slices / 2; slices > 1; slices /= 2 {
		symbols = append(symbols, conversionSymbol(h, slices))
	}
	return symbols
}

// Lanes is how many elements are converted at once. It is less than Width where Width need not divide M.
func (v view) Lanes() int {
	if v.Accumulator == logic.Double && v.Width == 4 {
		return 1
	}
	return v.Width
}

//go:embed conversion.hip.tmpl
var conversionSource string

var conversionTemplate = hip.Template("conversion", conversionSource)

func conversionText(h Helper) (string, error) { return hip.Expand(conversionTemplate, h.view()) }
