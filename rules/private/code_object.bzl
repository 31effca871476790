"""The rocm_code_object rule."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":llvm_actions.bzl", "assemble", "compile_hip", "link")
load(":paths.bzl", "source_folder", "work_folder")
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

def _rocm_code_object_impl(ctx):
    headers = depset(ctx.files.hdrs)
    hip_headers = depset([ctx.file._prelude], transitive = [headers, rocm_tools(ctx).compiler_headers])
    hip_flags = ["-nogpuinc", "-nogpulib", "-nostdlibinc", "-include", ctx.file._prelude.path]
    hip_flags += ["-isystem", paths.dirname(ctx.file._prelude.dirname)]
    hip_flags += _include_flags(ctx, "-iquote") + ctx.attr.copts

    # Clang's assembly does not state the size of its waves, which the assembler must know.
    wave_flags = ["-mattr=+wavefrontsize64"] if "-mwavefrontsize64" in ctx.attr.copts else []

    compiled, objects, code_objects = [], [], []
    for target in requested_targets(ctx):
        target_objects = []
        for index, source in enumerate(sorted(ctx.files.srcs, key = lambda file: file.short_path)):
            stem = source_folder(ctx, target, source)
            if source.extension == "hip":
                assembly = compile_hip(ctx, target, source, stem + ".s", "unit%d" % index, hip_flags, hip_headers)
                compiled.append(assembly)
                target_objects.append(assemble(ctx, target, assembly, stem + ".o", wave_flags))
            else:
                flags = ["-I" + source.dirname] + _include_flags(ctx, "-I")
                target_objects.append(assemble(ctx, target, source, stem + ".o", flags, headers))
        objects += target_objects
        code_objects.append(_link(ctx, target, target_objects))
    return [
        DefaultInfo(files = depset(code_objects), runfiles = ctx.runfiles(code_objects)),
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
        "hdrs": attr.label_list(
            doc = "Files that the sources include, by their path from the source or from the repository's root.",
            allow_files = True,
        ),
        "srcs": attr.label_list(
            doc = "Device code, as `.hip` and `.s` files.",
            allow_files = [".hip", ".s"],
            allow_empty = False,
            mandatory = True,
        ),
        "_align_versions": attr.label(default = ":align_versions.sh", allow_single_file = True),
        "_prelude": attr.label(default = ":include/hip/hip_runtime.h", allow_single_file = True),
    } | TARGET_ATTRS,
    toolchains = ROCM_TOOLCHAINS,
)
