"""The ROCm toolchain: the parts of LLVM that make and read AMDGPU code objects, and optionally those of HIP."""

load("@bazel_skylib//lib:paths.bzl", "paths")

# No load visibility: the repository that the extension makes loads absent_toolchain.

TOOLCHAIN_TYPE = Label("//rules:toolchain_type")

# Optional, so that rocm_tools can say what to install in place of Bazel's "no matching toolchains".
ROCM_TOOLCHAINS = [config_common.toolchain_type(TOOLCHAIN_TYPE, mandatory = False)]

_ADVICE = """\
Install ROCm, or LLVM with the AMDGPU target (on Debian: clang-22, lld-22 and llvm-22), and name its
folder with rocm.local(path = ...) in MODULE.bazel or with the variable RULES_ROCM_LLVM."""

def rocm_tools(ctx):
    """Returns the tools of the resolved toolchain, or fails with what to install.

    Args:
        ctx: The context of a rule whose `toolchains` are ROCM_TOOLCHAINS.

    Returns:
        The struct that rocm_toolchain makes.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    if not toolchain:
        fail("no ROCm toolchain is registered for the execution platform.\n" + _ADVICE)
    if not toolchain.tools:
        fail("no ROCm toolchain: %s.\n%s" % (toolchain.why_absent, _ADVICE))
    return toolchain.tools

_HIP_PARTS = {
    "device_libraries": "ROCm's device libraries (on Debian: rocm-device-libs-22)",
    "hip_headers": "HIP's headers (on Debian: libamdhip64-dev)",
    "hip_runtime": "the HIP runtime (on Debian: libamdhip64-dev)",
}

def hip_parts(ctx, *required):
    """Returns the HIP of the resolved toolchain, or fails with what to install.

    Args:
        ctx: The context of a rule whose `toolchains` are ROCM_TOOLCHAINS.
        *required: The attributes of rocm_toolchain that may not be empty.

    Returns:
        A struct with a list of files for each such attribute, `include_folder` and `version`.
    """
    hip = rocm_tools(ctx).hip
    missing = [_HIP_PARTS[part] for part in required if not getattr(hip, part)]
    if missing:
        fail("""the ROCm toolchain lacks %s.
Use a whole install of ROCm, or name the folder that has include/hip with rocm.local(hip_path = ...)
in MODULE.bazel or with the variable RULES_ROCM_HIP.""" % " and ".join(missing))
    return hip

def _hip(ctx):
    folders = [paths.dirname(file.dirname) for file in ctx.files.hip_headers if file.path.endswith("/hip/hip_runtime.h")]
    if ctx.files.hip_headers and not (folders and ctx.attr.hip_version.partition(".")[0].isdigit()):
        fail("hip_headers must have hip/hip_runtime.h, and needs a hip_version such as 7.2")
    return struct(
        device_libraries = ctx.files.device_libraries,
        hip_headers = ctx.files.hip_headers,
        hip_runtime = ctx.files.hip_runtime,
        include_folder = folders[0] if folders else None,
        version = ctx.attr.hip_version,
    )

def _rocm_toolchain_impl(ctx):
    # Clang links device code with a program of this name.
    lld = ctx.actions.declare_file("_%s/lld" % ctx.label.name)
    ctx.actions.symlink(output = lld, target_file = ctx.executable.linker, is_executable = True)
    folders = depset([library.dirname for library in ctx.files.shared_libraries]).to_list()
    tools = struct(
        assembler = ctx.executable.assembler,
        compiler = ctx.executable.compiler,
        compiler_headers = depset(ctx.files.compiler_headers),
        disassembler = ctx.executable.disassembler,
        env = {"LD_LIBRARY_PATH": ":".join(folders)} if folders else {},
        hip = _hip(ctx),
        linker = ctx.executable.linker,
        lld = lld,
        shared_libraries = depset(ctx.files.shared_libraries),
    )
    return [platform_common.ToolchainInfo(tools = tools)]

def _tool(doc):
    return attr.label(doc = doc, mandatory = True, allow_single_file = True, executable = True, cfg = "exec")

rocm_toolchain = rule(
    doc = """Describes an LLVM with the AMDGPU target, and optionally HIP.

Register it with a `toolchain` of type `@rules_rocm//rules:toolchain_type`. The `rocm` module
extension does both for an ordinary install.
""",
    implementation = _rocm_toolchain_impl,
    attrs = {
        "assembler": _tool("`llvm-mc`."),
        "compiler": _tool("`clang`."),
        "compiler_headers": attr.label_list(
            doc = "Clang's own headers, in `lib/clang/` beside the compiler's `bin/`.",
            allow_files = True,
            cfg = "exec",
        ),
        "device_libraries": attr.label_list(doc = "ROCm's device libraries: the `.bc` files of one folder.", allow_files = [".bc"]),
        "disassembler": _tool("`llvm-objdump`."),
        "hip_headers": attr.label_list(doc = "HIP's headers, among them `hip/hip_runtime.h`.", allow_files = True),
        "hip_runtime": attr.label_list(
            doc = "The HIP runtime, and then the shared libraries to link with it. Each file has its soname, such as `libamdhip64.so.7`.",
            allow_files = True,
        ),
        "hip_version": attr.string(doc = "The release of `hip_headers`, such as `7.2`."),
        "linker": _tool("`ld.lld`."),
        "shared_libraries": attr.label_list(
            doc = "The shared libraries that the tools load, other than the system's.",
            allow_files = True,
            cfg = "exec",
        ),
    },
    provides = [platform_common.ToolchainInfo],
)

absent_toolchain = rule(
    doc = "Takes the place of a toolchain that was not found, so that only the targets which need one fail.",
    implementation = lambda ctx: [platform_common.ToolchainInfo(tools = None, why_absent = ctx.attr.reason)],
    attrs = {"reason": attr.string(mandatory = True)},
)
