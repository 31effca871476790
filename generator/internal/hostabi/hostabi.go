// Package hostabi holds the numbers that hipBLASLt 7.1.1 and the kernels must agree on.
// Later releases renumber some of them, so no other package spells them out.
package hostabi

import "rules_rocm/generator/internal/logic"

// Release is the hipBLASLt release described here.
const Release = "7.1.1"

// Activation is the number that selects an activation function at launch.
type Activation int

// The activation functions.
const (
	None Activation = iota
	Abs
	Clippedrelu
	Gelu
	Leakyrelu
	Relu
	Sigmoid
	Tanh
	Dgelu
	Geluscaling
	Silu
	Swish
	Clamp
)

var activationNames = [...]string{
	"None", "Abs", "Clippedrelu", "Gelu", "Leakyrelu", "Relu", "Sigmoid", "Tanh", "Dgelu", "Geluscaling", "Silu", "Swish", "Clamp",
}

// String is the name used in catalogs.
func (a Activation) String() string { return activationNames[a] }

// Activations lists, in numeric order, what the kernels of p implement and its catalog entries offer.
func Activations(p *logic.ProblemType) []Activation {
	all, integer := p.ActivationType == logic.ActivationAll, p.ActivationComputeDataType.IsInteger()
	switch {
	case !p.HasActivation():
		return nil
	case p.Gradient:
		return []Activation{None, Dgelu}
	case integer && all:
		return []Activation{None, Abs, Clippedrelu, Leakyrelu, Relu, Clamp}
	case integer:
		return []Activation{None, Relu, Clamp}
	case p.ActivationComputeDataType == logic.Double && all:
		return []Activation{None, Abs, Clippedrelu, Leakyrelu, Relu, Clamp}
	case p.ActivationComputeDataType == logic.Double:
		return []Activation{None, Relu, Clamp}
	case all:
		return []Activation{None, Abs, Clippedrelu, Gelu, Leakyrelu, Relu, Sigmoid, Tanh, Geluscaling, Silu, Swish, Clamp}
	}
	return []Activation{None, Gelu, Relu, Silu, Clamp}
}

// ActivationArguments is how many arguments precede the activation number.
const ActivationArguments = 2

// Accumulation modes: how the slices of a split K are summed (the catalog's globalAccumulation).
const (
	AccumulateInD            = 0 // a beta-only kernel, then atomic additions to D
	AccumulateSingleBuffer   = 1 // a beta-only kernel, atomic additions to the workspace, a conversion kernel
	AccumulateMultipleBuffer = 2 // one workspace slice each, then a conversion kernel
	AccumulateSingleKernel   = 3 // one workspace slice each, summed by the last workgroup to finish
	AccumulateStreamK        = 4 // partial tiles in the workspace
)

// BiasType is the number by which the host names a bias's element type at launch.
func BiasType(t logic.DataType) int { return int(t) }

// KernArgsVersion is the version of the leading arguments that generated kernels take.
const KernArgsVersion = 2

// ConversionSliceCap is the catalog's globalSplitUPGR: the greatest n in a conversion kernel's _PostGSU<n>.
const ConversionSliceCap = 16

// Fields of the first two words after the GEMM count, as a first bit and a width.
const (
	GemmCountBits    = 30 // in the count word; the argument kind follows
	GSUBits          = 14 // word 0, from bit 0
	GSURoundRobinBit = 14
	GSUCoalescedBit  = 15
	StaggerUShift    = 16
	StaggerUBits     = 8
	StrideShiftShift = 24
	StrideShiftBits  = 5
	StaggerMapShift  = 29
	WGMBits          = 16 // word 1, from bit 0, signed
	XCCShift         = 16
	XCCBits          = 6
	XCCGroupShift    = 22
	XCCGroupBits     = 10
)

// BiasSource is the number by which catalogs name the tensor whose gradient a bias receives.
func BiasSource(tensor string) int { return int(tensor[0] - 'A') }

// DeclaredAccumulation is the mode that a solution's own keys ask for.
func DeclaredAccumulation(s *logic.Solution) int {
	switch {
	case s.StreamKAtomic:
		return AccumulateInD
	case s.StreamK != 0:
		return AccumulateStreamK
	case s.GlobalSplitUAlgorithm == logic.SingleBuffer:
		return AccumulateSingleBuffer
	case s.GlobalSplitUAlgorithm == logic.MultipleBufferSingleKernel:
		return AccumulateSingleKernel
	}
	return AccumulateMultipleBuffer
}
