# As training_f16_bf16.yaml, for f32.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  - <<: &common
      DataType: S
      TransposeA: [false, true]
      TransposeB: [false, true]
      UseBias: 1
      UseScaleAlphaVec: 1
    UseE: true
    Activation: true
    Gradient: [false, true]
  - {<<: *common, Gradient: true, BiasSrc: [A, B]}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 2], MIWaveTile: [4, 2], DepthU: 16, PrefetchGlobalRead: 2, SourceSwap: true}
