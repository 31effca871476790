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

// prepared is what a solution gives, before it is compared with the others of its file.
type prepared struct {
	*host.Entry
	spec    kernel.Spec
	choice  gemm.Choice
	keys    logic.Keys
	encoded host.Encoded

	designErr, encodeErr error
}

// prepare takes a solution through the host's and the family's steps. It changes nothing of the planner's, so several can run at once.
func (p *planner) prepare(e *host.Entry) (ready prepared) {
	ready.Entry = e
	if ready.designErr = p.adapt(e); ready.designErr != nil {
		return ready
	}
	if ready.spec, ready.choice, ready.designErr = p.design(e); ready.designErr != nil {
		return ready
	}
	if !e.IsHandWritten() {
		ready.keys = e.WrittenSolution.Keys(e.WrittenProblem, p.target.Processor().WavefrontSize)
	}
	ready.encoded, ready.encodeErr = p.writer.Encode(e)
	return ready
}

func (p *planner) adapt(e *host.Entry) error {
	if e.Solution.KernelLanguage == "Source" && !p.writer.TakesSource() {
		return refusal.OfKey("KernelLanguage", "KernelLanguage: Source is not supported (source kernels)")
	}
	if err := p.writer.Adapt(e); err != nil {
		return err
	}
	if record := p.writer.Layout().Record; e.IsHandWritten() && record(e.WrittenProblem, e.Accumulation, 0) != record(e.Problem, e.Accumulation, 0) {
		return refusal.OfKey("CustomKernelName", "custom kernel: the host does not pass the arguments of this problem type")
	}
	return nil
}

// addSolution records a prepared solution. That may be from an earlier reading of the file, so its own places are not used.
func (p *planner) addSolution(ready prepared, places logic.Places) error {
	if ready.designErr != nil {
		return ready.designErr
	}
	e, spec, encoded, err := new(*ready.Entry), ready.spec, ready.encoded, ready.encodeErr
	name := e.Name()
	if e.IsRepeat = p.names[name]; e.IsRepeat {
		if p.file.Sweep != nil {
			return errRepeat
		}
		encoded, err = p.writer.Encode(e) // a host may name a repeat differently
	}
	p.names[name] = true
	if err := errors.Join(err, p.Kernels.Add(spec), p.addHelpers(encoded.Helpers, places.Pos.Line)); err != nil {
		return err
	}
	s := e.Solution
	for _, warning := range e.Warnings {
		p.warn(places.At(warning.Key), logic.SolutionSubject(s.Position), warning.Text)
	}
	design := Design{Entry: e}
	origin := library.Origin{Conditions: design.Conditions(), Position: s.Position, Line: places.Pos.Line, Name: encoded.Name, Kernel: spec.Name, Notes: e.Notes}
	if !e.IsHandWritten() {
		origin.NotFollowed = slices.Compact(slices.Sorted(slices.Values(s.NotFollowed)))
		origin.Keys = ready.keys
		if p.OnDesign != nil {
			design.Usage = ready.choice.Usage()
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
