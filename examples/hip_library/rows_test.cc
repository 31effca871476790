#include "rows.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

std::mt19937 generator;

void require(bool ok, const char *what) {
  if (ok) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::exit(1);
}

// Returns what a function makes of a copy of the values in device memory.
template <typename T, typename Function> std::vector<T> onDevice(std::vector<T> values, Function function) {
  const std::size_t bytes = values.size() * sizeof(T);
  T *device = nullptr;
  require(hipMalloc(&device, bytes) == hipSuccess, "hipMalloc");
  require(hipMemcpy(device, values.data(), bytes, hipMemcpyHostToDevice) == hipSuccess, "the upload");
  require(function(device) == hipSuccess, "the launch");
  require(hipMemcpy(values.data(), device, bytes, hipMemcpyDeviceToHost) == hipSuccess, "the download");
  require(hipFree(device) == hipSuccess, "hipFree");
  return values;
}

void testSoftmax(rows::Format format, int fractionBits) {
  constexpr int rows = 7, columns = 150;
  const int bias = (1 << (14 - fractionBits)) - 1, one = 1 << fractionBits;
  // All the numbers here are normal.
  const auto decode = [=](std::uint16_t bits) {
    return std::ldexp(bits >> 15 ? -1.0 : 1.0, (bits & 0x7fff) / one - bias - fractionBits) * (one + bits % one);
  };
  std::vector<std::uint16_t> input(rows * columns); // from 1/4 to 2, of either sign
  for (auto &bits : input) bits = generator() % 2 << 15 | ((bias - 2) * one + generator() % (3 * one));

  const auto output = onDevice(input, [=](std::uint16_t *matrix) { return rows::softmax(format, matrix, rows, columns); });
  for (int first = 0; first < rows * columns; first += columns) {
    double sum = 0;
    for (int i = first; i < first + columns; i++) sum += std::exp(decode(input[i]));
    for (int i = first; i < first + columns; i++) {
      const double expected = std::exp(decode(input[i])) / sum;
      require(std::abs(decode(output[i]) - expected) <= expected * 0.51 / one, "softmax's result");
    }
  }
}

void testGelu() {
  std::vector<float> input(600);
  for (float &x : input) x = std::uniform_real_distribution<float>(-4, 4)(generator);
  const auto output = onDevice(input, [&](float *values) { return rows::gelu(values, int(input.size())); });
  for (std::size_t i = 0; i < input.size(); i++) {
    require(std::abs(output[i] - 0.5 * input[i] * std::erfc(-input[i] / std::sqrt(2.0))) <= 1e-6, "gelu's result");
  }
}

} // namespace

int main() {
  testSoftmax(rows::Format::Half, 10);
  testSoftmax(rows::Format::BFloat16, 7);
  testGelu();
  std::puts("softmax and gelu are right");
}
