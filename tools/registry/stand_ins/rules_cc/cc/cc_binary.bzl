"""Lets packages that declare a cc_binary load. Building one fails."""

load(":unbuildable.bzl", "unbuildable")

cc_binary = unbuildable
