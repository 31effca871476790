"""Names for the files that a rule makes on the way to its result."""

load("@bazel_skylib//lib:paths.bzl", "paths")

visibility("//rules/...")

# Takes the place of a GPU target for the files of host code.
HOST = struct(file_name = "host")

def repository_roots(ctx):
    """Returns the folders at which the source and the generated files of a rule's repository start."""
    return [paths.normalize(paths.join(root, ctx.label.workspace_root)) for root in [".", ctx.bin_dir.path]]

def work_folder(ctx, target):
    """Returns the folder of a rule's intermediate files for one GPU target."""
    return "_%s/%s" % (ctx.label.name, target.file_name)

def source_folder(ctx, target, source):
    """Returns a folder for the files made from `source`, which depends on no other source.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        source: A file of this package, another one or another repository.

    Returns:
        A path from the rule's package.
    """
    package = ctx.label.package + "/" if ctx.label.package else ""
    if source.short_path.startswith("../"):
        relative = "external/" + source.short_path.removeprefix("../")
    elif source.short_path.startswith(package):
        relative = "package/" + source.short_path.removeprefix(package)
    else:
        relative = "root/" + source.short_path
    return work_folder(ctx, target) + "/" + relative
