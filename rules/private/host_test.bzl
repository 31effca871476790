"""The rocm_host_test rule."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load(":llvm_prefix.bzl", "llvm_test_info")
load(":providers.bzl", "TensileLibraryInfo")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

# The install's library is followed to where it really is, since it finds the libraries that it needs from there.
_SCRIPT = """\
install=$(readlink -f ./{install})
export LD_LIBRARY_PATH="$libraries" TMPDIR="$TEST_TMPDIR"
status=0
for target in {targets}; do
  ./{hipblaslt} check {release}--llvm="$llvm" --install="$install" --target="$target" "$@" ./{folder} || status=$?
done
exit $status
"""

# By a library's host: the shared library that loads it, and the flag that tells the command so.
_HIPBLASLT = ("libhipblaslt.so", "")
_INSTALLS = {"rocblas": ("librocblas.so", "--release=rocblas ")}

def _rocm_host_test_impl(ctx):
    library = ctx.attr.library[TensileLibraryInfo]
    shared_library, release = _INSTALLS.get(getattr(library, "host", None), _HIPBLASLT)
    found = [file for file in ctx.files.install if file.basename.startswith(shared_library)]
    if not found:
        fail("install has no file named %s*" % shared_library)
    for target in ctx.attr.targets:
        if target not in library.parts:
            fail("%s is built for %s, not for %s" % (ctx.attr.library.label, ", ".join(library.parts), target))

    script = _SCRIPT.format(
        folder = shell.quote(library.folder.short_path),
        hipblaslt = shell.quote(ctx.executable._hipblaslt.short_path),
        install = shell.quote(found[0].short_path),
        release = release,
        targets = " ".join([shell.quote(target) for target in ctx.attr.targets or library.parts]),
    )
    files = [ctx.executable._hipblaslt, library.folder] + ctx.files.install
    return [llvm_test_info(ctx, ["clang", "ld.lld", "llvm-objdump"], script, files)]

rocm_host_test = rule(
    doc = """Has your own install of hipBLASLt or rocBLAS load a library and run each solution, on the CPU simulator. It needs no GPU.

The install's files are inputs, so an upgrade of ROCm runs the test again, and fails it if the library no longer suits.
The log gives the release, the `host` to build with, and the cause of a failure. `args` and `--test_arg` go to
`hipblaslt check`: for example `--sample=20` checks a seeded sample of the solutions. It needs x86-64 Linux.
""",
    implementation = _rocm_host_test_impl,
    attrs = {
        "install": attr.label_list(
            doc = "The files of a ROCm install or a wheel. The first that is named `libhipblaslt.so*` is loaded, " +
                  "or `librocblas.so*` if the library is for rocBLAS. For remote execution, add the libraries that it needs.",
            allow_files = True,
            mandatory = True,
        ),
        "library": attr.label(doc = "The `tensile_library` to check.", mandatory = True, providers = [TensileLibraryInfo]),
        "targets": attr.string_list(doc = "The target IDs to pose as. The default is all of the library's."),
        "_hipblaslt": attr.label(default = "//simulator/cmd/hipblaslt", executable = True, cfg = "target"),
    },
    test = True,
    toolchains = ROCM_TOOLCHAINS,
)
