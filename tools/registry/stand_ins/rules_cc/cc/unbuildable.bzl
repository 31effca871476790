"""Rules that let packages with C++ targets load, and fail if one is built."""

ADVICE = "there are no C++ rules for this Bazel in the stand-in registry: run bazelw with USE_BAZEL_VERSION=7.7.1"

# It fails in an action, since Bazel's own tools have C++ targets that are analysed and never built.
def _unbuildable_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.run_shell(command = 'echo "$1" >&2; exit 1', arguments = [ADVICE], outputs = [output])
    return [DefaultInfo(executable = output)]

_unbuildable = rule(implementation = _unbuildable_impl, executable = True)
_unbuildable_test = rule(implementation = _unbuildable_impl, test = True)

def unbuildable(name, tags = None, testonly = None, visibility = None, **_kwargs):
    _unbuildable(name = name, tags = tags, testonly = testonly, visibility = visibility)

def unbuildable_test(name, tags = None, visibility = None, **_kwargs):
    _unbuildable_test(name = name, tags = tags, visibility = visibility)
