package helper

import (
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/logic"
)

// PlainBetaOnly is the beta-only kernel of a problem type without bias or scales.
func PlainBetaOnly(p *logic.ProblemType, toWorkspace bool) Helper {
	return betaOnly(p, toWorkspace)
}

// PlainConversion is the conversion kernel of such a problem type, for any number of slices.
func PlainConversion(p *logic.ProblemType, width int) Helper {
	return conversion(p, hostabi.ConversionSliceCap, width)
}
