package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/yamldoc"
)

var errRepeat = refusal.Unsupported("it builds and launches as an earlier one does")

func isUnbuildable(err error) bool { return refusal.Is(err) || errors.Is(err, host.ErrNoCustomKernel) }

// leaveOut deals with a solution that could not be added, and that stands for count of a sweep's combinations.
func (p *planner) leaveOut(g *logic.Group, s *logic.Solution, count int, err error) {
	omitted := library.Omission{Position: s.Position, Line: s.Pos.Line, Cause: err.Error()}
	switch {
	case errors.Is(err, host.ErrNoCustomKernel) && (p.OmitMissingCustomKernels || p.SkipUnsupported):
		omitted.Kernel, omitted.Cause = s.CustomKernelName, "its custom kernel is not supplied"
		p.Record.Provenance.Omitted = append(p.Record.Provenance.Omitted, omitted)
	case refusal.Is(err) && p.file.Sweep != nil:
		p.file.Sweep.Rejected[err.Error()] += count
	case refusal.Is(err) && p.SkipUnsupported:
		p.Record.Provenance.Omitted = append(p.Record.Provenance.Omitted, omitted)
	case len(p.file.Groups) > 1:
		p.fail(s.Places, logic.SolutionSubject(s.Position)+" of "+g.Problem.Name(), err)
	default:
		p.fail(s.Places, logic.SolutionSubject(s.Position), err)
	}
}

func (p *planner) countRepeats(count int) {
	if count > 0 {
		p.file.Sweep.Rejected[errRepeat.Error()] += count
	}
}

// longSweep is the number of combinations from which a sweep tells of each tenth.
const longSweep = 10_000

func (p *planner) followSweep() {
	sweep, told := p.file.Sweep, 0
	if sweep == nil || p.Progress == nil || sweep.Combinations < longSweep {
		return
	}
	sweep.OnTry = func() {
		if tenths := 10 * sweep.Tried / sweep.Combinations; tenths > told && tenths < 10 {
			told = tenths
			p.Progress(fmt.Sprintf("%s: %d%% of %d combinations tried; solutions so far: %d", p.file.Path, 10*tenths, sweep.Combinations, len(p.Record.Entries)))
		}
	}
}

// Tally counts things by cause.
type Tally map[string]int

// Total is the sum of the counts.
func (t Tally) Total() (total int) {
	for _, count := range t {
		total += count
	}
	return total
}

// Lines starts a new line for each cause, the commonest first.
func (t Tally) Lines() (lines string) {
	for _, cause := range slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], cmp.Compare(a, b)) }) {
		lines += fmt.Sprintf("\n%6d  %s", t[cause], cause)
	}
	return lines
}

// LeftOut counts the solutions that were left out.
func (p *Plan) LeftOut() Tally {
	causes := Tally{}
	for _, omitted := range p.Record.Provenance.Omitted {
		causes[omitted.Cause]++
	}
	return causes
}

func (p *planner) summarise() {
	for _, warning := range p.faults.Warnings() {
		p.Messages = append(p.Messages, warning.Error())
	}
	for _, omitted := range p.Record.Provenance.Omitted {
		if omitted.Kernel != "" {
			p.Messages = append(p.Messages, yamldoc.Diagnostic{
				File: p.file.Path, Pos: logic.Pos{Line: omitted.Line}, Subject: logic.SolutionSubject(omitted.Position),
				Text: "left out: no " + omitted.Kernel + ".s",
			}.Error())
		}
	}
	if causes := p.LeftOut(); p.SkipUnsupported && len(causes) > 0 {
		p.Messages = append(p.Messages, fmt.Sprintf("%s: left out %d of %d solutions%s", p.file.Path, causes.Total(), causes.Total()+len(p.Record.Entries), causes.Lines()))
	}
	if p.file.Sweep != nil && len(p.file.Groups) > 0 {
		p.summariseSweep(p.file.Sweep.Rejected)
	}
}

func (p *planner) summariseSweep(rejected Tally) {
	kept := len(p.Record.Entries)
	if kept > logic.MaxSolutions {
		p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Text: fmt.Sprintf("the sweep has more than %d distinct solutions, which is the limit", logic.MaxSolutions)})
		return
	}
	p.Messages = append(p.Messages, fmt.Sprintf("%s: %d of %d combinations are solutions for %s; %d rejected%s",
		p.file.Path, kept, kept+rejected.Total(), p.target, rejected.Total(), rejected.Lines()))
	if kept == 0 && len(p.Record.Provenance.Omitted) == 0 && !p.SkipUnsupported {
		p.faults = append(p.faults, yamldoc.Diagnostic{File: p.file.Path, Text: "the sweep has no valid solution" + logic.SkipAdvice})
	}
}
