"""Repositories that turn an install of ROCm or LLVM into a toolchain, `//:toolchain`."""

visibility("//rules/...")

_TOOLS = ["clang", "ld.lld", "llvm-mc", "llvm-objdump"]

# Where LLVM is in an install: at its top, or where ROCm keeps it.
_LLVM_FOLDERS = ["lib/llvm", "llvm", "."]

_TOOLCHAIN_BUILD = """\
load({bzl}, "rocm_toolchain")

package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/*"]))

filegroup(
    name = "tools",
    srcs = glob(["bin/*", "lib/*"], allow_empty = True),
)

rocm_toolchain(
    name = "toolchain",
    assembler = "bin/llvm-mc",
    compiler = "bin/clang",
    compiler_headers = glob(["lib/clang/*/include/**"], allow_empty = True),
    disassembler = "bin/llvm-objdump",
    linker = "bin/ld.lld",
    shared_libraries = glob(["lib/*"], allow_empty = True),
)
"""

_ABSENT_BUILD = """\
load({bzl}, "absent_toolchain")

absent_toolchain(
    name = "toolchain",
    reason = {reason},
    visibility = ["//visibility:public"],
)
"""

def _write_build(ctx, template, **values):
    ctx.file("BUILD.bazel", template.format(bzl = repr(str(Label(":toolchain.bzl"))), **values))

def _find_llvm(install):
    """Returns the prefix of the LLVM in an install and None, or None and what is missing."""
    for folder in _LLVM_FOLDERS:
        prefix = install.get_child(folder)
        tools = [prefix.get_child("bin", tool) for tool in _TOOLS]
        if tools[0].exists:
            missing = [str(tool) for tool in tools if not tool.exists]
            return (None, "found no " + ", ".join(missing)) if missing else (prefix.realpath, None)
    return None, "found no bin/clang in %s, nor in its lib/llvm or llvm" % install

def _run(ctx, command, environment):
    result = ctx.execute(command, environment = environment)
    if result.return_code != 0:
        fail("%s failed:\n%s" % (command[0], result.stderr))
    return result.stdout

def _link_toolchain(ctx, prefix, library_folders = []):
    """Links the tools into bin/, and what they load from their own install into lib/."""
    environment = {"LD_LIBRARY_PATH": ":".join([str(folder) for folder in library_folders])}
    tools = [prefix.get_child("bin", tool) for tool in _TOOLS]
    for tool in tools:
        ctx.symlink(tool, "bin/" + tool.basename)

    own_folders = [prefix] + [tool.realpath.dirname.dirname for tool in tools] + library_folders
    own_prefixes = tuple(["%s/" % folder for folder in own_folders])
    libraries = {}

    # ldd fails for a static tool or a script, which need nothing from here.
    for line in ctx.execute(["ldd"] + [tool.realpath for tool in tools], environment = environment).stdout.splitlines():
        name, _, path = line.strip().partition(" => ")
        if path.startswith(own_prefixes):
            libraries[name] = path.rpartition(" (")[0]
    for name, path in libraries.items():
        ctx.symlink(ctx.path(path).realpath, "lib/" + name)

    resources = ctx.path(_run(ctx, [tools[0], "-print-resource-dir"], environment).strip())
    if resources.get_child("include").exists:
        ctx.symlink(resources.get_child("include"), "lib/clang/%s/include" % resources.basename)
    _write_build(ctx, _TOOLCHAIN_BUILD)

def _local_impl(ctx):
    install = ctx.attr.path or ctx.getenv("RULES_ROCM_LLVM") or ctx.getenv("ROCM_PATH") or "/opt/rocm"
    install = ctx.workspace_root.get_child(install)

    # Installing, removing or replacing a tool makes the repository again.
    for folder in _LLVM_FOLDERS:
        for tool in _TOOLS:
            ctx.watch(install.get_child(folder, "bin", tool))
    prefix, problem = _find_llvm(install)
    if problem:
        _write_build(ctx, _ABSENT_BUILD, reason = repr(problem))
    else:
        _link_toolchain(ctx, prefix)

LOCAL_ATTRS = {
    "path": attr.string(
        doc = """The folder of the install, absolute or relative to the workspace. Defaults to the
variable `RULES_ROCM_LLVM`, then `ROCM_PATH`, then `/opt/rocm`.""",
    ),
}

rocm_local_repository = repository_rule(
    doc = "Makes a toolchain of a ROCm or LLVM install on this machine.",
    implementation = _local_impl,
    attrs = LOCAL_ATTRS,
    configure = True,
)

def _archives_impl(ctx):
    for url, sha256 in ctx.attr.archives.items():
        if not sha256:
            fail("%s needs a SHA-256 checksum" % url)
        if url.endswith(".deb"):
            ctx.download_and_extract(url, "package", sha256 = sha256)
            for member in ctx.path("package").readdir(watch = "no"):
                if member.basename.startswith("data.tar"):
                    ctx.extract(member, "install", watch_archive = "no")
            ctx.delete("package")
        else:
            ctx.download_and_extract(url, "install", sha256 = sha256)
    install = ctx.path("install")
    prefix, problem = _find_llvm(install.get_child(ctx.attr.prefix))
    if problem:
        fail("%s. Check `prefix` and `archives`." % problem)
    _link_toolchain(ctx, prefix, [install.realpath.get_child(folder) for folder in ctx.attr.library_folders])

ARCHIVES_ATTRS = {
    "archives": attr.string_dict(
        doc = "Each archive's URL and SHA-256 checksum. All are unpacked into one folder; `.deb` files work too.",
        mandatory = True,
        allow_empty = False,
    ),
    "library_folders": attr.string_list(
        doc = "Folders in the archives with more shared libraries that the tools load.",
        default = ["usr/lib/x86_64-linux-gnu"],
    ),
    "prefix": attr.string(doc = "The folder of the ROCm or LLVM install in the archives.", default = "."),
}

rocm_archives_repository = repository_rule(
    doc = "Makes a toolchain of checksummed archives of ROCm or LLVM.",
    implementation = _archives_impl,
    attrs = ARCHIVES_ATTRS,
)
