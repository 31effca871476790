"""The Go SDK and the Go modules of our programs.

The go_sdk and go_deps extensions are shared by all modules of a build. Through them we would change which
SDK and which versions the root module gets, so we use them only as development dependencies.
"""

load("@io_bazel_rules_go//go:deps.bzl", "go_download_sdk")
load("//rules/private:go_modules.bzl", "GO_MODULES", "GO_VERSION")
load(":module.bzl", "go_module")

# By repository name, the platform that an SDK runs on: those of remote workers, and this machine's. Bazel takes the last that fits.
# buildifier: disable=unsorted-dict-items
SDKS = {
    "rules_rocm_go_amd64": {"goarch": "amd64", "goos": "linux"},
    "rules_rocm_go_arm64": {"goarch": "arm64", "goos": "linux"},
    "rules_rocm_go": {},
}

_no_toolchains = repository_rule(implementation = lambda ctx: ctx.file("BUILD.bazel", 'filegroup(name = "none")'))

# buildifier: disable=unnamed-macro
def use_registered_sdk():
    """Leaves go_tool to the SDK that a WORKSPACE registers, since go_register_toolchains refuses to follow another."""
    for name in SDKS:
        _no_toolchains(name = name + "_toolchains")

def _go_tools_impl(ctx):
    # Each comes with `<name>_toolchains`, which go_tool uses. Only the one that builds is downloaded.
    for name, platform in SDKS.items():
        go_download_sdk(name = name, version = GO_VERSION, register_toolchains = False, **platform)
    repositories = {line.partition(" ")[0]: name for name, line in GO_MODULES.items()}
    for name, line in GO_MODULES.items():
        go_module(name = name, go = "@rules_rocm_go//:bin/go", line = line, repositories = repositories)
    return ctx.extension_metadata(reproducible = True)

go_tools = module_extension(implementation = _go_tools_impl)
