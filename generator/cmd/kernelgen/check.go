package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// defaultTarget serves a kernel file, and is tried first for a sweep that names no architecture.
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
		options, optionsErr := planOptions(newProgress(con.err))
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
		if id.Arch != "" && !slices.ContainsFunc(results, func(r checked) bool { return r.applies }) {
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
	if file.Architecture == logic.FallbackArchitecture && options.Host.TakesSource() {
		return c.checkLogic(file, cmp.Or(requested, defaultTarget), options)
	}
	err = c.checkLogic(file, ownTarget(file, requested), options)
	if requested.Arch != "" || file.Architecture != "" || file.Sweep == nil || err == nil && c.solutions > 0 {
		return err
	}
	// Such a sweep is sound if it suits any target.
	for _, arch := range target.Supported() {
		other, id := checked{}, target.ID{Arch: arch}
		if id != defaultTarget && other.checkLogic(source.Read(options.Reading(id)), id, options) == nil && other.solutions > 0 {
			*c = other
			return nil
		}
	}
	return err
}

func (c *checked) checkLogic(file *logic.File, id target.ID, options plan.Options) error {
	if _, err := parseSkippableTarget(id.Arch); err != nil {
		isFallback := id.Arch == logic.FallbackArchitecture
		if isFallback {
			err = errors.New("fallback logic is not supported (source kernels)" + logic.SkipAdvice)
		}
		if options.SkipUnsupported && (isFallback || target.IsUnsupported(id.Arch)) {
			c.messages = []string{fmt.Sprintf("%s: skipped: target %s is not supported", file.Path, id)}
			return nil
		}
		return yamldoc.Diagnostic{File: file.Path, Pos: file.ArchitecturePos, Text: err.Error()}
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
