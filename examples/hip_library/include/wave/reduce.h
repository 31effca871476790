#pragma once

#include <hip/hip_runtime.h>

namespace wave {

// Combines one value from each lane of a wave. Every lane gets the result.
template <typename T, typename Combine> __device__ T reduce(T value, Combine combine) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) value = combine(value, __shfl_xor(value, distance));
  return value;
}

} // namespace wave
