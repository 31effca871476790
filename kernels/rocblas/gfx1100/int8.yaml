# rocBLAS's int8 GEMMs, in every transposition, strided and by arrays of pointers. The tiles are not tuned.
ArchitectureName: gfx1100
LibraryType: Euclidean
ProblemType:
  DataType: I8
  DestDataType: I
  ComputeDataType: I
  TransposeA: [false, true]
  TransposeB: [false, true]
  StridedBatched: [true, false]
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], DepthU: 32, SourceSwap: true}
Solutions:
  - {MIWaveTile: [1, 1], GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1}  # takes any size
  - {MIWaveTile: [2, 1]}
  - {MIWaveTile: [4, 2], PrefetchGlobalRead: 2}
  - {MIWaveTile: [1, 1], GlobalSplitU: 8}
ExactLogic:
  - [[32, 32, 1, 32], 0]
  - [[32, 32, 1, 1024], 3]
  - [[128, 128, 1, 128], 1]
  - [[512, 512, 1, 1024], 1]
  - [[2048, 2048, 1, 1024], 2]
