// Runs DLRM forward and backward through the generated header, and checks them on the host.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "dlrm_gfx942.h"

namespace {

constexpr unsigned m = 48, k = 32, samples = 2, outputs = k + m * (m - 1) / 2;

void require(bool ok, const std::string &what) {
  if (ok) return;
  std::printf("failed: %s\n", what.c_str());
  std::exit(1);
}

void require(const rules_rocm::Status &status) { require(status.ok(), status.message); }

struct Tensor {
  std::vector<float> host;
  void *device = nullptr;

  explicit Tensor(std::size_t size) : host(size) {
    static std::mt19937 random;
    for (float &x : host) x = std::uniform_real_distribution<float>(-1, 1)(random);
    require(hipMalloc(&device, bytes()) == hipSuccess, "hipMalloc");
    require(hipMemcpy(device, host.data(), bytes(), hipMemcpyHostToDevice) == hipSuccess, "upload");
  }
  std::size_t bytes() const { return host.size() * sizeof(float); }
  void download() { require(hipMemcpy(host.data(), device, bytes(), hipMemcpyDeviceToHost) == hipSuccess, "download"); }
};

unsigned pair(unsigned i, unsigned j) { return i > j ? k + i * (i - 1) / 2 + j : pair(j, i); }

} // namespace

int main(int, char **argv) {
  rules_rocm::Module module;
  require(module.load(std::string(argv[1]) + "/" + dlrm_gfx942::codeObject));
  hipStream_t stream;
  require(hipStreamCreate(&stream) == hipSuccess, "hipStreamCreate");
  Tensor x(samples * m * k), y(samples * outputs), dx(samples * m * k), dMlp(samples * k);

  dlrm_gfx942::dlrm_forward_f32_t16_rf_128x1 forward{x.device, y.device, m, k, samples};
  require(module.launch(plan(forward), stream));

  dlrm_gfx942::dlrm_backward_f32_t16_rm_128x2 backward;
  backward.input = x.device, backward.upstreamGrad = y.device, backward.grad = dx.device, backward.bottomMlpGrad = dMlp.device;
  backward.m = m, backward.k = k, backward.b = samples;
  std::printf("%s\n", module.launch(plan(backward), stream).message.c_str());
  require(hipMalloc(&backward.scratch, scratchSize(backward).bytes) == hipSuccess, "hipMalloc");
  float milliseconds = -1;
  require(module.time(plan(backward), &milliseconds, stream));
  require(milliseconds >= 0, "no time was stored");

  y.download(), dx.download(), dMlp.download();
  for (unsigned s = 0; s < samples; s++) {
    const float *in = &x.host[s * m * k], *out = &y.host[s * outputs];
    for (unsigned c = 0; c < k; c++) require(out[c] == in[c] && dMlp.host[s * k + c] == out[c], "the MLP values");
    for (unsigned i = 0; i < m; i++) {
      std::vector<double> gradient(k);
      for (unsigned j = 0; j < m; j++) {
        if (i == j) continue;
        double dot = 0;
        for (unsigned c = 0; c < k; c++) dot += in[i * k + c] * in[j * k + c], gradient[c] += out[pair(i, j)] * in[j * k + c];
        require(std::abs(out[pair(i, j)] - dot) < 1e-5, "forward");
      }
      for (unsigned c = 0; c < k; c++) require(std::abs(dx.host[(s * m + i) * k + c] - gradient[c]) < 1e-4, "backward");
    }
  }
  std::printf("forward and backward are right\n");

  forward.m = 40;
  std::printf("%s\n", module.launch(plan(forward), stream).message.c_str());
}
