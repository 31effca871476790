"""Set-up for WORKSPACE builds, on Bazel 7. Declare rules_go and Gazelle before loading this file."""

load("@bazel_gazelle//:deps.bzl", "go_repository")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("//rules/private:go_modules.bzl", "GO_MODULES")
load("//rules/private:sdk_repository.bzl", "rocm_archives_repository", "rocm_local_repository")
load("//tools/go:repositories.bzl", "use_registered_sdk")

def rules_rocm_dependencies():
    """Declares the Go modules that the rules need, unless they are declared. Call it before `go_rules_dependencies`."""
    use_registered_sdk()
    for name, line in GO_MODULES.items():
        importpath, version, sum = line.split(" ")
        maybe(go_repository, name = name, importpath = importpath, sum = sum, version = version)

# buildifier: disable=unnamed-macro
def rocm_register_toolchain(**attributes):
    """Makes and registers the ROCm toolchain, as the `rocm` module extension does.

    Args:
        **attributes: Those of `rocm.archives` if `archives` is among them, else those of `rocm.local`.
    """
    repository = rocm_archives_repository if "archives" in attributes else rocm_local_repository
    repository(name = "rocm_sdk", **attributes)
    native.register_toolchains(str(Label("//rules/private:sdk_toolchain")))
