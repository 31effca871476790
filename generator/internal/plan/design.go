package plan

import (
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Design is a solution as it will be built and launched.
type Design struct {
	*host.Entry
	Usage gemm.Usage
}

// Conditions says what the solution asks of a call.
func (d Design) Conditions() library.Conditions {
	s := d.Solution
	return library.Conditions{
		Tile: [3]int{s.MacroTile0, s.MacroTile1, s.DepthU}, GlobalSplitU: d.Slices, SumBytes: max(d.Problem.ComputeDataType.Bytes(), 4),
		SizeMultiple: [3]int{s.AssertFree0ElementMultiple, s.AssertFree1ElementMultiple, s.AssertSummationElementMultiple}, LeastSize: d.LeastFreeSize,
	}
}

// Designer designs single solutions, outside any file.
type Designer struct {
	Host   host.Contract
	Target target.ID

	fitter gemm.Fitter
}

// Sketch designs a solution without generating its kernel, which is cheap. The kernel may yet prove not to fit.
func (d *Designer) Sketch(p *logic.ProblemType, s *logic.Solution) (Design, error) {
	return d.design(p, s, gemm.Design)
}

// Fit makes sure that the kernel fits, and generates it only where that is in doubt.
func (d *Designer) Fit(p *logic.ProblemType, s *logic.Solution) (Design, error) {
	d.fitter.Thorough = false
	return d.design(p, s, d.fitter.Fit)
}

// Design always generates the kernel, so its figures are the real ones.
func (d *Designer) Design(p *logic.ProblemType, s *logic.Solution) (Design, error) {
	d.fitter.Thorough = true
	return d.design(p, s, d.fitter.Fit)
}

func (d *Designer) design(p *logic.ProblemType, s *logic.Solution, choose func(gemm.Request) (gemm.Choice, error)) (Design, error) {
	adapted := *p
	if _, err := d.Host.AdaptProblem(&adapted); err != nil {
		return Design{}, err
	}
	e := host.NewEntry(p, &adapted, s, d.Target)
	if err := d.Host.Adapt(e); err != nil {
		return Design{}, err
	}
	choice, err := choose(request(d.Host, e))
	if err != nil {
		return Design{}, err
	}
	adopt(e, choice)
	return Design{e, choice.Usage()}, nil
}
