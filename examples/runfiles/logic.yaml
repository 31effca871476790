# D = alpha A B + beta C in f16, with a small tile and a large one.
ArchitectureName: gfx942
LibraryType: GridBased
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, HighPrecisionAccumulate: true, TransposeA: false, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 2], DepthU: 64}
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 32}
ExactLogic: # [M, N, batch, K], and the position of the solution
  - [[256, 256, 1, 256], 0]
  - [[4096, 4096, 1, 4096], 1]
