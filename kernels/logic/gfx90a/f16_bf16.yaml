# f16 and bf16 inputs, with results of the same type or f32.
ArchitectureName: gfx90a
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
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  - &small {MIWaveTile: [1, 1], DepthU: 128}   # 0: 32 x 32
  - &medium {MIWaveTile: [2, 2], DepthU: 64}   # 1: 64 x 64
  - {MIWaveTile: [4, 4], DepthU: 32}           # 2: 128 x 128
  - {<<: *small, GlobalSplitU: 4}              # 3
  - {<<: *medium, GlobalSplitU: 4}             # 4
# The largest tile that gives most compute units a workgroup. A deep K is split to reach that number.
ExactLogic:
  - [[256, 256, 1, 512], 0]
  - [[256, 256, 1, 4096], 3]
  - [[256, 1024, 1, 512], 0]
  - [[256, 1024, 1, 4096], 4]
  - [[256, 4096, 1, 512], 1]
  - [[1024, 256, 1, 512], 0]
  - [[1024, 256, 1, 4096], 4]
  - [[1024, 1024, 1, 512], 1]
  - [[1024, 4096, 1, 512], 2]
  - [[4096, 256, 1, 512], 1]
  - [[4096, 1024, 1, 512], 2]
  - [[4096, 4096, 1, 512], 2]
