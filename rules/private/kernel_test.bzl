"""The rocm_kernel_test rule."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load(":llvm_prefix.bzl", "llvm_test_info")
load(":providers.bzl", "RocmKernelLibraryInfo", "TensileLibraryInfo")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

_SCRIPT = """\
export LD_LIBRARY_PATH="$libraries"
exec ./{kernelcheck} -llvm "$llvm" "$@" {operands}
"""

def _subject(library):
    """Returns the files that kernelcheck reads, and the arguments that name them."""
    if TensileLibraryInfo in library:
        folder = library[TensileLibraryInfo].folder
        return [folder], ["./" + folder.short_path]
    info = library[RocmKernelLibraryInfo]
    operands = ["-source=" + file.short_path for file in info.srcs] + ["./" + file.short_path for file in info.manifests.values()]
    return info.srcs + info.manifests.values() + info.code_objects.values(), operands

def _rocm_kernel_test_impl(ctx):
    files, operands = _subject(ctx.attr.library)
    script = _SCRIPT.format(
        kernelcheck = shell.quote(ctx.executable._kernelcheck.short_path),
        operands = " ".join([shell.quote(operand) for operand in operands]),
    )
    return [llvm_test_info(ctx, ["llvm-objdump"], script, [ctx.executable._kernelcheck] + files)]

rocm_kernel_test = rule(
    doc = """Runs each kernel of a library in the CPU simulator, with the hardware's rules checked. It needs no GPU.

Results are compared with a reference, which for a command is its own expressions. `shard_count`
spreads the kernels over processes. `args` and `--test_arg` go to `kernelcheck`: for example
`-quick` runs one ragged size per kernel, and `-sample=20` a seeded sample of the kernels.
Classic kernels run too. Of an overlay only its own kernels run, unless `-with-base` is given.
""",
    implementation = _rocm_kernel_test_impl,
    attrs = {
        "library": attr.label(
            doc = "The `tensile_library` or `rocm_kernel_library` to check.",
            mandatory = True,
            providers = [[TensileLibraryInfo], [RocmKernelLibraryInfo]],
        ),
        "_kernelcheck": attr.label(default = "//simulator/cmd/kernelcheck", executable = True, cfg = "target"),
    },
    test = True,
    toolchains = ROCM_TOOLCHAINS,
)
