# Written by kernelgen propose. Each row names the solution with the least estimate; nothing was measured.
ArchitectureName: gfx942
LibraryType: Equality
ProblemType: {DataType: B, ComputeDataType: S, TransposeA: true, TransposeB: false}
DefaultSolution: {MatrixInstruction: [16, 16, 16, 1], WorkGroupMappingXCC: 8, WorkGroupMappingXCCGroup: 304, PrefetchGlobalRead: 2, 1LDSBuffer: -1, SourceSwap: true}
Solutions:
  - {MIWaveTile: [1, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 512}  # 0: 16 x 16
  - {MIWaveTile: [1, 1], MIWaveGroup: [2, 1], LocalSplitU: 2, DepthU: 512}  # 1: 32 x 16
  - {MIWaveTile: [3, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 128}  # 2: 48 x 16
  - {MIWaveTile: [3, 1], MIWaveGroup: [1, 1], LocalSplitU: 4, DepthU: 256}  # 3: 48 x 16
  - {MIWaveTile: [3, 1], MIWaveGroup: [1, 2], LocalSplitU: 2, DepthU: 256, GlobalSplitU: 3}  # 4: 48 x 32, K in 3
  - {MIWaveTile: [3, 1], MIWaveGroup: [2, 2], DepthU: 128}  # 5: 96 x 32
  - {MIWaveTile: [7, 1], MIWaveGroup: [2, 2], DepthU: 64}  # 6: 224 x 32
  - {MIWaveTile: [6, 7], MIWaveGroup: [2, 2], DepthU: 64}  # 7: 192 x 224
  - {MIWaveTile: [8, 7], MIWaveGroup: [2, 2], DepthU: 64}  # 8: 256 x 224
ExactLogic:  # [M, N, batch, K], and the solution
  - [[4096, 1, 1, 4096], 0]  # estimate: 27146 cycles
  - [[4096, 1, 1, 14336], 0]  # estimate: 70004 cycles
  - [[4096, 32, 1, 4096], 1]  # estimate: 31899 cycles
  - [[4096, 32, 1, 14336], 4]  # estimate: 80770 cycles
  - [[4096, 4096, 1, 4096], 8]  # estimate: 343950 cycles
  - [[4096, 4096, 1, 14336], 8]  # estimate: 1102653 cycles
  - [[6144, 1, 1, 4096], 1]  # estimate: 35782 cycles
  - [[6144, 32, 1, 4096], 3]  # estimate: 40997 cycles
  - [[6144, 4096, 1, 4096], 7]  # estimate: 543837 cycles
  - [[28672, 1, 1, 4096], 2]  # estimate: 121279 cycles
  - [[28672, 32, 1, 4096], 5]  # estimate: 128291 cycles
  - [[28672, 4096, 1, 4096], 8]  # estimate: 2375617 cycles
  - [[128256, 1, 1, 4096], 2]  # estimate: 517356 cycles
  - [[128256, 32, 1, 4096], 6]  # estimate: 536291 cycles
