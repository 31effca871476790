"""The rocm_tuning rule."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load(":hosts.bzl", "DEFAULT_HOST", "HIPBLASLT_HOSTS")
load(":kernelgen.bzl", "KERNELGEN_ATTRS", "kernelgen_args", "run_kernelgen")
load(":llvm_prefix.bzl", "library_folders", "link_programs", "llvm_programs")
load(":target_id.bzl", "TARGET_ATTRS", "requested_targets")
load(":toolchain.bzl", "ROCM_TOOLCHAINS", "rocm_tools")

visibility("//rules/...")

_START = """\
set -e
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
llvm=$work/llvm
"""

_TUNE = """\
: "${{BUILD_WORKSPACE_DIRECTORY:?this target writes into the source tree, so start it with bazel run}}"
for folder in {library_folders}; do
  export LD_LIBRARY_PATH="$PWD/$folder${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
done
./{hipblaslt} check --llvm="$llvm" --install="${{ROCM_PATH:-/opt/rocm}}" --target={target} --gpu "$@" \\
  --candidates --json="$work/times.json" ./{built}/library
echo
./{kernelgen} select ./{built} "$work/times.json" --out="$BUILD_WORKSPACE_DIRECTORY"/{out}
"""

def _propose(ctx, target):
    logic = ctx.actions.declare_directory(ctx.label.name + ".logic")
    args = kernelgen_args(ctx).add_all([
        "--architecture=" + target.id,
        "--host=" + ctx.attr.host,
        "--candidates=%d" % ctx.attr.candidates,
        "--type=" + ctx.attr.type,
        "--transposes=" + ctx.attr.transposes,
        "--out=" + logic.path,
    ])
    if ctx.attr.workspace >= 0:
        args.add(ctx.attr.workspace, format = "--workspace=%s")
    args.add_all(ctx.files.tuned_logic, format_each = "--from=%s").add_all(ctx.files.shapes, format_each = "./%s")
    run_kernelgen(ctx, "propose", args, ctx.files.shapes + ctx.files.tuned_logic, [logic], "Proposing candidates for %{label}")
    return logic

def _build(ctx, tools, target, logic):
    built = ctx.actions.declare_directory(ctx.label.name + ".candidates")
    programs = llvm_programs(tools)

    # Only the shapes' content says how many logic files there are, so one action builds them all.
    ctx.actions.run_shell(
        command = _START + link_programs(programs, lambda file: file.path) + '"$@" --llvm="$llvm"',
        arguments = [ctx.executable._kernelgen.path, "create-library", logic.path, built.path, "HIP", "--architecture=" + target.id, "--host=" + ctx.attr.host],
        inputs = depset([logic] + programs.values(), transitive = [tools.shared_libraries, tools.compiler_headers]),
        tools = [ctx.executable._kernelgen],
        outputs = [built],
        env = tools.env | {"PATH": "/usr/bin:/bin"},
        mnemonic = "RocmCandidates",
        progress_message = "Building the candidates of %{label}",
        toolchain = None,
    )
    return built

def _rocm_tuning_impl(ctx):
    tools, targets = rocm_tools(ctx), requested_targets(ctx)
    if len(targets) != 1:
        fail("tuning is for one GPU, so give `targets` just one, not %s" % ", ".join([target.id for target in targets]))
    out = paths.normalize(ctx.attr.out)
    if paths.is_absolute(out) or out.split("/")[0] == "..":
        fail("out is %r: expected a folder within the package" % ctx.attr.out)
    logic = _propose(ctx, targets[0])
    built = _build(ctx, tools, targets[0], logic)

    programs = llvm_programs(tools)
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, is_executable = True, content = "#!/bin/sh\n" + _START + link_programs(programs) + _TUNE.format(
        built = shell.quote(built.short_path),
        hipblaslt = shell.quote(ctx.executable._hipblaslt.short_path),
        kernelgen = shell.quote(ctx.executable._kernelgen.short_path),
        library_folders = " ".join([shell.quote(folder) for folder in library_folders(tools)]),
        out = shell.quote(paths.join(ctx.label.package, out)),
        target = shell.quote(targets[0].id),
    ))
    runfiles = ctx.runfiles([built, ctx.executable._hipblaslt, ctx.executable._kernelgen] + programs.values(), tools.shared_libraries)
    return [DefaultInfo(executable = launcher, files = depset([logic, built]), runfiles = runfiles)]

rocm_tuning = rule(
    doc = """Finds the fastest kernels for a program's GEMMs.

`bazel build` proposes candidates for the shapes as `<name>.logic`, and builds them into `<name>.candidates`. It needs no GPU.

`bazel run` checks each candidate under the hipBLASLt in `$ROCM_PATH` or `/opt/rocm`, times it on the GPU beside the installed library,
and writes the winners as logic into `out`. Arguments after `--` go to `hipblaslt check`, such as `--install=DIR` or `--rounds=9`.
""",
    implementation = _rocm_tuning_impl,
    attrs = {
        "candidates": attr.int(doc = "How many solutions to propose for each shape.", default = 4),
        "host": attr.string(
            doc = "The release of hipBLASLt that will time them, as for `tensile_library`.",
            default = DEFAULT_HOST,
            values = HIPBLASLT_HOSTS,
        ),
        "out": attr.string(doc = "The folder of this package that receives the winners.", default = "winners"),
        "shapes": attr.label_list(
            doc = "Logs of hipBLASLt or rocBLAS, files of PyTorch's TunableOp, or tables of M, N and K.",
            allow_files = True,
            allow_empty = False,
            mandatory = True,
        ),
        "transposes": attr.string(doc = "The transposes of a table's rows that name none.", default = "TN"),
        "tuned_logic": attr.label_list(doc = "Logic files, such as AMD's, whose solutions are candidates too.", allow_files = [".yaml", ".yml", ".json"]),
        "type": attr.string(doc = "The type of a table's rows that name none.", default = "bf16"),
        "workspace": attr.int(doc = "The bytes of workspace that the program offers. -1 is PyTorch's 76 MiB.", default = -1),
        "_hipblaslt": attr.label(default = "//simulator/cmd/hipblaslt", executable = True, cfg = "target"),
    } | KERNELGEN_ATTRS | TARGET_ATTRS,
    executable = True,
    toolchains = ROCM_TOOLCHAINS,
)
