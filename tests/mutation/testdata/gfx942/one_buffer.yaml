# One LDS buffer, and the long matrix instruction.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: B, DestDataType: B, ComputeDataType: S, TransposeA: true, TransposeB: false}
Solutions:
  - {MatrixInstruction: [32, 32, 8, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 2], DepthU: 32, PrefetchGlobalRead: 2, 1LDSBuffer: 1}
