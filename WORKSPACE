# For Bazel 7 with --noenable_bzlmod. A WORKSPACE that uses the rules has the same lines, after an
# http_archive named rules_rocm.
workspace(name = "rules_rocm")

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")

http_archive(
    name = "io_bazel_rules_go",
    integrity = "sha256-aK9Uy5f73uXl6P6NIQ0VpRj51iq/1xYgw+r/Oyal/4Y=",
    url = "https://github.com/bazel-contrib/rules_go/releases/download/v0.59.0/rules_go-v0.59.0.zip",
)

http_archive(
    name = "bazel_gazelle",
    integrity = "sha256-Z1EU2LQz0Kn1TYEXGDO+luvEETEVZkt5Hm8gTVjpNEY=",
    url = "https://github.com/bazel-contrib/bazel-gazelle/releases/download/v0.47.0/bazel-gazelle-v0.47.0.tar.gz",
)

load("@rules_rocm//rules:repositories.bzl", "rocm_register_toolchain", "rules_rocm_dependencies")

# First, since rules_go would declare an older golang.org/x/sys than go.mod asks for.
rules_rocm_dependencies()

rocm_register_toolchain()

load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")

go_rules_dependencies()

go_register_toolchains(version = "host")

load("@bazel_gazelle//:deps.bzl", "gazelle_dependencies")

gazelle_dependencies()
