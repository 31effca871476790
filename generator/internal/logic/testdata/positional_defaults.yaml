---
- MinimumRequiredVersion: 5.0.0
- gfx942
- {CUCount: "80", Architecture: GFX942}
-
- {UseBias: True, Activation: yes, TransposeB: "False", TransposeA: 1.0, ComputeDataType: single, DataType: half, UseScaleAB: }
- - &first {SourceSwap: on, MatrixInstruction: [16, 16, 16, 1, 1, 2, 1, 2, 2]}
  - <<: *first
    MatrixInstruction: [32, 32, 8, 1, 1, 1, 1, 1, 2]
    WorkGroup: [16, 16, 2]
    SourceSwap: 0
    DepthU: 64.0
    GlobalSplitU: '4'
- ~
- [[[256, 64, 1, 4096], [1]], [[128, 128, 2, 128], [0, 1e3]]]
- None
-
-
- equality
- {DepthU: 0x20, PrefetchGlobalRead: 2}
...
