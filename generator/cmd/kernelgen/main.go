// Kernelgen turns Tensile logic into a kernel library for hipBLASLt. See docs/kernelgen.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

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
	{"emit", "SHARD", "write a shard's assembly", emit},
	{"custom", "FILE", "prepare a hand-written kernel for linking", custom},
	{"helpers", "NEEDS...", "write the helper kernels' HIP", helpers},
	{"catalog", "RECORD CODE_OBJECT...", "write the library folder", writeCatalog},
	{"parameters", "", "print docs/parameters.md", parameters},
	{"report", "RECORD CODE_OBJECT...", "write the build report", writeReport},
	{"kernel-library", "FILE...", "write a rocm_kernel_library HIP, manifest and header", kernelLibrary},
	{"kernel-header", "MANIFEST...", "write the header of a rocm_kernel_library for all its targets", kernelHeader},
	{"verify-manifest", "MANIFEST CODE_OBJECT", "check a manifest against its code object", verifyManifest},
}

func main() {
	// Parsed YAML and instructions are short-lived, so a little more memory saves much of the collector's time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	os.Exit(untilSignal(os.Stderr, func(ctx context.Context) int { return run(ctx, console{os.Stdout, os.Stderr}, os.Args[1:]) }))
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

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

func (v verb) run(ctx context.Context, con console, args []string) int {
	flags := flag.NewFlagSet(v.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := v.setUp(flags)
	operands, err := parseInterspersed(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		v.printHelp(con.out, flags)
		return 0
	}
	if err != nil {
		err = usageError{err}
	} else if err = v.checkCount(operands); err == nil {
		err = act(ctx, con, operands)
	}
	switch {
	case err != nil && ctx.Err() != nil: // the errors of stopped tools say nothing
		fmt.Fprintln(con.err, context.Cause(ctx))
		return 1
	case errors.As(err, new(usageError)):
		fmt.Fprintf(con.err, "kernelgen %s: %v\nusage: kernelgen %[1]s [flags] %[3]s\n", v.name, err, v.operands)
		return 2
	case err != nil:
		fmt.Fprintln(con.err, err)
		return 1
	}
	return 0
}

func (v verb) checkCount(operands []string) error {
	want := len(strings.Fields(v.operands))
	if len(operands) == want || len(operands) == want-1 && strings.HasSuffix(v.operands, "]") || len(operands) > want && strings.HasSuffix(v.operands, "...") {
		return nil
	}
	return usagef("wrong number of operands: %d", len(operands))
}

// printHelp leaves out the flags without a description, which exist only for compatibility.
func (v verb) printHelp(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "usage: kernelgen %s [flags] %s\n%s\n", v.name, v.operands, v.summary)
	flags.VisitAll(func(f *flag.Flag) {
		if value, usage := flag.UnquoteUsage(f); usage != "" {
			fmt.Fprintf(w, "\n  %s\n      %s", strings.TrimSpace("--"+f.Name+" "+value), usage)
		}
	})
	fmt.Fprintln(w)
}

// parseInterspersed takes flags before, between and after the operands, up to a "--".
func parseInterspersed(flags *flag.FlagSet, args []string) (operands []string, err error) {
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return append(operands, literal...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// expandArgumentFiles replaces each @FILE before a "--" by the lines of FILE.
func expandArgumentFiles(args []string) ([]string, error) {
	var expanded []string
	for i, arg := range args {
		if arg == "--" {
			return append(expanded, args[i:]...), nil
		}
		path, isFile := strings.CutPrefix(arg, "@")
		if !isFile {
			expanded = append(expanded, arg)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			expanded = append(expanded, strings.TrimRight(line, "\r\n"))
		}
	}
	return expanded, nil
}
