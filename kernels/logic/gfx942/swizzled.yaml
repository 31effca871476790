# Weights that were swizzled ahead of time, as A or as B.
ArchitectureName: gfx942
LibraryType: GridBased
ProblemType:
  - &a
    DataType: H
    DestDataType: [H, S]
    ComputeDataType: S
    TransposeA: true
    TransposeB: false
    SwizzleTensorA: true
    UseBias: 1
    UseScaleAlphaVec: 1
    Activation: true
  - {<<: *a, DataType: B, DestDataType: B}
  - &b {<<: *a, SwizzleTensorA: false, SwizzleTensorB: true}
  - {<<: *b, DataType: B, DestDataType: B}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], PrefetchGlobalRead: 2}
Solutions:
  - &small {MIWaveTile: [1, 1], DepthU: 128}  # 0: 32 x 32
  - {MIWaveTile: [4, 4], DepthU: 64}          # 1: 128 x 128
  - {<<: *small, GlobalSplitU: 4}             # 2
ExactLogic:
  - [[256, 256, 1, 512], 0]
  - [[256, 256, 1, 4096], 2]
  - [[256, 1024, 1, 512], 0]
  - [[2048, 256, 1, 512], 0]
  - [[2048, 2048, 1, 512], 1]
