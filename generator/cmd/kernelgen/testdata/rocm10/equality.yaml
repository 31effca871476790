# Two kinds of 8-bit input, and the ways of splitting K that ROCm 10 cannot launch as written.
ArchitectureName: gfx950
DefaultSolution: {DepthU: 128, MatrixInstruction: [16, 16, 128, 1, 1, 1, 1, 2, 2], WorkGroupMapping: 0}
ExactLogic:
- [[64, 64, 1, 512], [0, 0.0]]
- [[96, 64, 1, 512], [1, 0.0]]
- [[64, 96, 1, 512], [2, 0.0]]
IndexOrder: [2, 3, 0, 1]
LibraryType: Equality
MinimumRequiredVersion: 5.0.0
ProblemType:
  {Batched: true, ComputeDataType: 0, DataType: 17, DataTypeA: 15, DataTypeB: 16, DestDataType: 7, HighPrecisionAccumulate: true,
   MacDataTypeA: 15, MacDataTypeB: 16, TransposeA: true, TransposeB: false}
Solutions:
- {GlobalSplitU: 2, GlobalSplitUAlgorithm: SingleBuffer}
- {GlobalSplitU: 2, GlobalSplitUAlgorithm: MultipleBufferSingleKernel}
- {GlobalSplitU: 0, StreamK: 2}
