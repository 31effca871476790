package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/estimate"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/shapes"
	"rules_rocm/generator/internal/target"
)

// shapeFlags declares the flags that say how logs and tables are read.
func shapeFlags(flags *flag.FlagSet) func(con console, paths []string) ([]*shapes.Shape, error) {
	dataType := flags.String("type", "bf16", "the `type` of a table's rows that name none; by default bf16")
	transposes := flags.String("transposes", "TN", "the `transposes` of a table's rows that name none; by default TN, as in a linear layer")
	skip := flags.Bool("skip-unreadable", false, "only warn of the lines that name a GEMM and cannot be read")
	return func(con console, paths []string) ([]*shapes.Shape, error) {
		reader, err := shapes.NewReader(*dataType, *transposes)
		if err != nil {
			return nil, usagef("--type or --transposes: %v", err)
		}
		for _, path := range paths {
			if err := reader.ReadFile(path); err != nil {
				return nil, err
			}
		}
		if faults := reader.Faults(); faults != nil && !*skip {
			return nil, errors.Join(faults, errors.New("--skip-unreadable passes over such lines"))
		} else if faults != nil {
			fmt.Fprintf(con.err, "warning: these lines are passed over:\n%v\n", faults)
		}
		if len(reader.Shapes) == 0 {
			return nil, fmt.Errorf("no GEMM is named in %s; a program logs them with HIPBLASLT_LOG_MASK=32 or ROCBLAS_LAYER=2", strings.Join(paths, ", "))
		}
		return reader.Shapes, nil
	}
}

// callQuery is explain's --calls, with the device that makes them.
type callQuery struct {
	logs               *[]string
	read               func(console, []string) ([]*shapes.Shape, error)
	target             *target.ID
	cuCount, workspace int
}

func callsFlags(flags *flag.FlagSet) *callQuery {
	q := &callQuery{
		logs: repeated(flags, "calls", "say who serves each call in this `log`, in place of a query; may be repeated"), read: shapeFlags(flags),
		target: targetFlag(flags, "with --calls, the device's target `ID`, if the library has several"), workspace: math.MaxInt,
	}
	countFlag(flags, &q.cuCount, "cu-count", 1, "with --calls, the device's `count` of compute units; by default the target's usual one")
	countFlag(flags, &q.workspace, "workspace", 0, "with --calls, the `bytes` of workspace that the program offers; by default enough")
	return q
}

func (q *callQuery) explain(con console, r *report.Report) error {
	var archs []string
	for _, file := range r.Files {
		archs = append(archs, file.Target.Arch)
	}
	archs = slices.Compact(slices.Sorted(slices.Values(archs)))
	if q.target.Arch == "" && len(archs) != 1 || q.target.Arch != "" && !slices.Contains(archs, q.target.Arch) {
		return usagef("--target must name one of the library's: %s", strings.Join(archs, ", "))
	}
	name := cmp.Or(q.target.Arch, archs[0])
	arch, archErr := amdgpu.LookupArch(name)
	machine, machineErr := estimate.Lookup(name, 0)
	router, routerErr := r.Router(name, cmp.Or(q.cuCount, machine.Units), q.workspace)
	all, err := q.read(con, *q.logs)
	if err := cmp.Or(archErr, machineErr, routerErr, err); err != nil {
		return err
	}
	var served, calls, servedCalls int
	for _, s := range all {
		outcome := router.Route(s.On(arch))
		if calls += s.Count; outcome.Solution != nil {
			served, servedCalls = served+1, servedCalls+s.Count
		}
		fmt.Fprintf(con.out, "%s: %s (%s): %s\n", s.Place(), s.Call, count(s.Count, "call"), describeOutcome(s, outcome, router.Overlays))
	}
	fmt.Fprintf(con.out, "Our tables serve %d of %s, which made %d of %s.\n", served, count(len(all), "shape"), servedCalls, count(calls, "call"))
	return nil
}

func describeOutcome(s *shapes.Shape, o report.Outcome, overlays bool) string {
	name := func(m report.Match) string {
		text := fmt.Sprintf("solution %d at %s:%d, kernel %s", m.Solution.Index, m.File.Source, m.Solution.Line, m.Solution.Kernel)
		if need := m.Solution.Workspace(s.Size); need > 0 {
			text += fmt.Sprintf(", if the call offers %.0f bytes of workspace", need)
		}
		return text
	}
	switch {
	case o.IsRanked:
		return "ours: the host's model chooses from " + o.File.Source
	case o.Solution != nil:
		return "ours: " + name(o.Match)
	case overlays:
		return "base: " + o.WhyNot
	case o.Untabled.Solution != nil:
		return fmt.Sprintf("ours, as a last resort: %s; the host takes any that fits, such as %s", o.WhyNot, name(o.Untabled))
	}
	return "no solution: " + o.WhyNot
}
