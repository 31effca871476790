"""The rocm_library rule."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc:find_cc_toolchain.bzl", "find_cc_toolchain", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":hip.bzl", "hip_flags", "hip_inputs", "system_includes")
load(":llvm_actions.bzl", "BUNDLE_ATTRS", "COMPILE_ATTRS", "bundle", "compile_device", "compile_host", "hip_unit")
load(":paths.bzl", "HOST", "repository_roots", "source_folder")
load(":target_id.bzl", "TARGET_ATTRS", "requested_targets")
load(":toolchain.bzl", "ROCM_TOOLCHAINS")

visibility("//rules/...")

_SOURCES = ["hip", "cu", "cc", "cpp", "cxx"]
_HEADERS = ["h", "hh", "hpp", "hxx", "cuh", "inc", "inl", "ipp"]

# These need outputs or inputs that only Bazel's own C++ actions have.
_UNSUPPORTED_FEATURES = ["coverage", "header_modules", "layering_check", "module_maps", "thin_lto"]

# GCC's toolchains pass these, and clang refuses them.
_GCC_ONLY_FLAGS = ["-fno-canonical-system-headers", "-pass-exit-codes"]

def _own_context(ctx):
    """Returns what this library adds to the compilation of those that depend on it."""
    folders = []
    for folder in ctx.attr.includes:
        relative = paths.normalize(paths.join(ctx.label.package, folder))
        if relative.split("/")[0] in ["", ".."]:
            fail("includes has %r, which is outside the repository" % folder)
        folders += [paths.normalize(paths.join(root, relative)) for root in repository_roots(ctx)]
    return cc_common.create_compilation_context(
        defines = depset(ctx.attr.defines),
        headers = depset(ctx.files.hdrs + [file for file in ctx.files.srcs if file.extension in _HEADERS]),
        quote_includes = depset(repository_roots(ctx)),
        system_includes = depset(folders),
    )

def _cc_flags(ctx, toolchain, features, context):
    """Returns the flags with which the C++ toolchain would compile a source of this library, made fit for clang."""
    variables = cc_common.create_compile_variables(
        cc_toolchain = toolchain,
        feature_configuration = features,
        include_directories = context.includes,
        preprocessor_defines = depset(ctx.attr.local_defines, transitive = [context.defines]),
        quote_include_directories = context.quote_includes,
        system_include_directories = system_includes(context),
        use_pic = True,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
    )
    flags = cc_common.get_memory_inefficient_command_line(
        action_name = ACTION_NAMES.cpp_compile,
        feature_configuration = features,
        variables = variables,
    )
    flags = [flag for flag in flags if flag not in _GCC_ONLY_FLAGS]

    # Clang would take the C++ library of the newest GCC on the machine, which need not be the one that links.
    if toolchain.compiler == "gcc":
        flags += ["-stdlib++-isystem" + folder for folder in toolchain.built_in_include_directories if "/c++/" in folder]
    return flags + ["-Wno-unknown-warning-option", "-Wno-unused-command-line-argument"] + ctx.attr.copts

def _compile(ctx, toolchain, features, context):
    """Returns a host object for each source, which holds its device code, and all the code objects."""
    sources = [file for file in ctx.files.srcs if file.extension in _SOURCES]
    if not sources:
        return [], []
    targets = requested_targets(ctx)
    flags = _cc_flags(ctx, toolchain, features, context)
    inputs = depset(transitive = [hip_inputs(ctx), toolchain.all_files])
    objects, code_objects = [], []
    for source in sources:
        unit = hip_unit(source, "%s %s" % (ctx.label, source.short_path), inputs, context.headers)
        by_target = {
            target.id: compile_device(ctx, target, unit, source_folder(ctx, target, source) + ".co", hip_flags(ctx, target) + flags)
            for target in targets
        }
        stem = source_folder(ctx, HOST, source)
        device_code = bundle(ctx, by_target, stem + ".hipfb")
        objects.append(compile_host(ctx, targets, unit, device_code, stem + ".o", hip_flags(ctx) + flags + ctx.attr.host_copts))
        code_objects += by_target.values()
    return objects, code_objects

def _rocm_library_impl(ctx):
    toolchain = find_cc_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + _UNSUPPORTED_FEATURES,
    )
    deps = ctx.attr.deps + [ctx.attr._runtime]
    context = cc_common.merge_compilation_contexts(
        compilation_contexts = [_own_context(ctx)] + [dep[CcInfo].compilation_context for dep in deps],
    )
    objects, code_objects = _compile(ctx, toolchain, features, context)

    # Position-independent objects serve every kind of link, so each source is compiled once.
    linking_context, linked = cc_common.create_linking_context_from_compilation_outputs(
        name = ctx.label.name,
        actions = ctx.actions,
        alwayslink = ctx.attr.alwayslink,
        cc_toolchain = toolchain,
        compilation_outputs = cc_common.create_compilation_outputs(objects = depset(objects), pic_objects = depset(objects)),
        disallow_dynamic_library = True,
        feature_configuration = features,
        linking_contexts = [dep[CcInfo].linking_context for dep in deps],
        user_link_flags = ctx.attr.linkopts,
    )
    library = linked.library_to_link
    archives = [file for file in [library.static_library, library.pic_static_library] if file] if library else []
    runfiles = ctx.runfiles(ctx.files.data).merge_all([dep[DefaultInfo].default_runfiles for dep in deps + ctx.attr.data])
    return [
        CcInfo(compilation_context = context, linking_context = linking_context),
        DefaultInfo(files = depset(archives), runfiles = runfiles),
        OutputGroupInfo(code_objects = code_objects, objects = objects),
    ]

rocm_library = rule(
    doc = """Compiles HIP, for the host and each GPU target, into a library that C++ rules depend on. [hip.md](hip.md) is the guide.

The toolchain's clang compiles with the C++ toolchain's flags. The library gives `CcInfo`, and brings the HIP runtime with it.
The output group `code_objects` holds the device code of each source and target, and `objects` the host objects.
""",
    implementation = _rocm_library_impl,
    attrs = {
        "alwayslink": attr.bool(doc = "Link every source into a program, even one to which nothing refers."),
        "copts": attr.string_list(doc = "More flags for host and device code, one argument each."),
        "data": attr.label_list(doc = "Files that the library needs at run time.", allow_files = True),
        "defines": attr.string_list(doc = "Macros for this library and all that depend on it, as `NAME` or `NAME=VALUE`."),
        "deps": attr.label_list(doc = "Other libraries, of HIP or C++.", providers = [CcInfo]),
        "hdrs": attr.label_list(doc = "Headers for this library and those that depend on it.", allow_files = True),
        "host_copts": attr.string_list(doc = "More flags for host code alone."),
        "includes": attr.string_list(doc = "Folders, from this package, that this library and all that depend on it search for headers."),
        "linkopts": attr.string_list(doc = "More flags for the link of a program, one argument each."),
        "local_defines": attr.string_list(doc = "Macros for this library alone."),
        "srcs": attr.label_list(
            doc = "Sources and private headers. Each `.hip`, `.cu`, `.cc`, `.cpp` and `.cxx` file is compiled as HIP.",
            allow_files = ["." + extension for extension in _SOURCES + _HEADERS],
        ),
        "_runtime": attr.label(default = ":hip_runtime_if_any"),
    } | BUNDLE_ATTRS | COMPILE_ATTRS | TARGET_ATTRS,
    fragments = ["cpp"],
    provides = [CcInfo],
    toolchains = ROCM_TOOLCHAINS + use_cc_toolchain(),
)
