# Each way to pass sums between waves and workgroups, with one LDS buffer and with an operand that bypasses LDS.
ArchitectureName: gfx1100
LibraryType: FreeSize
ProblemType: {DataType: B, DestDataType: S, ComputeDataType: S, TransposeA: true, TransposeB: false}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 1], DepthU: 32, PrefetchGlobalRead: 2}
Solutions:
  - {LocalSplitU: 2, 1LDSBuffer: 1, GlobalSplitU: 2, GlobalSplitUAlgorithm: MultipleBufferSingleKernel}
  - {StreamK: 3, DirectToVgprA: true}
