# DLRM's dot interaction. Each combination gives a forward and a backward solution; see docs/dlrm.md.
dlrm:
  - types: [f16, bf16, f32]
    tiles: [16, 32]
    lds: [none, register-file, row-major]
    blocks:
      - [64, 1]
      - [64, 2]
      - [64, 4]
      - [128, 1]
      - [128, 2]
      - [128, 4]
      - [256, 1]
      - [256, 2]
      - [256, 4]
