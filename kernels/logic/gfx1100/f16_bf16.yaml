# The rest of f16 and bf16: the transposes TT, and results in f32.
ArchitectureName: gfx1100
LibraryType: GridBased
ProblemType:
  - &tt
    DataType: [H, B]
    ComputeDataType: S
    TransposeA: true
    TransposeB: true
    UseBias: 1
    UseScaleAlphaVec: 1
    Activation: true
  - {<<: *tt, DestDataType: S, TransposeA: [false, true], TransposeB: [false, true]}
# kernelgen cover: 2 kernels
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [1, 1], PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [3, 3], LocalSplitU: 4, DepthU: 128}  # 0: 48 x 48
  - {MIWaveTile: [3, 3], LocalSplitU: 4, DepthU: 128, GlobalSplitU: 4}  # 1: 48 x 48, K in 4
  - {MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 32}  # 2: 128 x 128
ExactLogic: [
  [[16, 16, 32, 256], 0], [[16, 16, 32, 4096], 1],
  [[16, 1024, 1, 256], 0], [[16, 1024, 1, 4096], 1], [[16, 1024, 32, 4096], 0],
  [[16, 16384, 32, 4096], 0],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 1], [[64, 256, 32, 4096], 0],
  [[64, 4096, 1, 4096], 0], [[64, 4096, 32, 256], 2], [[64, 4096, 32, 4096], 0],
  [[64, 16384, 32, 256], 2], [[64, 16384, 32, 4096], 0],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 1], [[256, 64, 32, 4096], 0],
  [[256, 1024, 1, 4096], 0], [[256, 1024, 32, 4096], 2],
  [[256, 16384, 32, 4096], 2],
  [[1024, 16, 1, 256], 0], [[1024, 16, 1, 4096], 1], [[1024, 16, 32, 4096], 0],
  [[1024, 64, 1, 4096], 0], [[1024, 64, 32, 256], 2], [[1024, 64, 32, 4096], 0],
  [[1024, 256, 1, 4096], 0], [[1024, 256, 32, 4096], 2],
  [[1024, 16384, 32, 4096], 2],
  [[4096, 16, 32, 4096], 0],
  [[4096, 64, 1, 4096], 0], [[4096, 64, 32, 256], 2], [[4096, 64, 32, 4096], 0],
  [[4096, 16384, 32, 4096], 2],
  [[16384, 16, 32, 4096], 0],
  [[16384, 64, 32, 256], 2], [[16384, 64, 32, 4096], 0],
  [[16384, 16384, 32, 4096], 2],
  ]
