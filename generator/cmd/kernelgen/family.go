package main

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/classic"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/launch"
)

// tensileFamily joins the GEMM and helper families to the steps of a build.
type tensileFamily struct {
	helperSpecs sync.Map // from helper.Helper to kernel.Spec; thousands of solutions share each
}

func (*tensileFamily) Design(p *logic.ProblemType, s *logic.Solution, t target.ID) (kernel.Design, error) {
	choice, err := gemm.Design(p, s, t)
	if err != nil {
		return kernel.Design{}, err
	}
	body, err := json.Marshal(choice.Spec)
	return kernel.Design{
		Kernel: kernel.Spec{Name: choice.Spec.Name(), Body: body}, MayNotFit: choice.MayNotFit, NotFollowed: choice.NotFollowed, Notes: choice.Notes,
		Launch: kernel.Launch{
			Accumulation: choice.Accumulation, SingleSlice: choice.SingleSlice, CountersPerTile: choice.CountersPerTile, LeastFreeSize: choice.LeastFreeSize,
		},
	}, err
}

func (f *tensileFamily) Helpers(p *logic.ProblemType, s *logic.Solution, accumulation int) []kernel.Spec {
	return f.specs(helper.Needed(p, s, accumulation))
}

func (f *tensileFamily) Steps(p *logic.ProblemType, s *logic.Solution, d kernel.Design) ([]launch.Kernel, []kernel.Spec) {
	steps, helpers := classic.Steps(p, s, d)
	return steps, f.specs(helpers)
}

func (f *tensileFamily) specs(helpers []helper.Helper) []kernel.Spec {
	var specs []kernel.Spec
	for _, h := range helpers {
		spec, ok := f.helperSpecs.Load(h)
		if !ok {
			body, _ := json.Marshal(h) // a struct of numbers and strings
			spec = kernel.Spec{Name: h.Name(), Group: h.Group(), Symbols: h.Symbols(), Body: body}
			f.helperSpecs.Store(h, spec)
		}
		specs = append(specs, spec.(kernel.Spec))
	}
	return specs
}

func buildGEMM(k kernel.Spec) (*amdgpu.Kernel, error) {
	var spec gemm.Spec
	if err := json.Unmarshal(k.Body, &spec); err != nil {
		return nil, err
	}
	return spec.Build()
}

func (*tensileFamily) Try(k kernel.Spec) error {
	_, err := buildGEMM(k)
	return err
}

func (*tensileFamily) WriteKernels(w io.Writer, t target.ID, specs []kernel.Spec) error {
	kernels := make([]*amdgpu.Kernel, len(specs))
	for i, spec := range specs {
		var err error
		if kernels[i], err = buildGEMM(spec); err != nil {
			return fmt.Errorf("kernel %s: %w; kernelgen check gives its file and line", spec.Name, err)
		}
	}
	return amdgpu.WriteModule(w, t, kernels)
}

func (*tensileFamily) WriteHelpers(w io.Writer, specs []kernel.Spec) error {
	helpers := make([]helper.Helper, len(specs))
	for i, spec := range specs {
		if err := json.Unmarshal(spec.Body, &helpers[i]); err != nil {
			return err
		}
	}
	source, err := helper.Source(helpers)
	if err == nil {
		_, err = io.WriteString(w, source)
	}
	return err
}
