// Kernelgen turns Tensile logic and kernel YAML into GPU kernel libraries. See docs/kernelgen.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/yamldoc"
	"rules_rocm/internal/version"
)

// A verb declares its flags and returns the function that does its work.
type verb struct {
	name, operands, summary string
	setUp                   func(*flag.FlagSet) action
}

type action func(ctx context.Context, con console, operands []string) error

// console is where a verb prints its results and its messages.
type console struct{ out, err io.Writer }

var verbs = []verb{
	{"create-library", "LOGIC_DIR OUT_DIR HIP", "build OUT_DIR/library without Bazel", createLibrary},
	{"check", "FILE_OR_DIR...", "report every fault in logic and kernel files, building nothing", check},
	{"names", "FILE_OR_DIR...", "list each solution's kernel and helpers", names},
	{"explain", "REPORT [QUERY]", "trace a kernel name, a solution index, a size MxNxK or MxNxBATCHxK, or the calls in a log", explain},
	{"estimate", "LOGIC_FILE MxNxBATCHxK...", "estimate each solution's cycles at each size", estimateCycles},
	{"propose", "SHAPES...", "write logic with candidates for the GEMMs in logs or tables", propose},
	{"select", "REPORT TIMES...", "write logic with the solutions that were measured fastest", selectWinners},
	{"cover", "FILE_OR_DIR...", "choose again the solutions and tables of logic that serves every size", cover},
	{"diff", "OLD_LIBRARY_DIR NEW_LIBRARY_DIR", "compare two libraries; the status is 1 if they differ", diff},
	{"verify", "LIBRARY_DIR", "check a library's catalogs against its code objects", verify},
	{"benchmark", "LOGIC_DIR", "build a library and print what that cost", benchmark},
}

// steps are the verbs that the Bazel rules call. They are no public interface.
var steps = []verb{
	{"expand", "FILE", "plan one logic file", expand},
	{"emit", "SHARD", "write a shard's assembly for the assembler", emitIn(amdgpu.Encoded)},
	{"print", "SHARD", "write a shard's assembly for people to read", emitIn(amdgpu.Readable)},
	{"custom", "FILE", "prepare a hand-written kernel for linking", custom},
	{"helpers", "NEEDS...", "write the helper kernels' HIP", helpers},
	{"catalog", "RECORD CODE_OBJECT...", "write the library folder", writeCatalog},
	{"parameters", "", "print docs/parameters.md", parameters},
	{"report", "RECORD CODE_OBJECT...", "write the build report", writeReport},
	{"kernel-library", "FILE...", "write the sources and the manifest of a rocm_kernel_library", kernelLibrary},
	{"kernel-header", "MANIFEST...", "write the header of a rocm_kernel_library for all its targets", kernelHeader},
	{"verify-manifest", "MANIFEST CODE_OBJECT", "check a manifest against its code object", verifyManifest},
}

func main() {
	// Parsed YAML and instructions are short-lived, so a little more memory saves much of the collector's time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	con, args := console{os.Stdout, os.Stderr}, os.Args[1:]
	os.Exit(untilSignal(con.err, func(ctx context.Context) int {
		if last := len(args) - 1; last > 0 && args[last] == workerFlag {
			return serve(ctx, os.Stdin, con, args[:last])
		}
		return run(ctx, con, args)
	}))
}

// run returns the exit status: 1 for a failure, 2 for a wrong command line.
func run(ctx context.Context, con console, args []string) int {
	args, err := expandArgumentFiles(args)
	if err != nil {
		fmt.Fprintln(con.err, err)
		return 2
	}
	if len(args) == 0 {
		printVerbs(con.err)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		printVerbs(con.out)
		return 0
	}
	if slices.Contains([]string{"version", "-version", "--version"}, args[0]) {
		fmt.Fprintln(con.out, "kernelgen", version.Release)
		return 0
	}
	var known []string
	for _, v := range slices.Concat(verbs, steps) {
		if v.name == args[0] {
			return v.run(ctx, con, args[1:])
		}
		known = append(known, v.name)
	}
	fmt.Fprintf(con.err, "kernelgen: unknown verb %q%s\n", args[0], yamldoc.Suggest(args[0], known))
	return 2
}

func printVerbs(w io.Writer) {
	fmt.Fprint(w, "usage: kernelgen VERB [flags] OPERAND...\n\n")
	for _, v := range verbs {
		fmt.Fprintf(w, "  %-15s %s\n", v.name, v.summary)
	}
	fmt.Fprintln(w, "\nkernelgen VERB --help lists a verb's flags, and kernelgen --version gives the release.")
}
