// Package plan turns a logic file into what a build needs: kernels to generate, helpers and catalog entries.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rules_rocm/generator/internal/catalog"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// Options say how to plan.
type Options struct {
	Family kernel.Family
	Strict bool
	// CustomKernels gives the assembly file of each hand-written kernel, by name.
	CustomKernels map[string]string
	// OmitMissingCustomKernels leaves out the solutions whose hand-written kernel is not supplied.
	OmitMissingCustomKernels bool
	// Thorough generates every kernel, and not just those that may not fit.
	Thorough bool
}

// Reading is how to read logic that is to be planned for t.
func (o Options) Reading(t target.ID) logic.Options {
	return logic.Options{Architecture: t.Arch, Strict: o.Strict, CustomKernels: o.CustomKernels}
}

// Plan is one logic file, expanded for one target.
type Plan struct {
	Record   catalog.Record
	Kernels  kernel.Set
	Helpers  kernel.Set
	Messages []string // warnings, what was left out, and why
}

type planner struct {
	Options
	Plan
	file   *logic.File
	target target.ID
	faults yamldoc.Diagnostics
	tried  map[string]error
	names  map[string]bool // of a sweep's or a classic file's solutions so far
}

// Expand reads and plans the file at path. A file for another architecture gives an empty plan.
// The plan's Messages are valid even with an error.
func Expand(path string, t target.ID, options Options) (*Plan, error) {
	file, err := logic.Read(path, options.Reading(t))
	if err != nil {
		return &Plan{}, err
	}
	return ExpandFile(file, t, options)
}

// ExpandFile is Expand for a file that has been read.
func ExpandFile(file *logic.File, t target.ID, options Options) (*Plan, error) {
	p := &planner{Options: options, file: file, target: t, tried: map[string]error{}, names: map[string]bool{}}
	p.faults = slices.Clone(file.Diagnostics)
	p.Thorough = p.Thorough || file.Sweep // a sweep keeps only what can be built
	p.Kernels, p.Helpers = kernel.Set{}, kernel.Set{}
	p.Record.Header = catalog.Header{Source: file.Path, Architecture: cmp.Or(file.Architecture, t.Arch), Target: t, Kind: file.Kind, CUCount: file.CUCount, Classic: file.Classic}
	p.Record.Provenance.Specs = map[string][]byte{}
	for i := range file.Groups {
		p.addGroup(&file.Groups[i])
	}
	for _, helper := range p.Helpers.Sorted() {
		p.Record.Helpers = append(p.Record.Helpers, helper.Symbols...)
	}
	p.summarise()
	return &p.Plan, p.faults.Err()
}

func (p *planner) addGroup(g *logic.Group) {
	group := catalog.Group{Problem: g.Problem, First: len(p.Record.Entries)}
	entryAt := map[int]int{}
	for _, s := range g.Solutions {
		entry := len(p.Record.Entries)
		switch err := p.addSolution(&g.Problem, s); {
		case err == nil:
			entryAt[s.Position] = entry
		case errors.Is(err, errMissingCustomKernel) && p.OmitMissingCustomKernels:
			p.Record.Provenance.Omitted = append(p.Record.Provenance.Omitted, catalog.Origin{Position: s.Position, Line: s.Pos.Line, Kernel: s.CustomKernelName})
		case p.file.Sweep && !errors.Is(err, errMissingCustomKernel):
			p.file.Rejected[err.Error()]++
		default:
			p.fail(&g.Problem, &s, err)
		}
	}
	// A row goes with its solution. An exact size then falls through, and a grid uses the next row.
	for _, row := range p.file.Table {
		if entry, kept := entryAt[row.Position]; kept {
			group.Table = append(group.Table, catalog.Row{Size: row.Size, UpTo: row.UpTo, Entry: entry})
		}
	}
	slices.SortStableFunc(group.Table, func(a, b catalog.Row) int { return slices.Compare(a.Key(p.file.Kind), b.Key(p.file.Kind)) })
	if group.Count = len(entryAt); group.Count > 0 {
		p.Record.Groups = append(p.Record.Groups, group)
	}
}

func (p *planner) fail(problem *logic.ProblemType, s *logic.Solution, err error) {
	subject := logic.SolutionSubject(s.Position)
	if len(p.file.Groups) > 1 {
		subject += " of " + problem.Name()
	}
	p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Pos: s.Pos, Subject: subject, Text: err.Error()})
}

