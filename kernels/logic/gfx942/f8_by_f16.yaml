# The rest of the types in which one operand is fp8, and is widened to meet f16. One tile serves every size.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  - &a
    <<: &common
      DataType: H
      DestDataType: S
      ComputeDataType: S
      TransposeA: [false, true]
      TransposeB: [false, true]
      UseBias: 1
      BiasDataTypeList: [S, H]
      UseScaleAB: Scalar
      UseScaleAlphaVec: 1
      Activation: true
    DataTypeA: F8N
  - &b {<<: *common, DataTypeB: F8N}
  - {<<: *a, DestDataType: H, TransposeB: true}
  - {<<: *b, DestDataType: H, TransposeB: true}
  - {<<: *a, DestDataType: F8N, UseScaleCD: true}
  - {<<: *b, DestDataType: F8N, UseScaleCD: true}
Solutions:
  - MatrixInstruction: [16, 16, 16, 1]
    MIWaveGroup: [2, 2]
    MIWaveTile: [2, 2]
    DepthU: 32
    GlobalReadVectorWidth: 2  # wider loads of 1-byte elements would exclude an M or N of 1
    PrefetchGlobalRead: 2
    SourceSwap: true
