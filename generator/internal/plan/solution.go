package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

func (p *planner) newEntry(g *logic.Group, adapted *logic.ProblemType, s *logic.Solution) *host.Entry {
	e := host.NewEntry(&g.Problem, adapted, s, p.target)
	e.CUCount = p.file.CUCount
	return e
}

func request(writer host.Contract, e *host.Entry) gemm.Request {
	layout := writer.Layout()
	return gemm.Request{
		Problem: e.Problem, Solution: e.Solution, Target: e.Target,
		ABI: layout, Accumulation: e.Accumulation, BuiltIn: layout.Header.BuiltIn(e.Problem, e.Solution, e.Slices),
	}
}

// addSolution takes a solution through the host's and the family's steps, and records it.
func (p *planner) addSolution(e *host.Entry) error {
	if e.Solution.KernelLanguage == "Source" && !p.writer.TakesSource() {
		return refusal.OfKey("KernelLanguage", "KernelLanguage: Source is not supported (source kernels)")
	}
	if err := p.writer.Adapt(e); err != nil {
		return err
	}
	if record := p.writer.Layout().Record; e.IsHandWritten() && record(e.WrittenProblem, e.Accumulation, 0) != record(e.Problem, e.Accumulation, 0) {
		return refusal.OfKey("CustomKernelName", "custom kernel: the host does not pass the arguments of this problem type")
	}
	spec, choice, err := p.design(e)
	if err != nil {
		return err
	}
	name := e.Name()
	if e.IsRepeat = p.names[name]; e.IsRepeat && p.file.Sweep != nil {
		return errRepeat
	}
	p.names[name] = true
	encoded, err := p.writer.Encode(e)
	if err := errors.Join(err, p.Kernels.Add(spec), p.addHelpers(encoded.Helpers, e.Solution.Pos.Line)); err != nil {
		return err
	}
	s := e.Solution
	for _, warning := range e.Warnings {
		p.warn(s.At(warning.Key), logic.SolutionSubject(s.Position), warning.Text)
	}
	design := Design{Entry: e}
	origin := library.Origin{Conditions: design.Conditions(), Position: s.Position, Line: s.Pos.Line, Name: encoded.Name, Kernel: spec.Name, Notes: e.Notes}
	if !e.IsHandWritten() {
		origin.NotFollowed = slices.Compact(slices.Sorted(slices.Values(s.NotFollowed)))
		origin.Keys = e.WrittenSolution.Keys(e.WrittenProblem, p.target.Processor().WavefrontSize)
		if p.OnDesign != nil {
			design.Usage = choice.Usage()
			p.OnDesign(design)
		}
	}
	p.Record.Entries = append(p.Record.Entries, encoded.Entry)
	p.Record.Provenance.Solutions = append(p.Record.Provenance.Solutions, origin)
	return nil
}

// design chooses the entry's kernel, and fills in what that asks of a launch.
func (p *planner) design(e *host.Entry) (spec kernel.Spec, choice gemm.Choice, err error) {
	if e.KernelName = e.Solution.CustomKernelName; e.IsHandWritten() {
		if p.CustomKernels[e.KernelName] == "" {
			err = fmt.Errorf("%w: supply %s.s with --custom-kernel or the rule's custom_kernels", host.ErrNoCustomKernel, e.KernelName)
		}
		return kernel.Spec{Name: e.KernelName}, choice, err
	}
	if choice, err = p.fitter.Fit(request(p.writer, e)); err != nil {
		return spec, choice, err
	}
	adopt(e, choice)
	body, err := json.Marshal(choice.Spec)
	return kernel.Spec{Name: e.KernelName, Layout: choice.Spec.ABI.ID, Body: body}, choice, err
}

func adopt(e *host.Entry, choice gemm.Choice) {
	e.Solution = choice.Solution
	e.KernelName, e.CountersPerTile, e.LeastFreeSize = choice.Spec.Name(), choice.CountersPerTile, choice.LeastFreeSize
	e.Notes, e.Solution.NotFollowed = append(e.Notes, choice.Notes...), append(e.Solution.NotFollowed, choice.NotFollowed...)
}

func (p *planner) addHelpers(helpers []*helper.Kernel, line int) error {
	for _, k := range helpers {
		if p.helpers[k] || len(k.Symbols) == 0 { // a header comes with the kernels that use it
			continue
		}
		spec := kernel.Spec{Name: k.Name, Group: k.Group, Claim: kernel.Idle}
		if !k.IsIdle {
			spec.Claim = kernel.Launched
			need := library.Need{Name: k.Name, Helper: k.Helper, Line: line}
			if err := p.needs.Add(p.file.Path, need); err != nil {
				return err
			}
			p.Record.Needs = append(p.Record.Needs, need)
		}
		var err error
		if spec.Body, err = json.Marshal(k); err != nil {
			return err
		}
		if err := p.Helpers.Add(spec); err != nil {
			return err
		}
		p.helpers[k] = true
	}
	return nil
}
