// The core of the HIP language, on compiler builtins, in place of ROCm's header, which needs the host's C++ library.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

struct dim3 {
  unsigned x, y, z;
};

#define __ROCM_DIM3(builtin) \
  (dim3{__builtin_amdgcn_##builtin##_x(), __builtin_amdgcn_##builtin##_y(), __builtin_amdgcn_##builtin##_z()})

#define threadIdx __ROCM_DIM3(workitem_id)
#define blockIdx __ROCM_DIM3(workgroup_id)
#define blockDim __ROCM_DIM3(workgroup_size)

// The first hidden kernel arguments are the numbers of workgroups.
#define gridDim (*(const dim3 *)__builtin_amdgcn_implicitarg_ptr())

#ifdef __GFX9__
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

template <typename T>
__device__ __forceinline__ T atomicAdd(T *address, __typeof__(*address) value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
