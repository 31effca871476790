# Classic Tensile numbers the 8-bit floats from 10.
- {MinimumRequiredVersion: 4.36.0}
- test
- gfx942
- []
- {DataType: [10, 11, 12], DestDataType: 0, HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false}
- - {MatrixInstruction: [16, 16, 32, 1, 1, 1, 1, 1, 2], DepthU: 32}
- [2, 3, 0, 1]
- []
- null
