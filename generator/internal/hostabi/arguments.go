package hostabi

import "rules_rocm/generator/internal/logic"

// Argument is a field, or a run of fields, among a GEMM kernel's arguments.
type Argument int

// The arguments that follow the header, in the host's order.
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
	argStepsMagic
	ArgTotalSteps
	ArgStepsPerWorkgroup
	ArgStreamGrid
	ArgStreamTiles // on the host's parallel path, the number of slices instead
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
	argAmaxWorkspace
	ArgAmaxSynchronizer
	ArgFinalD
	ArgSynchronizer
	argSliceCounter
	argumentCount
)

// The header of every launch, and what follows it in a grouped one. All are byte offsets.
const (
	HeaderBytes        = 16 // the count word, word 0, word 1, the number of workgroups
	GroupRecords       = 16
	GroupSynchronizer  = 24
	GroupWorkspace     = 32
	GroupBytes         = 40
	UserArgumentsKind  = 2
	SynchronizerStride = 4 * SynchronizerCounters // between the GEMMs of a group
)

// SynchronizerCounters is how many 32-bit counters one GEMM may use.
const SynchronizerCounters = 409600

// Field is a place in a record. Its size is 0 if the record lacks it.
type Field struct{ Offset, Bytes int }

// Record is the layout of one GEMM's arguments. The host packs them without alignment.
type Record struct {
	Fields [argumentCount]Field
	Bytes  int
}

func (r *Record) add(present bool, bytes int, arguments ...Argument) {
	if !present {
		return
	}
	for _, a := range arguments {
		r.Fields[a] = Field{r.Bytes, bytes}
		r.Bytes += bytes
	}
}

// GemmRecord lays out what the host passes after the header, or once per GEMM of a group.
func GemmRecord(p *logic.ProblemType, accumulation, streamK int) Record {
	var r Record
	scalar := max(p.ComputeDataType.Bytes(), 4)
	r.add(true, 16, ArgSizes)
	r.add(true, 8, ArgD, ArgC, ArgA, ArgB)
	r.add(accumulation == AccumulateStreamK, 8, ArgStreamWorkspace, ArgStreamFlags)
	r.add(true, 8, ArgStridesD, ArgStridesC, ArgStridesA, ArgStridesB)
	r.add(true, scalar, ArgAlpha)
	r.add(p.UseBeta, scalar, ArgBeta)
	r.add(streamK > 0, 4, ArgStepsPerTile)
	r.add(streamK > 0, 8, argStepsMagic)
	r.add(streamK > 0, 4, ArgTotalSteps, ArgStepsPerWorkgroup)
	r.add(streamK > 1, 4, ArgStreamGrid, ArgStreamTiles)
	r.add(p.UseScaleAB != "", 8, ArgScaleA, ArgScaleB)
	r.add(p.UseScaleCD, 8, ArgScaleC, ArgScaleD)
	r.add(p.UseScaleAlphaVec != 0, 8, ArgScaleAlphaVec)
	r.add(p.UseBias != 0, 8, ArgBias)
	r.add(p.UseBias != 0 && (!p.Gradient || p.BiasSrc != "D"), 4, ArgBiasType, ArgBiasStride)
	r.add(p.UseBias == 3 || p.UseScaleAlphaVec == 3, 4, ArgFactorDim)
	r.add(p.UseE, 8, ArgE, ArgStridesE)
	r.add(p.HasActivation(), scalar, ArgActivationP, ArgActivationQ)
	r.add(p.HasActivation(), 4, ArgActivation)
	r.add(p.OutputAmaxD, 8, ArgAmax, argAmaxWorkspace, ArgAmaxSynchronizer)
	r.add(accumulation == AccumulateSingleKernel, 8, ArgFinalD, ArgSynchronizer)
	r.add(accumulation == AccumulateSingleKernel, 4, argSliceCounter)
	return r
}

// UserRecord is hipblaslt_ext::UserArguments, which the caller of a grouped GEMM may fill on the device.
var UserRecord = func() Record {
	var r Record
	r.add(true, 16, ArgSizes)
	r.add(true, 8, ArgD, ArgC, ArgA, ArgB, ArgStridesD, ArgStridesC, ArgStridesA, ArgStridesB)
	r.add(true, 16, ArgAlpha, ArgBeta)
	r.add(true, 8, ArgScaleA, ArgScaleB, ArgScaleC, ArgScaleD, ArgScaleAlphaVec, ArgBias, ArgBiasType, ArgE, ArgStridesE)
	r.add(true, 4, ArgActivationP, ArgActivationQ, ArgActivation)
	r.Fields[ArgFinalD] = r.Fields[ArgD]
	return r
}()
