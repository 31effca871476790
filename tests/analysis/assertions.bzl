"""Analysis tests whose expectations are attributes, so that the cases are data in a BUILD file."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")

def _actions_test_impl(ctx):
    env = analysistest.begin(ctx)
    target = analysistest.target_under_test(env)
    commands = {}
    for action in analysistest.target_actions(env):
        if not action.mnemonic.startswith("Rocm"):
            continue
        commands.setdefault(action.mnemonic, []).append(" ".join(action.argv) + " ")
        asserts.true(env, action.argv[0] in [file.path for file in action.inputs.to_list()], "undeclared " + action.argv[0])
        for name in ctx.attr.unread:
            asserts.equals(env, [], [file.path for file in action.inputs.to_list() if name in file.path])
        for text in action.argv + action.env.values():
            absolute = text.startswith("/") or "=/" in text or ":/" in text
            asserts.false(env, absolute, "%s holds the absolute path %s" % (action.mnemonic, text))

    if ctx.attr.counts:
        asserts.equals(env, ctx.attr.counts, {mnemonic: str(len(each)) for mnemonic, each in commands.items()})
    for mnemonic, fragments in ctx.attr.commands.items():
        for fragment in fragments:
            found = [command for command in commands[mnemonic] if fragment + " " in command]
            asserts.true(env, found, "no %r in %s" % (fragment, commands[mnemonic]))
    if ctx.attr.outputs:
        asserts.equals(env, ctx.attr.outputs, [file.basename for file in target[DefaultInfo].files.to_list()])
    for group, count in ctx.attr.output_groups.items():
        asserts.equals(env, int(count), len(target[OutputGroupInfo][group].to_list()), group)
    return analysistest.end(env)

_ACTIONS_ATTRS = {
    "commands": attr.string_list_dict(doc = "By mnemonic, text that some command line holds."),
    "counts": attr.string_dict(doc = "By mnemonic, the number of actions."),
    "output_groups": attr.string_dict(doc = "By output group, the number of files."),
    "outputs": attr.string_list(doc = "The base names of the default outputs."),
    "unread": attr.string_list(doc = "Text that the path of no action's input holds."),
}

actions_test = analysistest.make(_actions_test_impl, attrs = _ACTIONS_ATTRS)

gfx90a_flag_test = analysistest.make(
    _actions_test_impl,
    attrs = _ACTIONS_ATTRS,
    config_settings = {str(Label("//rules:targets")): ["gfx90a"]},
)

def _failure_test_impl(ctx):
    env = analysistest.begin(ctx)
    asserts.expect_failure(env, ctx.attr.message)
    return analysistest.end(env)

_failure_test = analysistest.make(_failure_test_impl, attrs = {"message": attr.string()}, expect_failure = True)

def refusal_test(name, rule, message, **attributes):
    """Declares a target of `rule`, and a test that it fails with `message`."""
    rule(name = name + "_subject", tags = ["manual"], **attributes)
    _failure_test(name = name, size = "small", message = message, target_under_test = name + "_subject")

def subject(name, rule, **attributes):
    """Declares a target that is analysed and never built, so its sources need not exist."""
    rule(name = name, tags = ["manual"], **attributes)
