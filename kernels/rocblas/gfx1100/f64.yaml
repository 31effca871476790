# rocBLAS's f64 GEMMs, in every transposition, strided and by arrays of pointers. The tiles are not tuned.
ArchitectureName: gfx1100
LibraryType: Euclidean
ProblemType:
  DataType: D
  TransposeA: [false, true]
  TransposeB: [false, true]
  StridedBatched: [true, false]
DefaultSolution: {WorkGroup: [16, 16, 1], DepthU: 8}
Solutions:
  - {ThreadTile: [2, 2], GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1}  # takes any size
  - {ThreadTile: [4, 2]}
  - {ThreadTile: [4, 4], PrefetchGlobalRead: 2}
  - {ThreadTile: [2, 2], GlobalSplitU: 8}
ExactLogic:
  - [[32, 32, 1, 32], 0]
  - [[32, 32, 1, 1024], 3]
  - [[128, 128, 1, 128], 1]
  - [[512, 512, 1, 1024], 1]
  - [[2048, 2048, 1, 1024], 2]
