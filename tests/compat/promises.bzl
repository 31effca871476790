"""Rules that the compatibility tests need."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("@io_bazel_rules_go//go:def.bzl", "GoArchive")
load("//rules/private:providers.bzl", "TensileLibraryInfo")

def _outputs_test_impl(ctx):
    env = analysistest.begin(ctx)
    target = analysistest.target_under_test(env)
    outputs = [file.short_path.removeprefix(target.label.package + "/") for file in target[DefaultInfo].files.to_list()]
    asserts.equals(env, ctx.attr.outputs, outputs)
    for group in ctx.attr.output_groups:
        asserts.true(env, getattr(target[OutputGroupInfo], group, None), "the output group %s is gone or empty" % group)
    for field in ctx.attr.library_fields:
        asserts.true(env, getattr(target[TensileLibraryInfo], field, None), "TensileLibraryInfo.%s is gone or empty" % field)
    return analysistest.end(env)

outputs_test = analysistest.make(
    _outputs_test_impl,
    attrs = {
        "library_fields": attr.string_list(doc = "Fields of TensileLibraryInfo."),
        "output_groups": attr.string_list(),
        "outputs": attr.string_list(doc = "The default outputs, from the package."),
    },
    config_settings = {str(Label("//rules:targets")): ["gfx942:xnack-"]},
)

def _go_exports_impl(ctx):
    files = []
    for library in ctx.attr.libraries:
        archive = library[GoArchive].data
        files.append(ctx.actions.declare_file("%s/%s.x" % (ctx.label.name, archive.importpath)))
        ctx.actions.symlink(output = files[-1], target_file = archive.export_file)
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files))]

go_exports = rule(
    doc = "Gives the compiler's export data of Go libraries, as `<name>/<import path>.x`.",
    implementation = _go_exports_impl,
    attrs = {"libraries": attr.label_list(providers = [GoArchive])},
)
