"""Settings for `select`, which follow the flags that list GPU targets."""

load(":target_id.bzl", "TargetsInfo")

visibility("//rules/...")

def _lists_processor_impl(ctx):
    found = [target for target in ctx.attr.flag[TargetsInfo].targets if ctx.attr.processor in ["", target.processor]]
    return [config_common.FeatureFlagInfo(value = str(bool(found)))]

_lists_processor = rule(
    implementation = _lists_processor_impl,
    attrs = {
        "flag": attr.label(providers = [TargetsInfo]),
        "processor": attr.string(),
    },
)

def target_setting(name, flag, processor = ""):
    """Declares a config_setting that matches if a flag lists a processor, with any features.

    Args:
        name: The setting's name.
        flag: A targets_flag.
        processor: Empty for any.
    """
    _lists_processor(name = "_" + name, flag = flag, processor = processor, visibility = ["//visibility:private"])
    native.config_setting(name = name, flag_values = {":_" + name: "True"})
