# One kernel for each way in which a host launches: split K with and without a helper, and Stream-K.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: H, DestDataType: H, ComputeDataType: S, UseBias: 1, UseScaleAlphaVec: 1, Activation: true}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], MIWaveGroup: [2, 2], MIWaveTile: [1, 1], DepthU: 32}
Solutions:
  - {GlobalSplitU: 2}
  - {GlobalSplitU: 2, GlobalSplitUAlgorithm: MultipleBufferSingleKernel}
  - {StreamK: 3}
