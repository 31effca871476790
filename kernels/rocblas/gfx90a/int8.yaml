# rocBLAS's int8 GEMMs, in every transposition, strided and by arrays of pointers.
ArchitectureName: gfx90a
LibraryType: Euclidean
ProblemType:
  DataType: I8
  DestDataType: I
  ComputeDataType: I
  TransposeA: [false, true]
  TransposeB: [false, true]
  StridedBatched: [true, false]
# kernelgen cover: 4 kernels for rocblas
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [1, 1], MIWaveGroup: [2, 1], LocalSplitU: 2, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2}  # 0: 32 x 16
  - {MIWaveTile: [1, 3], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2, GlobalSplitU: 8}  # 1: 16 x 48, K in 8
  - {MIWaveTile: [3, 3], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128}  # 2: 48 x 48
  - {MIWaveTile: [2, 4], MIWaveGroup: [2, 2], DepthU: 128}  # 3: 64 x 128
ExactLogic: [
  [[16, 16, 1, 256], 0], [[16, 16, 1, 4096], 1],
  [[16, 64, 1, 256], 0], [[16, 64, 1, 4096], 1],
  [[16, 256, 1, 256], 0], [[16, 256, 1, 4096], 1],
  [[16, 1024, 1, 256], 0], [[16, 1024, 1, 4096], 1],
  [[16, 4096, 1, 256], 0], [[16, 4096, 1, 4096], 1],
  [[64, 16, 1, 256], 0], [[64, 16, 1, 4096], 1],
  [[64, 64, 1, 256], 0], [[64, 64, 1, 4096], 1],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 1],
  [[64, 1024, 1, 256], 2], [[64, 1024, 1, 4096], 2],
  [[64, 4096, 1, 256], 2], [[64, 4096, 1, 4096], 2],
  [[256, 16, 1, 256], 0], [[256, 16, 1, 4096], 1],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 1],
  [[256, 256, 1, 256], 0], [[256, 256, 1, 4096], 2],
  [[256, 1024, 1, 256], 2], [[256, 1024, 1, 4096], 2],
  [[256, 4096, 1, 256], 3], [[256, 4096, 1, 4096], 3],
  [[1024, 16, 1, 256], 0], [[1024, 16, 1, 4096], 1],
  [[1024, 64, 1, 256], 0], [[1024, 64, 1, 4096], 2],
  [[1024, 256, 1, 256], 2], [[1024, 256, 1, 4096], 2],
  [[1024, 1024, 1, 256], 3], [[1024, 1024, 1, 4096], 3],
  [[1024, 4096, 1, 256], 3], [[1024, 4096, 1, 4096], 3],
  [[4096, 16, 1, 256], 0], [[4096, 16, 1, 4096], 0],
  [[4096, 64, 1, 256], 2], [[4096, 64, 1, 4096], 2],
  [[4096, 256, 1, 256], 3], [[4096, 256, 1, 4096], 3],
  [[4096, 1024, 1, 256], 3], [[4096, 1024, 1, 4096], 3],
  [[4096, 4096, 1, 256], 3], [[4096, 4096, 1, 4096], 3],
  ]
