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
# kernelgen cover: 2 kernels
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], WorkGroupMappingXCC: 8, WorkGroupMappingXCCGroup: 304, PrefetchGlobalRead: 2, 1LDSBuffer: -1}
Solutions:
  - {MIWaveTile: [1, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 512}  # 0: 16 x 16
  - {MIWaveTile: [4, 4], DepthU: 64}  # 1: 128 x 128
  - {MIWaveTile: [4, 4], DepthU: 64, GlobalSplitU: 4}  # 2: 128 x 128, K in 4
ExactLogic: [
  [[16, 256, 32, 4096], 0],
  [[16, 16384, 1, 4096], 0], [[16, 16384, 32, 256], 1], [[16, 16384, 32, 4096], 0],
  [[64, 64, 32, 4096], 0],
  [[64, 256, 1, 4096], 0], [[64, 256, 32, 256], 1], [[64, 256, 32, 4096], 0],
  [[64, 4096, 1, 4096], 0], [[64, 4096, 32, 4096], 1],
  [[64, 16384, 1, 256], 1], [[64, 16384, 1, 4096], 0], [[64, 16384, 32, 4096], 1],
  [[256, 16, 32, 4096], 0],
  [[256, 64, 1, 4096], 0], [[256, 64, 32, 256], 1], [[256, 64, 32, 4096], 0],
  [[256, 1024, 1, 4096], 0], [[256, 1024, 32, 4096], 1],
  [[256, 4096, 1, 256], 1], [[256, 4096, 1, 4096], 2], [[256, 4096, 32, 4096], 1],
  [[256, 16384, 32, 4096], 1],
  [[1024, 16, 1, 4096], 0], [[1024, 16, 32, 256], 1], [[1024, 16, 32, 4096], 0],
  [[1024, 256, 1, 4096], 0], [[1024, 256, 32, 4096], 1],
  [[1024, 1024, 1, 256], 1], [[1024, 1024, 1, 4096], 2], [[1024, 1024, 32, 4096], 1],
  [[1024, 16384, 32, 4096], 1],
  [[4096, 16, 1, 4096], 0], [[4096, 16, 32, 256], 1], [[4096, 16, 32, 4096], 0],
  [[4096, 64, 1, 4096], 0], [[4096, 64, 32, 4096], 1],
  [[4096, 256, 1, 256], 1], [[4096, 256, 1, 4096], 2], [[4096, 256, 32, 4096], 1],
  [[4096, 16384, 32, 4096], 1],
  [[16384, 1, 1, 4096], 0], [[16384, 1, 32, 256], 1], [[16384, 1, 32, 4096], 0],
  [[16384, 16, 1, 4096], 0], [[16384, 16, 32, 4096], 1],
  [[16384, 16384, 32, 4096], 1],
  ]
