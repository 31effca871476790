"""A go_binary that builds the same way in every repository."""

load("@io_bazel_rules_go//go:def.bzl", "go_binary", "go_reset_target")
load(":repositories.bzl", "SDKS")

_SETTINGS = {
    # Our SDKs are registered nowhere else, so no other Go target can get them.
    "//command_line_option:extra_toolchains": [str(Label("@%s_toolchains//:all" % name)) for name in SDKS],
    "@io_bazel_rules_go//go/config:gc_goopts": [],
    "@io_bazel_rules_go//go/config:gc_linkopts": [],
    "@io_bazel_rules_go//go/toolchain:sdk_name": "",
    "@io_bazel_rules_go//go/toolchain:sdk_version": "",
}

_own_sdk = transition(implementation = lambda _settings, _attr: _SETTINGS, inputs = [], outputs = _SETTINGS.keys())

def _with_own_sdk_impl(ctx):
    # The path is that of a go_binary.
    program = ctx.actions.declare_file("%s_/%s" % (ctx.label.name, ctx.label.name))
    ctx.actions.symlink(output = program, target_file = ctx.file.binary, is_executable = True)
    return [DefaultInfo(executable = program)]

_with_own_sdk = rule(
    implementation = _with_own_sdk_impl,
    attrs = {"binary": attr.label(allow_single_file = True, cfg = _own_sdk)},
    executable = True,
)

def go_tool(name, visibility = None, **attributes):
    """Declares a program that is built with our own SDK, and without cgo or the root module's Go settings and nogo.

    Args:
        name: The program's name.
        visibility: The program's visibility.
        **attributes: Those of go_binary.
    """
    go_binary(name = name + "_binary", pure = "on", tags = ["manual"], **attributes)
    go_reset_target(name = name + "_reset", dep = name + "_binary", tags = ["manual"])
    _with_own_sdk(name = name, binary = name + "_reset", visibility = visibility)
