ArchitectureName: gfx950
LibraryType: GridBased
ProblemType:
  DataType: S
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseBias: 1
  UseScaleAlphaVec: 1
  Activation: true
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 2], PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  - &small {MIWaveTile: [1, 1], DepthU: 64}                              # 0: 32 x 32
  - &medium {MIWaveTile: [2, 2], DepthU: 32}                             # 1: 64 x 64
  - {MatrixInstruction: [32, 32, 2, 1], MIWaveTile: [2, 2], DepthU: 16}  # 2: 128 x 128
  - {<<: *small, GlobalSplitU: 4}                                        # 3
  - {<<: *medium, GlobalSplitU: 4}                                       # 4
ExactLogic:
  - [[256, 256, 1, 256], 0]
  - [[256, 256, 1, 2048], 3]
  - [[256, 1024, 1, 256], 0]
  - [[256, 1024, 1, 2048], 4]
  - [[256, 4096, 1, 256], 1]
  - [[1024, 256, 1, 256], 0]
  - [[1024, 256, 1, 2048], 4]
  - [[1024, 1024, 1, 256], 1]
  - [[1024, 4096, 1, 256], 2]
  - [[4096, 256, 1, 256], 1]
  - [[4096, 1024, 1, 256], 2]
  - [[4096, 4096, 1, 256], 2]
