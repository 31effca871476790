// Launches a fused GEMM and DLRM's forward pass through their generated headers, and checks both on the host.
// Its arguments are the folders of //kernels:commands_gfx942 and //kernels:dlrm_gfx942.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "commands_gfx942/commands_gfx942.h"
#include "dlrm_gfx942/dlrm_gfx942.h"

namespace {

void require(bool ok, const std::string &what) {
  if (ok) return;
  std::fprintf(stderr, "failed: %s\n", what.c_str());
  std::exit(1);
}

void require(const rules_rocm::Status &status) { require(status.ok(), status.message); }

// Random numbers on the host and on the device.
template <typename T> class Tensor {
public:
  explicit Tensor(std::size_t size) : host_(size) {
    static std::mt19937 random;
    for (T &x : host_) x = T(std::uniform_real_distribution<float>(-1, 1)(random));
    require(hipMalloc(&device_, bytes()) == hipSuccess, "hipMalloc");
    require(hipMemcpy(device_, host_.data(), bytes(), hipMemcpyHostToDevice) == hipSuccess, "upload");
  }
  Tensor(const Tensor &) = delete;
  Tensor &operator=(const Tensor &) = delete;
  ~Tensor() { (void)hipFree(device_); }

  void *device() const { return device_; }
  void download() { require(hipMemcpy(host_.data(), device_, bytes(), hipMemcpyDeviceToHost) == hipSuccess, "download"); }
  double operator[](std::size_t i) const { return double(host_[i]); }

private:
  std::size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  void *device_ = nullptr;
};

void fusedGemm(const std::string &folder) {
  rules_rocm::Module module;
  require(module.load(folder + "/" + commands_gfx942::codeObject));
  constexpr unsigned M = 150, N = 70, K = 100;
  Tensor<_Float16> A(K * M), B(K * N), D(M * N);
  Tensor<float> bias(M);

  commands_gfx942::linear_relu_f16 gemm;
  gemm.A = A.device(), gemm.B = B.device(), gemm.bias = bias.device(), gemm.D = D.device();
  gemm.alpha = 0.5f, gemm.M = M, gemm.N = N, gemm.K = K;
  require(module.launch(plan(gemm)));

  D.download();
  for (unsigned j = 0; j < N; j++) {
    for (unsigned i = 0; i < M; i++) {
      double sum = 0;
      for (unsigned k = 0; k < K; k++) sum += A[i * K + k] * B[j * K + k];
      double expected = std::fmax(gemm.alpha * sum + bias[i], 0);
      require(std::abs(D[j * M + i] - expected) <= 1e-3 * expected + 1e-5, "the fused GEMM's result");
    }
  }
  std::puts("the fused GEMM is right");

  gemm.bias = nullptr;
  std::printf("refused: %s\n", module.launch(plan(gemm)).message.c_str());
}

void interaction(const std::string &folder) {
  rules_rocm::Module module;
  require(module.load(folder + "/" + dlrm_gfx942::codeObject));
  constexpr unsigned m = 32, k = 64, samples = 3, outputs = k + m * (m - 1) / 2;
  Tensor<float> input(samples * m * k), output(samples * outputs);

  dlrm_gfx942::dlrm_forward_f32_t16_rf_128x1 forward;
  forward.input = input.device(), forward.output = output.device(), forward.m = m, forward.k = k, forward.b = samples;
  require(module.launch(plan(forward)));

  output.download();
  for (unsigned s = 0; s < samples; s++) {
    unsigned first = s * m * k, next = s * outputs;
    for (unsigned c = 0; c < k; c++) require(output[next++] == input[first + c], "DLRM's copy of the first row");
    for (unsigned i = 1; i < m; i++) {
      for (unsigned j = 0; j < i; j++) {
        double dot = 0;
        for (unsigned c = 0; c < k; c++) dot += input[first + i * k + c] * input[first + j * k + c];
        require(std::abs(output[next++] - dot) < 1e-5, "DLRM's dot products");
      }
    }
  }
  std::puts("DLRM forward is right");

  forward.m = 40;
  std::printf("refused: %s\n", module.launch(plan(forward)).message.c_str());
}

} // namespace

int main(int argc, char **argv) {
  require(argc == 3, "usage: launch COMMANDS_FOLDER DLRM_FOLDER");
  fusedGemm(argv[1]);
  interaction(argv[2]);
}
