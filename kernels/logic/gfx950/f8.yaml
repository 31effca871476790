# The rest of the 8-bit floats (OCP), in each mix, with scalar scales.
ArchitectureName: gfx950
LibraryType: GridBased
ProblemType:
  - &wide
    DataType: [B8, F8B8, B8F8]
    DestDataType: [S, H, B]
    ComputeDataType: S
    TransposeA: [false, true]
    TransposeB: [false, true]
    UseBias: 1
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleAlphaVec: 1
    Activation: true
  - &narrow {<<: *wide, DestDataType: [F8, B8], UseScaleCD: true}
  - {<<: *wide, DataType: F8, DestDataType: S}
  - {<<: *narrow, DataType: F8, DestDataType: B8}
  - {<<: *wide, DataType: F8, DestDataType: [H, B], TransposeB: true}
  - {<<: *narrow, DataType: F8, DestDataType: F8, TransposeB: true}
  - {<<: *wide, DataType: F8, DestDataType: [H, B], TransposeA: false, TransposeB: false}
  - {<<: *narrow, DataType: F8, DestDataType: F8, TransposeA: false, TransposeB: false}
# kernelgen cover: 2 kernels
DefaultSolution: {WorkGroupMappingXCC: 8, WorkGroupMappingXCCGroup: 256, PrefetchGlobalRead: 2, SourceSwap: true, DirectToLds: 1}
Solutions:
  - {MatrixInstruction: [16, 16, 32, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 2], LocalSplitU: 2, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2}  # 0: 16 x 32
  - {MatrixInstruction: [16, 16, 32, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 2], LocalSplitU: 2, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2, GlobalSplitU: 4}  # 1: 16 x 32, K in 4
  - {MatrixInstruction: [16, 16, 128, 1], MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 128}  # 2: 128 x 128
  - {MatrixInstruction: [16, 16, 128, 1], MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 128, GlobalSplitU: 4}  # 3: 128 x 128, K in 4
ExactLogic: [
  [[1, 256, 32, 256], 0], [[1, 256, 32, 4096], 1],
  [[1, 16384, 1, 256], 0], [[1, 16384, 1, 4096], 1], [[1, 16384, 32, 4096], 0],
  [[16, 64, 32, 256], 0], [[16, 64, 32, 4096], 1],
  [[16, 256, 1, 256], 0], [[16, 256, 1, 4096], 1], [[16, 256, 32, 256], 0], [[16, 256, 32, 4096], 3],
  [[16, 4096, 1, 256], 0], [[16, 4096, 1, 4096], 1], [[16, 4096, 32, 256], 0], [[16, 4096, 32, 4096], 2],
  [[16, 16384, 1, 256], 0], [[16, 16384, 1, 4096], 3], [[16, 16384, 32, 256], 0], [[16, 16384, 32, 4096], 2],
  [[64, 16, 32, 256], 0], [[64, 16, 32, 4096], 1],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 1], [[64, 256, 32, 256], 0], [[64, 256, 32, 4096], 3],
  [[64, 1024, 1, 256], 0], [[64, 1024, 1, 4096], 1], [[64, 1024, 32, 4096], 2],
  [[64, 4096, 1, 256], 0], [[64, 4096, 1, 4096], 3], [[64, 4096, 32, 4096], 2],
  [[64, 16384, 1, 256], 0], [[64, 16384, 1, 4096], 2], [[64, 16384, 32, 4096], 2],
  [[256, 1, 1, 256], 0], [[256, 1, 1, 4096], 1], [[256, 1, 32, 4096], 0],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 1], [[256, 64, 32, 256], 0], [[256, 64, 32, 4096], 3],
  [[256, 256, 1, 256], 0], [[256, 256, 1, 4096], 1], [[256, 256, 32, 4096], 2],
  [[256, 1024, 1, 256], 0], [[256, 1024, 1, 4096], 3], [[256, 1024, 32, 4096], 2],
  [[256, 4096, 1, 256], 2], [[256, 4096, 1, 4096], 3], [[256, 4096, 32, 4096], 2],
  [[256, 16384, 32, 4096], 2],
  [[1024, 1, 1, 256], 0], [[1024, 1, 1, 4096], 1], [[1024, 1, 32, 4096], 0],
  [[1024, 64, 1, 256], 0], [[1024, 64, 1, 4096], 1], [[1024, 64, 32, 4096], 2],
  [[1024, 256, 1, 256], 0], [[1024, 256, 1, 4096], 3], [[1024, 256, 32, 4096], 2],
  [[1024, 1024, 1, 256], 2], [[1024, 1024, 1, 4096], 3], [[1024, 1024, 32, 4096], 2],
  [[1024, 16384, 32, 4096], 2],
  [[4096, 1, 1, 256], 0], [[4096, 1, 1, 4096], 1], [[4096, 1, 32, 4096], 0],
  [[4096, 64, 1, 256], 0], [[4096, 64, 1, 4096], 3], [[4096, 64, 32, 4096], 2],
  [[4096, 256, 1, 256], 2], [[4096, 256, 1, 4096], 3], [[4096, 256, 32, 4096], 2],
  [[4096, 16384, 32, 4096], 2],
  [[16384, 1, 32, 4096], 0],
  [[16384, 16, 1, 256], 0], [[16384, 16, 1, 4096], 3], [[16384, 16, 32, 4096], 2],
  [[16384, 16384, 32, 4096], 2],
  ]
