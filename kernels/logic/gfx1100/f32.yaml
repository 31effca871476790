ArchitectureName: gfx1100
LibraryType: GridBased
ProblemType:
  DataType: S
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseBias: 1
  UseScaleAlphaVec: 1
  Activation: true
DefaultSolution: {WorkGroup: [16, 16, 1], DepthU: 8, PrefetchGlobalRead: 2}
Solutions:
  - &small {ThreadTile: [2, 2]}    # 0: 32 x 32
  - {ThreadTile: [8, 8]}           # 1: 128 x 128
  - {<<: *small, GlobalSplitU: 4}  # 2
ExactLogic:
  - [[128, 128, 1, 512], 0]
  - [[128, 128, 1, 4096], 2]
  - [[128, 1024, 1, 512], 0]
  - [[1024, 128, 1, 512], 0]
  - [[1024, 1024, 1, 512], 1]
