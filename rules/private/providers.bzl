"""What the rules pass to one another."""

visibility(["//rules/...", "//tests/..."])

RocmCodeObjectInfo = provider(
    "What a `rocm_code_object` builds.",
    fields = {"code_objects": "Dict from target ID to the code object."},
)

RocmKernelLibraryInfo = provider(
    "What a `rocm_kernel_library` builds.",
    fields = {
        "code_object": "The file for `hipModuleLoad`, on any of the GPU targets.",
        "code_objects": "Dict from target ID to the code object for that target alone.",
        "header": "The C++ header.",
        "manifests": "Dict from target ID to the launch manifest, which is beside that target's code object.",
        "srcs": "List of the kernel files.",
    },
)

TensileLibraryInfo = provider(
    "A library folder, and the parts from which a library that depends on it makes its own.",
    fields = {
        "folder": "The library folder.",
        "host": "The `host` that it was built for.",
        "parts": "Dict whose keys are the target IDs. Its values are for `tensile_library` alone: what each logic file was built into.",
    },
)
