# The host must tell these apart by their operands' order alone. An 8-bit A has longer runs than B.
ArchitectureName: gfx942
LibraryType: GridBased
ProblemType:
  DataType: H
  DataTypeA: [H, F8N]
  ComputeDataType: S
  TransposeA: true
  TransposeB: false
  SwizzleTensorA: [false, true]
  SwizzleTensorB: [false, true]
Solutions:
  - {MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [2, 1], MIWaveGroup: [1, 2]}
ExactLogic:
  - [[64, 64, 1, 64], 0]
