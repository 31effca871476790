"""Lets packages that declare a cc_test load. Building one fails."""

load(":unbuildable.bzl", "unbuildable_test")

cc_test = unbuildable_test
