ArchitectureName: gfx1201
LibraryType: GridBased
ProblemType:
  DataType: I8
  DestDataType: [I, I8]
  ComputeDataType: I
  TransposeA: [false, true]
  TransposeB: [false, true]
  UseScaleAlphaVec: 1
  Activation: true
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], DepthU: 64, PrefetchGlobalRead: 2, SourceSwap: true}
Solutions:
  # Wider loads of 1-byte elements would exclude an M or N of 1.
  - &small {MIWaveTile: [1, 1], GlobalReadVectorWidth: 2}  # 0: 32 x 32
  - {MIWaveTile: [4, 2]}                                   # 1: 128 x 64
  - {<<: *small, GlobalSplitU: 4}                          # 2
ExactLogic:
  - [[128, 128, 1, 512], 0]
  - [[128, 128, 1, 4096], 2]
  - [[128, 1024, 1, 512], 0]
  - [[1024, 128, 1, 512], 0]
  - [[1024, 1024, 1, 512], 1]
