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
	MatrixThenMatrix
	MatrixThenUse
	DGEMMThenDoubleFMA
	FloatAtomicThenDenormMode
	// Hazards is their number.
	Hazards
)

var (
	cdnaHazards = []Hazard{
		ModeWriteThenUse, M0WriteThenRead, DotThenUse, ScalarResultThenMemory, VectorThenMatrix, VectorThenDPP,
		VCCThenDivFMAS, ScalarResultThenLaneSelect, WideStoreThenOverwrite, MatrixThenMatrix, MatrixThenUse, DGEMMThenDoubleFMA,
	}
	cdna2Hazards = slices.Concat(cdnaHazards, []Hazard{ResultThenMemoryAcrossDGEMM})
	cdna3Hazards = slices.Concat(cdnaHazards, []Hazard{TranscendentalThenUse, PartialWriteThenUse, ScalarResultThenVector, VectorThenLaneAccess})
	cdna4Hazards = slices.Concat(cdna3Hazards, []Hazard{VectorThenLaneSwap})
	// RDNA 2 interlocks its registers, and the bugs of gfx10.1 are gone. This is all that LLVM pads for it.
	rdna2Hazards = []Hazard{FloatAtomicThenDenormMode}
)
