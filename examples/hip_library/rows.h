// Plain C++: those who include this need no HIP compiler. All pointers are to device memory.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstdint>

namespace rows {

enum class Format { Half, BFloat16 };

// Replaces each row of a row-major matrix by its softmax.
hipError_t softmax(Format format, std::uint16_t *matrix, int rows, int columns, hipStream_t stream = nullptr);

// Replaces each x by x * Phi(x). The count is a multiple of 4.
hipError_t gelu(float *values, int count, hipStream_t stream = nullptr);

} // namespace rows
