# The other layouts in this folder say the same.
MinimumRequiredVersion: 5.0.0
ArchitectureName: gfx942
CUCount: 80
LibraryType: Equality
ProblemType:
  DataType: H
  ComputeDataType: S
  TransposeA: true
  TransposeB: false
  UseBias: 1
  Activation: true
DefaultSolution:
  PrefetchGlobalRead: 2
  DepthU: 32
Solutions:
  - MatrixInstruction: [16, 16, 16, 1]
    MIWaveTile: [2, 1]
    MIWaveGroup: [2, 2]
    SourceSwap: true
  - MatrixInstruction: [32, 32, 8, 1]
    MIWaveTile: [1, 1]
    MIWaveGroup: [1, 2]
    LocalSplitU: 2
    DepthU: 64
    GlobalSplitU: 4
ExactLogic:
  - [[256, 64, 1, 4096], 1]
  - [[128, 128, 2, 128], 0]
