"""The actions that run LLVM.

`kernelgen create-library` passes the same flags, so that it gives the same bytes.
"""

load(":toolchain.bzl", "TOOLCHAIN_TYPE", "rocm_tools")

visibility("//rules/...")

ASSEMBLE_ATTRS = {"_assemble": attr.label(default = ":assemble.sh", allow_single_file = True)}
COMPILE_ATTRS = {"_compile": attr.label(default = ":compile.sh", allow_single_file = True)}
BUNDLE_ATTRS = {"_bundle": attr.label(default = ":bundle.sh", allow_single_file = True)}

def _action(ctx, tool, inputs, mnemonic, message):
    """Returns what the actions that run LLVM have in common."""
    tools = rocm_tools(ctx)
    return dict(
        inputs = inputs,
        tools = depset([tool], transitive = [tools.shared_libraries]),
        env = tools.env,
        mnemonic = mnemonic,
        progress_message = message + " %{output}",
        toolchain = TOOLCHAIN_TYPE,
    )

def _run(ctx, tool, args, output, inputs, mnemonic, message):
    action = _action(ctx, tool, inputs, mnemonic, message)
    if "%" in output.path:
        # LLVM replaces each % in an output's path with a random digit, so the shell opens the file.
        ctx.actions.run_shell(command = '"${@:2}" -o - >"$1"', arguments = [output.path, tool.path, args], outputs = [output], **action)
    else:
        ctx.actions.run(executable = tool, arguments = [args.add("-o", output)], outputs = [output], **action)
    return output

def _path_unless_folder(file):
    return None if file.is_directory else file.path

def _compile(ctx, unit, args, name, mnemonic, inputs = []):
    """Runs clang on a unit. The action depends on only those of its headers that it includes."""
    compiler, output = rocm_tools(ctx).compiler, ctx.actions.declare_file(name)
    args.add(_operand(unit.source))
    inputs = depset([unit.source] + inputs, transitive = [unit.inputs, unit.headers])
    if not unit.headers:
        return _run(ctx, compiler, args, output, inputs, mnemonic, "Compiling")

    headers = ctx.actions.args().use_param_file("%s", use_always = True).set_param_file_format("multiline")
    headers.add_all(unit.headers, map_each = _path_unless_folder, expand_directories = False)
    unread = ctx.actions.declare_file(name + ".unread")
    ctx.actions.run(
        executable = ctx.file._compile,
        arguments = [output.path, headers, unread.path, compiler.path, args],
        outputs = [output, unread],
        unused_inputs_list = unread,
        **_action(ctx, compiler, inputs, mnemonic, "Compiling")
    )
    return output

def _operand(file):
    """Spells a path so that it is not taken for a flag or for a file of arguments."""
    return "./" + file.path if file.path[0] in "-@" else file

def hip_unit(source, id, inputs = depset(), headers = depset()):
    """Describes a HIP file to compile.

    Args:
        source: The file.
        id: Text that no other file of the same code object or program has. Clang's default holds the absolute path.
        inputs: A depset of the toolchain's files that clang reads.
        headers: A depset of the files that the source may include. With any, the rule needs COMPILE_ATTRS.

    Returns:
        A struct of the same.
    """
    return struct(source = source, id = id, inputs = inputs, headers = headers)

def _hip_args(ctx, unit, targets):
    args = ctx.actions.args().add("-x", "hip")
    args.add_all([target.id for target in targets], format_each = "--offload-arch=%s")
    args.add_all(["--no-default-config", "-no-canonical-prefixes"])
    args.add(max([target.code_object_version for target in targets]), format = "-mcode-object-version=%s")
    return args.add(unit.id, format = "-cuid=%s")

_DEVICE_ONLY = ["--offload-device-only", "--no-gpu-bundle-output", "-O3"]

# The bundle is ours to make, and debug information must not hold the folder of the build.
_LIBRARY_FLAGS = ["--no-offload-new-driver", "-ffile-compilation-dir=.", "-c"]

