# Stream-K, whose workgroups wait for each other's flags.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, TransposeA: true, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 2], MIWaveGroup: [2, 1], DepthU: 32, PrefetchGlobalRead: 2, StreamK: 3}
