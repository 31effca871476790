package tuning

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/shapes"
)

// Verdict is what became of one call that was timed.
type Verdict struct {
	Call      string
	Size      logic.Size
	Winner    report.Match // the fastest of ours; its Solution is nil if none was timed
	Ours      float64      // microseconds
	Installed float64      // the least of the installed library's; 0 if it was not timed
	Dropped   string       // why the call got no row, if it got none
}

// Gain is the installed library's time over ours.
func (v *Verdict) Gain() float64 { return v.Installed / v.Ours }

// Selection is the winners among measured times.
type Selection struct {
	Verdicts []*Verdict
	Logic    []*Logic // one for each problem type that was timed, even if it has no winner
	Warnings []string
}

// Select finds the fastest solution of a build for each call. A solution that the build lacks is the installed library's.
func Select(r *report.Report, times shapes.Times) (*Selection, error) {
	s, byCall, solutions := &Selection{}, map[string]*Verdict{}, newSolutionIndex(r)
	for _, t := range times.All {
		v := byCall[t.Call]
		if v == nil {
			v = &Verdict{Call: t.Call, Size: t.Size}
			s.Verdicts, byCall[t.Call] = append(s.Verdicts, v), v
		}
		m, err := solutions.find(t)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", t.Place, err)
		case t.IsWrong:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s: warning: the result was wrong, so the time does not count", t.Place))
		case m.Solution == nil && (v.Installed == 0 || t.Microseconds < v.Installed):
			v.Installed = t.Microseconds
		case m.Solution == nil:
		case m.Solution.Keys == nil:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s: warning: the report cannot rebuild %s, so the time does not count", t.Place, m.Solution.Kernel))
		case v.Winner.Solution == nil || t.Microseconds < v.Ours:
			v.Winner, v.Ours = m, t.Microseconds
		}
	}
	if !slices.ContainsFunc(s.Verdicts, func(v *Verdict) bool { return v.Winner.Solution != nil }) {
		return nil, fmt.Errorf("none of the times is of a solution in the report; was its library the one that was loaded?")
	}
	s.write(times.Simulated)
	return s, nil
}

// solutionIndex finds a report's solutions by what a timer says of them.
type solutionIndex struct {
	byName  map[string][]report.Match
	byIndex map[int][]report.Match
}

func newSolutionIndex(r *report.Report) solutionIndex {
	x := solutionIndex{map[string][]report.Match{}, map[int][]report.Match{}}
	for m := range r.Solutions() {
		x.byName[m.Solution.Name], x.byIndex[m.Solution.Index] = append(x.byName[m.Solution.Name], m), append(x.byIndex[m.Solution.Index], m)
	}
	return x
}

// find gives no solution for one of the installed library's. A name is surer than an index, which holds for one build only.
func (x solutionIndex) find(t shapes.Time) (report.Match, error) {
	matches := x.byIndex[t.Index]
	switch named := x.byName[t.Name]; {
	case t.IsInstalled || t.Name != "" && named == nil:
		return report.Match{}, nil
	case t.Name != "":
		at := slices.IndexFunc(named, func(m report.Match) bool { return m.Solution.Index == t.Index })
		return named[max(at, 0)], nil
	case t.Index < 0:
		return report.Match{}, fmt.Errorf("the time names no solution; run hipblaslt-bench with --print_kernel_info, or give the installed library's times with --installed")
	case t.Kernel == "" && len(matches) == 0:
		return report.Match{}, nil
	}
	at := slices.IndexFunc(matches, func(m report.Match) bool { return t.Kernel == "" || m.Solution.Kernel == t.Kernel })
	if at < 0 {
		return report.Match{}, fmt.Errorf("the times are of another build: solution %d of the report is not %s", t.Index, t.Kernel)
	}
	return matches[at], nil
}

func (s *Selection) write(simulated bool) {
	byProblem, positions := map[string]*Logic{}, map[*Logic]map[string]int{}
	for _, v := range s.Verdicts {
		file, problem, winner := v.Winner.File, v.Winner.Problem, v.Winner.Solution
		if winner == nil {
			v.Dropped = "none of ours was timed"
			continue
		}
		key := fmt.Sprint(file.Target.Arch, file.CUCount, problem.Keys)
		l := byProblem[key]
		if l == nil {
			l = &Logic{
				Draft: logic.Draft{Architecture: file.Target.Arch, CUCount: file.CUCount, LibraryType: logic.Equality, Problem: problem.Keys},
				Name:  problem.Name, Origin: "select. Each row names the solution that was measured fastest.",
			}
			if simulated {
				l.Origin = "select, from the simulator's times, which say nothing of a GPU."
			}
			s.Logic, byProblem[key], positions[l] = append(s.Logic, l), l, map[string]int{}
		}
		switch {
		case v.Installed > 0 && v.Installed < v.Ours:
			v.Dropped = "the installed library was faster"
		case slices.ContainsFunc(l.Rows, func(r Row) bool { return r.Size == v.Size }):
			v.Dropped = "an earlier call has the row for this size"
		default:
			if _, listed := positions[l][winner.Name]; !listed {
				positions[l][winner.Name] = len(l.Solutions)
				l.Solutions, l.Remarks = append(l.Solutions, winner.Keys), append(l.Remarks, v.Describe())
			}
			remark := fmt.Sprintf("%.1f us", v.Ours)
			if v.Installed > 0 {
				remark += fmt.Sprintf(", against %.1f us", v.Installed)
			}
			l.Rows = append(l.Rows, Row{v.Size, positions[l][winner.Name], remark})
		}
	}
}

// Describe gives the winner's tile and split.
func (v *Verdict) Describe() string {
	s := v.Winner.Solution
	return describe(s.Tile, s.GlobalSplitU, s.Keys["StreamK"] != "")
}
