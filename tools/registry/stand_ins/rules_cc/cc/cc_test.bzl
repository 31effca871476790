"""Lets packages that declare a cc_test load. It builds nothing."""

def cc_test(name, visibility = None, **_kwargs):
    native.filegroup(name = name, visibility = visibility)
