#ifndef RULES_ROCM_LAUNCH_V1
#define RULES_ROCM_LAUNCH_V1

#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace rules_rocm {

// The outcome of a call. The message says what went wrong.
struct [[nodiscard]] Status {
  hipError_t code = hipSuccess;
  std::string message;
  bool ok() const { return code == hipSuccess; }
};

// Bytes needed at the parameters scratch and zeroedScratch. The latter must be zero before a launch, and is zero after it.
struct Scratch {
  Status status;
  std::size_t bytes = 0, zeroedBytes = 0;
};

// One launch of one kernel.
struct Invocation {
  const char *kernel;
  unsigned workgroups[3], workgroupSize[3], dynamicLds;
  std::vector<unsigned char> arguments;
};

// The launches of a solution, in order. There are none unless the status is ok.
struct Plan {
  Status status;
  std::vector<std::string> failedPredicates;
  std::vector<Invocation> invocations;
};

// A code object on the current device.
class Module {
public:
  Module() = default;
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;
  ~Module() { unload(); }

  Status load(const std::string &path) {
    unload();
    return check(hipModuleLoad(&module_, path.c_str()), "loading " + path);
  }

  // Puts the plan's kernels on the stream, or returns the reason why the plan has none.
  Status launch(const Plan &plan, hipStream_t stream = nullptr) const {
    if (!plan.status.ok()) return plan.status;
    for (const Invocation &i : plan.invocations) {
      hipFunction_t function;
      std::size_t size = i.arguments.size();
      void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, const_cast<unsigned char *>(i.arguments.data()),
                       HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
      hipError_t code = hipModuleGetFunction(&function, module_, i.kernel);
      if (code == hipSuccess)
        code = hipModuleLaunchKernel(function, i.workgroups[0], i.workgroups[1], i.workgroups[2], i.workgroupSize[0],
                                     i.workgroupSize[1], i.workgroupSize[2], i.dynamicLds, stream, nullptr, extra);
      if (code != hipSuccess) return check(code, std::string("launching ") + i.kernel);
    }
    return {};
  }

  // Launches, waits, and stores how long the kernels took.
  Status time(const Plan &plan, float *milliseconds, hipStream_t stream = nullptr) const {
    Event start, stop;
    Status status = start.record(stream);
    if (status.ok()) status = launch(plan, stream);
    if (status.ok()) status = stop.record(stream);
    if (status.ok()) status = check(hipEventSynchronize(stop.event), "waiting for the kernels");
    if (status.ok()) status = check(hipEventElapsedTime(milliseconds, start.event, stop.event), "reading the time");
    return status;
  }

private:
  struct Event {
    hipEvent_t event = nullptr;
    ~Event() {
      if (event) (void)hipEventDestroy(event);
    }
    Status record(hipStream_t stream) {
      hipError_t code = hipEventCreate(&event);
      return check(code == hipSuccess ? hipEventRecord(event, stream) : code, "recording an event");
    }
  };

  static Status check(hipError_t code, const std::string &doing) {
    return code == hipSuccess ? Status{} : Status{code, doing + ": " + hipGetErrorString(code)};
  }

  void unload() {
    if (module_) (void)hipModuleUnload(module_);
    module_ = nullptr;
  }

  hipModule_t module_ = nullptr;
};

namespace detail {

using Int = std::int64_t;

// Works out a manifest's expressions with checked arithmetic, and gathers the results.
class Planner {
public:
  explicit Planner(const char *name) : name_(name) {}

  Int add(Int x, Int y) { return __builtin_add_overflow(x, y, &x) ? fault() : x; }
  Int subtract(Int x, Int y) { return __builtin_sub_overflow(x, y, &x) ? fault() : x; }
  Int multiply(Int x, Int y) { return __builtin_mul_overflow(x, y, &x) ? fault() : x; }
  Int divide(Int x, Int y) { return y == 0 ? fault() : y == -1 ? subtract(0, x) : x / y; }
  Int remainder(Int x, Int y) { return y == 0 ? fault() : y == -1 ? 0 : x % y; }
  Int ceilDiv(Int x, Int y) { return divide(x, y) + (remainder(x, y) != 0 && (x < 0) == (y < 0)); }
  Int shiftLeft(Int x, Int y) { return y < 0 || y > 62 ? fault() : multiply(x, Int(1) << y); }
  Int shiftRight(Int x, Int y) { return y < 0 || y > 62 ? fault() : x >> y; }
  Int min(Int x, Int y) { return std::min(x, y); }
  Int max(Int x, Int y) { return std::max(x, y); }
  Int bitLength(Int x) { return x == 0 ? 0 : 64 - __builtin_clzll(x); }

