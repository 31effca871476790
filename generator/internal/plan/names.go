package plan

import (
	"cmp"

	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Named is the names that a solution's kernel and helpers have, or would have if it were not refused.
type Named struct {
	Position int
	Kernel   string
	Helpers  []*helper.Kernel
}

// Names lists those of a file's solutions.
func Names(file *logic.File, t target.ID, chosen host.Contract) ([]Named, error) {
	p := newPlanner(file, t, Options{Host: chosen})
	var names []Named
	for i, g := range file.Groups {
		for s := range file.Solutions(i) {
			adapted := g.Problem
			e := p.newEntry(&g, &adapted, &s)
			_, err := p.writer.AdaptProblem(e.Problem)
			if err := cmp.Or(err, p.writer.Adapt(e)); err != nil && !isUnbuildable(err) {
				return nil, err
			}
			if e.KernelName = e.Solution.CustomKernelName; !e.IsHandWritten() {
				e.KernelName = gemm.Name(request(p.writer, e))
			}
			names = append(names, Named{s.Position, e.KernelName, p.writer.Helpers(e)})
		}
	}
	return names, nil
}
