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
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [3, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128}  # 0: 48 x 16
  - {MIWaveTile: [3, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128, GlobalSplitU: 4}  # 1: 48 x 16, K in 4
  - {MIWaveTile: [2, 4], MIWaveGroup: [2, 2], DepthU: 64}  # 2: 64 x 128
  - {MIWaveTile: [2, 4], MIWaveGroup: [2, 2], DepthU: 64, GlobalSplitU: 4}  # 3: 64 x 128, K in 4
ExactLogic: [
  [[16, 16, 32, 256], 0], [[16, 16, 32, 4096], 1],
  [[16, 64, 1, 256], 0], [[16, 64, 1, 4096], 1], [[16, 64, 32, 4096], 0],
  [[16, 256, 1, 256], 0], [[16, 256, 1, 4096], 1], [[16, 256, 32, 4096], 2],
  [[16, 1024, 1, 256], 0], [[16, 1024, 1, 4096], 3], [[16, 1024, 32, 4096], 2],
  [[16, 4096, 1, 256], 2], [[16, 4096, 1, 4096], 3], [[16, 4096, 32, 4096], 2],
  [[16, 16384, 32, 4096], 2],
  [[64, 64, 1, 256], 0], [[64, 64, 1, 4096], 1], [[64, 64, 32, 4096], 0],
  [[64, 256, 1, 256], 0], [[64, 256, 1, 4096], 1], [[64, 256, 32, 4096], 2],
  [[64, 1024, 1, 256], 0], [[64, 1024, 1, 4096], 3], [[64, 1024, 32, 4096], 2],
  [[64, 16384, 32, 4096], 2],
  [[256, 16, 1, 256], 0], [[256, 16, 1, 4096], 1], [[256, 16, 32, 4096], 0],
  [[256, 64, 1, 256], 0], [[256, 64, 1, 4096], 1], [[256, 64, 32, 4096], 2],
  [[256, 256, 1, 4096], 0], [[256, 256, 32, 4096], 2],
  [[256, 16384, 32, 4096], 2],
  [[1024, 16, 1, 256], 0], [[1024, 16, 1, 4096], 1], [[1024, 16, 32, 4096], 0],
  [[1024, 64, 1, 4096], 0], [[1024, 64, 32, 4096], 2],
  [[1024, 16384, 32, 4096], 2],
  [[4096, 16, 32, 4096], 0],
  [[4096, 64, 1, 256], 2], [[4096, 64, 1, 4096], 0], [[4096, 64, 32, 4096], 2],
  [[4096, 16384, 32, 4096], 2],
  [[16384, 16, 32, 4096], 0],
  [[16384, 16384, 32, 4096], 2],
  ]
