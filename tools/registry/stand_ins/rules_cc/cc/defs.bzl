"""What Bazel 7's built-in Java rules load in WORKSPACE builds."""

load(":cc_library.bzl", _cc_library = "cc_library")

cc_library = _cc_library
