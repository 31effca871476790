"""A Go module that our own SDK fetches. Gazelle's go_repository runs the root module's Go, which refuses a module newer than itself."""

_PLATFORMS = [(goos, goarch) for goos in ["darwin", "linux", "windows"] for goarch in ["amd64", "arm64"]]

_BUILD = """\
load("@io_bazel_rules_go//go:def.bzl", "go_library")

go_library(
    name = {name},
    srcs = {srcs},
    importmap = {importmap},
    importpath = {importpath},
    visibility = ["//visibility:public"],
    deps = {deps},
)
"""

def _go(ctx, arguments, **environment):
    environment |= {"GO111MODULE": "on", "GOFLAGS": "-modcacherw", "GOROOT": "", "GOTOOLCHAIN": "local", "GOWORK": "off"}
    result = ctx.execute([ctx.path(ctx.attr.go)] + arguments, environment = environment)
    if result.return_code:
        fail("go %s failed:\n%s%s" % (" ".join(arguments), result.stdout, result.stderr))
    return result.stdout

def _target_name(import_path):
    """Returns the name that Gazelle gives a package's library."""
    parts = import_path.split("/")
    is_major_version = parts[-1][0] == "v" and parts[-1][1:].isdigit()
    return parts[-2 if is_major_version else -1].replace(".", "_")

def _labels(ctx, import_paths):
    """Returns the labels of those packages that are in one of our modules."""
    return [
        "@%s//%s:%s" % (repository, path[len(module) + 1:], _target_name(path))
        for path in import_paths
        for module, repository in ctx.attr.repositories.items()
        if (path + "/").startswith(module + "/")
    ]

def _packages(ctx):
    """Returns, by import path, the files and imports that a package has on any of the platforms."""
    template = '{{.ImportPath}}:{{join .GoFiles " "}} {{join .SFiles " "}} {{join .HFiles " "}}:{{join .Imports " "}}'
    packages = {}
    for goos, goarch in _PLATFORMS:
        for line in _go(ctx, ["list", "-e", "-f", template, "./..."], CGO_ENABLED = "0", GOARCH = goarch, GOOS = goos, GOPROXY = "off").splitlines():
            path, files, imports = line.split(":")
            package = packages.setdefault(path, struct(files = {}, imports = {}))
            package.files.update({name: None for name in files.split(" ") if name})
            package.imports.update({name: None for name in imports.split(" ")})
    return packages

def _go_module_impl(ctx):
    module, version, checksum = ctx.attr.line.split(" ")
    cache = {} if ctx.getenv("GO_REPOSITORY_USE_HOST_CACHE") == "1" else {"GOMODCACHE": str(ctx.path("_cache"))}
    download = json.decode(_go(ctx, ["mod", "download", "-json", "%s@%s" % (module, version)], GOSUMDB = "off", **cache))
    if download["Sum"] != checksum:
        fail("%s %s has the checksum %s, not %s" % (module, version, download["Sum"], checksum))
    ctx.extract(download["Zip"], stripPrefix = "%s@%s" % (module, version), watch_archive = "no")
    ctx.delete("_cache")

    # Without its requirements, listing the packages downloads nothing.
    ctx.delete("go.mod")
    ctx.file("go.mod", "module %s\n" % module, executable = False)
    for path, package in _packages(ctx).items():
        ctx.file("./%s/BUILD.bazel" % path[len(module) + 1:], executable = False, content = _BUILD.format(
            name = repr(_target_name(path)),
            srcs = sorted(package.files),
            # So that a program can link our public packages beside its own version of the module.
            importmap = repr("rules_rocm/vendor/" + path),
            importpath = repr(path),
            deps = _labels(ctx, sorted(package.imports)),
        ))

go_module = repository_rule(
    implementation = _go_module_impl,
    attrs = {
        "go": attr.label(doc = "The go command."),
        "line": attr.string(doc = "The module's line of go.sum."),
        "repositories": attr.string_dict(doc = "By module path, the repositories that it may import."),
    },
)
