# The epilogues of training: the auxiliary output, GELU's gradient, and the bias gradients of D, A and B.
ArchitectureName: gfx1100
LibraryType: FreeSize
ProblemType:
  - <<: &common
      DataType: [H, B]
      ComputeDataType: S
      TransposeA: [false, true]
      TransposeB: [false, true]
      UseBias: 1
      UseScaleAlphaVec: 1
    UseE: true
    Activation: true
    Gradient: [false, true]
  - {<<: *common, Gradient: true, BiasSrc: [A, B]}
  # Results in f32.
  - {<<: *common, DestDataType: S, UseE: true, Activation: true}
  - {<<: *common, DestDataType: S, TransposeA: false, TransposeB: true, Gradient: true, BiasSrc: B}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], MIWaveTile: [4, 2], DepthU: 32, PrefetchGlobalRead: 2, SourceSwap: true}
