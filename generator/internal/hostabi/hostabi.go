// Package hostabi holds the numbers that hipBLASLt 7.1.1 and the kernels must agree on.
// Later releases renumber some of them, so no other package spells them out.
package hostabi

import "rules_rocm/generator/internal/logic"

// Release is the hipBLASLt release described here.
const Release = "7.1.1"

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

// TuningWord is word 0 for a solution's own settings, with K in the given number of slices.
func TuningWord(p *logic.ProblemType, s *logic.Solution, slices int) int {
	return slices | s.StaggerU<<StaggerUShift | s.StaggerStrideShift(p)<<StrideShiftShift | s.StaggerUMapping<<StaggerMapShift
}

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
