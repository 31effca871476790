"""Reports that there is no C++ toolchain."""

load(":unbuildable.bzl", "ADVICE")

def find_cc_toolchain(_ctx, mandatory = True):
    if mandatory:
        fail(ADVICE)

def use_cc_toolchain(**_kwargs):
    return []
