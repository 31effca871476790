"""Stands in for the names that nothing uses without a C++ toolchain."""

ACTION_NAMES = struct()
