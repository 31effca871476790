package logic

import (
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

// maxCombinations is the most that a sweep may have, whether they are solutions or not.
const maxCombinations = 1e9

// An axis is the alternatives of one fork. Each alternative sets one key, or several in a group.
type axis []yamldoc.Fields

// fork is a product of axes.
type fork struct {
	node *yaml.Node
	axes []axis
}

// sweep reads a benchmark configuration. No combination is tried yet.
func (r *reader) sweep(fields yamldoc.Fields) {
	r.file.Sweep, r.file.LibraryType = &Sweep{Rejected: map[string]int{}, reader: r, forks: map[int][]fork{}}, FreeSize
	r.warnOfUnknown(fields, sweepKeys)
	global, _ := r.Fresh(false).Fields(fields.Get("GlobalParameters"), "") // most keys are for Tensile's client, so faults here are not reported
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
	total := 0.0
	for _, problem := range problems {
		groups, forks := r.benchmarkProblem(problem)
		for _, f := range forks {
			before := total
			if total += float64(len(groups)) * f.size(); total > maxCombinations && before <= maxCombinations {
				r.Errorf(f.node, "the sweep has %.0f combinations by here; the limit is %.0f", total, maxCombinations)
			}
		}
		for _, group := range groups {
			r.file.Sweep.forks[group] = append(r.file.Sweep.forks[group], forks...)
		}
	}
	if r.Errors() > 0 {
		r.file.Groups = nil
		return
	}
	r.file.Sweep.Combinations = int(total)
}

func (f fork) size() float64 {
	size := 1.0
	for _, a := range f.axes {
		size *= float64(len(a))
	}
	return size
}

// benchmarkProblem reads a problem type and the steps after it.
func (r *reader) benchmarkProblem(n *yaml.Node) (groups []int, forks []fork) {
	if n.Kind != yaml.SequenceNode || len(n.Content) < 2 {
		r.Errorf(n, "each of BenchmarkProblems must be a list: a problem type, then parameters to fork")
		return nil, nil
	}
	groups, _ = r.addGroups(n.Content[0])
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
			forks = append(forks, fork{step, slices.Concat(common, forked)})
		}
		if !yamldoc.IsOff(custom) {
			forks = append(forks, fork{custom, []axis{r.keyAxis(yamldoc.Field{Key: literal("CustomKernelName"), Value: custom})}})
		}
	}
	return groups, forks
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
