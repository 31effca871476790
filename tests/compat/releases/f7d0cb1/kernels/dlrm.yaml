dlrm:
  - {types: [f32], tiles: [16], lds: [row-major], blocks: [[64, 1]]}
