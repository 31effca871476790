# Groups of f16 and bf16 GEMMs. K is not split: hipBLASLt cannot sum slices for arguments in device memory.
ArchitectureName: gfx1100
LibraryType: FreeSize
ProblemType:
  - &f16
    DataType: H
    DestDataType: [H, S]
    ComputeDataType: S
    GroupedGemm: true
    TransposeA: [false, true]
    TransposeB: [false, true]
    UseBias: 1
    UseScaleAlphaVec: 1
    Activation: true
  - {<<: *f16, DataType: B, DestDataType: B}
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], MIWaveTile: [4, 2], DepthU: 32, PrefetchGlobalRead: 2, SourceSwap: true}
