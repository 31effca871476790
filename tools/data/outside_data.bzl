"""An optional repository of outside data: AMD's logic files, what AMD's tools made of them, and rocWMMA."""

_FOLDERS = ["conformance", "corpus", "expected", "rocwmma"]

_BUILD = """\
package(default_visibility = ["//visibility:public"])

exports_files(["ROOT"])

filegroup(
    name = "all_files",
    srcs = glob(["**"], exclude = ["BUILD.bazel", "REPO.bazel", "WORKSPACE"]),
)

# The bench files with f16, bf16 and f32 inputs.
filegroup(
    name = "bench_floats",
    srcs = glob(["corpus/bench/*_HHS_*", "corpus/bench/*_BBS_*", "corpus/bench/*_SB_*"], allow_empty = True),
)

# For target_compatible_with, which then skips a target when the data is absent.
alias(
    name = "present",
    actual = "{constraint}",
)
"""

def _outside_data_impl(ctx):
    root = ctx.getenv("RULES_ROCM_DATA")
    folders = [ctx.workspace_root.get_child(root, name) for name in _FOLDERS] if root else []
    for folder in folders:
        ctx.watch(folder)
    present = [folder for folder in folders if folder.exists]
    for folder in present:
        ctx.symlink(folder, folder.basename)
    ctx.file("ROOT")
    constraint = Label("@platforms//os:linux" if present else "@platforms//:incompatible")
    ctx.file("BUILD.bazel", _BUILD.format(constraint = constraint))

outside_data = repository_rule(
    doc = "Holds the folder that RULES_ROCM_DATA names, or nothing.",
    implementation = _outside_data_impl,
)
