// Finds its kernels among its runfiles, so it runs wherever it is copied with them.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <random>
#include <string>

#include "fused/fused.h"
#include "tools/cpp/runfiles/runfiles.h"

namespace {

using bazel::tools::cpp::runfiles::Runfiles;

void require(bool ok, const std::string &what) {
  if (ok) return;
  std::fprintf(stderr, "failed: %s\n", what.c_str());
  std::exit(1);
}

void require(const rules_rocm::Status &status) { require(status.ok(), status.message); }

// Returns random numbers in memory that the host and the GPU both reach.
float *draw(std::size_t count) {
  static std::mt19937 generator;
  float *values = nullptr;
  require(hipHostMalloc(&values, count * sizeof(float)) == hipSuccess, "hipHostMalloc");
  for (std::size_t i = 0; i < count; i++) values[i] = std::uniform_real_distribution<float>(-1, 1)(generator);
  return values;
}

} // namespace

int main(int, char **argv) {
  std::string error;
  const std::unique_ptr<Runfiles> runfiles(Runfiles::Create(argv[0], BAZEL_CURRENT_REPOSITORY, &error));
  require(runfiles != nullptr, error);

  // hipBLASLt reads this when its first handle is made.
  const std::string gemms = runfiles->Rlocation("runfiles_example/gemms");
  require(std::filesystem::exists(gemms + "/TensileLibrary_lazy_gfx942.dat"), "finding the library for hipBLASLt");
  setenv("HIPBLASLT_TENSILE_LIBPATH", gemms.c_str(), 1);

  rules_rocm::Module module;
  require(module.load(runfiles->Rlocation(std::string("runfiles_example/fused/") + fused::codeObject)));

  constexpr unsigned M = 70, N = 9, K = 40;
  const float *weights = draw(K * M), *inputs = draw(K * N), *bias = draw(M);
  float *outputs = draw(M * N);
  fused::linear_gelu layer;
  layer.weights = weights, layer.inputs = inputs, layer.bias = bias, layer.outputs = outputs;
  layer.M = M, layer.N = N, layer.K = K;
  require(module.launch(plan(layer)));
  require(hipDeviceSynchronize() == hipSuccess, "waiting for the kernel");

  for (unsigned j = 0; j < N; j++) {
    for (unsigned i = 0; i < M; i++) {
      double x = bias[i];
      for (unsigned k = 0; k < K; k++) x += double(weights[i * K + k]) * inputs[j * K + k];
      require(std::abs(outputs[j * M + i] - 0.5 * x * std::erfc(-x / std::sqrt(2.0))) < 1e-5, "the layer's result");
    }
  }
  std::puts("the layer is right");
}
