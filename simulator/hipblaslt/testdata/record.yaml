Arguments:
  - name: c_char*15
  - category: c_char*8
  - M: c_int64*32
  - N: c_int64*32
  - K: c_int64*32
  - batch_count: c_int32
  - transA: c_char
  - gpu_arch: c_char*16
  - gpu_arch_exclude: c_char*16
  - grouped_gemm: c_int32

Defaults: {category: nightly, N: 10, K: 10, batch_count: 1, transA: N, transB: N, gpu_arch: '', gpu_arch_exclude: '',
           grouped_gemm: 0, gsu_vector: 0, wgm_vector: 0}
