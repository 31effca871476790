#include "rows.h"

#include <hip/hip_runtime.h>

namespace rows {
namespace {

__device__ float geluOf(float x) { return 0.5f * x * (1 + erff(x * rsqrtf(2))); }

__global__ void geluKernel(float4 *values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 x = values[i];
  values[i] = make_float4(geluOf(x.x), geluOf(x.y), geluOf(x.z), geluOf(x.w));
}

} // namespace

hipError_t gelu(float *values, int count, hipStream_t stream) {
  constexpr int threads = 128;
  geluKernel<<<count / 4 / threads + 1, threads, 0, stream>>>(reinterpret_cast<float4 *>(values), count / 4);
  return hipGetLastError();
}

} // namespace rows
