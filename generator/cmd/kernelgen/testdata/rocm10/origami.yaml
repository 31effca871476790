# In the form of ROCm 10's gfx950 logic: a map, whose solutions state what differs from DefaultSolution.
ArchitectureName: gfx950
CUCount: null
DefaultSolution:
  AdaptiveGemmGSUA: 0
  AdaptiveGemmNTAB: 0
  ClusterDim: [1, 1]
  CompactLoopStore: false
  CustomKernelName: ''
  DepthU: -1
  GlobalSplitU: 1
  GlobalSplitUAlgorithm: MultipleBuffer
  HalfPLR: 0
  InitCIterWmma: -1
  LDSSegmentInterleave: 0
  LocalReadVectorWidthA: -1
  LocalReadVectorWidthB: -1
  MXLoadInst: Auto
  MXScaleFormat: Auto
  MatrixInstruction: []
  NonTemporalGate: 0
  NonVolatile: -1
  PrefetchAcrossPersistent: 0
  PrefetchGL2: 0
  SFCWGM: [[1, 1], [1, 1]]
  SpaceFillingAlgo: []
  StreamK: 0
  StreamKForceDPOnly: 0
  StreamKWorkStealing: 0
  SwInstructionPrefetch: 1
  TDMInst: 0
  TDMIterateMode: 0
  TDMLoadWaveSync: false
  TDMPlusLdsBuf: 0
  TDMSplit: false
  TemporalHint: -1
  UseCustomMainLoopSchedule: -1
  UseDualFMAC: false
  UsePLRPack: 0
  UseSubtileImpl: false
  WavefrontSize: -1
  WorkGroupMapping: 8
  WorkGroupMappingXCC: 1
  WorkGroupMappingXCCGroup: -1
DeviceNames: [Device 75a0]
ExactLogic: null
IndexOrder: [2, 3, 0, 1]
LibraryType: Prediction
MinimumRequiredVersion: 5.0.0
PerfMetric: DeviceEfficiency
ProblemType:
  Activation: true
  ActivationComputeDataType: 0
  ActivationType: hipblaslt_all
  Batched: true
  BiasDataTypeList: [0, 7]
  ComputeDataType: 0
  DataType: 7
  DataTypeA: 7
  DataTypeB: 7
  DataTypeMXSA: 22
  DataTypeMXSB: 22
  DestDataType: 7
  GateResidualDataTypeList: []
  HighPrecisionAccumulate: true
  MXBlockA: 0
  MXBlockB: 0
  MacDataTypeA: 7
  MacDataTypeB: 7
  OperationType: GEMM
  SetConstStrideGate: []
  SupportUserArgs: true
  TransposeA: true
  TransposeB: false
  UseBias: 1
  UseGateResidual: false
  UseScaleAlphaVec: 1
RangeLogic: null
ScheduleName: gfx950
Solutions:
- CUOccupancy: -1
  CustomKernel:
    args:
    - {semantic: GemmInfo, type: uint32}
    - {semantic: AddressD, type: address}
    generated: true
    grid: [StreamKWithBatch, One, One]
    macrotile: [32, 32, 64]
    name: Cijk_Alik_Bljk_BBS_BH_Bias_MT32x32x64
    threads: [256, 1, 1]
    workspaceType: StreamKWithReduction
  DepthU: 64
  GlobalSplitU: 0
  ISA: [9, 5, 0]
  InternalSupportParams: {KernArgsVersion: 3, SupportCustomStaggerU: false, SupportCustomWGM: true, SupportUserGSU: false, UseSFC: false, UseUniversalArgs: true}
  MIBlock: [16, 16, 32, 1, 1, 1]
  MIWaveGroup: [2, 2]
  MIWaveTile: [1, 1]
  MXLoadInst: BufferLoad
  MXScaleFormat: NoSwizzle
  MatrixInstruction: [16, 16, 32, 1]
  SolutionIndex: 0
  StreamK: 3
  WavefrontSize: 64
  WorkGroup: [32, 8, 1]
  WorkGroupMapping: 0
  WorkGroupMappingXCC: -1
- DepthU: 64
  DirectToLds: 1
  DirectToLdsA: true
  DirectToLdsB: true
  DtlPlusLdsBuf: 1
  GlobalReadVectorWidthA: 8
  GlobalReadVectorWidthB: 8
  GlobalSplitU: 0
  MIBlock: [16, 16, 32, 1, 1, 1]
  MIWaveGroup: [2, 2]
  MIWaveTile: [8, 8]
  MatrixInstruction: [16, 16, 32, 1]
  PrefetchGlobalRead: 4
  SolutionIndex: 1
  StreamK: 5
  UseCustomMainLoopSchedule: 1
  WorkGroup: [32, 8, 1]
  WorkGroupMapping: 0
  WorkGroupMappingXCC: -1
- DepthU: 32
  GlobalSplitU: 0
  MIBlock: [16, 16, 32, 1, 1, 1]
  MIWaveGroup: [1, 1]
  MIWaveTile: [2, 1]
  MatrixInstruction: [16, 16, 32, 1]
  SolutionIndex: 2
  TileProcessingStrategy: DataParallel
  WorkAssignment: StaticGrid
  WorkGroup: [16, 4, 1]
  WorkGroupMapping: 0
  WorkGroupMappingXCC: -1
TileSelectionIndices: null
