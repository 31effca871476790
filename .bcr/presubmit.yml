# The registry's machines have no LLVM with the AMDGPU target, so this builds the Go programs alone.
matrix:
  platform: [debian11, ubuntu2204]
  bazel: [7.x, 9.x]
tasks:
  verify_targets:
    name: Build the generator, the kernel checker and the Gazelle extension
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_targets:
      - "@rules_rocm//generator/cmd/kernelgen"
      - "@rules_rocm//generator/gazelle"
      - "@rules_rocm//simulator/cmd/kernelcheck"