var errMissingCustomKernel = errors.New("the custom kernel is missing")

func (p *planner) addSolution(problem *logic.ProblemType, s logic.Solution) error {
	design, err := p.design(problem, &s)
	if err != nil {
		return err
	}
	if design.SingleSlice || s.StreamK != 0 {
		s.GlobalSplitU = 1
	}
	entry := catalog.Entry{
		Problem: problem, Solution: &s, KernelName: design.Kernel.Name, Launch: design.Launch,
		Architecture: p.target.Arch, CUCount: p.file.CUCount,
	}
	if name := entry.Name(); p.file.Sweep {
		if p.names[name] {
			return errors.New("it builds and launches as an earlier one does")
		}
		p.names[name] = true
	}
	encoded, err := p.encode(&entry, design)
	errs := []error{err, p.Kernels.Add(design.Kernel)}
	for _, helper := range encoded.helpers {
		errs = append(errs, p.Helpers.Add(helper))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	p.Record.Entries = append(p.Record.Entries, encoded.entry)
	origin := catalog.Origin{
		Position: s.Position, Line: s.Pos.Line, Name: encoded.name, Kernel: design.Kernel.Name,
		Tile: [3]int{s.MacroTile0, s.MacroTile1, s.DepthU}, Notes: design.Notes,
		SizeMultiple: [3]int{s.AssertFree0ElementMultiple, s.AssertFree1ElementMultiple, s.AssertSummationElementMultiple}, GlobalSplitU: s.GlobalSplitU,
	}
	if !design.Kernel.IsHandWritten() {
		origin.NotFollowed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.NotFollowed, design.NotFollowed))))
		p.Record.Provenance.Specs[design.Kernel.Name] = design.Kernel.Body
	}
	p.Record.Provenance.Solutions = append(p.Record.Provenance.Solutions, origin)
	return nil
}

func (p *planner) design(problem *logic.ProblemType, s *logic.Solution) (kernel.Design, error) {
	if name := s.CustomKernelName; name != "" {
		if p.file.Classic {
			return kernel.Design{}, fmt.Errorf("%w: CustomKernelName is not supported in classic logic; ask for such solutions to be left out", errMissingCustomKernel)
		}
		if p.CustomKernels[name] == "" {
			return kernel.Design{}, fmt.Errorf("%w: supply %s.s, or ask for such solutions to be left out", errMissingCustomKernel, name)
		}
		return kernel.Design{Kernel: kernel.Spec{Name: name}, Launch: handWrittenLaunch(problem, s)}, nil
	}
	design, err := p.Family.Design(problem, s, p.target)
	if err != nil || !p.Thorough && !design.MayNotFit {
		return design, err
	}
	err, tried := p.tried[design.Kernel.Name]
	if !tried {
		err = p.Family.Try(design.Kernel)
		p.tried[design.Kernel.Name] = err
	}
	return design, err
}

func (p *planner) summarise() {
	for _, warning := range p.faults.Warnings() {
		p.Messages = append(p.Messages, warning.Error())
	}
	for _, omitted := range p.Record.Provenance.Omitted {
		p.Messages = append(p.Messages, yamldoc.Diagnostic{
			File: p.file.Path, Pos: logic.Pos{Line: omitted.Line}, Subject: logic.SolutionSubject(omitted.Position),
			Text: "left out: no " + omitted.Kernel + ".s",
		}.Error())
	}
	if !p.file.Sweep || len(p.file.Groups) == 0 {
		return
	}
	reasons := slices.SortedFunc(maps.Keys(p.file.Rejected), func(a, b string) int {
		return cmp.Or(p.file.Rejected[b]-p.file.Rejected[a], cmp.Compare(a, b))
	})
	rejected, lines := 0, ""
	for _, reason := range reasons {
		rejected += p.file.Rejected[reason]
		lines += fmt.Sprintf("\n%6d  %s", p.file.Rejected[reason], reason)
	}
	kept := len(p.Record.Entries)
	p.Messages = append(p.Messages, fmt.Sprintf("%s: %d of %d combinations are solutions for %s; %d rejected%s", p.file.Path, kept, kept+rejected, p.target, rejected, lines))
	if kept == 0 && len(p.Record.Provenance.Omitted) == 0 {
		p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Text: "the sweep has no valid solution"})
	}
}
