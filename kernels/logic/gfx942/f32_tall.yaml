# A convolution as a GEMM can have tens of millions of rows. A step of A must span less than 4 GiB, so it needs a shallow one.
# The host comes here only when no solution of f32.yaml takes the size.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  DataType: S
  TransposeA: false
  TransposeB: false
  UseBias: 1
  UseScaleAlphaVec: 1
  Activation: true
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1], MIWaveTile: [4, 1], MIWaveGroup: [4, 1], DepthU: 8, PrefetchGlobalRead: 2, SourceSwap: true}  # 256 x 16
