"""Rules that build and check AMD GPU kernels."""

load("//rules/private:code_object.bzl", _rocm_code_object = "rocm_code_object")

rocm_code_object = _rocm_code_object
