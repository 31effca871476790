"""The steps from logic files to a library folder.

Each step reads only what shapes its output, so that Bazel stops where an edit makes no difference.
"""

load("@bazel_skylib//lib:structs.bzl", "structs")
load(":kernelgen.bzl", "kernelgen_args", "run_in_worker", "run_kernelgen", "target_args")
load(":llvm_actions.bzl", "assemble", "assemble_together", "build_generated_hip", "link")
load(":paths.bzl", "source_folder", "work_folder")

visibility("//rules/...")

# Fixed, since another count would move every helper to another file. `kernelgen create-library` uses the same.
_HELPER_SHARDS = 8

# Starting the assembler costs more than an encoded shard does. This count does not change the linked bytes.
_SHARDS_PER_OBJECT = 4

def _write_assembly(ctx, target, verb, source, name, run = run_kernelgen):
    assembly = ctx.actions.declare_file(name)
    args = target_args(ctx, target).add(assembly, format = "--out=%s").add("--", source)
    run(ctx, verb, args, [source], [assembly], "Generating %{output}")
    return assembly

def build_custom_kernels(ctx, target):
    """Assembles each of `custom_kernels` alone, since their macros and labels clash.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.

    Returns:
        A tuple of objects, in the order of the kernels' names.
    """
    objects = []
    for source in sorted(ctx.files.custom_kernels, key = lambda file: file.basename.removesuffix(".s")):
        name = source_folder(ctx, target, source)
        objects.append(assemble(ctx, target, _write_assembly(ctx, target, "custom", source, name), name + ".o"))
    return tuple(objects)

def build_logic_file(ctx, target, logic, shard_count, custom_objects):
    """Builds the kernels of one logic file.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        logic: The logic file.
        shard_count: The number of assembly files to spread its kernels over.
        custom_objects: The result of build_custom_kernels.

    Returns:
        A part of a library: a struct of `records` (for the catalog), `helpers` (the helper kernels
        that it needs), `code_object`, and the tuples `sources`, `objects` and `custom_objects`.
    """
    folder = source_folder(ctx, target, logic)
    records = ctx.actions.declare_file(folder + "/records")
    helpers = ctx.actions.declare_file(folder + "/helpers")
    stems = ["%s/shard%d" % (folder, index) for index in range(shard_count)]
    shards = [ctx.actions.declare_file(stem) for stem in stems]

    args = target_args(ctx, target)
    args.add(ctx.attr.host, format = "--host=%s")
    args.add(records, format = "--records=%s")
    args.add(helpers, format = "--helpers=%s")
    args.add_all(shards, format_each = "--shard=%s")
    args.add_all(ctx.files.custom_kernels, format_each = "--custom-kernel=%s")
    if target.processor in ctx.attr.logic_from:
        args.add("--logic-from=%s=%s" % (target.processor, ctx.attr.logic_from[target.processor]))
    if ctx.attr.omit_missing_custom_kernels:
        args.add("--omit-missing-custom-kernels")
    if ctx.attr.skip_unsupported:
        args.add("--skip-unsupported")
    if ctx.attr.strict:
        args.add("--strict")

    # Bazel would take a worker's argument that starts with @ for a file of arguments.
    args.add(logic, format = "./%s")
    run_in_worker(ctx, "expand", args, [logic] + ctx.files.custom_kernels, [records, helpers] + shards, "Reading %{input}")

    # Starting a sandbox and a process would cost about as much as generating a shard does.
    encoded = [_write_assembly(ctx, target, "emit", shard, stem + ".encoded.s", run_in_worker) for shard, stem in zip(shards, stems)]
    objects = [
        assemble_together(ctx, target, encoded[first:first + _SHARDS_PER_OBJECT], stems[first] + ".o")
        for first in range(0, shard_count, _SHARDS_PER_OBJECT)
    ]

    # These would assemble to the same code, far more slowly, and are written only on request.
    sources = [_write_assembly(ctx, target, "print", shard, stem + ".s") for shard, stem in zip(shards, stems)]
    return struct(
        records = records,
        helpers = helpers,
        code_object = link(ctx, objects, folder + "/kernels.co", custom_objects),
        custom_objects = custom_objects,
        sources = tuple(sources),
        objects = tuple(objects),
    )

