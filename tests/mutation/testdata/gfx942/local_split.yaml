# Waves that sum through LDS, and workgroups that sum through the workspace.
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S, DestDataType: S, ComputeDataType: S, TransposeA: false, TransposeB: true}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1], MIWaveTile: [1, 2], MIWaveGroup: [2, 1], DepthU: 16, LocalSplitU: 2, PrefetchGlobalRead: 1,
     GlobalSplitU: 2, GlobalSplitUAlgorithm: MultipleBufferSingleKernel}
