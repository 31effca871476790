"""A go_test that starts Bazel servers of its own."""

load("@io_bazel_rules_go//go:def.bzl", "go_test")

_PROGRAMS = {
    "BAZELW": "//:bazelw",
    "KERNELCHECK": "//simulator/cmd/kernelcheck",
    "KERNELGEN": "//generator/cmd/kernelgen",
}

def workspace_test(name, data = [], env = {}, tags = [], **attributes):
    """Declares a go_test with what package workspace needs."""
    go_test(
        name = name,
        data = data + _PROGRAMS.values() + ["//:setup_files", "//rules:files"],
        env = env | {"RULES_ROCM_" + key: "$(rlocationpath %s)" % label for key, label in _PROGRAMS.items()},
        # The inner bazelw shares the outer one's cache folder, and installs there what it lacks.
        env_inherit = ["HOME", "PATH", "RULES_ROCM_CACHE", "RULES_ROCM_LLVM"],
        tags = tags + ["no-remote", "no-sandbox"],
        **attributes
    )
