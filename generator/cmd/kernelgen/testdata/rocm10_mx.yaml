ArchitectureName: gfx950
LibraryType: Prediction
ProblemType:
  ComputeDataType: 0
  DataType: 21
  DataTypeA: 21
  DataTypeB: 21
  DataTypeMXSA: 22
  DataTypeMXSB: 22
  DestDataType: 7
  MXBlockA: 32
  MXBlockB: 32
  MacDataTypeA: 21
  MacDataTypeB: 21
  TransposeA: true
  TransposeB: false
Solutions:
- {DepthU: 256, GlobalSplitU: 0, MXScaleFormat: HostPreSwizzle, MatrixInstruction: [16, 16, 128, 1, 1, 2, 2, 2, 2], StreamK: 3}
