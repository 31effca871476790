# Classic Tensile numbers xf32 as 9.
- {MinimumRequiredVersion: 4.36.0}
- test
- gfx942
- []
- {DataType: 0, F32XdlMathOp: 9}
- - {MatrixInstruction: [16, 16, 8, 1, 1, 1, 1, 2, 1], DepthU: 16}
- [2, 3, 0, 1]
- []
- null
