"""What the rules pass to one another."""

visibility(["//rules/...", "//tests/..."])

TensileLibraryInfo = provider(
    "A library folder, and the parts from which a library that depends on it makes its own.",
    fields = {
        "folder": "The library folder.",
        "host": "The `host` that it was built for.",
        "parts": "Dict from target ID to a depset of what each logic file was built into, those of `deps` included.",
    },
)

def hipblaslt_library(target):
    """Opens a library for a test rule that cannot judge one for rocBLAS.

    Args:
        target: A tensile_library.

    Returns:
        Its TensileLibraryInfo.
    """
    info = target[TensileLibraryInfo]
    if getattr(info, "host", None) == "rocblas":
        fail("%s is for rocBLAS, which this rule cannot check: run rocBLAS's own tests on it, as docs/rocblas.md shows" % target.label)
    return info
