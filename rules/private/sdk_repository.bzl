"""Repositories that turn an install of ROCm or LLVM into a toolchain, `//:toolchain`."""

visibility("//rules/...")

_TOOLS = ["clang", "ld.lld", "llvm-mc", "llvm-objdump"]

# Where LLVM is in an install: at its top, or where ROCm keeps it.
_LLVM_FOLDERS = ["lib/llvm", "llvm", "."]

# Where the HIP runtime is in an install.
_RUNTIME_FOLDERS = ["lib", "lib64", "lib/x86_64-linux-gnu"]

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
    device_libraries = glob(["hip/bitcode/*.bc"], allow_empty = True),
    disassembler = "bin/llvm-objdump",
    hip_headers = glob(["hip/include/hip/**"], allow_empty = True),
    hip_runtime = {hip_runtime},
    hip_version = {hip_version},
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

def _loaded_libraries(ctx, files, own_folders, environment):
    """Returns a dict from name to path of the shared libraries that files load from below the given folders."""
    own_prefixes = tuple(["%s/" % folder for folder in own_folders])
    libraries = {}

    # ldd fails for a static tool or a script, which need nothing from here.
    for line in ctx.execute(["ldd"] + [file.realpath for file in files], environment = environment).stdout.splitlines():
        name, _, path = line.strip().partition(" => ")
        if path.startswith(own_prefixes):
            libraries[name] = ctx.path(path.rpartition(" (")[0]).realpath
    return libraries

def _first_present(ctx, candidates):
    """Returns the first path that exists, or None. Adding or replacing a part of an install makes the repository again."""
    for path in candidates:
        if not str(path).startswith("%s/" % ctx.path(".")):
            ctx.watch(path)
        if path.exists:
            return path
    return None

def _link_hip_headers(ctx, hip):
    """Links the headers into hip/include, and returns their release, which is empty if there are none."""
    header = _first_present(ctx, [hip.get_child("include/hip/hip_version.h")])
    if not header:
        return ""
    ctx.symlink(header.dirname, "hip/include/hip")
    lines = [[word for word in line.split(" ") if word] for line in ctx.read(header, watch = "no").splitlines()]
    macros = {words[1]: words[2] for words in lines if len(words) == 3 and words[0] == "#define"}
    return "%s.%s" % (macros.get("HIP_VERSION_MAJOR"), macros.get("HIP_VERSION_MINOR"))

def _link_hip_runtime(ctx, hip, version):
    """Links the runtime, and what it loads from its own install, into hip/lib. Returns their paths."""
    runtime = _first_present(ctx, [hip.get_child(folder, "libamdhip64.so." + version.partition(".")[0]) for folder in _RUNTIME_FOLDERS])
    if not runtime:
        return []

    # In /usr, the libraries beside it are the system's.
    own_folders = [] if str(hip.realpath) == "/usr" else [hip.realpath]
    libraries = {runtime.basename: runtime.realpath} | _loaded_libraries(ctx, [runtime], own_folders, {})
    for name, path in libraries.items():
        ctx.symlink(path, "hip/lib/" + name)
    return ["hip/lib/" + name for name in libraries]

def _link_toolchain(ctx, prefix, hip, library_folders = []):
    """Links the tools into bin/, what they load from their own install into lib/, and the parts of HIP that exist into hip/."""
    environment = {"LD_LIBRARY_PATH": ":".join([str(folder) for folder in library_folders])}
    tools = [prefix.get_child("bin", tool) for tool in _TOOLS]
    for tool in tools:
        ctx.symlink(tool, "bin/" + tool.basename)

    own_folders = [prefix] + [tool.realpath.dirname.dirname for tool in tools] + library_folders
    for name, path in _loaded_libraries(ctx, tools, own_folders, environment).items():
        ctx.symlink(path, "lib/" + name)

    resources = ctx.path(_run(ctx, [tools[0], "-print-resource-dir"], environment).strip())
    if resources.get_child("include").exists:
        ctx.symlink(resources.get_child("include"), "lib/clang/%s/include" % resources.basename)

    # Device libraries among clang's own files come first, since they are sure to suit it.
    math_library = _first_present(ctx, [folder.get_child("amdgcn/bitcode/ocml.bc") for folder in [resources, resources.get_child("lib"), hip]])
    if math_library:
        ctx.symlink(math_library.dirname, "hip/bitcode")
    version = _link_hip_headers(ctx, hip)
    _write_build(ctx, _TOOLCHAIN_BUILD, hip_runtime = _link_hip_runtime(ctx, hip, version), hip_version = repr(version))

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
        hip = ctx.attr.hip_path or ctx.getenv("RULES_ROCM_HIP") or str(install)
        _link_toolchain(ctx, prefix, ctx.workspace_root.get_child(hip))

LOCAL_ATTRS = {
    "hip_path": attr.string(
        doc = "The folder with HIP's `include/hip` and `lib`. Defaults to the variable `RULES_ROCM_HIP`, then to the install.",
    ),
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
    hip = install.get_child(ctx.attr.hip_prefix or ctx.attr.prefix)
    _link_toolchain(ctx, prefix, hip, [install.realpath.get_child(folder) for folder in ctx.attr.library_folders])

ARCHIVES_ATTRS = {
    "archives": attr.string_dict(
        doc = "Each archive's URL and SHA-256 checksum. All are unpacked into one folder; `.deb` files work too.",
        mandatory = True,
        allow_empty = False,
    ),
    "hip_prefix": attr.string(doc = "The folder in the archives with HIP's `include/hip` and `lib`. Defaults to `prefix`."),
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
