"""A repository that depends on each release's public labels, which only an outsider can show to be public."""

_BUILD = """\
load("@bazel_skylib//rules:analysis_test.bzl", "analysis_test")

filegroup(name = "labels", srcs = {labels})

analysis_test(name = "labels_test", size = "small", targets = [":labels"], visibility = ["//visibility:public"])
"""

def _outsider_impl(ctx):
    releases = ctx.path(Label(":BUILD.bazel")).dirname.get_child("releases").readdir(watch = "yes")
    labels = [line for release in releases for line in ctx.read(release.get_child("labels.txt"), watch = "yes").splitlines()]
    ctx.file("BUILD.bazel", _BUILD.format(labels = depset(["@rules_rocm" + label for label in labels]).to_list()))

outsider = repository_rule(implementation = _outsider_impl)
