# A type that AMD's gfx90a library has too.
ArchitectureName: gfx90a
LibraryType: Equality
ProblemType: {DataType: S, TransposeA: false, TransposeB: true}
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 1], DepthU: 16}
Solutions:
  - {GlobalSplitU: 1}
  - {GlobalSplitU: 2}
ExactLogic:
  - [[64, 48, 3, 128], 0]
  - [[96, 32, 1, 256], 1]
  - [[8192, 8192, 1, 8192], 0]
