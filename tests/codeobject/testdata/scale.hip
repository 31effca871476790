#include "tests/codeobject/testdata/block.h"

extern "C" __global__ void scale(unsigned *x) { x[blockIdx.x * BLOCK + threadIdx.x] *= FACTOR; }
