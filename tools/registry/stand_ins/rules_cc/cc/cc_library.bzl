"""Lets packages that declare a cc_library load. It builds nothing."""

def cc_library(name, visibility = None, **_kwargs):
    native.filegroup(name = name, visibility = visibility)
