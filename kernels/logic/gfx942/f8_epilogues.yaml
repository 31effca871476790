# 8-bit floats with the rarer epilogues or in groups, and f16 operands that are narrowed to them.
# One tile serves every size.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  - <<: &common
      DataType: [F8N, B8N, F8B8N, B8F8N]
      ComputeDataType: S
      TransposeA: [false, true]
      TransposeB: [false, true]
      UseBias: 1
      UseScaleAlphaVec: 1
    DestDataType: [F8N, B8N]
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleCD: true
    Activation: true
    OutputAmaxD: true
  - {<<: *common, DataType: F8N, DestDataType: [H, B], UseScaleAB: Vector, Activation: true}
  - {<<: *common, DestDataType: S, UseScaleAB: Scalar, Gradient: true, BiasSrc: B}
  - {<<: *common, DataType: [F8N, F8B8N, B8F8N], DataTypeA: H, DataTypeB: H, DestDataType: H, Activation: true}
  - <<: *common
    DataType: F8N
    DestDataType: F8N
    TransposeA: true
    TransposeB: false
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleCD: true
    Activation: true
    UseE: true
    DataTypeE: [F8N, H]
    OutputAmaxD: [false, true]
  - {<<: *common, DataType: F8N, DestDataType: H, TransposeA: true, TransposeB: false, GroupedGemm: true, Activation: true}
Solutions:
  - MatrixInstruction: [16, 16, 32, 1]
    MIWaveGroup: [2, 2]
    MIWaveTile: [2, 2]
    DepthU: 32
    GlobalReadVectorWidth: 2  # wider loads of 1-byte elements would exclude an M or N of 1
    PrefetchGlobalRead: 2
    SourceSwap: true
