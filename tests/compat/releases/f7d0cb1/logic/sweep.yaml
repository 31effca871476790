BenchmarkProblems:
  - - {DataType: h, ComputeDataType: s, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false}
    - BenchmarkCommonParameters:
        - DepthU: [16]
      ForkParameters:
        - MatrixInstruction:
            - [16, 16, 16, 1, 1, 1, 1, 1, 1]
            - [16, 16, 16, 1, 1, 2, 1, 1, 1]
        - Groups:
            - - {PrefetchGlobalRead: 1}
              - {PrefetchGlobalRead: 2, SourceSwap: true}
