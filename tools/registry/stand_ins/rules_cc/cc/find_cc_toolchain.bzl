"""Reports that there is no C++ toolchain."""

def find_cc_toolchain(_ctx, **_kwargs):
    return None

def use_cc_toolchain(**_kwargs):
    return []
