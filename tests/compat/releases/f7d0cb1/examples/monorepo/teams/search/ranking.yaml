# The ranking model's one hot shape: few rows and a deep K, so K is split.
ArchitectureName: gfx942
LibraryType: Equality
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [2, 1], MIWaveGroup: [2, 2], DepthU: 64, GlobalSplitU: 4}
ExactLogic:
  - [[512, 32, 1, 8192], 0]
