ArchitectureName: gfx942
LibraryType: GridBased
ProblemType: {DataType: B, DestDataType: B, ComputeDataType: S, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [2, 2], MIWaveGroup: [2, 2], DepthU: 32}
ExactLogic:
  - [[768, 1024, 1, 768], 0]
