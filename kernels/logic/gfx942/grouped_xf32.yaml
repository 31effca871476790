# Groups of f32 GEMMs, multiplied with a 10-bit fraction. One tile serves every size.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  DataType: S
  F32XdlMathOp: X
  GroupedGemm: true
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseBias: 1
  UseScaleAlphaVec: 1
  Activation: true
Solutions:
  - {MatrixInstruction: [16, 16, 8, 1], MIWaveGroup: [2, 2], MIWaveTile: [4, 2], DepthU: 16, PrefetchGlobalRead: 2, SourceSwap: true}
