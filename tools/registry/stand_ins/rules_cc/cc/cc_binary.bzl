"""Lets packages that declare a cc_binary load. It builds nothing."""

def cc_binary(name, visibility = None, **_kwargs):
    native.filegroup(name = name, visibility = visibility)