  // The parts spell the values of the predicate's parameters.
  template <class... Parts> void require(bool holds, const char *reason, Parts... parts) {
    if (!std::exchange(faulted_, false) && holds) return;
    std::ostringstream text;
    (void)(text << ... << parts);
    plan_.failedPredicates.push_back(reason);
    fail(reason + text.str());
  }

  Int within(const std::string &what, Int value, Int least, Int greatest) {
    bool faulted = std::exchange(faulted_, false);
    if (!faulted && value >= least && value <= greatest) return value;
    fail(what + ": " + (faulted ? "integer overflow or division by zero"
                                : std::to_string(value) + " is not between " + std::to_string(least) + " and " + std::to_string(greatest)));
    return 0;
  }

  Int count(const char *what, Int value, Int greatest = std::numeric_limits<Int>::max()) { return within(what, value, 0, greatest); }

  void reserve(Int bytes) { bytes_ = max(bytes_, count("scratch", bytes)); }
  void reserveZeroed(Int bytes) { zeroedBytes_ = max(zeroedBytes_, count("zeroedScratch", bytes)); }

  void supply(const Scratch &scratch, const void *plain, const void *zeroed) {
    if (!scratch.status.ok()) plan_.status = scratch.status;
    if (scratch.bytes && !plain) fail("scratch must point to " + std::to_string(scratch.bytes) + " bytes");
    if (scratch.zeroedBytes && !zeroed) fail("zeroedScratch must point to " + std::to_string(scratch.zeroedBytes) + " bytes");
  }

  void begin(const char *kernel, unsigned x, unsigned y, unsigned z, std::size_t argumentBytes) {
    next_ = {kernel, {}, {x, y, z}, 0, std::vector<unsigned char>(argumentBytes)};
  }

  // The hardware counts work-items in 32 bits.
  void workgroups(int axis, Int n) { next_.workgroups[axis] = count("workgroups", n, UINT32_MAX / next_.workgroupSize[axis]); }
  void dynamicLds(Int bytes) { next_.dynamicLds = count("dynamicLDS", bytes, INT32_MAX); }

  template <class T> void integer(const char *what, std::size_t offset, Int value, Int least = std::numeric_limits<T>::min()) {
    put(offset, T(within(what, value, least, std::numeric_limits<T>::max())));
  }

  template <class T> void real(const char *what, std::size_t offset, double value) {
    within(what, 0, 0, 0);
    put(offset, T(value));
  }

  void end() {
    if (next_.workgroups[0] && next_.workgroups[1] && next_.workgroups[2]) plan_.invocations.push_back(std::move(next_));
  }

  bool ok() const { return plan_.status.ok(); }
  Scratch scratch() const { return {plan_.status, std::size_t(bytes_), std::size_t(zeroedBytes_)}; }

  Plan plan() {
    if (!ok()) plan_.invocations.clear();
    return std::move(plan_);
  }

private:
  Int fault() {
    faulted_ = true;
    return 0;
  }

  void fail(const std::string &reason) {
    plan_.status = {hipErrorInvalidValue, ok() ? name_ + ": " + reason : plan_.status.message + "; " + reason};
  }

  template <class T> void put(std::size_t offset, T value) { std::memcpy(&next_.arguments[offset], &value, sizeof value); }

  std::string name_;
  Plan plan_;
  Invocation next_{};
  Int bytes_ = 0, zeroedBytes_ = 0;
  bool faulted_ = false;
};

} // namespace detail
} // namespace rules_rocm

#endif // RULES_ROCM_LAUNCH_V1
