# f32 multiplied with a 10-bit fraction, singly and in groups.
ArchitectureName: gfx942
LibraryType: GridBased
ProblemType:
  DataType: S
  F32XdlMathOp: X
  GroupedGemm: [false, true]
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseBias: 1
  UseScaleAlphaVec: 1
  Activation: true
DefaultSolution: {MatrixInstruction: [16, 16, 8, 1], MIWaveGroup: [2, 2], PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  - {MIWaveTile: [2, 2], DepthU: 32}  # 0: 64 x 64
  - {MIWaveTile: [4, 4], DepthU: 16}  # 1: 128 x 128
ExactLogic:
  - [[1024, 1024, 1, 1024], 0]
  - [[4096, 1024, 1, 1024], 1]
