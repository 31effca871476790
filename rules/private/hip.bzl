"""The flags and inputs with which clang compiles HIP against ROCm's headers and a target's `deps`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":toolchain.bzl", "hip_parts", "rocm_tools")

visibility("//rules/...")

def hip_inputs(ctx):
    """Returns a depset of the toolchain's files that clang reads when it is given hip_flags."""
    hip = hip_parts(ctx, "hip_headers", "device_libraries")
    return depset(hip.hip_headers + hip.device_libraries, transitive = [rocm_tools(ctx).compiler_headers])

def hip_flags(ctx, target = None):
    """Tells clang where the toolchain's HIP is, so that it never looks for an install.

    Args:
        ctx: The context of a rule with `copts`.
        target: A parsed target ID, or None for host code.

    Returns:
        A list of flags.
    """
    hip = hip_parts(ctx, "hip_headers", "device_libraries")
    flags = [
        "--rocm-path=" + (paths.dirname(hip.include_folder) or "."),
        "--rocm-device-lib-path=" + hip.device_libraries[0].dirname,
        "--hip-version=" + hip.version,
        "-isystem",
        hip.include_folder,
    ]

    # The headers before HIP 7 need a macro that later releases of clang do not define.
    if int(hip.version.partition(".")[0]) < 7:
        wide = not target or target.processor.startswith("gfx9") or "-mwavefrontsize64" in ctx.attr.copts
        flags.append("-D__AMDGCN_WAVEFRONT_SIZE=%d" % (64 if wide else 32))
    return flags

def context_flags(context):
    """Returns the flags for the defines and include folders of a CompilationContext."""
    searched = {"-I": context.includes, "-iquote": context.quote_includes, "-isystem": system_includes(context)}
    return ["-D" + define for define in context.defines.to_list()] + [flag + folder for flag in searched for folder in searched[flag].to_list()]

def system_includes(context):
    """Returns a depset of the folders that a CompilationContext has for -isystem."""
    return depset(transitive = [context.system_includes, context.external_includes])
