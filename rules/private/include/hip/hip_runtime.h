// The core of the HIP language, on compiler builtins, in place of ROCm's header, which needs the host's C++ library.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))

// The second bound is the least number of waves that must fit on a SIMD.
#define __ROCM_THREADS(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __ROCM_THREADS_AND_WAVES(threads, waves) __ROCM_THREADS(threads) __attribute__((amdgpu_waves_per_eu(waves)))
#define __ROCM_THIRD(first, second, third, ...) third
#define __launch_bounds__(...) __ROCM_THIRD(__VA_ARGS__, __ROCM_THREADS_AND_WAVES, __ROCM_THREADS, )(__VA_ARGS__)

struct dim3 {
  uint32_t x, y, z;
  constexpr __host__ __device__ dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

// These are variables, not macros, so that a parameter or a member may have the same name.
#define __ROCM_AXIS(axis, value) \
  static __device__ __forceinline__ uint32_t __get_##axis() { return value; } \
  __declspec(property(get = __get_##axis)) uint32_t axis;
#define __ROCM_COORDINATES(name, first, second, third) \
  struct __rocm_##name { \
    __ROCM_AXIS(x, first) __ROCM_AXIS(y, second) __ROCM_AXIS(z, third) \
    __device__ __forceinline__ operator dim3() const { return dim3(x, y, z); } \
  }; \
  static constexpr __device__ __rocm_##name name{}
#define __ROCM_BUILTINS(name, builtin) __ROCM_COORDINATES(name, builtin##_x(), builtin##_y(), builtin##_z())

__ROCM_BUILTINS(threadIdx, __builtin_amdgcn_workitem_id);
__ROCM_BUILTINS(blockIdx, __builtin_amdgcn_workgroup_id);
__ROCM_BUILTINS(blockDim, __builtin_amdgcn_workgroup_size);

// The first hidden kernel arguments are the numbers of workgroups.
#define __ROCM_HIDDEN(index) ((const uint32_t *)__builtin_amdgcn_implicitarg_ptr())[index]
__ROCM_COORDINATES(gridDim, __ROCM_HIDDEN(0), __ROCM_HIDDEN(1), __ROCM_HIDDEN(2));

// Only code for waves of 32 has this builtin, so the test also follows -mwavefrontsize64.
#if __has_builtin(__builtin_amdgcn_ballot_w32)
constexpr int warpSize = 32;
#else
constexpr int warpSize = 64;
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
