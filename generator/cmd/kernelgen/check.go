package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"rules_rocm/generator/internal/family/classic"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// defaultTarget serves a kernel file, and a sweep that names no architecture.
var defaultTarget = target.ID{Arch: "gfx942"}

// ownTarget is the target to read a file for when the command line leaves that open.
func ownTarget(file *logic.File, requested target.ID) target.ID {
	switch {
	case requested.Arch != "":
		return requested
	case file.Architecture != "":
		return target.ID{Arch: file.Architecture}
	}
	return defaultTarget
}

func check(flags *flag.FlagSet) action {
	id, planOptions := targetFlag(flags, "check only the files for this target `ID`; by default each is checked for its own"), planFlags(flags)
	return func(ctx context.Context, con console, operands []string) error {
		options, optionsErr := planOptions()
		paths, err := findFiles(operands, logicExtensions...)
		if err := errors.Join(optionsErr, err); err != nil {
			return err
		}
		options.Thorough = true
		results := make([]checked, len(paths))
		err = parallel.Each(ctx, runtime.GOMAXPROCS(0), len(paths), func(i int) error { return results[i].check(paths[i], *id, options) })
		solutions := 0
		for _, r := range results {
			solutions += r.solutions
			for _, message := range r.messages {
				fmt.Fprintln(con.err, message)
			}
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(results, func(r checked) bool { return r.applies }) {
			return fmt.Errorf("no logic file has a solution for target %s", id)
		}
		fmt.Fprintf(con.out, "%s in %s: no errors\n", count(solutions, "solution"), count(len(paths), "file"))
		return nil
	}
}

type checked struct {
	applies   bool
	solutions int
	messages  []string
}

func (c *checked) check(path string, requested target.ID, options plan.Options) error {
	source, err := logic.Open(path)
	if err != nil {
		return err
	}
	if source.HasKey(rocRollerSolution.Key) || slices.ContainsFunc(slices.Collect(maps.Keys(kernelFamilies)), source.HasKey) {
		return c.checkKernelFile(path, cmp.Or(requested, defaultTarget))
	}
	file := source.Read(options.Reading(requested))
	id := ownTarget(file, requested)
	if _, err := target.Lookup(id.Arch); err != nil {
		if id.Arch == logic.FallbackArchitecture {
			err = errors.New("fallback logic is not supported (source kernels)")
		}
		return yamldoc.Diagnostic{File: path, Pos: file.ArchitecturePos, Text: err.Error()}
	}
	p, err := plan.ExpandFile(file, id, options)
	*c = checked{len(file.Groups) > 0, len(p.Record.Entries), p.Messages}
	return err
}

func (c *checked) checkKernelFile(path string, id target.ID) error {
	library, err := kernellib.Read([]string{path}, id, kernelFamilies, rocRollerSolution)
	if err == nil {
		*c = checked{applies: true, solutions: len(library.Manifest("").Solutions)}
	}
	return err
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// nameLine is one line of names --json.
type nameLine struct {
	File       string `json:"file"`
	Position   int    `json:"position"`
	KernelName string `json:"kernelName"`
	helper.NameLists
}

func names(flags *flag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print one line of JSON for each solution, with its helpers")
	return func(ctx context.Context, con console, operands []string) error {
		paths, err := findFiles(operands, logicExtensions...)
		errs, encoder := []error{err}, json.NewEncoder(con.out)
		for _, path := range paths {
			lines, err := nameLines(path)
			errs = append(errs, err)
			for _, line := range lines {
				if *asJSON {
					err = encoder.Encode(line)
				} else {
					_, err = fmt.Fprintln(con.out, strings.Join([]string{path, fmt.Sprint(line.Position), line.KernelName}, "\t"))
				}
				if err := errors.Join(err, ctx.Err()); err != nil {
					return err
				}
			}
		}
		return errors.Join(errs...)
	}
}

func nameLines(path string) ([]nameLine, error) {
	file, err := logic.Read(path, logic.Options{})
	if err == nil {
		err = file.Diagnostics.Err()
	}
	if err != nil {
		return nil, err
	}
	var lines []nameLine
	for _, g := range file.Groups {
		for _, s := range g.Solutions {
			name := s.CustomKernelName
			if name == "" {
				name = gemm.Name(&g.Problem, &s, ownTarget(file, target.ID{}))
			}
			helpers := helper.Names(&g.Problem, &s)
			if file.Classic {
				_, launched := classic.Steps(&g.Problem, &s, kernel.Design{Launch: kernel.Launch{Accumulation: hostabi.DeclaredAccumulation(&s)}})
				helpers = helper.NamesOf(launched)
			}
			lines = append(lines, nameLine{path, s.Position, name, helpers})
		}
	}
	return lines, nil
}
