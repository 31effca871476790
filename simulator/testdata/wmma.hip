// The GEMM of gemm.hip with WMMA. Eight waves share a 64 x 64 tile, and each has 16 rows by 32 columns.
#ifdef __GFX12__
constexpr int perLane = 8;
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define FIRST_K(half) (8 * half)
#define ROW(half, n) (8 * half + n)
#else
constexpr int perLane = 16;
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define FIRST_K(half) 0
#define ROW(half, n) (2 * n + half)
#endif
typedef _Float16 Factor __attribute__((ext_vector_type(perLane), aligned(16)));
typedef _Float16 f16x8 __attribute__((ext_vector_type(8)));
typedef float f32x8 __attribute__((ext_vector_type(8)));

static __attribute__((device)) void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void
gemm(const _Float16 *a, const _Float16 *b, float *d, int size) {
  __attribute__((shared, aligned(16))) _Float16 tileA[64][40], tileB[64][40];
  int item = __builtin_amdgcn_workitem_id_x(), half = item / 16 % 2;
  int row = item / 32 % 4 * 16, column = item / 128 * 32 + item % 16;
  int top = 64 * __builtin_amdgcn_workgroup_id_x(), left = 64 * __builtin_amdgcn_workgroup_id_y();
  f32x8 sums[2] = {};
#pragma nounroll
  for (int k = 0; k < size; k += 32) {
    *(f16x8 *)&tileA[item / 4][item % 4 * 8] = *(f16x8 *)&a[(top + item / 4) * size + k + item % 4 * 8];
    *(f16x8 *)&tileB[item / 4][item % 4 * 8] = *(f16x8 *)&b[(left + item / 4) * size + k + item % 4 * 8];
    synchronize();
    for (int step = FIRST_K(half), n = 0; n < 2; step += 16, n++)
      for (int j = 0; j < 2; j++)
        sums[j] = WMMA(*(Factor *)&tileA[row + item % 16][step], *(Factor *)&tileB[column + 16 * j][step], sums[j]);
    synchronize();
  }
  for (int j = 0; j < 2; j++)
    for (int n = 0; n < 8; n++)
      d[(left + column + 16 * j) * size + top + row + ROW(half, n)] = sums[j][n];
}
