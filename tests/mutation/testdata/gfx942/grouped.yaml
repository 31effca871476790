# Grouped GEMM, with conversion on load.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: H, DataTypeA: F8N, DestDataType: S, ComputeDataType: S, TransposeA: false, TransposeB: false,
  GroupedGemm: true, SupportUserArgs: true, UseScaleAB: Scalar}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [2, 1], MIWaveGroup: [1, 2], DepthU: 32, PrefetchGlobalRead: 2}
