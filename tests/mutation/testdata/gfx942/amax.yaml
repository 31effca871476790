# 8-bit output, with every workgroup adding to one maximum.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: F8N, DestDataType: F8N, ComputeDataType: S, TransposeA: true, TransposeB: false,
  UseScaleAB: Scalar, UseScaleCD: true, OutputAmaxD: true}
Solutions:
  - {MatrixInstruction: [16, 16, 32, 1], MIWaveTile: [1, 2], MIWaveGroup: [2, 1], DepthU: 64, PrefetchGlobalRead: 2}
