# rocBLAS's complex GEMMs, in every transposition and conjugation, strided and by arrays of pointers. The tiles are not tuned.
ArchitectureName: gfx1100
LibraryType: Euclidean
ProblemType:
  - &plain {DataType: [C, Z], StridedBatched: [true, false], TransposeA: false, TransposeB: false}
  - &a {<<: *plain, TransposeA: true, ComplexConjugateA: [false, true]}
  - {<<: *plain, TransposeB: true, ComplexConjugateB: [false, true]}
  - {<<: *a, TransposeB: true, ComplexConjugateB: [false, true]}
DefaultSolution: {WorkGroup: [16, 16, 1], DepthU: 8}
Solutions:
  - {ThreadTile: [2, 2], GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1}  # takes any size
  - {ThreadTile: [4, 4]}
  - {ThreadTile: [2, 2], GlobalSplitU: 8}
ExactLogic:
  - [[32, 32, 1, 32], 0]
  - [[32, 32, 1, 1024], 2]
  - [[128, 128, 1, 128], 1]
  - [[512, 512, 1, 1024], 1]
