ArchitectureName: gfx950
LibraryType: GridBased
ProblemType:
  DataType: D
  TransposeA: [false, true]
  TransposeB: [false, true]
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 2], PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  - &small {MIWaveTile: [1, 1], DepthU: 32}  # 0: 32 x 32
  - {MIWaveTile: [4, 2], DepthU: 16}         # 1: 128 x 64
  - {<<: *small, GlobalSplitU: 4}            # 2
ExactLogic:
  - [[256, 256, 1, 256], 0]
  - [[256, 256, 1, 2048], 2]
  - [[256, 1024, 1, 256], 0]
  - [[2048, 256, 1, 256], 0]
  - [[2048, 1024, 1, 256], 1]
