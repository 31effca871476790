"""The HIP runtime as a C++ library: the toolchain's, or the stand-in that runs kernels on the simulator."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":llvm_prefix.bzl", "library_folders", "llvm_programs")
load(":target_id.bzl", "TargetsInfo")
load(":toolchain.bzl", "ROCM_TOOLCHAINS", "TOOLCHAIN_TYPE", "hip_parts", "rocm_tools")

visibility("//rules/...")

def _linking_context(ctx, libraries):
    toolchain = find_cc_toolchain(ctx, mandatory = False)
    if not toolchain or not libraries:
        return None
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    linker_input = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset([
            cc_common.create_library_to_link(actions = ctx.actions, cc_toolchain = toolchain, feature_configuration = features, dynamic_library = library)
            for library in libraries
        ]),
        # The runtime needs the driver's libraries, which only the machine that runs the program must have.
        user_link_flags = ["-Wl,--allow-shlib-undefined"],
    )
    return cc_common.create_linking_context(linker_inputs = depset([linker_input]))

def _hip_runtime_impl(ctx):
    stand_in = ctx.attr.stand_in
    required = ["hip_headers"] + ([] if stand_in else ["hip_runtime"])
    hip = hip_parts(ctx, *([] if ctx.attr.optional else required))
    libraries = ctx.files.stand_in or hip.hip_runtime
    headers = cc_common.create_compilation_context(
        defines = depset(["__HIP_PLATFORM_AMD__"]),
        headers = depset(hip.hip_headers),
        system_includes = depset([hip.include_folder]),
    ) if hip.hip_headers else None
    return [
        CcInfo(compilation_context = headers, linking_context = _linking_context(ctx, libraries)),
        DefaultInfo(files = depset(libraries[:1]), runfiles = stand_in[DefaultInfo].default_runfiles if stand_in else None),
    ]

hip_runtime = rule(
    doc = "Gives HIP's headers and runtime to C++ rules. Its file is the shared library.",
    implementation = _hip_runtime_impl,
    attrs = {
        "optional": attr.bool(doc = "Leave out what the toolchain lacks, which is otherwise an error."),
        "stand_in": attr.label(doc = "A stand_in_runtime to use in place of the toolchain's."),
    },
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = ROCM_TOOLCHAINS + use_cc_toolchain(),
)

# The stand-in runs this at a program's first call. The program is the shell's parent.
_START = """\
root=${{RUNFILES_DIR:-${{RUNFILES_MANIFEST_FILE%[_/][Mm][Aa][Nn][Ii][Ff][Ee][Ss][Tt]}}}}
root=${{root:-$(readlink /proc/$PPID/exe).runfiles}}/{workspace}
LD_LIBRARY_PATH={library_path} exec "$root"/{hipsim} --llvm="$root"/{llvm} --target={target} $RULES_ROCM_HIPSIM_FLAGS --serve
"""

def _stand_in_runtime_impl(ctx):
    targets = ctx.attr._simulate[TargetsInfo].targets
    if len(targets) != 1:
        fail("--@rules_rocm//rules:simulate takes one GPU target")
    tools = rocm_tools(ctx)

    links = []
    for name, tool in llvm_programs(tools, ["clang", "ld.lld", "llvm-objdump"]).items():
        links.append(ctx.actions.declare_file("%s/llvm/bin/%s" % (ctx.label.name, name)))
        ctx.actions.symlink(output = links[-1], target_file = tool, is_executable = True)
    disassembler = links.pop()

    start = _START.format(
        hipsim = shell.quote(ctx.executable._hipsim.short_path),
        library_path = ":".join(['"$root"/' + shell.quote(folder) for folder in library_folders(tools)]),
        llvm = shell.quote(paths.dirname(paths.dirname(disassembler.short_path))),
        target = shell.quote(targets[0].id),
        workspace = shell.quote(ctx.workspace_name),
    )
    library = ctx.actions.declare_file(ctx.label.name + "/libamdhip64.so.6")
    args = ctx.actions.args()
    args.add(paths.dirname(links[0].dirname), format = "--llvm=%s")
    args.add(library.dirname, format = "--write-library=%s")
    args.add(start, format = "--start=%s")
    ctx.actions.run(
        executable = ctx.executable._hipsim_tool,
        arguments = [args],
        outputs = [library],
        tools = depset(links, transitive = [tools.shared_libraries]),
        env = tools.env,
        mnemonic = "RocmStandIn",
        progress_message = "Building the stand-in HIP runtime",
        toolchain = TOOLCHAIN_TYPE,
    )
    return [DefaultInfo(files = depset([library]), runfiles = ctx.runfiles([ctx.executable._hipsim, disassembler], tools.shared_libraries))]

stand_in_runtime = rule(
    doc = "Builds a HIP runtime that starts the simulator from the program's runfiles.",
    implementation = _stand_in_runtime_impl,
    attrs = {
        "_hipsim": attr.label(default = "//simulator/cmd/hipsim", executable = True, cfg = "target"),
        "_hipsim_tool": attr.label(default = "//simulator/cmd/hipsim", executable = True, cfg = "exec"),
        "_simulate": attr.label(default = "//rules:simulate"),
    },
    toolchains = ROCM_TOOLCHAINS,
)
