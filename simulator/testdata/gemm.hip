// D = A B' for square f16 matrices whose size is a multiple of 64, both with k contiguous.
// Four waves share a 64 x 64 tile, staged through LDS 32 values of k at a time.
typedef _Float16 f16x4 __attribute__((ext_vector_type(4)));
typedef _Float16 f16x8 __attribute__((ext_vector_type(8)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) void
gemm(const _Float16 *a, const _Float16 *b, float *d, int size) {
  __attribute__((shared, aligned(16))) _Float16 tileA[64][40], tileB[64][40];
  int item = __builtin_amdgcn_workitem_id_x(), lane = item % 64, wave = item / 64;
  int top = 64 * __builtin_amdgcn_workgroup_id_x(), left = 64 * __builtin_amdgcn_workgroup_id_y();
  f32x4 sums[4] = {};
#pragma nounroll
  for (int k = 0; k < size; k += 32) {
    *(f16x8 *)&tileA[item / 4][item % 4 * 8] = *(f16x8 *)&a[(top + item / 4) * size + k + item % 4 * 8];
    *(f16x8 *)&tileB[item / 4][item % 4 * 8] = *(f16x8 *)&b[(left + item / 4) * size + k + item % 4 * 8];
    auto synchronize = [] {
      __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
      __builtin_amdgcn_s_barrier();
      __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    };
    synchronize();
    for (int step = lane / 16 * 4, n = 0; n < 2; step += 16, n++)
      for (int j = 0; j < 4; j++)
        sums[j] = __builtin_amdgcn_mfma_f32_16x16x16f16(*(f16x4 *)&tileA[16 * wave + lane % 16][step],
                                                        *(f16x4 *)&tileB[16 * j + lane % 16][step], sums[j], 0, 0, 0);
    synchronize();
  }
  for (int j = 0; j < 4; j++)
    *(f32x4 *)&d[(left + 16 * j + lane % 16) * size + top + 16 * wave + lane / 16 * 4] = sums[j];
}
