"""Rules that build and check AMD GPU kernels."""

load("//rules/private:code_object.bzl", _rocm_code_object = "rocm_code_object")
load("//rules/private:host_test.bzl", _rocm_host_test = "rocm_host_test")
load("//rules/private:kernel_library.bzl", _rocm_kernel_library = "rocm_kernel_library")
load("//rules/private:kernel_test.bzl", _rocm_kernel_test = "rocm_kernel_test")
load("//rules/private:library.bzl", _rocm_library = "rocm_library")
load("//rules/private:tensile_library.bzl", _tensile_library = "tensile_library")
load("//rules/private:tuning.bzl", _rocm_tuning = "rocm_tuning")

rocm_code_object = _rocm_code_object
rocm_host_test = _rocm_host_test
rocm_kernel_library = _rocm_kernel_library
rocm_kernel_test = _rocm_kernel_test
rocm_library = _rocm_library
rocm_tuning = _rocm_tuning
tensile_library = _tensile_library
