package logic

import "slices"

// ProblemParameters lists every known key of a problem type.
var ProblemParameters = slices.Concat(
	key("OperationType", Honoured, "GEMM", oneOf("GEMM", "TensorContraction", "ConvolutionForward", "ConvolutionBackwardData", "ConvolutionBackwardWeights"), "All but `GEMM` are refused."),
	key("DataType", Honoured, "", byType, "What the multiplier takes. Required."),
	each("MacDataType{A,B}", Honoured, "", byType, "`DataType`, for one operand."),
	each("DataType{A,B}", Honoured, "", byType, "The operand's type in memory. Default: `DataType`."),
	key("DestDataType", Honoured, "", byType, "The type of C and D. Default: `DataType`."),
	key("ComputeDataType", Honoured, "", byType, "The type of alpha, beta and the epilogue. Default: `DestDataType`, widened by `HighPrecisionAccumulate`."),
	key("DataTypeE", Honoured, "", byType, "The type of E. Default: `DestDataType`."),
	each("DataTypeAmaxD ActivationComputeDataType", Honoured, "", byType, "Default: `ComputeDataType`."),
	key("F32XdlMathOp", Honoured, "", byType, "`X` multiplies f32 inputs as xf32."),
	key("Fp16AltImpl", Honoured, "false", byType, "f16 inputs are truncated to bf16."),
	key("Fp16AltImplRound", Honoured, "false", byType, "With `Fp16AltImpl`, they are rounded to nearest instead, and a tie goes towards zero."),
	key("HighPrecisionAccumulate", Honoured, "", byType, "Default: true if `ComputeDataType` is wider than `DataType`."),
	key("TransposeA", Honoured, "false", byType, "K is A's contiguous index."),
	key("TransposeB", Honoured, "true", byType, "N is B's contiguous index."),
	each("ComplexConjugate{A,B}", Honoured, "false", byType, "The operand is conjugated, if it is complex."),
	each("SwizzleTensor{A,B}", Honoured, "false", byType, "The operand is [swizzled](kernels.md#swizzled-operands), and is loaded straight into registers."),
	key("Batched", Honoured, "true", byType, "Every kernel takes a batch; false lets table rows omit it."),
	key("StridedBatched", Honoured, "true", byType, "If false, A, B, C and D are arrays of pointers."),
	key("GroupedGemm", Honoured, "false", byType, "One launch runs several GEMMs."),
	key("SupportUserArgs", Honoured, "true", byType, "A group's arguments may be in device memory."),
	key("UseBeta", Honoured, "true", byType, "If false, the solutions are offered only for beta 0."),
	each("UseBias UseScaleAlphaVec", Honoured, "0", between(0, 3), "1: along M; 2: along N; 3: chosen at launch."),
	key("BiasDataTypeList", Honoured, "", byType, "Default: the input, output and compute types, but for 8-bit ones."),
	key("BiasSrc", Honoured, "D", oneOf("A", "B", "D"), "Whose gradient the bias receives."),
	key("UseScaleAB", Honoured, "", oneOf(ScaleScalar, ScaleVector), "Scales for A and B."),
	key("UseScaleCD", Honoured, "false", byType, "Scales for C and D."),
	key("UseE", Honoured, "false", byType, "E receives the value before activation, or supplies it to a gradient."),
	key("Gradient", Honoured, "false", byType, "The backward epilogue."),
	key("OutputAmaxD", Honoured, "false", byType, "The greatest magnitude in D is stored too."),
	key("StochasticRounding", Honoured, "false", byType, "Conversion to 8-bit floats rounds at random."),
	key("Activation", Honoured, "", byType, "True alone means `ActivationType: hipblaslt_all`."),
	key("ActivationType", Honoured, "", oneOf(ActivationNone, ActivationCommon, ActivationAll), "The set of functions to choose from at launch."),
	key("ActivationNoGuard", Honoured, "false", byType, "Part of a gradient's problem type."),

	each("Sparse{,A}", Refused, "", byType, "structured sparsity"),
	each("UseInitialStrides{,AB,CD}", Refused, "", byType, "a stride between adjacent elements"),
	each("SetConstStride{A,B,Gate}", Refused, "", byType, "strides fixed at build time"),
	each("MirrorDims{A,B,Metadata,MXSA,MXSB} ZeroPad{A,B} ConvolutionConfig AllowNoFreeDims", Refused, "", byType, "convolutions and general contractions"),
	each("MXBlock{A,B}", Refused, "", byType, "block scaling"),
	each("B2BGemm", Refused, "", byType, "two GEMMs back to back"),
	each("UseGateResidual", Refused, "", byType, "a gated residual"),
	each("FusedGemmA2A", Refused, "", byType, "a fused exchange between devices"),
	each("ScaleBlockSizes{A,B} ScaleZeroPoint{A,B}", Refused, "", byType, "quantised weights"),
	each("TileAwareSelection", Refused, "", byType, "selection by tile efficiency"),

	// AMD's configurations have these keys here, where Tensile does not read them.
	each("Activation{FuncCall,Fused,Guard} BiasTypeList", Derived, "", byType, ""),
	each(`AssignedDerivedParameters BetaOnlyUseBias Index{0,01A,01B,1} IndexAssignmentLD{A,B,C,D} IndexAssignments{A,B,LD,Metadata,MXSA,MXSB}
		IndexUnroll{,A,B,M,MXSA,MXSB} Indices{Batch,Free,Summation} NumIndices{Batch,C,Free,LD,Summation} TLU{A,B,MXSA,MXSB}
		Tensor{0,1} Tile{A,B} TotalIndices SilentHighPrecisionAccumulate SupportUserGSU UseUniversalArgs Fp32toFp8SWClip
		Fp8NoPackUpConversion DataType{Metadata,MXSA,MXSB} MetadataLayout GateResidualDataTypeList ActivationHPA
		SetConstStrideBias isMixMode Int4Encoding{A,B} MXBlockFree{A,B}`, Derived, "", byType, ""),
)
