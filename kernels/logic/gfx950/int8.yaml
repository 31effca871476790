ArchitectureName: gfx950
LibraryType: GridBased
ProblemType:
  DataType: I8
  DestDataType: [I, I8]
  ComputeDataType: I
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseScaleAlphaVec: 1
  Activation: true
DefaultSolution: {MatrixInstruction: [16, 16, 64, 1], MIWaveGroup: [2, 2], DepthU: 128, PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  # Wider loads of 1-byte elements would exclude an M or N of 1.
  - &small {MIWaveTile: [1, 1], GlobalReadVectorWidth: 2}  # 0: 32 x 32
  - {MIWaveTile: [4, 4]}                                   # 1: 128 x 128
  - {<<: *small, GlobalSplitU: 4}                          # 2
ExactLogic:
  - [[256, 256, 1, 512], 0]
  - [[256, 256, 1, 4096], 2]
  - [[256, 2048, 1, 512], 0]
  - [[2048, 256, 1, 512], 0]
  - [[2048, 2048, 1, 512], 1]
