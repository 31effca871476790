package report

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// candidate is a table row.
type candidate struct {
	Match
	size  [4]int
	takes bool // its solution accepts the size in question
}

func findSize(problems iter.Seq2[*File, *Problem], size [4]int, workspace int) []Match {
	var order []string
	exact, grids, nearby := map[string][]candidate{}, map[string][]candidate{}, map[string][]candidate{}
	ranked := map[string][]Match{}
	for file, p := range problems {
		key := fmt.Sprint(file.Target.Arch, file.CUCount, p.Name, file.Kind == classicKind)
		if !slices.Contains(order, key) {
			order = append(order, key)
		}
		for i := range p.Solutions {
			if s := &p.Solutions[i]; file.Kind == library.Prediction.String() && s.Takes(size, workspace) {
				ranked[key] = append(ranked[key], Match{File: file, Problem: p, Solution: s, IsRanked: true, Reason: "perhaps: the host's model ranks all that take this size"})
			}
		}
		for _, row := range p.Table {
			s := p.solution(row.Index)
			if s == nil {
				continue
			}
			conditions := s.Conditions
			if file.Kind == classicKind { // a manifest splits any K
				conditions.GlobalSplitU = 1
			}
			c := candidate{Match{File: file, Problem: p, Solution: s}, row.Size, conditions.Takes(size, workspace)}
			if file.Kind == library.Euclidean.String() {
				nearby[key] = append(nearby[key], c)
			} else if file.Kind == library.GridBased.String() || file.Kind == classicKind {
				grids[key] = append(grids[key], c)
			} else if c.takes && row.covers(size) {
				exact[key] = append(exact[key], c)
			}
		}
	}
	var matches []Match
	for _, key := range order {
		if found := exact[key]; len(found) > 0 {
			found[0].Reason = "the table has this size"
			matches = append(matches, found[0].Match)
		} else if len(ranked[key]) > 0 {
			matches = append(matches, ranked[key]...)
		} else if m, ok := searchGrids(grids[key], size); ok {
			matches = append(matches, m)
		} else if m, ok := searchNearby(nearby[key], size); ok {
			matches = append(matches, m)
		}
	}
	return matches
}

// searchNearby follows rocBLAS's catalogs. The first file with a row that takes the size answers, by the distance in M, N and K.
func searchNearby(rows []candidate, size [4]int) (Match, bool) {
	takers := slices.DeleteFunc(rows, func(c candidate) bool { return !c.takes })
	if len(takers) == 0 {
		return Match{}, false
	}
	first := takers[0].File
	distance := func(c candidate) float64 {
		if c.size == size {
			return -1
		}
		return math.Hypot(math.Hypot(float64(c.size[0]-size[0]), float64(c.size[1]-size[1])), float64(c.size[3]-size[3]))
	}
	best := slices.MinFunc(slices.DeleteFunc(takers, func(c candidate) bool { return c.File != first }),
		func(a, b candidate) int { return cmp.Compare(distance(a), distance(b)) })
	best.Reason = fmt.Sprintf("the nearest row is %v", best.size)
	return best.Match, true
}

// searchGrids follows the master catalog. The file with the nearest row answers from its own grid, and if all
// its solutions refuse the size, the files after it do.
func searchGrids(rows []candidate, size [4]int) (Match, bool) {
	takers := slices.DeleteFunc(slices.Clone(rows), func(c candidate) bool { return !c.takes })
	if len(takers) == 0 {
		return Match{}, false
	}
	best := nearest(takers, size)
	best.Reason = fmt.Sprintf("the grid's row for this size is %v", best.size)
	if best.File.Kind == classicKind {
		return best.Match, true
	}
	var files []*File
	easyRows := map[*File]int{}
	for _, c := range rows {
		if !slices.Contains(files, c.File) {
			files = append(files, c.File)
		}
		if !c.Solution.IsPicky() {
			easyRows[c.File]++
		}
	}
	slices.SortStableFunc(files, func(a, b *File) int { return easyRows[a] - easyRows[b] })
	owner := nearest(rows, size).File
	for _, file := range files[slices.Index(files, owner):] {
		own := slices.DeleteFunc(slices.Clone(takers), func(c candidate) bool { return c.File != file })
		if len(own) == 0 {
			continue
		}
		c := nearest(own, size)
		if c.Solution == best.Solution {
			return best.Match, true
		}
		c.Reason = fmt.Sprintf("its file's row for this size is %v, as the nearest row refuses the size; one merged file would give row %v of %s",
			c.size, best.size, best.File.Source)
		return c.Match, true
	}
	best.Reason = fmt.Sprintf("not by a grid: the rows of %s refuse this size, so the host takes any solution; one merged file would give this one", owner.Source)
	return best.Match, true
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

func (p *Problem) solution(index int) *Solution {
	if at, found := slices.BinarySearchFunc(p.Solutions, index, func(s Solution, index int) int { return s.Index - index }); found {
		return &p.Solutions[at]
	}
	return nil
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
