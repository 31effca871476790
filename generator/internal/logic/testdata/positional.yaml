- {MinimumRequiredVersion: 4.33.0}
- aquavanjaram
- {Architecture: gfx942, CUCount: 80}
- [Device 0049]
- &problem
  Activation: true
  ActivationType: hipblaslt_all
  BiasDataTypeList: [4, 0]
  ComputeDataType: 0
  DataType: 4
  DestDataType: 4
  HighPrecisionAccumulate: true
  IndexAssignmentsA: [3, 0, 2]
  OperationType: GEMM
  TransposeA: 1
  TransposeB: 0
  UseBias: true
  UseScaleAB: false
- - CUCount: null
    DepthU: 32
    LdsOffsetB: 12345
    MIWaveGroup: [2, 2]
    MIWaveTile: [2, 1]
    MacroTile0: 64
    MatrixInstruction: [16, 16, 16, 1]
    PrefetchGlobalRead: 2
    ProblemType: *problem
    SolutionIndex: 7
    SourceSwap: 1
    WorkGroup: [32, 8, 1]
    _GlobalAccumulation: null
  - DepthU: 64
    GlobalSplitU: 4
    MIWaveGroup: [1, 2]
    MIWaveTile: [1, 1]
    MatrixInstruction: [32, 32, 8, 1]
    PrefetchGlobalRead: 2
    ProblemType: *problem
    SolutionIndex: 7
    WorkGroup: [32, 4, 2]
- [2, 3, 0, 1]
- - - [256, 64, 1, 4096, 256, 256, 4096, 4096]
    - [1, 12.5]
  - - [128, 128, 2, 128]
    - [0, 0.0]
- null
- null
- DeviceEfficiency
- Equality
