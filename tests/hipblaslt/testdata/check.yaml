# One solution for each way to split K.
ArchitectureName: gfx942
LibraryType: Equality
ProblemType: {DataType: H, ComputeDataType: S, TransposeA: true, TransposeB: false, UseBias: 1, UseScaleAB: Scalar, Activation: true}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 1], DepthU: 32}
Solutions:
  - {GlobalSplitU: 1}
  - {GlobalSplitU: 3}
  - {GlobalSplitU: 3, GlobalSplitUAlgorithm: MultipleBufferSingleKernel}
  - {GlobalSplitU: -1}
  - {StreamK: 3}
  - {LocalSplitU: 2}  # No row names it.
ExactLogic:
  - [[64, 64, 1, 512], 0]
  - [[128, 64, 1, 512], 1]
  - [[192, 64, 1, 512], 2]
  - [[256, 64, 1, 512], 3]
  - [[320, 64, 1, 512], 4]
