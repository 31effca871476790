# DLRM's dot interaction for waves of 32 threads; see docs/dlrm.md.
dlrm:
  - types: [f16, bf16, f32]
    tiles: [16, 32]
    lds: [none, register-file, row-major]
    blocks:
      - [32, 1]
      - [128, 4]
