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
)

var errRepeat = refusal.Unsupported("it builds and launches as an earlier one does")

func isUnbuildable(err error) bool { return refusal.Is(err) || errors.Is(err, host.ErrNoCustomKernel) }

// leaveOut deals with a solution that could not be added, and that stands for count of a sweep's combinations.
func (p *planner) leaveOut(g *logic.Group, s *logic.Solution, count int, err error) {
	omitted := library.Omission{Position: s.Position, Line: s.Pos.Line, Cause: err.Error()}
	switch {
	case errors.Is(err, host.ErrNoCustomKernel) && (p.OmitMissingCustomKernels || p.SkipUnsupported):
		omitted.Kernel, omitted.Cause = s.CustomKernelName, "its custom kernel is not supplied"
		if _, isSupplied := p.CustomKernels[s.CustomKernelName]; isSupplied {
			omitted.Cause = "the host cannot use its custom kernel"
		}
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
