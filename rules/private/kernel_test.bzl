"""The rocm_kernel_test rule."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load(":providers.bzl", "RocmKernelLibraryInfo", "TensileLibraryInfo")
load(":toolchain.bzl", "ROCM_TOOLCHAINS", "rocm_tools")

visibility("//rules/...")

# kernelcheck wants an LLVM prefix, and a toolchain's disassembler may have any path.
_LAUNCHER = """\
#!/bin/sh
set -e
mkdir -p "$TEST_TMPDIR/llvm/bin"
ln -sf "$PWD"/{disassembler} "$TEST_TMPDIR/llvm/bin/llvm-objdump"
export LD_LIBRARY_PATH={library_path}
exec ./{kernelcheck} -llvm "$TEST_TMPDIR/llvm" "$@" {operands}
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
    tools = rocm_tools(ctx)
    files, operands = _subject(ctx.attr.library)
    library_folders = depset([paths.dirname(file.short_path) or "." for file in tools.shared_libraries.to_list()])
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, is_executable = True, content = _LAUNCHER.format(
        disassembler = shell.quote(tools.disassembler.short_path),
        kernelcheck = shell.quote(ctx.executable._kernelcheck.short_path),
        library_path = shell.quote(":".join(library_folders.to_list())),
        operands = " ".join([shell.quote(operand) for operand in operands]),
    ))
    runfiles = ctx.runfiles([ctx.executable._kernelcheck, tools.disassembler] + files, tools.shared_libraries)
    return [DefaultInfo(executable = launcher, runfiles = runfiles)]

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
