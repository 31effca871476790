package logic

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

var (
	sweepKeys = []string{"GlobalParameters", "BenchmarkProblems", "LibraryLogic", "LibraryClient", "TestParameters", "Backend"}
	stepKeys  = []string{
		"InitialSolutionParameters", "BenchmarkCommonParameters", "ForkParameters", "CustomKernels", "InternalSupportParams",
		"BenchmarkForkParameters", "JoinParameters", "BenchmarkJoinParameters", "BenchmarkFinalParameters",
	}
)

// An axis is the alternatives of one fork. Each alternative sets one key, or several in a group.
type axis []yamldoc.Fields

// fork is a product of axes over some of the file's groups.
type fork struct {
	node   *yaml.Node
	groups []int
	axes   []axis
}

// sweep expands a benchmark configuration. Its size is known before any combination is tried.
func (r *reader) sweep(fields yamldoc.Fields) {
	r.file.Sweep, r.file.LibraryType, r.file.Rejected = true, FreeSize, map[string]int{}
	r.warnOfUnknown(fields, sweepKeys)
	global, _ := r.Fresh(false).Fields(fields.Get("GlobalParameters"), "") // the rest is for Tensile's client, faults and all
	r.readVersion(global.Get("MinimumRequiredVersion"))
	library, _ := r.Fields(fields.Get("LibraryLogic"), "LibraryLogic")
	if architecture := library.Get("ArchitectureName"); !yamldoc.IsNull(architecture) {
		r.readArchitecture(architecture, nil)
	}
	if r.isForAnotherTarget() {
		return
	}
	problems, ok := r.List(fields.Get("BenchmarkProblems"), "BenchmarkProblems")
	if ok && len(problems) == 0 {
		r.Errorf(fields.Get("BenchmarkProblems"), "BenchmarkProblems is empty")
	}
	var forks []fork
	for _, problem := range problems {
		forks = append(forks, r.benchmarkProblem(problem)...)
	}
	total := 0.0
	for _, f := range forks {
		if total += f.size(); total > MaxSolutions {
			r.Errorf(f.node, "the sweep has %.0f combinations by here; the limit is %d", total, MaxSolutions)
			return
		}
	}
	if r.Errors() > 0 {
		r.file.Groups = nil
		return
	}
	for _, f := range forks {
		for _, group := range f.groups {
			r.expandFork(f.node, &r.file.Groups[group], r.defaultSolution(), f.axes)
		}
	}
}

func (f fork) size() float64 {
	size := float64(len(f.groups))
	for _, a := range f.axes {
		size *= float64(len(a))
	}
	return size
}

// benchmarkProblem reads a problem type and the steps after it.
func (r *reader) benchmarkProblem(n *yaml.Node) []fork {
	if n.Kind != yaml.SequenceNode || len(n.Content) < 2 {
		r.Errorf(n, "each of BenchmarkProblems must be a list: a problem type, then parameters to fork")
		return nil
	}
	groups, _ := r.addGroups(n.Content[0])
	var forks []fork
	for _, step := range n.Content[1:] {
		fields, _ := r.Fields(step, "a benchmark step")
		r.warnOfUnknown(fields, stepKeys)
		for _, name := range []string{"InitialSolutionParameters", "BenchmarkForkParameters", "JoinParameters", "BenchmarkJoinParameters"} {
			if value := fields.Get(name); !yamldoc.IsOff(value) {
				r.Warnf(value, "%s is ignored; only BenchmarkCommonParameters and ForkParameters make solutions", name)
			}
		}
		common := r.axes(fields.Get("BenchmarkCommonParameters"), "BenchmarkCommonParameters")
		forked := r.axes(fields.Get("ForkParameters"), "ForkParameters")
		custom := fields.Get("CustomKernels")
		if len(forked) > 0 || yamldoc.IsOff(custom) {
			forks = append(forks, fork{step, groups, slices.Concat(common, forked)})
		}
		if !yamldoc.IsOff(custom) {
			forks = append(forks, fork{custom, groups, []axis{r.keyAxis(yamldoc.Field{Key: literal("CustomKernelName"), Value: custom})}})
		}
	}
	return forks
}

// axes reads a list of one-key mappings, or one mapping, from keys to their alternatives.
func (r *reader) axes(n *yaml.Node, name string) []axis {
	if n != nil && n.Kind == yaml.SequenceNode {
		merged := &yaml.Node{Kind: yaml.MappingNode}
		for _, item := range n.Content {
			fields, _ := r.Fields(item, "each of "+name)
			for _, f := range fields {
				merged.Content = append(merged.Content, f.Key, f.Value)
			}
		}
		n = merged
	}
	fields, _ := r.Fields(n, name)
	// The order of solutions must not depend on the order of keys.
	slices.SortStableFunc(fields, func(a, b yamldoc.Field) int { return compareAxes(a.Key.Value, b.Key.Value) })
	var axes []axis
	for _, f := range fields {
		if f.Key.Value == "Groups" {
			axes = append(axes, r.groupAxes(f.Value)...)
		} else {
			axes = append(axes, r.keyAxis(f))
		}
	}
	return axes
}

// compareAxes puts Groups last, so that a group's values override the forked ones.
func compareAxes(a, b string) int {
	switch {
	case a == "Groups":
		return 1
	case b == "Groups":
		return -1
	}
	return strings.Compare(a, b)
}

func (r *reader) keyAxis(f yamldoc.Field) axis {
	values := []*yaml.Node{f.Value}
	if f.Value.Kind == yaml.SequenceNode {
		values = f.Value.Content
	}
	if len(values) == 0 {
		r.Errorf(f.Value, "%s has no values to try", yamldoc.Describe(f.Key))
	}
	var alternatives axis
	for _, value := range values {
		alternatives = append(alternatives, r.checked(yamldoc.Fields{{Key: f.Key, Value: value}}))
	}
	return alternatives
}

// groupAxes reads lists of mappings whose keys vary together.
func (r *reader) groupAxes(n *yaml.Node) []axis {
	groups, _ := r.List(n, "Groups")
	var axes []axis
	for _, group := range groups {
		members, _ := r.List(group, "each of Groups")
		var alternatives axis
		for _, member := range members {
			fields, _ := r.Fields(member, "a group's member")
			alternatives = append(alternatives, r.checked(fields))
		}
		if len(alternatives) > 0 {
			axes = append(axes, alternatives)
		}
	}
	return axes
}

// checked reports a bad value once, rather than in every combination that has it.
func (r *reader) checked(fields yamldoc.Fields) yamldoc.Fields {
	scratch := solutionDraft{given: map[string]*yaml.Node{}}
	for _, f := range fields {
		r.set(&scratch, f)
	}
	return fields
}

func (r *reader) expandFork(step *yaml.Node, group *Group, d solutionDraft, axes []axis) {
	if len(axes) > 0 {
		for _, alternative := range axes[0] {
			next := d.clone()
			for _, field := range alternative {
				r.set(&next, field)
			}
			r.expandFork(step, group, next, axes[1:])
		}
		return
	}
	r.applyCustomConfig(&d, &group.Problem)
	written := d
	s, fault := d.derive(&group.Problem, r.wavefrontSize())
	if fault != nil {
		r.file.Rejected[fault.text]++
		return
	}
	r.warnOfOverridden(&written, nil, &s)
	s.Places, s.Position = placesOf(cmp.Or(d.given["MatrixInstruction"], step), d.given, solutionSchema()), len(group.Solutions)
	group.Solutions = append(group.Solutions, s)
}
