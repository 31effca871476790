# Of RDNA, only gfx12 has 8-bit floats.
commands:
  - name: scaled_fp8
    tensors:
      A: {type: fp8, sizes: [K, M]}
      B: {type: bf8, sizes: [K, N]}
      scale: {type: f32, sizes: []}
      D: {type: fp8, sizes: [M, N]}
    stores:
      D: fp8(contract(A, B) * scale)
    parameters: {tile: [128, 64, 64], prefetch: true, prefetchInFlight: 2, ldsPadding: {A: [-1, -1], B: [-1, -1]}}
