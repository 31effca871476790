GlobalParameters:
  MinimumRequiredVersion: 4.33.0
  NumElementsToValidate: 0
BenchmarkProblems:
  - - {OperationType: GEMM, DataType: F8, DestDataType: h, ComputeDataType: s, TransposeA: true, TransposeB: false, Batched: true}
    - InitialSolutionParameters:
      BenchmarkCommonParameters:
        - KernelLanguage: [Assembly]
      ForkParameters:
        - MatrixInstruction:
            - [16, 16, 32, 1, 1, 2, 2, 2, 2]
            - [16, 16, 32, 1, 1, 1, 1, 8, 4]
        - DepthU: [64, 128]
        - Groups:
            - - {GlobalSplitU: 1, SourceSwap: true}
              - {GlobalSplitU: 2}
      BenchmarkFinalParameters:
        - ProblemSizes:
            - Exact: [512, 512, 1, 512]
LibraryLogic:
  ArchitectureName: gfx942
