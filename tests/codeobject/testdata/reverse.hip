#include "block.h"

// Reverses each block of x through LDS. The grid strides over the blocks.
extern "C" __global__ void __launch_bounds__(BLOCK) reverse_blocks(unsigned *x, unsigned blocks) {
  __shared__ unsigned staged[BLOCK];
  for (unsigned block = blockIdx.x; block < blocks; block += gridDim.x) {
    unsigned *row = x + block * blockDim.x;
    staged[threadIdx.x] = row[threadIdx.x];
    __syncthreads();
    row[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
  }
}
