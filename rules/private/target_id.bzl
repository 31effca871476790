"""AMDGPU target IDs, such as gfx942:xnack-, and the build setting that lists them."""

visibility(["//rules/...", "//tests/..."])

TargetsInfo = provider(
    "What `@rules_rocm//rules:targets` gives: the GPU targets that the command line asks for.",
    fields = {"targets": "List of structs, each with `id`, such as `gfx942:xnack-`, and `processor`."},
)

# Those for which kernelgen builds. A test holds this list to its table.
SUPPORTED_PROCESSORS = [
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1030",
    "gfx1031",
    "gfx1032",
    "gfx1033",
    "gfx1034",
    "gfx1035",
    "gfx1036",
    "gfx1100",
    "gfx1101",
    "gfx1102",
    "gfx1103",
    "gfx1150",
    "gfx1151",
    "gfx1200",
    "gfx1201",
    "gfx9-4-generic",
    "gfx10-3-generic",
    "gfx11-generic",
    "gfx12-generic",
]

# Those that have a setting for `select`. HIP of your own builds for any that clang knows.
KNOWN_PROCESSORS = SUPPORTED_PROCESSORS + ["gfx900", "gfx906", "gfx908"]

_FEATURES = ["sramecc", "xnack"]

def _is_processor(text):
    if text.endswith("-generic"):
        text = text.replace("-", "")
    return len(text) > 3 and text.startswith("gfx") and text[3].isdigit() and text.islower() and text.isalnum()

def parse_target_id(text):
    """Parses a target ID.

    Args:
        text: A processor, followed by any of :sramecc+, :sramecc-, :xnack+ and :xnack-.

    Returns:
        A struct: `id` (the canonical spelling), `processor`, `features` (as LLVM spells them,
        such as `-xnack`), `file_name` (the ID without colons) and `code_object_version`.
    """
    parts = text.split(":")
    processor = parts[0]
    if not _is_processor(processor):
        fail("GPU target %r: expected a processor such as gfx942" % text)
    signs = {}
    for part in parts[1:]:
        feature, sign = part[:-1], part[-1:]
        if feature not in _FEATURES or sign not in ("+", "-"):
            fail("GPU target %r: %r is not one of sramecc+, sramecc-, xnack+ and xnack-" % (text, part))
        if feature in signs:
            fail("GPU target %r: %s is set twice" % (text, feature))
        signs[feature] = sign
    features = sorted(signs)
    canonical = ":".join([processor] + [feature + signs[feature] for feature in features])
    return struct(
        id = canonical,
        processor = processor,
        features = tuple([signs[feature] + feature for feature in features]),
        file_name = canonical.replace(":", "-"),
        # Objects of different versions do not link together, and LLVM's default moves. Generic targets came with 6.
        code_object_version = 6 if processor.endswith("-generic") else 5,
    )

def _parse_all(texts):
    by_id = {target.id: target for target in [parse_target_id(text) for text in texts]}
    return [by_id[id] for id in sorted(by_id)]

targets_flag = rule(
    implementation = lambda ctx: [TargetsInfo(targets = _parse_all(ctx.build_setting_value))],
    build_setting = config.string_list(flag = True),
)

TARGET_ATTRS = {
    "targets": attr.string_list(
        doc = "GPU target IDs, such as `gfx942`, `gfx942:xnack-` or `gfx11-generic`. Defaults to `--@rules_rocm//rules:targets`.",
    ),
    "_targets": attr.label(default = "//rules:targets", providers = [TargetsInfo]),
}

def flag_targets(ctx):
    """Returns the targets of the build flag, for a rule with TARGET_ATTRS."""
    return ctx.attr._targets[TargetsInfo].targets

def requested_targets(ctx, default = []):
    """Chooses a rule's GPU targets: its own, else the flag's, else the default.

    Args:
        ctx: The context of a rule with TARGET_ATTRS.
        default: Target IDs, as text.

    Returns:
        A sorted list of parsed target IDs, never empty.
    """
    targets = _parse_all(ctx.attr.targets) or flag_targets(ctx) or _parse_all(default)
    if not targets:
        fail('no GPU target: set targets = ["gfx942"], or build with --@rules_rocm//rules:targets=gfx942')
    return targets
