package logic

import (
	"cmp"
	"iter"
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// Sweep is the state of a benchmark configuration's expansion. Only one combination is in memory at a time.
type Sweep struct {
	Combinations int
	Tried        int
	Rejected     map[string]int // how many combinations are no solution, by reason
	// OnTry, if set, is called whenever Tried grows.
	OnTry func()

	reader *reader
	forks  map[int][]fork // by group
}

// expansion walks the forks of one group.
type expansion struct {
	*Sweep
	group    *Group
	step     *yaml.Node
	position int
	yield    func(Solution, int) bool
}

func (s *Sweep) expand(group int) iter.Seq2[Solution, int] {
	return func(yield func(Solution, int) bool) {
		r, e := s.reader, &expansion{Sweep: s, group: &s.reader.file.Groups[group], yield: yield}
		defer func() { r.file.Diagnostics = r.Diagnostics }()
		for _, f := range s.forks[group] {
			if e.step = f.node; !e.walk(r.defaultSolution(), f.axes, 1) {
				return
			}
		}
	}
}

// walk tries every combination of the axes, each standing for count. It returns false once the caller has had enough.
func (e *expansion) walk(d solutionDraft, axes []axis, count int) bool {
	if len(axes) == 0 {
		return e.try(d, count)
	}
	alternatives, each := axes[0], 1
	if !slices.ContainsFunc(alternatives, shapesSolution) {
		alternatives, each = alternatives[:1], len(alternatives)
	}
	first := e.position
	for _, alternative := range alternatives {
		next := d
		if len(alternatives) > 1 {
			next = d.clone()
		}
		for _, field := range alternative {
			e.reader.set(&next, field)
		}
		if !e.walk(next, axes[1:], count*each) {
			return false
		}
	}
	e.position = first + (e.position-first)*each
	return true
}

// shapesSolution is false of keys whose values are not kept. An axis of those only repeats its first alternative.
func shapesSolution(alternative yamldoc.Fields) bool {
	return slices.ContainsFunc(alternative, func(f yamldoc.Field) bool {
		p := solutionSchema().byKey[f.Key.Value]
		return p != nil && (p.field != nil || p.Class == Honoured || p.Class == Refused || isPromise(p.Key) || p.Key == "CustomKernel")
	})
}

func (e *expansion) try(d solutionDraft, count int) bool {
	r := e.reader
	if e.Tried += count; e.OnTry != nil {
		defer e.OnTry()
	}
	if d.CustomKernelName != "" {
		d = d.clone()
		r.applyCustomConfig(&d, &e.group.Problem)
	}
	written := d
	s, fault := d.derive(&e.group.Problem, r.processor().WavefrontSize)
	if cause := cmp.Or(e.group.Unsupported, d.Unsupported); cause != "" {
		fault = faultf("", "%s", cause)
	}
	if fault != nil {
		e.Rejected[fault.text] += count
		return true
	}
	r.warnOfOverridden(&written, nil, &s)
	s.Places, s.Position = placesOf(cmp.Or(d.given["MatrixInstruction"], e.step), d.given, solutionSchema()), e.position
	e.position++
	return e.yield(s, count)
}
