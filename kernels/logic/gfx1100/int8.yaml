ArchitectureName: gfx1100
LibraryType: GridBased
ProblemType:
  DataType: I8
  DestDataType: [I, I8]
  ComputeDataType: I
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseScaleAlphaVec: 1
  Activation: true
# kernelgen cover: 2 kernels
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [1, 3], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2}  # 0: 16 x 48
  - {MIWaveTile: [1, 3], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128, GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 2, GlobalSplitU: 4}  # 1: 16 x 48, K in 4
  - {MIWaveTile: [4, 4], MIWaveGroup: [4, 1], DepthU: 64}  # 2: 256 x 64
  - {MIWaveTile: [4, 4], MIWaveGroup: [4, 1], DepthU: 64, GlobalSplitU: 4}  # 3: 256 x 64, K in 4
ExactLogic: [
  [[1, 64, 32, 256], 0], [[1, 64, 32, 4096], 1],
  [[1, 1024, 1, 256], 0], [[1, 1024, 1, 4096], 1], [[1, 1024, 32, 4096], 0],
  [[1, 16384, 32, 4096], 0],
  [[16, 16, 32, 256], 0], [[16, 16, 32, 4096], 1],
  [[16, 1024, 1, 256], 0], [[16, 1024, 1, 4096], 1], [[16, 1024, 32, 4096], 0],
  [[16, 16384, 32, 4096], 0],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 1], [[64, 256, 32, 4096], 0],
  [[64, 16384, 32, 4096], 0],
  [[256, 1, 1, 256], 0], [[256, 1, 1, 4096], 1], [[256, 1, 32, 4096], 0],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 1], [[256, 64, 32, 4096], 2],
  [[256, 1024, 1, 4096], 0], [[256, 1024, 32, 4096], 2],
  [[256, 16384, 32, 4096], 2],
  [[1024, 1, 1, 256], 0], [[1024, 1, 1, 4096], 1], [[1024, 1, 32, 4096], 0],
  [[1024, 64, 1, 4096], 0], [[1024, 64, 32, 4096], 2],
  [[1024, 256, 1, 256], 0], [[1024, 256, 1, 4096], 3], [[1024, 256, 32, 4096], 2],
  [[1024, 16384, 32, 4096], 2],
  [[4096, 1, 32, 4096], 0],
  [[4096, 16, 1, 256], 0], [[4096, 16, 1, 4096], 3], [[4096, 16, 32, 4096], 2],
  [[4096, 64, 1, 256], 2], [[4096, 64, 1, 4096], 3], [[4096, 64, 32, 4096], 2],
  [[4096, 16384, 32, 4096], 2],
  [[16384, 1, 32, 4096], 0],
  [[16384, 16384, 32, 4096], 2],
  ]
