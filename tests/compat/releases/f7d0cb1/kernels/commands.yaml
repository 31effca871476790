commands:
  - name: axpy
    tensors:
      x: {type: f32, sizes: [length]}
      total: {type: f32, sizes: [length]}
    scalars: {alpha: f32}
    stores:
      total: fma(alpha, x, total)

  - name: product
    tensors:
      A: {type: f32, sizes: [M, K]}
      B: {type: f32, sizes: [K, N]}
      D: {type: f32, sizes: [M, N]}
    values:
      sum: contract(A, B)
    stores:
      D: max(sum, 0)
    parameters: {tile: [32, 32, 8], matrixInstruction: [16, 16, 4]}
