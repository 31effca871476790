# rocBLAS's complex GEMMs, in every transposition and conjugation, strided and by arrays of pointers. The tiles are not tuned.
ArchitectureName: gfx942
LibraryType: Euclidean
ProblemType:
  - &plain {DataType: [C, Z], StridedBatched: [true, false], TransposeA: false, TransposeB: false}
  - &a {<<: *plain, TransposeA: true, ComplexConjugateA: [false, true]}
  - {<<: *plain, TransposeB: true, ComplexConjugateB: [false, true]}
  - {<<: *a, TransposeB: true, ComplexConjugateB: [false, true]}
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 2], DepthU: 8}
Solutions:
  - {MIWaveTile: [1, 1], GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1}  # takes any size
  - {MIWaveTile: [2, 2], PrefetchGlobalRead: 2}
  - {MIWaveTile: [1, 1], GlobalSplitU: 8}
ExactLogic:
  - [[32, 32, 1, 32], 0]
  - [[32, 32, 1, 1024], 2]
  - [[128, 128, 1, 128], 1]
  - [[512, 512, 1, 1024], 1]
