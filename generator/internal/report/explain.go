package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/generator/internal/logic"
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
// target and CU count. Only the problem types whose name contains problem are searched.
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

func parseSize(text string) ([4]int, bool) {
	var numbers []int
	for _, field := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == 'x' || r == ',' || r == ' ' }) {
		number, err := strconv.Atoi(field)
		if err != nil {
			return [4]int{}, false
		}
		numbers = append(numbers, number)
	}
	if len(numbers) == 3 {
		numbers = slices.Insert(numbers, 2, 1)
	}
	if len(numbers) != 4 {
		return [4]int{}, false
	}
	return [4]int(numbers), true
}

// candidate is a table row whose solution takes the size in question.
type candidate struct {
	Match
	size [4]int
}

func (r *Report) findSize(size [4]int, problem string) []Match {
	var order []string
	exact, grids := map[string][]candidate{}, map[string][]candidate{}
	for file, p := range r.problems(problem) {
		key := fmt.Sprint(file.Target.Arch, file.CUCount, p.Name, file.Kind == classicKind)
		if !slices.Contains(order, key) {
			order = append(order, key)
		}
		for _, row := range p.Table {
			at, found := slices.BinarySearchFunc(p.Solutions, row.Index, func(s Solution, index int) int { return s.Index - index })
			if !found || !p.Solutions[at].takes(size, file.Kind == classicKind) {
				continue
			}
			c := candidate{Match{File: file, Problem: p, Solution: &p.Solutions[at]}, row.Size}
			if file.Kind == logic.GridBased.String() || file.Kind == classicKind {
				grids[key] = append(grids[key], c)
			} else if row.covers(size) {
				exact[key] = append(exact[key], c)
			}
		}
	}
	var matches []Match
	for _, key := range order {
		if found := exact[key]; len(found) > 0 {
			found[0].Reason = "the table has this size"
			matches = append(matches, found[0].Match)
		} else if found := grids[key]; len(found) > 0 {
			c := nearest(found, size)
			c.Reason = fmt.Sprintf("the grid's row for this size is %v", c.size)
			matches = append(matches, c.Match)
		}
	}
	return matches
}

func (r Row) covers(size [4]int) bool {
	if r.UpTo == [4]int{} {
		return r.Size == size
	}
	for i, extent := range size {
		if extent < r.Size[i] || r.UpTo[i] != logic.Auto && extent > r.UpTo[i] {
			return false
		}
	}
	return true
}

// takes applies the predicates that depend on the size alone.
func (s *Solution) takes(size [4]int, classic bool) bool {
	const minKPerSplit = 32
	for i, extent := range []int{size[0], size[1], size[3]} {
		if extent%max(s.SizeMultiple[i], 1) != 0 {
			return false
		}
	}
	return classic || s.GlobalSplitU <= 1 || size[3] >= minKPerSplit*s.GlobalSplitU
}

// nearest picks as the host does: M, N and batch round up to the next row, or down to the last; K takes the nearest.
// For classic logic it picks as launch.Manifest.Choose does.
func nearest(rows []candidate, size [4]int) candidate {
	if rows[0].File.Kind == classicKind {
		distance := func(c candidate) (sum float64) {
			for d := range size {
				sum += math.Pow(float64(c.size[d]-size[d]), 2)
			}
			return sum
		}
		return slices.MinFunc(rows, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(distance(a), distance(b)), a.Solution.Index-b.Solution.Index)
		})
	}
	rank := func(c candidate) (key []int) {
		for d := range 3 {
			if c.size[d] >= size[d] {
				key = append(key, 0, c.size[d])
			} else {
				key = append(key, 1, -c.size[d])
			}
		}
		return append(key, max(c.size[3]-size[3], size[3]-c.size[3]), -c.size[3])
	}
	return slices.MinFunc(rows, func(a, b candidate) int { return slices.Compare(rank(a), rank(b)) })
}

// Print describes the match.
func (m Match) Print(w io.Writer) {
	f, s := m.File, m.Solution
	k := f.Kernels[s.Kernel]
	device := f.Target.String()
	if f.CUCount != 0 {
		device += fmt.Sprintf(" with %d CUs", f.CUCount)
	}
	fmt.Fprintf(w, "%s:%d: solution %d\n", f.Source, s.Line, s.Position)
	for _, line := range [][2]string{
		{"problem", m.Problem.Name + " on " + device},
		{"chosen", m.Reason},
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
