ArchitectureName: gfx942
LibraryType: GridBased
ProblemType:
  - {DataType: S, TransposeA: [false, true], TransposeB: true}
  - {DataType: S, TransposeB: false, UseBias: 1, UseScaleAlphaVec: 1}
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 1], DepthU: 16}
Solutions:
  - &small {MIWaveTile: [1, 1]}
  - {<<: *small, GlobalSplitU: 2}
ExactLogic:
  - [[64, 64, 1, 64], 0]
  - [[64, 64, 1, 4096], 1]
