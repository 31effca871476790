"""Lets packages that declare a cc_library load. Building one fails."""

load(":unbuildable.bzl", "unbuildable")

cc_library = unbuildable
