"""The rocm_kernel_library rule."""

load(":kernelgen.bzl", "KERNELGEN_ATTRS", "kernelgen_args", "run_kernelgen", "target_args")
load(":llvm_actions.bzl", "assemble", "build_generated_hip", "link")
load(":paths.bzl", "work_folder")
load(":target_id.bzl", "TARGET_ATTRS", "requested_targets")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

_SHARDS = 4

def _rocm_kernel_library_impl(ctx):
    targets = requested_targets(ctx)
    if len(targets) != 1:
        fail("a kernel library is for one GPU target, not %s" % ", ".join([target.id for target in targets]))
    target = targets[0]
    folder = work_folder(ctx, target)
    name = ctx.label.name.rpartition("/")[2]
    stem = ctx.label.name + "/" + name
    manifest = ctx.actions.declare_file(stem + ".json")
    header = ctx.actions.declare_file(stem + ".h")
    assembly = [ctx.actions.declare_file("%s/assembly%d.s" % (folder, index)) for index in range(_SHARDS)]
    hip = [ctx.actions.declare_file("%s/kernels%d.hip" % (folder, index)) for index in range(_SHARDS)]

    args = target_args(ctx, target)
    args.add(name, format = "--name=%s")
    args.add(manifest, format = "--manifest=%s")
    args.add(header, format = "--header=%s")
    args.add_all(hip, format_each = "--hip=%s")
    args.add_all(assembly, format_each = "--assembly=%s")
    args.add_all("--", ctx.files.srcs)
    run_kernelgen(ctx, "kernel-library", args, ctx.files.srcs, [manifest, header] + hip + assembly, "Generating %{label}")

    objects = [build_generated_hip(ctx, target, source, folder) for source in hip]
    objects += [assemble(ctx, target, source, "%s/%s.o" % (folder, source.basename)) for source in assembly]
    code_object = link(ctx, objects, stem + ".co")

    stamp = ctx.actions.declare_file(folder + "/verified")
    args = kernelgen_args(ctx).add(stamp, format = "--stamp=%s").add(manifest).add(code_object)
    run_kernelgen(ctx, "verify-manifest", args, [manifest, code_object], [stamp], "Verifying %{label}")

    outputs = [code_object, manifest, header]
    return [
        DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs)),
        OutputGroupInfo(header = [header], manifest = [manifest], objects = objects, sources = hip + assembly, _validation = [stamp]),
    ]

rocm_kernel_library = rule(
    doc = """Builds kernel YAML into a code object, a launch manifest and a C++ header, for one GPU target.

The outputs are `<name>.co`, `<name>.json` and `<name>.h`, in the folder `<name>`. The output groups
are `header`, `manifest`, `sources` and `objects`. For a `cc_library`, put a `filegroup` with
`output_group = "header"` in `hdrs`, and this target in `data`.
""",
    implementation = _rocm_kernel_library_impl,
    attrs = {
        "srcs": attr.label_list(
            doc = "Files that declare kernels.",
            allow_files = [".yaml", ".yml", ".json"],
            allow_empty = False,
            mandatory = True,
        ),
    } | KERNELGEN_ATTRS | TARGET_ATTRS,
    toolchains = ROCM_TOOLCHAINS,
)
