"""The actions that run LLVM.

`kernelgen create-library` passes the same flags, so that it gives the same bytes.
"""

load(":toolchain.bzl", "TOOLCHAIN_TYPE", "rocm_tools")

visibility("//rules/...")

def _run(ctx, tool, args, output, inputs, mnemonic, message):
    tools = rocm_tools(ctx)
    action = dict(
        inputs = inputs,
        outputs = [output],
        tools = depset([tool], transitive = [tools.shared_libraries]),
        env = tools.env,
        mnemonic = mnemonic,
        progress_message = message + " %{output}",
        toolchain = TOOLCHAIN_TYPE,
    )
    if "%" in output.path:
        # LLVM replaces each % in an output's path with a random digit, so the shell opens the file.
        ctx.actions.run_shell(command = '"${@:2}" -o - >"$1"', arguments = [output.path, tool.path, args], **action)
    else:
        ctx.actions.run(executable = tool, arguments = [args.add("-o", output)], **action)
    return output

def _operand(file):
    """Spells a path so that it is not taken for a flag or for a file of arguments."""
    return "./" + file.path if file.path[0] in "-@" else file

def compile_hip(ctx, target, source, name, unit_id, flags, headers = depset()):
    """Compiles HIP to assembly, which unlike clang's device-only object can be linked with others.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        source: The HIP file.
        name: The name of the output.
        unit_id: Text that no other file of the same code object has. Clang's default holds the path.
        flags: More flags for clang.
        headers: A depset of the files that the source may include.

    Returns:
        The assembly file.
    """
    args = ctx.actions.args()
    args.add_all(["-x", "hip", "--offload-arch=" + target.id, "--offload-device-only", "--no-gpu-bundle-output"])
    args.add_all(["--no-default-config", "-no-canonical-prefixes", "-std=c++17", "-O3", "-S"])
    args.add(target.code_object_version, format = "-mcode-object-version=%s")
    args.add(unit_id, format = "-cuid=%s")
    args.add_all(flags)
    args.add(_operand(source))
    inputs = depset([source], transitive = [headers])
    return _run(ctx, rocm_tools(ctx).compiler, args, ctx.actions.declare_file(name), inputs, "RocmCompile", "Compiling")

def assemble(ctx, target, source, name, flags = [], headers = depset()):
    """Assembles one file.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        source: The assembly file.
        name: The name of the output.
        flags: More flags for llvm-mc.
        headers: A depset of the files that the source may include.

    Returns:
        The relocatable object.
    """
    args = ctx.actions.args()
    args.add_all(["-triple=amdgcn-amd-amdhsa", "-mcpu=" + target.processor, "-filetype=obj"])
    if target.features:
        args.add("-mattr=" + ",".join(target.features))
    args.add(target.code_object_version, format = "--amdhsa-code-object-version=%s")
    args.add_all(flags)
    args.add(_operand(source))
    inputs = depset([source], transitive = [headers])
    return _run(ctx, rocm_tools(ctx).assembler, args, ctx.actions.declare_file(name), inputs, "RocmAssemble", "Assembling")

def build_generated_hip(ctx, target, source, folder):
    """Compiles and assembles the generator's HIP, which includes no header.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        source: A HIP file whose base name no other file of the code object has.
        folder: Where to put the outputs.

    Returns:
        The relocatable object.
    """
    unit = source.basename.removesuffix(".hip")
    stem = folder + "/" + unit
    assembly = compile_hip(ctx, target, source, stem + ".s", unit, ["-nogpuinc", "-nogpulib", "-nostdinc"])
    return assemble(ctx, target, assembly, stem + ".o")

def link(ctx, objects, name, on_demand = ()):
    """Links objects, in their order, into a code object.

    Args:
        ctx: The rule's context.
        objects: A list of relocatable objects.
        name: The name of the output.
        on_demand: Objects to link only if they define a symbol that the others refer to.

    Returns:
        The code object.
    """
    args = ctx.actions.args()

    # The HIP runtime would report a missing symbol only when it loads the file.
    args.add_all(["-shared", "--threads=1", "--no-undefined"])
    args.add_all(objects)
    args.add_all("--start-lib", on_demand, terminate_with = "--end-lib")
    inputs = list(objects) + list(on_demand)
    return _run(ctx, rocm_tools(ctx).linker, args, ctx.actions.declare_file(name), inputs, "RocmLink", "Linking")
