# 8-bit floats with the rarer epilogues or in groups, and f16 operands that are narrowed to them.
# One tile serves every size.
ArchitectureName: gfx1201
LibraryType: FreeSize
ProblemType:
  - <<: &common
      DataType: [F8, B8, F8B8, B8F8]
      ComputeDataType: S
      TransposeA: [false, true]
      TransposeB: [false, true]
      UseBias: 1
      UseScaleAlphaVec: 1
    DestDataType: [F8, B8]
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleCD: true
    Activation: true
    OutputAmaxD: true
  - {<<: *common, DataType: F8, DestDataType: [H, B], UseScaleAB: Vector, Activation: true}
  - {<<: *common, DestDataType: S, UseScaleAB: Scalar, Gradient: true, BiasSrc: B}
  - {<<: *common, DataType: [F8, F8B8, B8F8], DataTypeA: H, DataTypeB: H, DestDataType: H, Activation: true}
  - <<: *common
    DataType: F8
    DestDataType: F8
    TransposeA: true
    TransposeB: false
    BiasDataTypeList: [S, H, B]
    UseScaleAB: Scalar
    UseScaleCD: true
    Activation: true
    UseE: true
    DataTypeE: [F8, H]
    OutputAmaxD: [false, true]
  - {<<: *common, DataType: F8, DestDataType: H, TransposeA: true, TransposeB: false, GroupedGemm: true, Activation: true}
Solutions:
  - MatrixInstruction: [16, 16, 16, 1]
    MIWaveGroup: [2, 2]
    MIWaveTile: [2, 2]
    DepthU: 32
    GlobalReadVectorWidth: 2  # wider loads of 1-byte elements would exclude an M or N of 1
    PrefetchGlobalRead: 2
    SourceSwap: true
