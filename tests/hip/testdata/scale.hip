#include <hip/hip_runtime.h>

#include "a $b/factor.h"

#if defined(HOST_ONLY) == defined(__HIP_DEVICE_COMPILE__)
#error host_copts is for host code, and for that alone
#endif

__global__ void scaleKernel(int *x) { x[threadIdx.x] *= factor + FROM_COPTS + FROM_LOCAL_DEFINES + FROM_DEFINES; }

void scale(int *x, int count) { scaleKernel<<<1, count>>>(x); }