def build_helpers(ctx, target, parts):
    """Builds the helper kernels that a target's parts need.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        parts: A list of results of build_logic_file.

    Returns:
        A struct of `code_object`, `sources` and `objects`.
    """
    folder = work_folder(ctx, target) + "/helpers"
    sources = [ctx.actions.declare_file("%s/helpers%d.hip" % (folder, index)) for index in range(_HELPER_SHARDS)]
    needs = [part.helpers for part in parts]
    args = target_args(ctx, target).add_all(sources, format_each = "--out=%s").add_all(needs)
    run_kernelgen(ctx, "helpers", args, needs, sources, "Generating the helper kernels of %{label}")
    objects = [build_generated_hip(ctx, target, source, folder) for source in sources]
    return struct(code_object = link(ctx, objects, folder + "/helpers.co"), sources = sources, objects = objects)

def link_with_helpers(ctx, target, part, helpers):
    """Links a part again for an overlay, where the base's file of helper kernels stays as it is.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        part: A result of build_logic_file.
        helpers: The result of build_helpers.

    Returns:
        The part, with a code object that also holds the helper kernels.
    """
    name = source_folder(ctx, target, part.records) + ".co"
    code_object = link(ctx, list(part.objects) + helpers.objects, name, part.custom_objects)
    return struct(**(structs.to_dict(part) | {"code_object": code_object}))

def _without_architecture(folder, folders):
    parent, _, name = folder.rpartition("/")
    is_parent = [other for other in folders if other.startswith(folder + "/")]
    return (parent or ".") if name.startswith("gfx") and not is_parent else folder

def _add_library(ctx, args, parts, skipped):
    """Adds the arguments that describe a whole library, and returns their files."""
    if ctx.attr.base:
        folders = depset([file.path if file.is_directory else file.dirname for file in ctx.files.base]).to_list()
        if len(folders) > 1:  # an install with a subfolder for each architecture
            folders = depset([_without_architecture(folder, folders) for folder in folders]).to_list()
        if len(folders) != 1:
            fail("base must be one library folder, or the files of one; its files are in %s" % folders)
        args.add(folders[0], format = "--base=%s")
    args.add_all(skipped, format_each = "--skipped-target=%s")
    pairs = [file for part in parts for file in (part.records, part.code_object)]
    args.add_all(pairs)
    return ctx.files.base + pairs

def write_folder(ctx, parts, skipped, helpers):
    """Writes the catalogs, and gathers them with the code objects.

    Args:
        ctx: The rule's context.
        parts: A list of results of build_logic_file.
        skipped: The IDs of the unsupported targets that are left out.
        helpers: A dict from target ID to the code object of its helper kernels. Empty for an overlay.

    Returns:
        The library folder, which is named after the rule.
    """
    folder = ctx.actions.declare_directory(ctx.label.name)
    args = kernelgen_args(ctx).add_all([folder], format_each = "--out=%s", expand_directories = False)
    for id, code_object in helpers.items():
        args.add(code_object, format = "--helpers=" + id + "=%s")
    args.add("%s/_%s/spares" % (folder.dirname, folder.basename), format = "--spares=%s")
    inputs = helpers.values() + _add_library(ctx, args, parts, skipped)
    run_in_worker(ctx, "catalog", args, inputs, [folder], "Writing the catalogs of %{label}")
    return folder

def write_report(ctx, parts, skipped):
    """Describes what was built.

    Args:
        ctx: The rule's context.
        parts: A list of results of build_logic_file.
        skipped: The IDs of the unsupported targets that are left out.

    Returns:
        The report, as JSON and as a page.
    """
    data = ctx.actions.declare_file(ctx.label.name + ".report.json")
    page = ctx.actions.declare_file(ctx.label.name + ".report.html")
    args = kernelgen_args(ctx).add(data, format = "--json=%s").add(page, format = "--html=%s")
    run_kernelgen(ctx, "report", args, _add_library(ctx, args, parts, skipped), [data, page], "Writing the report of %{label}")
    return [data, page]

def verify_folder(ctx, folder):
    """Checks a library folder's catalogs against its symbols.

    Args:
        ctx: The rule's context.
        folder: The result of write_folder.

    Returns:
        A file for the _validation output group.
    """
    stamp = ctx.actions.declare_file("_%s/verified" % ctx.label.name)
    args = kernelgen_args(ctx).add(stamp, format = "--stamp=%s").add_all([folder], expand_directories = False)
    if not ctx.attr.base:  # a base's catalogs may be those of an earlier release
        args.add(ctx.attr.host, format = "--host=%s")
    run_in_worker(ctx, "verify", args, [folder], [stamp], "Verifying %{label}")
    return stamp
