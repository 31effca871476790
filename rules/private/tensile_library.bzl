"""The tensile_library rule."""

load(":hosts.bzl", "DEFAULT_HOST", "HOSTS")
load(":kernelgen.bzl", "KERNELGEN_ATTRS")
load(":llvm_actions.bzl", "ASSEMBLE_ATTRS")
load(":providers.bzl", "TensileLibraryInfo")
load(":target_id.bzl", "SUPPORTED_PROCESSORS", "TARGET_ATTRS", "flag_targets", "parse_target_id", "requested_targets")
load(":tensile_actions.bzl", "build_custom_kernels", "build_helpers", "build_logic_file", "link_with_helpers", "verify_folder", "write_folder", "write_report")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

_MAX_SHARDS = 1024

def _shard_count(text, what):
    if not text.isdigit() or int(text) < 1 or int(text) > _MAX_SHARDS:
        fail("%s is %r: expected a number from 1 to %d" % (what, text, _MAX_SHARDS))
    return int(text)

def _shard_counts(ctx):
    """Returns a dict from each logic file to its shard count."""
    default = _shard_count(str(ctx.attr.shards), "shards")
    counts = {logic: default for logic in ctx.files.srcs}
    for source, text in ctx.attr.shards_by_src.items():
        for logic in source[DefaultInfo].files.to_list():
            if logic not in counts:
                fail("shards_by_src names %s, which is not in srcs" % logic.short_path)
            counts[logic] = _shard_count(text, "the shard count of " + logic.short_path)
    return counts

def _check_hosts_of_deps(ctx):
    for dep in ctx.attr.deps:
        host = getattr(dep[TensileLibraryInfo], "host", ctx.attr.host)
        if host != ctx.attr.host:
            fail("%s is built for host %s, and this library for %s: give both the same `host`" % (dep.label, host, ctx.attr.host))

def _check_logic_from(ctx):
    for processor in ctx.attr.logic_from:
        if processor not in SUPPORTED_PROCESSORS:
            fail("logic_from has the key %r: expected one of %s" % (processor, ", ".join(SUPPORTED_PROCESSORS)))

def _parts_of_deps(ctx, target):
    """Returns a depset per dependency that has the target. One for other processors is left unbuilt."""
    found = []
    for dep in ctx.attr.deps:
        parts = dep[TensileLibraryInfo].parts
        if target.id in parts:
            found.append(parts[target.id])
        elif target.processor in [parse_target_id(id).processor for id in parts]:
            fail("%s is built for %s, not for %s" % (dep.label, ", ".join(parts.keys()), target.id))
    return found

def _is_wanted_whole(ctx, targets):
    """Returns whether the flag, if it is set, lists each of the library's GPU targets."""
    wanted = flag_targets(ctx) or targets
    return all([target in wanted for target in targets])

def _split_off_unsupported(ctx, targets):
    """Returns the targets to build, and the IDs of those that skip_unsupported leaves out."""
    if not ctx.attr.skip_unsupported:
        return targets, []
    supported = [target for target in targets if target.processor in SUPPORTED_PROCESSORS]
    if not supported:
        fail("none of the GPU targets is supported; those that are: %s" % ", ".join(SUPPORTED_PROCESSORS))
    return supported, [target.id for target in targets if target not in supported]

def _tensile_library_impl(ctx):
    if not ctx.files.srcs and not ctx.attr.deps:
        fail("no logic files: srcs and deps are both empty")
    targets = requested_targets(ctx, default = [id for dep in ctx.attr.deps for id in dep[TensileLibraryInfo].parts])
    targets, skipped = _split_off_unsupported(ctx, targets)
    shard_counts = _shard_counts(ctx)
    _check_hosts_of_deps(ctx)
    _check_logic_from(ctx)

    parts, helpers, all_parts = {}, {}, []
    for target in targets:
        custom_objects = build_custom_kernels(ctx, target)
        own = [build_logic_file(ctx, target, logic, count, custom_objects) for logic, count in shard_counts.items()]
        parts[target.id] = depset(own, transitive = _parts_of_deps(ctx, target))

        # Sorted, so that the order of srcs and deps changes no command line.
        target_parts = sorted(parts[target.id].to_list(), key = lambda part: part.records.short_path)
        if not target_parts:
            fail("none of deps is built for %s" % target.id)
        helpers[target.id] = build_helpers(ctx, target, target_parts)
        if ctx.attr.base:
            target_parts = [link_with_helpers(ctx, target, part, helpers[target.id]) for part in target_parts]
        all_parts += target_parts

    folder = write_folder(ctx, all_parts, skipped, {} if ctx.attr.base else {id: each.code_object for id, each in helpers.items()})
    built = all_parts + helpers.values()

    # Bazel runs the validations of all dependencies, which would build the GPU targets that the flag leaves out.
    # A library with such targets is verified through its runfiles, which are built only where it is itself asked for.
    verified = [verify_folder(ctx, folder)]
    validations, runfiles = (verified, []) if _is_wanted_whole(ctx, targets) else ([], verified)
    return [
        DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder] + runfiles)),
        TensileLibraryInfo(folder = folder, host = ctx.attr.host, parts = parts),
        OutputGroupInfo(
            objects = [file for each in built for file in each.objects],
            report = write_report(ctx, all_parts, skipped),
            sources = [file for each in built for file in each.sources],
            _validation = validations,
        ),
    ]

