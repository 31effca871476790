"""Lets the packages of Bazel 7's own tools load in WORKSPACE builds. It builds nothing."""

def _nothing(name, **_kwargs):
    native.filegroup(name = name)

py_binary = _nothing
py_test = _nothing
