"""The project's go_test, which Gazelle writes in place of rules_go's."""

load("@io_bazel_rules_go//go:def.bzl", _go_test = "go_test")

def go_test(name, built = {}, data = [], **attributes):
    """Declares a Go test. LLVM and the outside data come with package testenv.

    Args:
        name: The test's name.
        built: For each name that the test gives testenv.Built, the label of one file or folder.
        data: More files for the test.
        **attributes: Those of rules_go's go_test.
    """
    _go_test(
        name = name,
        data = data + built.values(),
        env = {"RULES_ROCM_" + key: "$(rlocationpath %s)" % label for key, label in built.items()},
        **attributes
    )
