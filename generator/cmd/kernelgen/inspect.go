package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/report"
)

// readReport takes the report's JSON, or its folder.
func readReport(path string) (*report.Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "report.json")
	}
	return report.Read(path)
}

func explain(flags *flag.FlagSet) action {
	problem := flags.String("problem", "", "search only the problem types whose name contains this `text`, such as Ailk_Bljk_HHS")
	source := flags.Bool("source", false, "print the kernel's assembly instead")
	asYAML := flags.Bool("yaml", false, "print only the logic that builds the solution again")
	calls := callsFlags(flags)
	return func(_ context.Context, con console, operands []string) error {
		if (len(*calls.logs) > 0) == (len(operands) > 1) {
			return usagef("give either a query or --calls")
		}
		r, err := readReport(operands[0])
		if err != nil {
			return err
		} else if len(operands) == 1 {
			return calls.explain(con, r)
		}
		matches := r.Find(operands[1], *problem)
		switch {
		case len(matches) == 0:
			return fmt.Errorf("%s has no solution for %q", operands[0], operands[1])
		case *source:
			return printSource(con, matches)
		case *asYAML && len(matches) > 1:
			return fmt.Errorf("--yaml needs one solution, but the query matches %d; give an index, or --problem", len(matches))
		}
		text, err := matches[0].YAML()
		if *asYAML {
			fmt.Fprint(con.out, text)
			return err
		}
		for _, m := range matches {
			m.Print(con.out)
		}
		if len(matches) == 1 && err == nil {
			fmt.Fprint(con.out, "\n# This logic builds it again.\n", text)
		}
		return nil
	}
}

func printSource(con console, matches []report.Match) error {
	file, name := matches[0].File, matches[0].Solution.Kernel
	for _, m := range matches {
		if m.Solution.Kernel != name {
			return fmt.Errorf("--source needs one kernel, but the query matches both %s and %s", name, m.Solution.Kernel)
		}
	}
	spec := kernel.Spec{Name: name, Layout: file.Kernels[name].Layout, Body: file.Kernels[name].Spec}
	if spec.IsHandWritten() {
		return fmt.Errorf("the kernel is hand-written: see %s.s", name)
	}
	code, err := plan.Generate(spec)
	if err != nil {
		return err
	}
	return kernel.Write(con.out, file.Target, []kernel.Code{code})
}

func diff(*flag.FlagSet) action {
	return func(ctx context.Context, con console, operands []string) error {
		lines, err := report.Diff(ctx, operands[0], operands[1])
		if err != nil || len(lines) == 0 {
			return err
		}
		fmt.Fprintln(con.out, strings.Join(lines, "\n"))
		return errors.New("the libraries differ")
	}
}
