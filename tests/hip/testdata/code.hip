#include <hip/hip_fp16.h>

#include "a $b/factor.h"

extern "C" __global__ void logarithm(__half *x) { x[threadIdx.x] = __float2half(log1pf(factor * __half2float(x[threadIdx.x]))); }
