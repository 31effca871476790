// Package plan turns a logic file into what a build needs: kernels to generate, helpers and catalog entries.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// Options say how to plan.
type Options struct {
	Host   host.Contract
	Strict bool
	// LogicFrom names, by architecture, a sibling whose logic is built for it too.
	LogicFrom map[string]string
	// CustomKernels gives the assembly file of each hand-written kernel, by name.
	CustomKernels map[string]string
	// OmitMissingCustomKernels leaves out the solutions whose hand-written kernel is not supplied.
	OmitMissingCustomKernels bool
	// SkipUnsupported leaves out every solution that cannot be built.
	SkipUnsupported bool
	// Jobs is how many of a logic file's solutions are designed at once. 0 means 1.
	Jobs int
	// Recent, if set, keeps designs from one expansion for the next.
	Recent *Recent
	// Progress, if set, hears how far a long sweep has come.
	Progress func(text string)
	// Thorough generates every kernel, and not just those that may not fit.
	Thorough bool
	// OnDesign, if set, hears of each solution that is added, unless its kernel is hand-written.
	OnDesign func(Design)
}

// Reading is how to read logic that is to be planned for t.
func (o Options) Reading(t target.ID) logic.Options {
	return logic.Options{
		Architecture: t.Arch, Sibling: o.sibling(t), WithFallback: o.Host.TakesSource(),
		Strict: o.Strict, SkipUnsupported: o.SkipUnsupported, CustomKernels: o.CustomKernels,
	}
}

func (o Options) sibling(t target.ID) string {
	return cmp.Or(o.LogicFrom[t.Arch], t.Processor().Sibling())
}

// Plan is one logic file, expanded for one target.
type Plan struct {
	Record   library.Record
	Kernels  kernel.Set
	Helpers  kernel.Set
	Messages []string // warnings, what was left out, and why
}

type planner struct {
	Options
	Plan
	file    *logic.File
	writer  host.Contract // Host, if that serves the file's dialect
	target  target.ID
	faults  yamldoc.Diagnostics
	fitter  gemm.Fitter
	names   map[string]bool         // of the solutions so far
	helpers map[*helper.Kernel]bool // those already in Helpers
	needs   library.Needs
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
	p := newPlanner(file, t, options)
	if err := hosts.CheckDialect(options.Host, file.Dialect); err != nil && len(file.Groups) > 0 {
		return &p.Plan, yamldoc.Diagnostic{File: file.Path, Text: err.Error()}
	}
	p.followSweep()
	for i := range file.Groups {
		p.addGroup(i)
	}
	p.faults = append(p.faults, file.Diagnostics...)
	symbols := map[string][]string{}
	for k := range p.helpers {
		symbols[k.Name] = k.Symbols
	}
	for _, spec := range p.Helpers.Sorted() {
		p.Record.Helpers = append(p.Record.Helpers, symbols[spec.Name]...)
	}
	p.Record.Provenance.Kernels = p.Kernels.Sorted()
	p.summarise()
	return &p.Plan, p.faults.Err()
}

func newPlanner(file *logic.File, t target.ID, options Options) *planner {
	p := &planner{
		Options: options, Plan: Plan{Kernels: kernel.Set{}, Helpers: kernel.Set{}},
		file: file, writer: hosts.For(options.Host, file.Dialect), target: t,
		names: map[string]bool{}, helpers: map[*helper.Kernel]bool{}, needs: library.Needs{},
	}
	p.fitter.Thorough = p.Thorough || file.Sweep != nil // a sweep keeps only what can be built
	p.Record.Header = library.Header{
		Source: file.Path, Architecture: cmp.Or(file.Architecture, t.Arch), Target: t, CUCount: file.CUCount, IsAPU: file.IsAPU,
		Host: options.Host.Name(), Writer: p.writer.Name(), Kind: p.writer.Kind(file.LibraryType), MaySkipTarget: options.SkipUnsupported,
	}
	if file.Architecture == options.sibling(t) {
		p.Record.Architecture = t.Arch
	}
	if file.Architecture == logic.FallbackArchitecture && p.writer.TakesSource() {
		p.Record.Architecture, p.Record.IsFallback = t.Arch, true
	}
	return p
}

func (p *planner) addGroup(place int) {
	g := &p.file.Groups[place]
	group := library.Group{Problem: g.Problem, First: len(p.Record.Entries)}
	remarks, err := p.writer.AdaptProblem(&group.Problem)
	if g.Unsupported != "" || p.SkipUnsupported && refusal.Is(err) {
		g.Unsupported, remarks = cmp.Or(g.Unsupported, fmt.Sprint(err)), nil
	} else if err != nil {
		p.fail(g.Places, "", err)
		return
	}
	var notes []string
	for _, remark := range remarks {
		switch remark.Kind {
		case host.Note:
			notes = append(notes, remark.Text)
		case host.NeverChosen:
			group.NeverChosen = cmp.Or(group.NeverChosen, remark.Text)
			p.warn(g.At(remark.Key), "", "the host will not choose these solutions: "+remark.Text)
		case host.Warning:
			p.warn(g.At(remark.Key), "", remark.Text)
		}
	}
	entryAt := map[int]int{}
	for c := range p.candidates(place, &group.Problem, notes) {
		if len(p.Record.Entries) > logic.MaxSolutions {
			break
		}
		if err := p.addSolution(c.prepared, c.written.Places); err != nil {
			p.leaveOut(g, &c.written, c.count, err)
		} else {
			entryAt[c.written.Position] = len(p.Record.Entries) - 1
			p.countRepeats(c.count - 1)
		}
	}
	// A row goes with its solution. An exact size then falls through, and a grid uses the next row.
	rows := p.file.Table
	if p.Record.Kind == library.Euclidean {
		rows = slices.SortedStableFunc(slices.Values(rows), func(a, b logic.Row) int { return cmp.Compare(b.Speed, a.Speed) })
	}
	for _, row := range rows {
		if entry, kept := entryAt[row.Position]; kept {
			group.Table = append(group.Table, library.Row{Size: row.Size, UpTo: row.UpTo, Entry: entry, IsPicky: p.Record.Provenance.Solutions[entry].IsPicky()})
		}
	}
	slices.SortStableFunc(group.Table, func(a, b library.Row) int { return slices.Compare(a.Key(p.Record.Kind), b.Key(p.Record.Kind)) })
	if group.Count = len(entryAt); group.Count > 0 {
		p.Record.Groups = append(p.Record.Groups, group)
		p.Record.Provenance.Problems = append(p.Record.Provenance.Problems, g.Problem.Keys())
	}
}

func (p *planner) fail(places logic.Places, subject string, err error) {
	if isUnbuildable(err) {
		err = fmt.Errorf("%w%s", err, logic.SkipAdvice)
	}
	keyed, _ := errors.AsType[refusal.KeyError](err)
	p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Pos: places.At(keyed.Key), Subject: subject, Text: err.Error()})
}

// warn records a warning, or an error if the build is strict. The same text is given once for a place.
func (p *planner) warn(at logic.Pos, subject, text string) {
	if warning := (yamldoc.Diagnostic{File: p.file.Path, Pos: at, Subject: subject, Text: text, Warning: !p.Strict}); !slices.Contains(p.faults, warning) {
		p.faults = append(p.faults, warning)
	}
}
