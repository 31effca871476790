# f16 and bf16 inputs, with results of the same type or f32.
ArchitectureName: gfx1100
LibraryType: GridBased
ProblemType:
  - &f16
    DataType: H
    DestDataType: [H, S]
    ComputeDataType: S
    TransposeA: [false, true]
    TransposeB: [false, true]
    UseBias: 1
    UseScaleAlphaVec: 1
    Activation: true
  - {<<: *f16, DataType: B, DestDataType: [B, S]}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], DepthU: 32, PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  - &small {MIWaveTile: [1, 1]}    # 0: 32 x 32
  - {MIWaveTile: [4, 2]}           # 1: 128 x 64
  - {<<: *small, GlobalSplitU: 4}  # 2
ExactLogic:
  - [[128, 128, 1, 512], 0]
  - [[128, 128, 1, 4096], 2]
  - [[128, 1024, 1, 512], 0]
  - [[1024, 128, 1, 512], 0]
  - [[1024, 1024, 1, 512], 1]
