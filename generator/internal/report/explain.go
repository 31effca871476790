package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Match is a solution that answers a query.
type Match struct {
	File     *File
	Problem  *Problem
	Solution *Solution
	Reason   string // why it serves a size
}

// Find answers a query: a solution index, a size as MxNxK or MxNxBATCHxK, or the name of a kernel or a
// solution, which may be cut short or carry a profiler's ".kd". A size has an answer for each problem type,
// target and CU count, or several where a model that only the host has would choose. Only the problem types whose name contains problem are searched.
func (r *Report) Find(query, problem string) []Match {
	query = strings.TrimSpace(query)
	if size, ok := parseSize(query); ok {
		return r.findSize(size, problem)
	}
	index, err := strconv.Atoi(query)
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(query, " [clone .kd]"), ".kd"), ".")
	var matches []Match
	for file, p := range r.problems(problem) {
		for i := range p.Solutions {
			if s := &p.Solutions[i]; err == nil && s.Index == index || err != nil && name != "" && strings.Contains(s.Name, name) {
				matches = append(matches, Match{File: file, Problem: p, Solution: s})
			}
		}
	}
	return matches
}

func (r *Report) problems(containing string) func(func(*File, *Problem) bool) {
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
