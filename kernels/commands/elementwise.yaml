# Commands without a contraction; see docs/commands.md.
commands:
  - name: axpy_f32
    tensors:
      x: {type: f32, sizes: [length]}
      total: {type: f32, sizes: [length]}
    scalars: {alpha: f32}
    stores:
      total: fma(alpha, x, total)

  - name: bias_dropout_bf16
    tensors:
      input: {type: bf16, sizes: [M, N], strided: true}
      bias: {type: f32, sizes: [M]}
      output: {type: bf16, sizes: [M, N], strided: true}
      mask: {type: i8, sizes: [M, N], strided: true}
    scalars: {keep: f32, seed: i32}
    values:
      kept: f32(random(seed) & 0xffffff) < keep * 0x1000000
    stores:
      output: bf16(choose(kept, (input + bias) * (1 / keep), 0))
      mask: i8(kept)
