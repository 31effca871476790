"""Stardoc's renderer. The stardoc() macro would need rules_java, which the stand-in registry lacks."""

_RENDERER = """\
#!/bin/sh
exec '{java}' -XX:TieredStopAtLevel=1 -jar '{jar}' "$@"
"""

def _stardoc_renderer_impl(ctx):
    ctx.getenv("RULES_ROCM_CACHE")  # so that another cache folder fetches again
    installed = ctx.execute([Label("//:tools/setup/stardoc.sh")])
    if installed.return_code:
        fail(installed.stderr)
    java_home = ctx.getenv("JAVA_HOME")
    ctx.file("renderer", _RENDERER.format(jar = installed.stdout.strip(), java = java_home + "/bin/java" if java_home else "java"))
    ctx.file("BUILD.bazel", 'exports_files(["renderer"])')

stardoc_renderer = repository_rule(
    doc = "Holds the program `renderer`, which runs on the Java of JAVA_HOME. bazelw sets that to Bazel's own.",
    implementation = _stardoc_renderer_impl,
    local = True,
)
