// Kernels whose results the test knows. Each takes a buffer of words.
typedef unsigned u32;
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()

static __attribute__((device)) void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Each workgroup of 256 sums its words in LDS. The last to finish adds up the sums, into word 2049.
KERNEL sum(u32 *words) {
  __attribute__((shared)) u32 tree[256];
  tree[ITEM] = words[GROUP * 256 + ITEM];
  for (u32 half = 128; half > 0; half /= 2) {
    synchronize();
    if (ITEM < half)
      tree[ITEM] += tree[ITEM + half];
  }
  if (ITEM != 0)
    return;
  u32 groups = __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x(), *sums = words + 2050;
  sums[GROUP] = tree[0];
  if (__hip_atomic_fetch_add(words + 2048, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT) == groups - 1)
    for (u32 i = 0; i < groups; i++)
      words[2049] += sums[i];
}

// Each workgroup waits for the one before it, then adds that one's words to its own.
KERNEL chain(u32 *words) {
  u32 *done = words + 2048;
  if (GROUP > 0) {
    if (ITEM == 0)
      while (!__hip_atomic_load(done + GROUP - 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT))
        __builtin_amdgcn_s_sleep(1);
    synchronize();
    words[GROUP * 256 + ITEM] += words[(GROUP - 1) * 256 + ITEM];
  }
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  synchronize();
  if (ITEM == 0)
    __hip_atomic_store(done + GROUP, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

static __attribute__((device, noinline)) u32 pick(const u32 *anywhere, u32 i) { return anywhere[i]; }

// Calls a function with pointers to scratch, LDS, constant and global memory.
KERNEL pointers(u32 *words) {
  static constexpr u32 primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
  __attribute__((shared)) u32 shared[256];
  u32 *mine = words + GROUP * 256 + ITEM, word = *mine, local[8];
  for (u32 i = 0; i < 8; i++)
    local[i] = word * i;
  shared[ITEM] = word;
  synchronize();
  *mine = pick(local, word % 8) + pick(shared, 255 - ITEM) + pick(primes, word % 8) + pick(mine, 0);
}

// Counts by the low four bits into words 2048 on, and leaves the largest word in 2064.
KERNEL histogram(u32 *words) {
  __attribute__((shared)) u32 counts[16];
  u32 word = words[GROUP * 256 + ITEM];
  if (ITEM < 16)
    counts[ITEM] = 0;
  synchronize();
  __hip_atomic_fetch_add(counts + word % 16, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  synchronize();
  if (ITEM < 16)
    __hip_atomic_fetch_add(words + 2048 + ITEM, counts[ITEM], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  // The compiler reduces this within the wave first, with DPP.
  __hip_atomic_fetch_max(words + 2064, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  // This one becomes a compare-and-swap loop.
  if (ITEM % 64 == 0)
    __hip_atomic_fetch_max((float *)words + 2065, float(word % 1000), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

// Leaves in each word the sum of the words up to it in its row of 16, plus two words of other lanes.
KERNEL lanes(u32 *words) {
  u32 *mine = words + GROUP * 256 + ITEM, word = *mine, sum = word;
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x111, 0xf, 0xf, true);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x112, 0xf, 0xf, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x114, 0xf, 0xe, false);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x118, 0xf, 0xc, false);
  *mine = sum + __builtin_amdgcn_ds_bpermute(4 * (ITEM ^ 21), word) + __builtin_amdgcn_ds_swizzle(word, 0x1f | 6 << 10);
}
