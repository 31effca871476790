#include <hip/hip_runtime.h>

#include "tests/codeobject/testdata/block.h"

extern "C" __global__ void scale(unsigned *x) { x[blockIdx.x * BLOCK + threadIdx.x] *= FACTOR; }

extern "C" __global__ void add_wave_number(uint32_t *x) { atomicAdd(&x[threadIdx.x], threadIdx.x / warpSize); }
