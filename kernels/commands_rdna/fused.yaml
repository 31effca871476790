# GEMMs with fused epilogues for RDNA; see docs/commands.md. They name no matrix instruction, so the target chooses.
commands:
  - name: linear_silu_f16
    tensors:
      A: {type: f16, sizes: [K, M]}
      B: {type: f16, sizes: [K, N]}
      bias: {type: f32, sizes: [M]}
      D: {type: f16, sizes: [M, N]}
    values:
      x: contract(A, B) + bias
    stores:
      D: f16(x / (1 + exp(-x)))
    parameters: &pipelined
      tile: [128, 64, 32]
      prefetch: true
      prefetchInFlight: 2
      ldsPadding: {A: [-1, -1], B: [-1, -1]}

  - name: residual_bf16
    tensors:
      A: {type: bf16, sizes: [M, K], strided: true}
      B: {type: bf16, sizes: [K, N], strided: true}
      residual: {type: bf16, sizes: [M, N], strided: true}
      D: {type: bf16, sizes: [M, N], strided: true}
    stores:
      D: bf16(contract(A, B) + residual)
    parameters: {<<: *pipelined, streamK: TwoTile}

  - name: dequantize_i8
    tensors:
      A: {type: i8, sizes: [K, M]}
      B: {type: i8, sizes: [K, N]}
      scale: {type: f32, sizes: [M]}
      D: {type: f16, sizes: [M, N]}
    stores:
      D: f16(f32(contract(A, B)) * scale)
    parameters: {<<: *pipelined, tile: [128, 64, 64]}

  - name: product_f32
    tensors:
      A: {type: f32, sizes: [M, K]}
      B: {type: f32, sizes: [N, K]}
      D: {type: f32, sizes: [M, N]}
    scalars: {alpha: f32}
    stores:
      D: alpha * contract(A, B)
    parameters: {<<: *pipelined, tile: [64, 64, 16]}
