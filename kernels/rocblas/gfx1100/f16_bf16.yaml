# rocBLAS's f16 and bf16 GEMMs, in every transposition, strided and by arrays of pointers.
ArchitectureName: gfx1100
LibraryType: Euclidean
ProblemType:
  - &halves
    DataType: H
    ComputeDataType: [S, H]
    TransposeA: [false, true]
    TransposeB: [false, true]
    StridedBatched: [true, false]
  - {<<: *halves, DestDataType: S, ComputeDataType: S}
  - {<<: *halves, DataType: B, DestDataType: [B, S], ComputeDataType: S}
# kernelgen cover: 5 kernels for rocblas
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [1, 1], PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [1, 1], LocalSplitU: 4, DepthU: 256}  # 0: 16 x 16
  - {MIWaveTile: [1, 1], LocalSplitU: 4, DepthU: 256, GlobalSplitU: 8}  # 1: 16 x 16, K in 8
  - {MIWaveTile: [3, 3], LocalSplitU: 4, DepthU: 128}  # 2: 48 x 48
  - {MIWaveTile: [4, 2], MIWaveGroup: [2, 2], DepthU: 64}  # 3: 128 x 64
  - {MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 32}  # 4: 128 x 128
ExactLogic: [
  [[16, 16, 1, 256], 0], [[16, 16, 1, 4096], 1],
  [[16, 64, 1, 256], 0], [[16, 64, 1, 4096], 1],
  [[16, 256, 1, 256], 0], [[16, 256, 1, 4096], 1],
  [[16, 1024, 1, 256], 0], [[16, 1024, 1, 4096], 0],
  [[16, 4096, 1, 256], 0], [[16, 4096, 1, 4096], 0],
  [[64, 16, 1, 256], 0], [[64, 16, 1, 4096], 1],
  [[64, 64, 1, 256], 0], [[64, 64, 1, 4096], 1],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 0],
  [[64, 1024, 1, 256], 2], [[64, 1024, 1, 4096], 2],
  [[64, 4096, 1, 256], 2], [[64, 4096, 1, 4096], 2],
  [[256, 16, 1, 256], 0], [[256, 16, 1, 4096], 1],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 0],
  [[256, 256, 1, 256], 2], [[256, 256, 1, 4096], 2],
  [[256, 1024, 1, 256], 2], [[256, 1024, 1, 4096], 2],
  [[256, 4096, 1, 256], 3], [[256, 4096, 1, 4096], 3],
  [[1024, 16, 1, 256], 0], [[1024, 16, 1, 4096], 0],
  [[1024, 64, 1, 256], 2], [[1024, 64, 1, 4096], 2],
  [[1024, 256, 1, 256], 2], [[1024, 256, 1, 4096], 2],
  [[1024, 1024, 1, 256], 4], [[1024, 1024, 1, 4096], 4],
  [[1024, 4096, 1, 256], 4], [[1024, 4096, 1, 4096], 4],
  [[4096, 16, 1, 256], 0], [[4096, 16, 1, 4096], 0],
  [[4096, 64, 1, 256], 3], [[4096, 64, 1, 4096], 3],
  [[4096, 256, 1, 256], 3], [[4096, 256, 1, 4096], 3],
  [[4096, 1024, 1, 256], 4], [[4096, 1024, 1, 4096], 4],
  [[4096, 4096, 1, 256], 4], [[4096, 4096, 1, 4096], 4],
  ]
