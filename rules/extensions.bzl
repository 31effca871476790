"""The module extension that chooses the ROCm toolchain."""

load("//rules/private:sdk_repository.bzl", "ARCHIVES_ATTRS", "LOCAL_ATTRS", "rocm_archives_repository", "rocm_local_repository")

def _rocm_impl(ctx):
    root = ctx.modules[0]
    local = root.tags.local if root.is_root else []
    archives = root.tags.archives if root.is_root else []
    if len(local) + len(archives) > 1:
        fail("use rocm.local or rocm.archives once, not:", *(local + archives))
    if archives:
        rocm_archives_repository(name = "rocm_sdk", **{name: getattr(archives[0], name) for name in ARCHIVES_ATTRS})
    else:
        rocm_local_repository(name = "rocm_sdk", path = local[0].path if local else "")
    return ctx.extension_metadata(reproducible = True)

rocm = module_extension(
    doc = """Chooses the ROCm toolchain, which `rules_rocm` registers.

Only the root module's tag counts. With no tag, it acts as `rocm.local()`.
""",
    implementation = _rocm_impl,
    tag_classes = {
        "archives": tag_class(doc = "Downloads checksummed archives of ROCm or LLVM.", attrs = ARCHIVES_ATTRS),
        "local": tag_class(doc = "Uses a ROCm or LLVM install on this machine.", attrs = LOCAL_ATTRS),
    },
)
