# 8-bit weights that were swizzled ahead of time, as A or as B, with scalar scales.
ArchitectureName: gfx942
LibraryType: GridBased
ProblemType:
  - &a
    DataType: F8N
    DestDataType: [H, B]
    ComputeDataType: S
    TransposeA: true
    TransposeB: false
    SwizzleTensorA: true
    UseBias: 1
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleAlphaVec: 1
    Activation: true
  - {<<: *a, SwizzleTensorA: false, SwizzleTensorB: true}
DefaultSolution: {MatrixInstruction: [16, 16, 32, 1], MIWaveGroup: [2, 2], DepthU: 128, PrefetchGlobalRead: 2}
Solutions:
  - &small {MIWaveTile: [1, 1]}    # 0: 32 x 32
  - {MIWaveTile: [4, 4]}           # 1: 128 x 128
  - {<<: *small, GlobalSplitU: 4}  # 2
ExactLogic:
  - [[256, 256, 1, 512], 0]
  - [[256, 256, 1, 4096], 2]
  - [[256, 1024, 1, 512], 0]
  - [[2048, 256, 1, 512], 0]
  - [[2048, 2048, 1, 512], 1]
