package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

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
