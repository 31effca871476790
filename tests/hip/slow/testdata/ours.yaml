dlrm: {types: f16, tiles: 16, lds: none, blocks: [[128, 1]]}
