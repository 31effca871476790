package report

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// Match is a solution that answers a query.
type Match struct {
	File     *File
	Problem  *Problem
	Solution *Solution
	Reason   string // why it serves a size
	IsRanked bool   // it is one of several among which the host's model chooses
}

// Find answers a query: a solution index, a size as MxNxK or MxNxBATCHxK, or the name of a kernel or a
// solution, which may be cut short or carry a profiler's ".kd". A size has an answer for each problem type,
// target and CU count, or several where a model that only the host has would choose. Only the problem types whose name contains problem are searched.
func (r *Report) Find(query, problem string) []Match {
	query = strings.TrimSpace(query)
	if size, ok := logic.ParseSize(query); ok {
		return findSize(r.problems(problem), size, math.MaxInt)
	}
	index, err := strconv.Atoi(query)
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(query, " [clone .kd]"), ".kd"), ".")
	var matches []Match
	for m := range r.Solutions() {
		isNamed := err == nil && m.Solution.Index == index || err != nil && name != "" && strings.Contains(m.Solution.Name, name)
		if isNamed && strings.Contains(m.Problem.Name, problem) {
			matches = append(matches, m)
		}
	}
	return matches
}

// Solutions yields every solution.
func (r *Report) Solutions() iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for file, p := range r.problems("") {
			for i := range p.Solutions {
				if !yield(Match{File: file, Problem: p, Solution: &p.Solutions[i]}) {
					return
				}
			}
		}
	}
}

// YAML is a logic file that builds the solution again, with the rows that name it.
func (m Match) YAML() (string, error) {
	switch {
	case m.File.Kind == classicKind:
		return "", fmt.Errorf("the solution is for a launch manifest, which only classic logic gives: see %s:%d", m.File.Source, m.Solution.Line)
	case m.Solution.Keys == nil:
		return "", fmt.Errorf("the kernel is hand-written, or the report is from an earlier kernelgen: see %s:%d", m.File.Source, m.Solution.Line)
	}
	draft := logic.Draft{Architecture: m.File.Target.Arch, CUCount: m.File.CUCount, LibraryType: logic.FreeSize, Problem: m.Problem.Keys, Solutions: []logic.Keys{m.Solution.Keys}}
	var table string
	for _, row := range m.Problem.Table {
		if row.Index == m.Solution.Index && m.File.Kind == library.Equality.String() {
			table = cmp.Or(table, "ExactLogic:\n") + "  - " + logic.Row{Size: row.Size}.Text() + "\n"
			draft.LibraryType = logic.Equality
		}
	}
	return draft.Head() + draft.Body() + table, nil
}

func (r *Report) problems(containing string) iter.Seq2[*File, *Problem] {
	return func(yield func(*File, *Problem) bool) {
		for i := range r.Files {
			for j := range r.Files[i].Problems {
				if p := &r.Files[i].Problems[j]; strings.Contains(p.Name, containing) && !yield(&r.Files[i], p) {
					return
				}
			}
		}
	}
}

// Print describes the match.
func (m Match) Print(w io.Writer) {
	f, s := m.File, m.Solution
	k := f.Kernels[s.Kernel]
	device := f.Target.String()
	if f.CUCount != 0 {
		device += fmt.Sprintf(" with %d CUs", f.CUCount)
	}
	chosen := m.Reason
	if why := m.Problem.NeverChosen; why != "" {
		chosen = "never: " + why
	}
	fmt.Fprintf(w, "%s:%d: solution %d\n", f.Source, s.Line, s.Position)
	for _, line := range [][2]string{
		{"problem", m.Problem.Name + " on " + device},
		{"chosen", chosen},
		{"solution", fmt.Sprintf("%s, index %d", s.Name, s.Index)},
		{"kernel", s.Kernel},
		{"code object", f.Catalog + ".co"},
		{"source", map[bool]string{true: s.Kernel + ".s, hand-written", false: "generated; --source prints it"}[len(k.Spec) == 0]},
		{"resources", fmt.Sprintf("%d VGPRs (%d of them AGPRs), %d SGPRs, %d bytes of LDS, %d threads, %d bytes of code; %d waves per SIMD",
			k.VGPRs, k.AGPRs, k.SGPRs, k.LDSBytes, k.Threads, k.CodeBytes, k.WavesPerSIMD)},
		{"not followed", cmp.Or(strings.Join(s.NotFollowed, ", "), "nothing")},
		{"notes", strings.Join(s.Notes, "; ")},
	} {
		if line[1] != "" {
			fmt.Fprintf(w, "  %-13s%s\n", line[0], line[1])
		}
	}
}
