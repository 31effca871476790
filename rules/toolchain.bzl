"""The rule for a toolchain that the module extension cannot describe."""

load("//rules/private:toolchain.bzl", _rocm_toolchain = "rocm_toolchain")

rocm_toolchain = _rocm_toolchain
