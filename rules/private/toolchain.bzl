"""The ROCm toolchain: the parts of LLVM that make and read AMDGPU code objects."""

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

def _rocm_toolchain_impl(ctx):
    folders = depset([library.dirname for library in ctx.files.shared_libraries]).to_list()
    tools = struct(
        assembler = ctx.executable.assembler,
        compiler = ctx.executable.compiler,
        compiler_headers = depset(ctx.files.compiler_headers),
        disassembler = ctx.executable.disassembler,
        env = {"LD_LIBRARY_PATH": ":".join(folders)} if folders else {},
        linker = ctx.executable.linker,
        shared_libraries = depset(ctx.files.shared_libraries),
    )
    return [platform_common.ToolchainInfo(tools = tools)]

def _tool(doc):
    return attr.label(doc = doc, mandatory = True, allow_single_file = True, executable = True, cfg = "exec")

rocm_toolchain = rule(
    doc = """Describes an LLVM with the AMDGPU target.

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
        "disassembler": _tool("`llvm-objdump`."),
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
