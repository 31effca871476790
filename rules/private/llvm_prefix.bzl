"""Our commands find LLVM's programs in the bin/ of one prefix, while a toolchain's may have any paths."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@bazel_skylib//lib:shell.bzl", "shell")
load(":toolchain.bzl", "rocm_tools")

visibility("//rules/...")

_FIELDS = {"clang": "compiler", "ld.lld": "linker", "llvm-mc": "assembler", "llvm-objdump": "disassembler"}

def llvm_programs(tools, names = _FIELDS):
    """Returns a dict from the names of some of a toolchain's programs, or of all, to their files."""
    return {name: getattr(tools, _FIELDS[name]) for name in names}

def link_programs(programs, path_of = lambda file: file.short_path):
    """Returns shell commands that link llvm_programs into a prefix, which the variable `llvm` names."""
    links = ['ln -sf "$PWD"/%s "$llvm/bin/%s"\n' % (shell.quote(path_of(file)), name) for name, file in programs.items()]
    return 'mkdir -p "$llvm/bin"\n' + "".join(links)

def library_folders(tools):
    """Returns the folders, among the runfiles, of the shared libraries that the programs load."""
    return depset([paths.dirname(file.short_path) or "." for file in tools.shared_libraries.to_list()]).to_list()

def llvm_test_info(ctx, names, script, files):
    """Makes a test of a shell script that needs some of LLVM's programs.

    Args:
        ctx: The context of a test rule whose `toolchains` are ROCM_TOOLCHAINS.
        names: The programs.
        script: Shell commands. They find the prefix in `$llvm`, and the programs' LD_LIBRARY_PATH in `$libraries`.
        files: The other files that the script needs.

    Returns:
        The test's DefaultInfo.
    """
    tools = rocm_tools(ctx)
    programs = llvm_programs(tools, names)
    start = '#!/bin/sh\nset -e\nllvm="$TEST_TMPDIR/llvm" libraries=%s\n' % shell.quote(":".join(library_folders(tools)))
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, start + link_programs(programs) + script, is_executable = True)
    return DefaultInfo(executable = launcher, runfiles = ctx.runfiles(files + programs.values(), tools.shared_libraries))
