#include "rows.h"

#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <wave/reduce.h>

namespace rows {
namespace {

constexpr int kThreads = 256;

// A wave takes a row, and a block as many rows at a time as it has waves.
template <typename T> __global__ __launch_bounds__(kThreads) void softmaxKernel(T *matrix, int rows, int columns) {
  const int lane = threadIdx.x % warpSize, waves = kThreads / warpSize;
  for (int r = blockIdx.x * waves + threadIdx.x / warpSize; r < rows; r += gridDim.x * waves) {
    T *row = matrix + std::size_t(r) * columns;
    float largest = -INFINITY, sum = 0;
    for (int c = lane; c < columns; c += warpSize) largest = fmaxf(largest, float(row[c]));
    largest = wave::reduce(largest, [](float x, float y) { return fmaxf(x, y); });
    for (int c = lane; c < columns; c += warpSize) sum += expf(float(row[c]) - largest);
    sum = wave::reduce(sum, [](float x, float y) { return x + y; });
    for (int c = lane; c < columns; c += warpSize) row[c] = T(expf(float(row[c]) - largest) / sum);
  }
}

template <typename T> hipError_t launch(std::uint16_t *matrix, int rows, int columns, hipStream_t stream) {
  softmaxKernel<<<rows / 4 + 1, kThreads, 0, stream>>>(reinterpret_cast<T *>(matrix), rows, columns);
  return hipGetLastError();
}

} // namespace

hipError_t softmax(Format format, std::uint16_t *matrix, int rows, int columns, hipStream_t stream) {
  return (format == Format::Half ? launch<__half> : launch<__hip_bfloat16>)(matrix, rows, columns, stream);
}

} // namespace rows
