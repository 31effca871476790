// One f16 for each work-item, from a 64-bit xorshift of its index, as hipBLASLt's clients fill their matrices.
extern "C" __attribute__((global)) void fill(_Float16 *out, unsigned long count) {
  unsigned long i = __builtin_amdgcn_workgroup_id_x() * 256ul + __builtin_amdgcn_workitem_id_x();
  if (i >= count)
    return;
  unsigned long x = i * 1664525 + 1013904223;
  for (int round = 0; round < 3; round++) {
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
  }
  out[i] = int(unsigned(x) % 5) - 2;
}
