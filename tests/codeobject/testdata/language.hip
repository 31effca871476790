#include <hip/hip_runtime.h>

#ifndef __HIP_PLATFORM_AMD__
#error "portable code would take its branch for another vendor"
#endif

static_assert(warpSize == WAVE);
static_assert(dim3().x == 1 && dim3(7).y == 1 && dim3{64, 4}.z == 1);

// The built-in variables' names are not reserved.
struct Launch {
  dim3 gridDim, blockDim;
};

__device__ unsigned volume(dim3 blockDim) { return blockDim.x * blockDim.y * blockDim.z; }

extern "C" __global__ void default_sizes(unsigned *x) { x[threadIdx.x] += volume(dim3{64, 4}) + volume(5); }

// Each work-item stores its twelve coordinates.
extern "C" __global__ void coordinates(dim3 *x) {
  Launch launch{gridDim, blockDim};
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  dim3 *own = x + 4 * (block * volume(blockDim) + thread);
  own[0] = threadIdx, own[1] = blockIdx, own[2] = launch.blockDim, own[3] = launch.gridDim;
}

// It holds 96 values at once, which the second bound leaves no room for on gfx942.
__device__ __forceinline__ void reverse96(volatile unsigned *x) {
  unsigned held[96];
#pragma unroll
  for (int i = 0; i < 96; i++) held[i] = x[i];
#pragma unroll
  for (int i = 0; i < 96; i++) x[i] = held[95 - i];
}

extern "C" __global__ void __launch_bounds__(256) one_bound(unsigned *x) { reverse96(x + 96 * threadIdx.x); }

extern "C" __global__ void __launch_bounds__(256, 8) two_bounds(unsigned *x) { reverse96(x + 96 * threadIdx.x); }