# The host's checks call into libraries that a GPU lacks.
_NO_HOST_CHECKS = ["-U_FORTIFY_SOURCE", "-fno-sanitize=all"]

def compile_hip(ctx, target, unit, name, flags):
    """Compiles a hip_unit to assembly, which unlike clang's device-only object can be linked with others."""
    args = _hip_args(ctx, unit, [target]).add_all(_DEVICE_ONLY + ["-std=c++17", "-S"] + flags)
    return _compile(ctx, unit, args, name, "RocmCompile")

def compile_device(ctx, target, unit, name, flags):
    """Compiles the device code of a hip_unit into a whole code object."""
    lld = rocm_tools(ctx).lld
    args = _hip_args(ctx, unit, [target]).add_all(_DEVICE_ONLY + _LIBRARY_FLAGS).add("-B", lld.dirname).add_all(flags + _NO_HOST_CHECKS)
    return _compile(ctx, unit, args, name, "RocmCompileDevice", inputs = [lld])

def compile_host(ctx, targets, unit, device_code, name, flags):
    """Compiles the host code of a hip_unit into an object that holds and registers the bundle `device_code`."""
    args = _hip_args(ctx, unit, targets).add_all(["--offload-host-only"] + _LIBRARY_FLAGS + flags)
    args.add_all(["-fcuda-include-gpubinary", device_code], before_each = "-Xclang")
    return _compile(ctx, unit, args, name, "RocmCompileHost", inputs = [device_code])

def bundle(ctx, code_objects, name):
    """Puts code objects, given by target ID, into one file for the HIP runtime. The rule needs BUNDLE_ATTRS."""
    output = ctx.actions.declare_file(name)
    ctx.actions.run(
        executable = ctx.file._bundle,
        arguments = [ctx.actions.args().add(output).add_all([each for pair in code_objects.items() for each in pair])],
        inputs = code_objects.values(),
        outputs = [output],
        mnemonic = "RocmBundle",
        progress_message = "Bundling %{output}",
        toolchain = None,
    )
    return output

def _assembler_args(ctx, target):
    args = ctx.actions.args()
    args.add_all(["-triple=amdgcn-amd-amdhsa", "-mcpu=" + target.processor, "-filetype=obj"])
    if target.features:
        args.add("-mattr=" + ",".join(target.features))
    return args.add(target.code_object_version, format = "--amdhsa-code-object-version=%s")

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
    args = _assembler_args(ctx, target).add_all(flags).add(_operand(source))
    inputs = depset([source], transitive = [headers])
    return _run(ctx, rocm_tools(ctx).assembler, args, ctx.actions.declare_file(name), inputs, "RocmAssemble", "Assembling")

def assemble_together(ctx, target, sources, name):
    """Assembles files one after another, in one run.

    Args:
        ctx: The rule's context, which must have ASSEMBLE_ATTRS.
        target: A parsed target ID.
        sources: A list of assembly files whose labels differ.
        name: The name of the output.

    Returns:
        The relocatable object.
    """
    assembler, output = rocm_tools(ctx).assembler, ctx.actions.declare_file(name)
    files = ctx.actions.args().add(output).add(len(sources)).add_all(sources).add(assembler)
    ctx.actions.run(
        executable = ctx.file._assemble,
        arguments = [files, _assembler_args(ctx, target)],
        outputs = [output],
        **_action(ctx, assembler, sources, "RocmAssemble", "Assembling")
    )
    return output

def build_generated_hip(ctx, target, source, folder):
    """Compiles the generator's HIP, which includes no header.

    Args:
        ctx: The rule's context.
        target: A parsed target ID.
        source: A HIP file whose base name no other file of the code object has.
        folder: Where to put the output.

    Returns:
        The relocatable object.
    """
    unit = source.basename.removesuffix(".hip")

    # With -c the driver would link, so it is asked for assembly, and the compiler behind it for an object.
    flags = ["-nogpuinc", "-nogpulib", "-nostdinc", "-Xclang", "-emit-obj"]
    return compile_hip(ctx, target, hip_unit(source, unit), "%s/%s.o" % (folder, unit), flags)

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
