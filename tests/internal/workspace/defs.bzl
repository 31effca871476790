"""A go_test that starts Bazel servers of its own."""

load("//internal/testenv:defs.bzl", "go_test")

_PROGRAMS = {
    "BAZELW": "//:bazelw",
    "KERNELCHECK": "//simulator/cmd/kernelcheck",
    "KERNELGEN": "//generator/cmd/kernelgen",
}

_NETWORK_SETTINGS = ["GOPROXY", "SSL_CERT_DIR", "SSL_CERT_FILE", "http_proxy", "https_proxy", "no_proxy"]

def workspace_test(name, built = {}, data = [], tags = [], **attributes):
    """Declares a go_test with what package workspace needs."""
    go_test(
        name = name,
        built = built | _PROGRAMS,
        data = data + ["//:setup_files", "//rules:files"],
        # The inner bazelw shares the outer one's cache folder, and installs there what it lacks.
        env_inherit = ["HOME", "PATH", "RULES_ROCM_CACHE", "RULES_ROCM_HIP", "RULES_ROCM_LLVM"] + _NETWORK_SETTINGS,
        tags = tags + ["no-remote", "no-sandbox"],
        **attributes
    )
