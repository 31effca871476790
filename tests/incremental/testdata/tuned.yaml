ArchitectureName: gfx942
LibraryType: Equality
ProblemType: {DataType: S, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 2, 1, 1, 1], DepthU: 16, CustomKernelName: Mine}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 2, 2, 1, 1], DepthU: 16, CustomKernelName: Absent}
ExactLogic:
  - [[16, 16, 1, 16], 0]
  - [[32, 16, 1, 16], 1]
  - [[32, 32, 1, 16], 2]
