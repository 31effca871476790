package abi

// Argument is a field, or a run of fields, among a GEMM kernel's arguments.
type Argument int

// The arguments that may follow the header.
const (
	ArgSizes Argument = iota // M, N, batch count, K
	ArgD
	ArgC
	ArgA
	ArgB
	ArgStreamWorkspace
	ArgStreamFlags
	ArgStridesD // leading dimension and batch stride, in elements
	ArgStridesC
	ArgStridesA
	ArgStridesB
	ArgAlpha
	ArgBeta
	ArgStepsPerTile
	ArgStepsMagic
	ArgTotalSteps
	ArgStepsPerWorkgroup
	ArgStreamGrid
	ArgStreamTiles // where the flags are null, the number of slices instead
	ArgScaleA
	ArgScaleB
	ArgScaleC
	ArgScaleD
	ArgScaleAlphaVec
	ArgBias
	ArgBiasType
	ArgBiasStride
	ArgFactorDim
	ArgE
	ArgStridesE
	ArgActivationP
	ArgActivationQ
	ArgActivation
	ArgAmax
	ArgAmaxWorkspace
	ArgAmaxSynchronizer
	ArgFinalD
	ArgSynchronizer
	ArgSliceCounter
	ArgOffsetD // to add to each pointer of an array
	ArgOffsetC
	ArgOffsetA
	ArgOffsetB
	argumentCount
)

// Field is a place in a record. Its size is 0 if the record lacks it.
type Field struct{ Offset, Bytes int }

// Record is the layout of one GEMM's arguments.
type Record struct {
	Fields [argumentCount]Field
	Bytes  int
	// HalfScalars is set if alpha and beta are f16, each in the low half of its word. Kernels widen them.
	HalfScalars bool
}

// Add appends arguments of one size, without alignment, if they are present.
func (r *Record) Add(present bool, bytes int, arguments ...Argument) {
	if !present {
		return
	}
	for _, a := range arguments {
		r.Fields[a] = Field{r.Bytes, bytes}
		r.Bytes += bytes
	}
}
