package logic

import "slices"

const (
	maxTileFactor = 1024
	maxWidth      = 32
)

// SolutionParameters lists every known key of a solution.
var SolutionParameters = slices.Concat(
	key("MatrixInstruction", Honoured, "", between(1, maxTileFactor),
		"[M, N, K, blocks], or those and then blocks along M, `MIWaveTile` and `MIWaveGroup`. Empty: no matrix instruction."),
	key("MIBlock", Honoured, "", between(1, maxTileFactor), "Its fifth number is how many blocks lie along M."),
	key("MIWaveTile", Honoured, "", between(1, maxTileFactor), "Instructions per wave along M and N."),
	key("MIWaveGroup", Honoured, "", between(1, maxTileFactor), "Waves along M and N."),
	key("WorkGroup", Honoured, "[16, 16, 1]", between(1, maxTileFactor), "Threads along M, N and K. With a matrix instruction the waves set the first two."),
	key("LocalSplitU", Honoured, "1", between(1, maxTileFactor), "Ways to split K within a workgroup. `WorkGroup` overrides it."),
	key("ThreadTile", Honoured, "[4, 4]", between(1, maxTileFactor), "Elements per thread, without a matrix instruction."),
	key("DepthU", Honoured, "-1", between(Auto, 4096), "Elements of K per step. -1: 64 bytes, or one instruction per split if that is more."),
	key("WavefrontSize", Honoured, "-1", between(Auto, 64), "-1: the target's. Without a MatrixInstruction, 64 is built as 32 on RDNA."),
	each("GlobalReadVectorWidth{A,B,} GlobalLoadVectorWidth{A,B}", Honoured, "-1", between(-2, maxWidth),
		"Elements per global load. -1: the most, up to 16 bytes, that share the tile evenly."),
	each("LocalReadVectorWidth{,A,B}", Honoured, "-1", between(Auto, maxWidth), "Elements per LDS read; the narrowest of the three holds."),
	each("VectorWidth{A,B,}", Honoured, "-1", between(Auto, maxWidth), "Adjacent elements that a lane holds along M or N."),
	key("StoreVectorWidth", Honoured, "-1", between(Auto, maxWidth), "Elements per store. With an `AssertFree0ElementMultiple` of 1, stores at the matrix's edge may be wider."),
	each("Assert{Free0,Free1,Summation}ElementMultiple", Honoured, "1", between(1, 1<<16), "The solution is offered only if M, N or K is a multiple."),
	each("AssertAI{GreaterThanEqual,LessThanEqual}", Honoured, "-1", byType,
		"The solution is offered only at this arithmetic intensity. See [library-format.md](library-format.md) for how hosts measure it."),

	key("GlobalSplitU", Honoured, "1", between(Auto, 1<<14-1), "Ways to split K among workgroups. 0: no split. -1: the host chooses."),
	key("GlobalSplitUAlgorithm", Honoured, MultipleBuffer, oneOf(SingleBuffer, MultipleBuffer, MultipleBufferSingleKernel), "How the splits are summed."),
	key("GlobalSplitUCoalesced", Honoured, "false", byType, "Each split takes a contiguous run of steps. False: the splits take the steps in turn. Passed at launch."),
	key("GlobalSplitUWorkGroupMappingRoundRobin", Honoured, "false", byType, "The grid goes through a matrix's tiles before the next split. False: through one column of them. Passed at launch."),
	key("StreamK", Honoured, "0", between(0, 5), "The Stream-K mode. 4 and 5, which share out the same work through a queue, are built as 3."),
	key("TileProcessingStrategy", Honoured, "", oneOf("None", "DataParallel", "StreamK"), "`StreamK` means `StreamK: 3`."),
	key("StreamKAtomic", Honoured, "false", byType, "Partial tiles are added atomically."),
	each("StreamKXCCMapping PersistentXCCMapping", Honoured, "0", between(0, 64), "Dies to spread a Stream-K grid over."),
	key("WorkGroupMapping", Honoured, "8", between(-1<<15, 1<<15-1), "Tiles per block of the tile order. Passed at launch."),
	key("WorkGroupMappingXCC", Honoured, "1", between(-1024, 1024), "Dies to spread tiles over. Only a power of two up to 32 is followed."),
	key("WorkGroupMappingXCCGroup", Honoured, "-1", between(Auto, 1023), "Workgroups per round of that mapping. -1: the CU count."),
	key("StaggerU", Honoured, "32", between(0, 128), "Offsets at which workgroups start K: 0 or a power of two. Passed at launch."),
	key("StaggerUMapping", Honoured, "0", between(0, 4), "Which workgroup index picks the offset."),
	key("StaggerUStride", Honoured, "256", between(Auto, 1<<20), "Bytes between the offsets."),

	key("PrefetchGlobalRead", Honoured, "1", between(0, 16), "Steps by which global loads run ahead; at most 2 are followed."),
	key("PrefetchLocalRead", Honoured, "1", between(0, 256), "Instructions by which LDS reads run ahead; 0 is built as 1."),
	key("ClusterLocalRead", Honoured, "true", byType, "A step's LDS reads are all held in registers."),
	each("WaveSeparateGlobalRead{A,B}", Honoured, "0", between(0, 2), "Which lines of a tile a wave loads. 0: its share of each load. 1: one block. 2: every line whose number is the wave's, modulo the waves."),
	each("NumLoadsCoalesced{A,B}", Honoured, "1", between(Auto, maxTileFactor), "Loads that cover one line of a tile. 1: the fewest possible. -1: the most."),
	key("UnrollLoopSwapGlobalReadOrder", Honoured, "false", byType, "Every other step loads B before A. It needs `PrefetchGlobalRead: 2`, and loads of one size that pass through registers."),
	key("LDSTrInst", Honoured, "false", byType, "On gfx950, a 16-bit operand whose K is not contiguous is transposed as it is read from LDS. Its `VectorWidth` is then 1."),
	key("StoreRemapVectorWidth", Honoured, "0", between(Auto, 1<<16), "If above 0, results pass through LDS, so that neighbouring threads store neighbouring runs of this many rows."),
	key("StorePriorityOpt", Honoured, "false", byType, "A wave in its loop over K goes ahead of those that store results."),
	key("ConvertAfterDS", Honoured, "false", byType, "LDS holds the type in memory, not the multiplier's."),
	key("1LDSBuffer", Honoured, "0", between(Auto, 1), "One LDS buffer instead of two."),
	key("TransposeLDS", Honoured, "-1", between(Auto, 2), "K is contiguous in LDS: 0 never, 1 where it is in memory, 2 always. Kernels do as 1 does, except that gfx11 and gfx12 follow 2."),
	each("LdsPad{A,B}", Honoured, "-1", between(Auto, 1024), "Elements of padding in LDS."),
	each("LdsBlockSizePerPad{A,B,}", Honoured, "-1", between(Auto, 1<<16), "Bytes between pads."),
	key("SourceSwap", Honoured, "false", byType, "The instruction's operands are exchanged, so a lane's results lie along N."),
	key("MIArchVgpr", Honoured, "false", byType, "Sums are kept in vector registers, not accumulators, if they fit there."),
	each("NonTemporal{A,B,C,D,E}", Honoured, "0", between(0, 7), "Cache bits of that tensor's accesses."),
	key("NonTemporal", Honoured, "-1", between(Auto, 7), "Sets those of A, B, C and D."),
	key("PreloadKernArgs", Honoured, "true", byType, "The first arguments arrive in registers."),
	key("LocalDotLayout", Honoured, "1", between(1, 8), "Values of K side by side in LDS, for dot instructions."),
	key("AggressivePerfMode", Honoured, "1", between(0, 2), "Raises priority around a block of vector multiplies."),
	key("DirectToLds", Honoured, "0", between(0, 3), "Loads write LDS directly: 1 both operands, 2 A, 3 B. It needs two LDS buffers, and loads of 4 bytes (or 16 on gfx950) that cover whole lines."),
	each("DirectToLds{A,B}", Honoured, "", byType, "False takes one operand out of `DirectToLds`."),
	key("KernelLanguage", Honoured, "Assembly", oneOf("Assembly", "Source"), "A `Source` solution is built in assembly from its tile, for a host that takes such solutions."),
	key("CustomKernelName", Honoured, "", byType, "The solution runs this hand-written kernel."),
	key("InternalSupportParams", Honoured, "", byType, "A hand-written kernel's leading arguments. Generated kernels always take version 2."),
	key("ProblemType", Honoured, "", byType, "Must agree with the file's."),

	key("ScheduleIterAlg", SpeedOnly, "3", between(0, 8), "Instruction order."),
	key("GlobalReadPerMfma", SpeedOnly, "1", aNumber, "Instruction order."),
	key("LocalWritePerMfma", SpeedOnly, "-1", aNumber, "Instruction order."),
	each("Schedule{GlobalRead,LocalWrite}", SpeedOnly, "1", byType, "Instruction order."),
	each(`SwapGlobalReadOrder ScheduleGROverBarrier MinGRIncPerMfma ExtraLatencyForLR ExtraMiLatencyLeft ExpertSchedulingMode
		UseCustomMainLoopSchedule UsePLRPack HalfPLR InterleaveAlpha OptPreLoopVmcnt UnrollMemFence GroupLoadStore
		ForceDisableShadowInit DelayRemainingArguments VgprForLocalReadPacking ClusterLocalReadPack PrefetchGL2 GlobalReadWarmup SwInstructionPrefetch
		DisableXdlArbStall PostLoopStoreInNll BAddrInterleave KRingShift`, SpeedOnly, "", byType, "Instruction order."),
	key("InnerUnroll", SpeedOnly, "1", between(1, 256), "Loop shape."),
	key("ExpandPointerSwap", SpeedOnly, "false", aBool, "Loop shape."),
	key("OptNoLoadLoop", SpeedOnly, "1", between(0, 2), "Loop shape."),
	each("SuppressNoLoadLoop SuppresssNoLoadLoop TailloopInNll LoopDoWhile CompactLoopStore UseSubtileImpl InitCIterWmma ForceUnrollSubIter", SpeedOnly, "", byType, "Loop shape."),
	each("ThreadSeparateGlobalRead{A,B} FractionalLoad L1CacheSwizzle", SpeedOnly, "", byType, "Which thread loads what."),
	each("SplitGlobalRead DepthULdsDivisor", SpeedOnly, "1", byType, "Which thread loads what."),
	each("DirectToVgpr{A,B}", Honoured, "false", byType, "Load the operand straight into registers. Followed on the matrix core if the type is not converted, and K is contiguous or `GlobalReadVectorWidth` is at most `VectorWidth`. A swizzled operand always goes that way."),
	each("DtlPlusLdsBuf LDSSegment{Interleave,BRotate} LdsInitCVgprs WaveSplitK TDM{Inst,Split,PlusLdsBuf,LoadWaveSync,IterateMode}", SpeedOnly, "", byType, "An operand's path through LDS."),
	each("BufferLoad BufferStore Use64bShadowLimit", SpeedOnly, "true", byType, "Addressing."),
	each("UseSgprForGRO UseInstOffsetForGRO", SpeedOnly, "", byType, "Addressing."),
	key("MagicDivAlg", SpeedOnly, "2", byType, "Addressing."),
	key("MaxOccupancy", SpeedOnly, "40", between(0, 1024), "Register choice."),
	each("MinVgprNumber DisableVgprOverlapping UseDualFMAC StinkyTofuRegisterAllocation MIUseAccVgpr", SpeedOnly, "", byType, "Register choice."),
	each("StoreSyncOpt NumElementsPerBatchStore", SpeedOnly, "0", between(Auto, 1<<16), "Store order."),
	each("StoreCInUnroll AtomicAddC GlobalSplitUAtomicAdd ForceStoreSC1 MbskPrefetch{Method,Opt} NumMbskPrefetchElements WorkGroupReduction AdaptiveGemm{,NTAB} ActivationAlt", SpeedOnly, "", byType, "Store order."),
	key("ActivationFused", Honoured, "true", byType, "False is refused if there is an activation."),
	key("AdaptiveGemmGSUA", SpeedOnly, "false", byType, "Switching the algorithm at launch."),
	each("NonTemporalWS", SpeedOnly, "0", between(0, 7), "Cache hints."),
	each("TemporalHint{,A,B,C,D,E,WS} NonVolatile{,A,B,C,D,E,WS}", SpeedOnly, "", byType, "Cache hints."),
	each(`ClusterAIDMapping PersistentKernel PrefetchAcrossPersistent ReuseAcrossPersistent SpaceFillingAlgo WorkQueueStealing
		StreamKFixupTreeReduction StreamKForceDPOnly StreamKWorkStealing`, SpeedOnly, "", byType, "Order of tiles."),
	key("WorkAssignment", SpeedOnly, "StaticGrid", byType, "Order of tiles."),
	key("ClusterDim", SpeedOnly, "[1, 1]", byType, "Order of tiles."),
	each("AssertSize{Equal,GreaterThan,LessThan,Multiple} AssertCEqualsD AssertFree1DivByMT1LowbitGT1 AssertKRingShiftTailWrapOnly Assert{Alpha,Beta}Value", SpeedOnly, "", byType, "Promises that generated kernels do not need. Those of a [hand-written kernel](logic.md#custom-kernels) are honoured."),
	each("Fp16AltImpl{,Round}", Honoured, "false", byType, "May be set only if the problem type's is."),

	each("DebugStreamK DebugPersistentKernelLoopForever DisableKernelPieces DisableAtomicFail", Refused, "", byType, "experiments that give wrong results"),
	each("PackBatchDims PackSummationDims", Refused, "", byType, "packed indices"),
	each("ReplacementKernel", Refused, "", byType, "use CustomKernelName"),

	each(`ActivationFuncCall ActivationGuard InstSplit MIWG{0,1} TunningSkip AssertMinApproxSize AssertStride{A,B,C,D}Equal AssignedDerivedParameters
		AssignedProblemIndependentDerivedParameters BaseName CUCount CUOccupancy CheckDimOverflow CheckTensorDimAsserts
		CodeObjectVersion CustomKernel DeviceNames DirectToLds{Metadata,MXSA,MXSB} DirectToVgpr{Metadata,SparseMetadata,MXSA,MXSB} EdgeType
		Enable{F32XdlMathOp,F32XEmulationLds,MatrixInstruction,MatrixInstructionStore} GlobalRead2{A,B}
		GlobalReadCoalesce{Group,Vector}{A,B} GlobalSplitUSummationAssignmentRoundRobin GlobalWriteVectorWidth GSUUnrollUnit
		GuaranteeNoPartial{A,B,Metadata} ISA Kernel KernelNameMin L{SC,SP,VC,VP}{A,B} LdcEqualsLdd
		Lds{BlockSizePerPad,Pad}{Metadata,MXSA,MXSB} LdsBytesNoAmax LdsNumBytes LdsNumElements{,AlignedA,AlignedB,AlignedMetadata}
		LdsOffset{A,B,Metadata}{,_Blk} LdsOffsetBias{,GSU,NonGSU} Local{Read,Write}2{A,B} LocalSplitUReuseLDS LocalWriteUseSgpr{A,B}
		Loop{Iters,Tail,Unroll} MACInstruction MFMA_BF16_1K MIInputPerThread{,A,B,Metadata,MXSA,MXSB} MIOutputVectorWidth MIRegPerOut
		MIWaveTile{A,B,Metadata} MXLoadInst MXScaleFormat MacroTile{0,1,A,B,ShapeMax,ShapeMin} MathClocksUnrolledLoop
		MatrixInst{B,BM,BN,K,M,N} MaxLDS MaxVgprNumber MemoryModifierFormat MinGlobalWriteVectorWidth MinKForGSU Multicast NoLdsWriteCode NoReject
		NoTailLoop NonDTLTailLoop{A,B} {NonTemporal,NonVolatile,TemporalHint}{Metadata,Gate,MXSA,MXSB} NumElementsPerThread
		NumGlobalWriteVectorsPerThread NumLoads{,Perpendicular}{A,B} NumThreads NumTotalPackedLoads{A,B} NumWaveSplitK PackFreeDims PackGranularity
		PackedC{0,1}{IdxChars,Indices,IndicesX} Performance{SyncLocation,WaitCount,WaitLocation} PersistentKernelAlongBatch
		PrefetchAcrossPersistentMode PreloadKernelArguments SFCWGM SolutionIndex SolutionNameMin StoreCInUnroll{Exact,Interval,PostLoop}
		StoreSwapAddr SubGroup{0,1,A,B} SynchronizerSizeCheck ThreadTile{0,1,A,B} TotalVgprNumber TransposeLDSMetadata ULSGRODoubleG2L
		UnrollIncIsDepthU UnrollMajorLDS{A,B,Metadata} Use64bShadowLimitMX UseDirect32XEmulation UseDot2F32XEmulation UseDotInstruction
		UseF32XEmulation UseMFMAF32XEmulation UseGeneralizedNLCOne{A,B,Metadata} Valid VectorAtomicWidth VectorStore WaveSeparateGlobalReadMetadata
		WorkGroupMappingType WorkspaceCheck MfmaInitCVgprs NumLdsBlk NumWaves SolutionUID ClusterBarrier ESMRuntimeGate
		Enable{ESM2TrackValuVsrc,StinkyTofuESM2} HalfPLR{A,B} LDSSegInterleaveOffsets LdsNumElementsAlignedMXS{A,B} LdsOffsetMXS{A,B}{,_Blk}
		{LocalWriteUseSgpr,NonDTLTailLoop}Metadata PrefetchGL2{Inc64Bit,SAddr} UseGeneralizedNLCOneMXS{A,B}`, Derived, "", byType, ""),
)
