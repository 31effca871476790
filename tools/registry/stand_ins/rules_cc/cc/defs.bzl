"""The C++ rules, which fail if they are built."""

load(":unbuildable.bzl", "unbuildable", "unbuildable_test")

cc_binary = unbuildable
cc_library = unbuildable
cc_test = unbuildable_test