tensile_library = rule(
    doc = """Builds logic files into a folder that hipBLASLt or rocBLAS loads.

The output is the folder `<name>`; point `HIPBLASLT_TENSILE_LIBPATH` at it or, for `hipblaslt-10.1`, at its subfolder.
For rocBLAS the variable is `ROCBLAS_TENSILE_LIBPATH`. A validation action
checks every catalog entry and helper kernel against the linked symbols. The output group `sources`
holds the generated assembly and HIP, `objects` the objects before linking, and `report` a
description of every kernel, as `<name>.report.json` and `<name>.report.html`.
""",
    implementation = _tensile_library_impl,
    attrs = {
        "base": attr.label(
            doc = """An installed library of the host to overlay: the files of its folder, and of its subfolders if each architecture has one. This library's solutions
win for the sizes that they list, and the base serves the rest. The `base` of a dependency is not inherited.""",
            allow_files = True,
        ),
        "custom_kernels": attr.label_list(
            doc = "The hand-written kernels that solutions in `srcs` name with `CustomKernelName`, each as `<name>.s`.",
            allow_files = [".s"],
        ),
        "deps": attr.label_list(
            doc = """Libraries whose solutions this one includes, for the GPU targets that it shares with them.
If neither `targets` nor the flag is set, this library has all their targets.""",
            providers = [TensileLibraryInfo],
        ),
        "host": attr.string(
            doc = """The program that will load the library. The folder for `hipblaslt-7.2` loads in 7.1.1 and 7.2.4 alike.
`hipblaslt-7.1` leaves out a catalog key that 7.1.1 refuses under `TENSILE_DB=0x1000`.
`hipblaslt-10.1` is for ROCm 10.1, and has a subfolder for each architecture. `rocblas` is for rocBLAS. All of `deps` must have the same host.""",
            default = DEFAULT_HOST,
            values = HOSTS,
        ),
        "logic_from": attr.string_dict(
            doc = """Lets a GPU use a sibling's logic in `srcs` beside its own, such as `{"gfx1031": "gfx1030"}`.
By default a generic target uses that of gfx942, gfx1030, gfx1100 or gfx1201.""",
        ),
        "omit_missing_custom_kernels": attr.bool(
            doc = "Leave out, and list, the solutions whose custom kernel is missing. Otherwise that is an error.",
        ),
        "shards": attr.int(
            doc = "The number of assembly files per logic file. An edit to one solution generates at most two again.",
            default = 4,
        ),
        "shards_by_src": attr.label_keyed_string_dict(
            doc = """Shard counts for single files of `srcs`, such as `{"large.yaml": "32"}`.""",
            allow_files = True,
        ),
        "skip_unsupported": attr.bool(
            doc = """Leave out the solutions of `srcs`, and the GPU targets, that cannot be built. The build counts them by cause,
and the report lists them. Otherwise each is an error.""",
        ),
        "srcs": attr.label_list(
            doc = "Logic files. Each is built for those of the GPU targets that have its architecture.",
            allow_files = [".yaml", ".yml", ".json"],
        ),
        "strict": attr.bool(doc = "Make warnings about `srcs`, such as an unknown key, errors."),
    } | ASSEMBLE_ATTRS | KERNELGEN_ATTRS | TARGET_ATTRS,
    provides = [TensileLibraryInfo],
    toolchains = ROCM_TOOLCHAINS,
)
