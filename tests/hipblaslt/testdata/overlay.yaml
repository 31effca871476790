ArchitectureName: gfx90a
LibraryType: Equality
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, TransposeA: false, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [3, 1], MIWaveGroup: [1, 2], DepthU: 32}
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 2], DepthU: 64, GlobalSplitU: 3}
ExactLogic:
  - [[96, 80, 1, 64], 0]
  - [[64, 48, 1, 520], 1]
