"""Stands in for the Xcode configuration that Bazel's own tools declare."""

def xcode_config(name, **_kwargs):
    native.filegroup(name = name, visibility = ["//visibility:public"])
