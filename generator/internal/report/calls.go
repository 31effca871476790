package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/shapes"
)

// Router follows a host from a call to the solution that serves it, on one device.
type Router struct {
	Overlays  bool
	workspace int
	routes    []route // in the order in which the host tries them
}

// route is one problem type of one file.
type route struct {
	file    *File
	problem *Problem
	host    host.Contract
	built   logic.ProblemType
	asked   shapes.Type // of the calls that it may serve
}

// Outcome is who serves a call.
type Outcome struct {
	Match         // its Solution is nil unless a table of ours serves the call
	WhyNot string // in that case
	// Untabled is one of ours that takes the call though no table names it. A host uses such only when nothing else answers.
	Untabled Match
}

// Router prepares for a device's calls, which offer some bytes of workspace.
func (r *Report) Router(arch string, cuCount, workspace int) (*Router, error) {
	router := &Router{workspace: workspace}
	for file, p := range r.problems("") {
		if file.Target.Arch != arch || file.Kind == classicKind {
			continue
		}
		router.Overlays = router.Overlays || file.Overlays
		if p.Keys == nil {
			return nil, fmt.Errorf("the report is from an earlier kernelgen, and lacks the problem types; build the library again")
		}
		each, err := newRoute(file, p)
		if err != nil {
			return nil, err
		} else if file.CUCount == 0 || file.CUCount == cuCount {
			router.routes = append(router.routes, each)
		}
	}
	slices.SortStableFunc(router.routes, func(a, b route) int {
		return cmp.Or(b.file.CUCount-a.file.CUCount, kindRank(a.file)-kindRank(b.file), a.built.Features()-b.built.Features())
	})
	return router, nil
}

func newRoute(file *File, p *Problem) (r route, err error) {
	r = route{file: file, problem: p}
	if r.host, err = hosts.Lookup(file.Host); err != nil {
		return r, err
	}
	if r.built, err = p.Keys.Problem(); err != nil {
		return r, fmt.Errorf("the report's problem type %s: %w", p.Name, err)
	}
	written := r.built.ComputeDataType
	_, err = r.host.AdaptProblem(&r.built)
	r.asked = shapes.TypeOf(&r.built)
	r.asked.Compute = written // a host may sum in a wider type than its calls name
	return r, err
}

func kindRank(file *File) int {
	for kind := library.Equality; kind <= library.Euclidean; kind++ {
		if kind.String() == file.Kind {
			return kind.Rank()
		}
	}
	return 0
}

// Route finds who serves a call.
func (r *Router) Route(call shapes.Call) (o Outcome) {
	var fitting []route
	var misfits []string
	for _, each := range r.routes {
		if each.asked != call.Type {
			continue
		} else if lacks := each.lacks(call.Options); lacks != "" {
			misfits = append(misfits, fmt.Sprintf("%s %s", each.file.Source, lacks))
			continue
		}
		fitting = append(fitting, each)
	}
	for i := range fitting {
		// The files of one problem type and device answer together.
		first := fitting[i]
		matches := findSize(func(yield func(*File, *Problem) bool) {
			for _, each := range fitting[i:] {
				isAlike := each.problem.Name == first.problem.Name && each.file.CUCount == first.file.CUCount && each.file.Kind == first.file.Kind
				if isAlike && !yield(each.file, each.problem) {
					return
				}
			}
		}, call.Size, r.workspace)
		if len(matches) > 0 {
			return Outcome{Match: matches[0]}
		}
	}
	for _, each := range fitting {
		for i := range each.problem.Solutions {
			if s := &each.problem.Solutions[i]; o.Untabled.Solution == nil && s.Takes(call.Size, r.workspace) {
				o.Untabled = Match{File: each.file, Problem: each.problem, Solution: s}
			}
		}
	}
	o.WhyNot = r.whyNot(call, fitting, misfits)
	return o
}

// lacks names an option of the call that the problem type does not offer.
func (r *route) lacks(o shapes.Options) string {
	p := &r.built
	switch {
	case r.problem.NeverChosen != "":
		return "is never chosen: " + r.problem.NeverChosen
	case o.Bias && (p.UseBias == 0 || p.UseBias == 2 && !p.Gradient):
		return "has no bias (UseBias)"
	case o.Bias && !slices.Contains(p.BiasDataTypeList, o.BiasType):
		return fmt.Sprintf("has no bias of type %s (BiasDataTypeList)", o.BiasType.Letter())
	case o.Activation != "" && !slices.Contains(r.host.Layout().Activations(p), o.Activation):
		return fmt.Sprintf("has no activation %s (Activation)", strings.ToLower(string(o.Activation)))
	case o.ScaleAB != "" && o.ScaleAB != p.UseScaleAB:
		return fmt.Sprintf("has no %s scales of A and B (UseScaleAB)", strings.ToLower(o.ScaleAB))
	case o.ScaleCD && !p.UseScaleCD:
		return "has no scales of C and D (UseScaleCD)"
	case o.AlphaVector && p.UseScaleAlphaVec == 0:
		return "has no alpha vector (UseScaleAlphaVec)"
	}
	return ""
}

// whyNot gives the cause that is nearest to a match: a row's solution, then an option, then the size, then the type.
func (r *Router) whyNot(call shapes.Call, fitting []route, misfits []string) string {
	var nearest *Row
	for _, each := range fitting {
		for i, row := range each.problem.Table {
			if s := each.problem.solution(row.Index); s != nil && row.covers(call.Size) {
				return fmt.Sprintf("%s:%d has the size, but %s", each.file.Source, s.Line, s.Refusal(call.Size, r.workspace))
			} else if nearest == nil || distance(row.Size, call.Size) < distance(nearest.Size, call.Size) {
				nearest = &each.problem.Table[i]
			}
		}
	}
	for _, each := range r.routes {
		if each.asked == call.Type && slices.ContainsFunc(each.problem.Table, func(row Row) bool { return row.covers(call.Size) }) {
			return fmt.Sprintf("%s has the size, but %s", each.file.Source, each.lacks(call.Options))
		}
	}
	switch {
	case nearest != nil:
		return fmt.Sprintf("no row has the size; the nearest is %s", logic.Size(nearest.Size).Text())
	case len(fitting) > 0:
		return fmt.Sprintf("no row has the size: %s has no table", fitting[0].file.Source)
	case len(misfits) > 0:
		return misfits[0]
	}
	return fmt.Sprintf("no logic has the problem type %s", call.Type)
}

// distance multiplies the ratios between two sizes.
func distance(a, b [4]int) float64 {
	product := 1.0
	for i := range a {
		product *= float64(max(a[i], b[i], 1)) / float64(max(min(a[i], b[i]), 1))
	}
	return product
}
