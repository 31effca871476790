package isa

import "slices"

// A Hazard is a dependency between two instructions that the hardware leaves to software.
// Package hazard has the rule for each.
type Hazard uint8

// The hazards, each named for what comes first and what follows.
const (
	ModeWriteThenUse Hazard = iota
	M0WriteThenRead
	DotThenUse
	ScalarResultThenMemory
	ResultThenMemoryAcrossDGEMM
	VectorThenMatrix
	VectorThenDPP
	VCCThenDivFMAS
	ScalarResultThenLaneSelect
	VectorThenLaneSwap
	TranscendentalThenUse
	PartialWriteThenUse
	ScalarResultThenVector
	VectorThenLaneAccess
	WideStoreThenOverwrite
	OffsetWideStoreThenOverwrite
	MatrixThenMatrix
	MatrixThenUse
	DGEMMThenDoubleFMA
	FloatAtomicThenDenormMode
	TranscendentalThenVector
	WMMAThenWMMA
	CompareExecThenLaneSwap
	ScalarWriteAfterVectorRead
	AnythingThenRelease
	MaskReadThenScalarWrite
	ResultsAcrossExecWrite
	// Hazards is their number.
	Hazards
)

var (
	cdnaHazards = []Hazard{
		ModeWriteThenUse, M0WriteThenRead, DotThenUse, ScalarResultThenMemory, VectorThenMatrix, VectorThenDPP,
		VCCThenDivFMAS, ScalarResultThenLaneSelect, WideStoreThenOverwrite, MatrixThenMatrix, MatrixThenUse, DGEMMThenDoubleFMA,
	}
	cdna2Hazards = slices.Concat(cdnaHazards, []Hazard{ResultThenMemoryAcrossDGEMM})
	cdna3Hazards = slices.Concat(cdnaHazards, []Hazard{
		TranscendentalThenUse, PartialWriteThenUse, ScalarResultThenVector, VectorThenLaneAccess, OffsetWideStoreThenOverwrite,
	})
	cdna4Hazards = slices.Concat(cdna3Hazards, []Hazard{VectorThenLaneSwap})
	// RDNA 2 interlocks its registers, and the bugs of gfx10.1 are gone. This is all that LLVM pads for it.
	rdna2Hazards = []Hazard{FloatAtomicThenDenormMode}
	// Later generations have more hazards. These are the ones that concern compute kernels in waves of 32.
	rdna35Hazards = []Hazard{WMMAThenWMMA, CompareExecThenLaneSwap, AnythingThenRelease}
	rdna3Hazards  = slices.Concat(rdna35Hazards, []Hazard{TranscendentalThenVector})
	rdna4Hazards  = slices.Concat(rdna35Hazards, []Hazard{ScalarWriteAfterVectorRead})
	// wave64Hazards are those that waves of 64 have besides, by generation.
	wave64Hazards = map[int][]Hazard{11: {MaskReadThenScalarWrite, ResultsAcrossExecWrite}}
)

// Bugs are instructions that a processor gets wrong however they are spaced.
type Bugs uint8

const (
	// Shift64ByLastRegister is a 64-bit shift whose amount is in the last vector register that the kernel has.
	Shift64ByLastRegister Bugs = 1 << iota
	// PlainFloat8Widening is v_cvt_f32_fp8 or v_cvt_f32_bf8 in the 32-bit encoding.
	PlainFloat8Widening
	// OverlappingWideMultiplyAdd is v_mad_u64_u32 or v_mad_i64_i32 whose destination overlaps a source.
	OverlappingWideMultiplyAdd
	// FewInitialScalars is a kernel that has the hardware set fewer than 16 scalar registers.
	FewInitialScalars
)
