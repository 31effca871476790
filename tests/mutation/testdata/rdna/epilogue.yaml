# Two LDS buffers, reads into half a register, and the usual epilogue.
ArchitectureName: gfx1100
LibraryType: FreeSize
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, TransposeA: false, TransposeB: false,
  UseBias: 1, BiasDataTypeList: [S, H], Activation: true, UseScaleAlphaVec: 1}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 2], MIWaveGroup: [2, 1], DepthU: 32, PrefetchGlobalRead: 2, SourceSwap: true}
