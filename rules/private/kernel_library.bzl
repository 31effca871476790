"""The rocm_kernel_library rule."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":kernelgen.bzl", "KERNELGEN_ATTRS", "kernelgen_args", "run_kernelgen", "target_args")
load(":llvm_actions.bzl", "BUNDLE_ATTRS", "assemble", "build_generated_hip", "bundle", "link")
load(":paths.bzl", "repository_roots", "work_folder")
load(":providers.bzl", "RocmKernelLibraryInfo")
load(":target_id.bzl", "TARGET_ATTRS", "requested_targets")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

_SHARDS = 4

def _build_for_target(ctx, target, name, output_folder):
    """Makes `<name>.co` and `<name>.json` in a folder. Nothing before the link depends on that folder."""
    folder = work_folder(ctx, target)
    manifest = ctx.actions.declare_file("%s/%s.json" % (output_folder, name))
    assembly = [ctx.actions.declare_file("%s/assembly%d.s" % (folder, index)) for index in range(_SHARDS)]
    hip = [ctx.actions.declare_file("%s/kernels%d.hip" % (folder, index)) for index in range(_SHARDS)]

    args = target_args(ctx, target)
    args.add(name, format = "--name=%s")
    args.add(manifest, format = "--manifest=%s")
    args.add_all(hip, format_each = "--hip=%s")
    args.add_all(assembly, format_each = "--assembly=%s")
    args.add_all("--", ctx.files.srcs)
    run_kernelgen(ctx, "kernel-library", args, ctx.files.srcs, [manifest] + hip + assembly, "Generating %{label} for " + target.id)

    objects = [build_generated_hip(ctx, target, source, folder) for source in hip]
    objects += [assemble(ctx, target, source, "%s/%s.o" % (folder, source.basename)) for source in assembly]
    code_object = link(ctx, objects, "%s/%s.co" % (output_folder, name))

    stamp = ctx.actions.declare_file(folder + "/verified")
    args = kernelgen_args(ctx).add(stamp, format = "--stamp=%s").add(manifest).add(code_object)
    run_kernelgen(ctx, "verify-manifest", args, [manifest, code_object], [stamp], "Verifying %{label} for " + target.id)
    return struct(code_object = code_object, manifest = manifest, objects = objects, sources = hip + assembly, stamp = stamp)

def _write_header(ctx, name, manifests):
    header = ctx.actions.declare_file("%s/%s.h" % (ctx.label.name, name))
    args = kernelgen_args(ctx).add(name, format = "--name=%s").add(header, format = "--header=%s").add_all(manifests)
    run_kernelgen(ctx, "kernel-header", args, manifests, [header], "Writing the header of %{label}")
    return header

def _rocm_kernel_library_impl(ctx):
    targets = requested_targets(ctx)
    several = len(targets) > 1
    name = ctx.label.name.rpartition("/")[2]
    built = {
        target.id: _build_for_target(ctx, target, name, ctx.label.name + ("/" + target.file_name if several else ""))
        for target in targets
    }
    code_objects = {id: each.code_object for id, each in built.items()}
    manifests = {id: each.manifest for id, each in built.items()}
    code_object = bundle(ctx, code_objects, "%s/%s.co" % (ctx.label.name, name)) if several else code_objects.values()[0]
    header = _write_header(ctx, name, manifests.values())

    outputs = depset([code_object] + code_objects.values() + manifests.values() + [header])
    own = CcInfo(compilation_context = cc_common.create_compilation_context(headers = depset([header]), quote_includes = depset(repository_roots(ctx))))
    return [
        DefaultInfo(files = outputs, runfiles = ctx.runfiles(transitive_files = outputs).merge(ctx.attr._runtime[DefaultInfo].default_runfiles)),
        cc_common.merge_cc_infos(direct_cc_infos = [own], cc_infos = [ctx.attr._runtime[CcInfo]]),
        RocmKernelLibraryInfo(code_object = code_object, code_objects = code_objects, header = header, manifests = manifests, srcs = ctx.files.srcs),
        OutputGroupInfo(
            header = [header],
            manifest = manifests.values(),
            objects = [file for each in built.values() for file in each.objects],
            sources = [file for each in built.values() for file in each.sources],
            _validation = [each.stamp for each in built.values()],
        ),
    ]

rocm_kernel_library = rule(
    doc = """Builds kernel YAML into a code object, a launch manifest and a C++ header. C++ rules take it in `deps`.

The outputs are `<name>.co`, `<name>.json` and `<name>.h`, in the folder `<name>`. With several GPU targets,
that `.co` holds the code of all, and each has a subfolder with its own `.co` and `.json`. The output groups
are `header`, `manifest`, `sources` and `objects`.
""",
    implementation = _rocm_kernel_library_impl,
    attrs = {
        "srcs": attr.label_list(
            doc = "Files that declare kernels.",
            allow_files = [".yaml", ".yml", ".json"],
            allow_empty = False,
            mandatory = True,
        ),
        "_runtime": attr.label(default = ":hip_runtime_if_any"),
    } | BUNDLE_ATTRS | KERNELGEN_ATTRS | TARGET_ATTRS,
    provides = [CcInfo, RocmKernelLibraryInfo],
    toolchains = ROCM_TOOLCHAINS,
)
