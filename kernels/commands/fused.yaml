# GEMMs with fused epilogues; see docs/commands.md. Sizes are listed from the contiguous index outwards.
commands:
  - name: linear_relu_f16
    tensors:
      A: {type: f16, sizes: [K, M]}
      B: {type: f16, sizes: [K, N]}
      bias: {type: f32, sizes: [M]}
      D: {type: f16, sizes: [M, N]}
    scalars: {alpha: f32}
    stores:
      D: f16(max(fma(alpha, contract(A, B), bias), 0))
    parameters: &pipelined
      tile: [128, 128, 32]
      matrixInstruction: [16, 16, 16]
      prefetch: true
      prefetchInFlight: 2
      ldsPadding: {A: [-1, -1], B: [-1, -1]}

  # Keeps the value before the activation for the backward pass.
  - name: linear_gelu_residual_bf16
    tensors:
      A: {type: bf16, sizes: [M, K], strided: true}
      B: {type: bf16, sizes: [K, N], strided: true}
      bias: {type: bf16, sizes: [M]}
      residual: {type: bf16, sizes: [M, N], strided: true}
      E: {type: bf16, sizes: [M, N], strided: true}
      D: {type: bf16, sizes: [M, N], strided: true}
    values:
      x: contract(A, B) + bias
      gelu: x / (1 + exp(-1.5957691216 * x * (1 + 0.044715 * x * x)))
    stores:
      E: bf16(x)
      D: bf16(gelu + residual)
    parameters:
      <<: *pipelined
      workgroupMappingDim: 1
      workgroupRemapXCC: 8

  - name: causal_scores_f16
    tensors:
      keys: {type: f16, sizes: [K, M, heads]}
      queries: {type: f16, sizes: [K, N, heads]}
      scores: {type: f32, sizes: [M, N, heads]}
    scalars: {scale: f32}
    stores:
      scores: choose(index(M) <= index(N), scale * contract(keys, queries), -1/0)
    parameters: {tile: [64, 64, 32], prefetch: true, prefetchInFlight: 2, ldsPadding: {keys: [-1, -1], queries: [-1, -1]}}

  - name: scaled_fp8
    tensors:
      A: {type: fp8, sizes: [K, M]}
      B: {type: bf8, sizes: [K, N]}
      scaleA: {type: f32, sizes: [M]}
      scaleB: {type: f32, sizes: [N]}
      scaleD: {type: f32, sizes: []}
      D: {type: fp8, sizes: [M, N]}
    scalars: {seed: i32}
    stores:
      D: fp8(contract(A, B) * scaleA * (scaleB * scaleD), random(seed))
    parameters: {<<: *pipelined, tile: [128, 128, 64], matrixInstruction: [16, 16, 32]}

  - name: requantize_i8
    tensors:
      A: {type: i8, sizes: [K, M]}
      B: {type: i8, sizes: [K, N]}
      bias: {type: i32, sizes: [M]}
      scale: {type: f32, sizes: [M]}
      D: {type: i8, sizes: [M, N]}
    stores:
      D: i8(f32(contract(A, B) + bias) * scale / f32(K))
    parameters: {<<: *pipelined, tile: [128, 128, 64], matrixInstruction: [16, 16, 32]}

  - name: stream_k_f32
    tensors:
      A: {type: f32, sizes: [M, K], strided: true}
      B: {type: f32, sizes: [N, K], strided: true}
      C: {type: f32, sizes: [M, N], strided: true}
      D: {type: f32, sizes: [M, N], strided: true}
    scalars: {alpha: f32, beta: f32}
    stores:
      D: fma(beta, C, alpha * contract(A, B))
    parameters: {<<: *pipelined, tile: [64, 64, 16], matrixInstruction: [16, 16, 4], streamK: TwoTile}

  - name: mlp_f16
    sequence:
      - name: mlp_f16_up
        tensors:
          up: {type: f16, sizes: [features, width]}
          input: {type: f16, sizes: [features, samples]}
          hidden: {type: f16, sizes: [width, samples]}
        stores:
          hidden: f16(max(contract(up, input), 0))
        parameters: {tile: [64, 64, 32], prefetch: true, prefetchInFlight: 2}
      - name: mlp_f16_down
        tensors:
          down: {type: f16, sizes: [width, features]}
          input: {type: f16, sizes: [features, samples]}
          hidden: {type: f16, sizes: [width, samples]}
          output: {type: f16, sizes: [features, samples]}
        stores:
          output: f16(contract(down, hidden) + input)
        parameters: {tile: [64, 64, 32], prefetch: true, prefetchInFlight: 2}
