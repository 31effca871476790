commands:
  - name: linear_gelu
    tensors:
      weights: {type: f32, sizes: [K, M]}
      inputs: {type: f32, sizes: [K, N]}
      bias: {type: f32, sizes: [M]}
      outputs: {type: f32, sizes: [M, N]}
    values:
      x: contract(weights, inputs) + bias
    stores:
      outputs: 0.5 * x * (1 + erf(x * rsqrt(2)))
