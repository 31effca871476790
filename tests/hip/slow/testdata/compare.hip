// Runs rocWMMA's DLRM sample, and then its kernels and ours on the same random data.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "dlrm/ours/ours.h"

using Half = _Float16;

// These are the sample's.
int sampleMain();
__global__ void dlrmDotFwd(const Half *, Half *, float *, uint, uint, uint, uint, uint, uint);
__global__ void trilReconstruct(const Half *, Half *, uint, uint, uint, uint, uint);
__global__ void dlrmDotBwd(const Half *, const Half *, Half *, Half *, Half *, uint, uint, uint, uint, uint, uint);

namespace {

void require(bool ok, const std::string &what) {
  if (ok) return;
  std::printf("failed: %s\n", what.c_str());
  std::exit(1);
}

void require(const rules_rocm::Status &status) { require(status.ok(), status.message); }

// Outputs start as random numbers too, so that one which is not written differs.
template <typename T> T *draw(std::size_t count) {
  static std::mt19937 generator;
  T *values = nullptr;
  require(hipHostMalloc(&values, count * sizeof(T)) == hipSuccess, "hipHostMalloc");
  for (std::size_t i = 0; i < count; i++) values[i] = T(std::uniform_real_distribution<float>(-1, 1)(generator));
  return values;
}

// Both round an f32 sum once, so they may differ by one step of f16.
void compare(const std::string &name, const Half *theirs, const Half *ours, std::size_t count) {
  require(hipDeviceSynchronize() == hipSuccess && hipGetLastError() == hipSuccess, "a launch");
  std::size_t equal = 0;
  for (std::size_t i = 0; i < count; i++) {
    const double x = theirs[i], y = ours[i];
    require(std::abs(x - y) <= std::abs(x) * 0x1p-10 + 1e-5, name + "[" + std::to_string(i) + "]");
    equal += x == y;
  }
  std::printf("%s agrees: %zu of %zu values are equal\n", name.c_str(), equal, count);
}

} // namespace

int main() {
  sampleMain();
  constexpr uint m = 32, k = 128, b = 5, outputs = k + m * (m - 1) / 2, tile = 16, threads = 128, waves = threads / 64;
  rules_rocm::Module module;
  require(module.load(std::string("dlrm/ours/") + ours::codeObject));
  const Half *input = draw<Half>(b * m * k), *upstream = draw<Half>(b * outputs);

  Half *theirOutput = draw<Half>(b * outputs), *ourOutput = draw<Half>(b * outputs);
  dlrmDotFwd<<<dim3(m / tile / waves, m / tile, b), threads>>>(input, theirOutput, draw<float>(b * m * m), m, k, b, m * k, outputs, m * m);
  ours::dlrm_forward_f16_t16_nolds_128x1 forward;
  forward.input = input, forward.output = ourOutput, forward.m = m, forward.k = k, forward.b = b;
  require(module.launch(plan(forward)));
  compare("output", theirOutput, ourOutput, b * outputs);

  Half *theirGrad = draw<Half>(b * m * k), *ourGrad = draw<Half>(b * m * k), *theirBottom = draw<Half>(b * k), *ourBottom = draw<Half>(b * k);
  Half *symmetric = draw<Half>(b * m * m);
  trilReconstruct<<<dim3(m * m / threads, 1, b), threads>>>(upstream, symmetric, m, k, b, outputs, m * m);
  dlrmDotBwd<<<dim3(m / tile / waves, k / tile, b), threads>>>(input, upstream, theirGrad, theirBottom, symmetric, m, k, b, m * k, outputs, m * m);
  ours::dlrm_backward_f16_t16_nolds_128x1 backward;
  backward.input = input, backward.upstreamGrad = upstream, backward.grad = ourGrad, backward.bottomMlpGrad = ourBottom;
  backward.m = m, backward.k = k, backward.b = b;
  backward.scratch = draw<Half>(scratchSize(backward).bytes / sizeof(Half));
  require(module.launch(plan(backward)));
  compare("grad", theirGrad, ourGrad, b * m * k);
  compare("bottomMlpGrad", theirBottom, ourBottom, b * k);
}
