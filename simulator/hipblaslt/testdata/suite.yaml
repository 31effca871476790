include: record.yaml

Tests:
  - {name: sizes, category: quick, M: 1..10}
  - {name: batches, M: 1, batch_count: [1, 7], gpu_arch: '94[0-2]'}
  - {name: grouped, M: [1, 2, 4], grouped_gemm: 2, gpu_arch_exclude: '942'}
