"""The actions that run the generator."""

visibility("//rules/...")

KERNELGEN_ATTRS = {
    "_kernelgen": attr.label(default = "//generator/cmd/kernelgen", executable = True, cfg = "exec"),
}

def kernelgen_args(ctx):
    """Returns an empty argument list for run_kernelgen, which moves into a file when it is long."""
    return ctx.actions.args().use_param_file("@%s").set_param_file_format("multiline")

def target_args(ctx, target):
    """Returns kernelgen_args that start with a GPU target."""
    return kernelgen_args(ctx).add(target.id, format = "--target=%s")

def run_kernelgen(ctx, verb, args, inputs, outputs, message, execution_requirements = {}):
    """Runs one verb of the generator, under the mnemonic Rocm<Verb>."""
    ctx.actions.run(
        executable = ctx.executable._kernelgen,
        arguments = [verb, args],
        inputs = inputs,
        outputs = outputs,
        execution_requirements = execution_requirements,
        mnemonic = "Rocm" + verb.title().replace("-", ""),
        progress_message = message,
        toolchain = None,
    )

def run_in_worker(ctx, verb, args, inputs, outputs, message):
    """Is run_kernelgen, but lets Bazel keep the process, which saves starting it and lets it skip unchanged inputs."""
    args.use_param_file("@%s", use_always = True)

    # Bazel leaves a multiplex worker running when a build is interrupted, and it could then overwrite the next build's outputs.
    as_worker = {"requires-worker-protocol": "json", "supports-workers": "1"}
    run_kernelgen(ctx, verb, args, inputs, outputs, message, as_worker)
