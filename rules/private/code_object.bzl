"""The rocm_code_object rule."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":hip.bzl", "context_flags", "hip_flags", "hip_inputs")
load(":llvm_actions.bzl", "COMPILE_ATTRS", "assemble", "compile_hip", "hip_unit", "link")
load(":paths.bzl", "source_folder", "work_folder")
load(":providers.bzl", "RocmCodeObjectInfo")
load(":target_id.bzl", "TARGET_ATTRS", "requested_targets")
load(":toolchain.bzl", "ROCM_TOOLCHAINS", "rocm_tools")

visibility("//rules/...")

def _include_flags(ctx, flag):
    roots = [ctx.label.workspace_root or "."] + [
        "/".join([part for part in [header.root.path, header.owner.workspace_root] if part]) or "."
        for header in ctx.files.hdrs
    ]
    return [flag + root for root in depset(roots).to_list()]

def _link(ctx, target, objects):
    name = "%s_%s.co" % (ctx.label.name, target.file_name)
    if len(objects) == 1 or all([source.extension == "hip" for source in ctx.files.srcs]):
        return link(ctx, objects, name)

    # A source may get its metadata from a macro or an included file, so it is the linked notes that are aligned.
    linked = link(ctx, objects, work_folder(ctx, target) + "/linked.co")
    aligned = ctx.actions.declare_file(name)
    ctx.actions.run(
        executable = ctx.file._align_versions,
        arguments = [ctx.actions.args().add(linked).add(aligned)],
        inputs = [linked],
        outputs = [aligned],
        mnemonic = "RocmAlignVersions",
        progress_message = "Aligning the metadata of %{output}",
        toolchain = None,
    )
    return aligned

def _language(ctx, target):
    """Returns the flags and the inputs that give a source the HIP language."""
    if ctx.attr.hip_headers:
        return hip_flags(ctx, target) + ["-include", "hip/hip_runtime.h"], hip_inputs(ctx)
    prelude = ctx.file._prelude
    flags = ["-nogpuinc", "-nogpulib", "-nostdlibinc", "-include", prelude.path, "-isystem", paths.dirname(prelude.dirname)]
    return flags, depset([prelude], transitive = [rocm_tools(ctx).compiler_headers])

def _rocm_code_object_impl(ctx):
    contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps]
    headers = depset(ctx.files.hdrs, transitive = [context.headers for context in contexts])
    user_flags = _include_flags(ctx, "-iquote") + [flag for context in contexts for flag in context_flags(context)] + ctx.attr.copts

    # Clang's assembly does not state the size of its waves, which the assembler must know.
    wave_flags = ["-mattr=+wavefrontsize64"] if "-mwavefrontsize64" in ctx.attr.copts else []

    compiled, objects, code_objects = [], [], {}
    for target in requested_targets(ctx):
        target_objects = []
        for index, source in enumerate(sorted(ctx.files.srcs, key = lambda file: file.short_path)):
            stem = source_folder(ctx, target, source)
            if source.extension == "hip":
                language, inputs = _language(ctx, target)
                assembly = compile_hip(ctx, target, hip_unit(source, "unit%d" % index, inputs, headers), stem + ".s", language + user_flags)
                compiled.append(assembly)
                target_objects.append(assemble(ctx, target, assembly, stem + ".o", wave_flags))
            else:
                flags = ["-I" + source.dirname] + _include_flags(ctx, "-I")
                target_objects.append(assemble(ctx, target, source, stem + ".o", flags, headers))
        objects += target_objects
        code_objects[target.id] = _link(ctx, target, target_objects)
    return [
        DefaultInfo(files = depset(code_objects.values()), runfiles = ctx.runfiles(code_objects.values())),
        RocmCodeObjectInfo(code_objects = code_objects),
        OutputGroupInfo(objects = objects, sources = compiled),
    ]

rocm_code_object = rule(
    doc = """Builds HIP and AMDGPU assembly into one code object per GPU target, for `hipModuleLoad`.

The outputs are `<name>_<target>.co`. The output group `sources` holds the assembly of each HIP
file, and `objects` the objects before linking.
""",
    implementation = _rocm_code_object_impl,
    attrs = {
        "copts": attr.string_list(doc = "More flags for clang, one argument each."),
        "deps": attr.label_list(
            doc = "C++ or HIP libraries whose headers, include folders and macros the HIP sources use. Their code is not linked.",
            providers = [CcInfo],
        ),
        "hdrs": attr.label_list(
            doc = "Files that the sources include, by their path from the source or from the repository's root.",
            allow_files = True,
        ),
        "hip_headers": attr.bool(
            doc = "Compile with the toolchain's HIP headers and device libraries, in place of the small built-in header.",
        ),
        "srcs": attr.label_list(
            doc = "Device code, as `.hip` and `.s` files.",
            allow_files = [".hip", ".s"],
            allow_empty = False,
            mandatory = True,
        ),
        "_align_versions": attr.label(default = ":align_versions.sh", allow_single_file = True),
        "_prelude": attr.label(default = ":include/hip/hip_runtime.h", allow_single_file = True),
    } | COMPILE_ATTRS | TARGET_ATTRS,
    provides = [RocmCodeObjectInfo],
    toolchains = ROCM_TOOLCHAINS,
)
