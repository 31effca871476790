package hipblaslt

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// A table can name only the solutions of its own file, and a grid answers for every size. So when several
// files have a grid for one problem type, the master catalog gives each the sizes for which the merged
// grid would pick one of its rows. Its own grid then picks that same row.
//
// The row's solution may refuse the size, and so may the rest of its file. So each file also takes the regions of
// those that the host tries before it, and the file with the most rows that refuse nothing comes last.

// grid is the merged rows, sorted by size. Of two rows for one size, it has the earlier part's.
type grid []gridPoint

type gridPoint struct {
	size logic.Size
	part *library.Part
}

func gridKey(p *logic.ProblemType) string { return fmt.Sprint(describeProblem(p)) }

func sharedGrids(parts []*library.Part) map[string]grid {
	grids := map[string]grid{}
	for _, part := range parts {
		if part.Kind != library.GridBased {
			continue
		}
		for _, g := range part.Groups {
			key := gridKey(&g.Problem)
			for _, r := range g.Table {
				grids[key] = append(grids[key], gridPoint{r.Size, part})
			}
		}
	}
	for key, g := range grids {
		slices.SortStableFunc(g, func(a, b gridPoint) int { return slices.Compare(a.size[:], b.size[:]) })
		grids[key] = slices.CompactFunc(g, func(a, b gridPoint) bool { return a.size == b.size })
	}
	return grids
}

func (g grid) isShared() bool {
	return slices.ContainsFunc(g, func(p gridPoint) bool { return p.part != g[0].part })
}

// easyRows counts the rows of a grid whose solutions take any size.
func easyRows(part *library.Part) (count int) {
	for _, g := range part.Groups {
		for _, r := range g.Table {
			if part.Kind == library.GridBased && !r.IsPicky {
				count++
			}
		}
	}
	return count
}

// sizeRange holds the sizes from Min up to, but not including, Max. A Max of 0 is no bound.
type sizeRange struct {
	Min int `msgpack:"min"`
	Max int `msgpack:"max,omitempty"`
}

// region is the predicate for the sizes that go to one of parts, among those that reach g by the earlier dimensions.
// The host rounds M, N and batch up to the next row, or down to the last, and then takes the nearest K,
// or the greater of two that are equally near.
func (g grid) region(parts []*library.Part, dimension int) any {
	isTheirs := func(p gridPoint) bool { return slices.Contains(parts, p.part) }
	if !slices.ContainsFunc(g, func(p gridPoint) bool { return !isTheirs(p) }) {
		return bare{Type: "TruePred"}
	}
	alternatives := []any{}
	for low := 0; len(g) > 0; {
		value := g[0].size[dimension]
		end := slices.IndexFunc(g, func(p gridPoint) bool { return p.size[dimension] != value })
		high := value + 1
		switch {
		case end < 0:
			end, high = len(g), 0
		case dimension == len(logic.Size{})-1:
			high = (value + g[end].size[dimension] + 1) / 2
		}
		if cell := g[:end]; slices.ContainsFunc(cell, isTheirs) {
			alternatives = append(alternatives, and(isAt("SizeInRange", dimension, sizeRange{low, high}), cell.region(parts, dimension+1)))
		}
		g, low = g[end:], high
	}
	return anyOf(alternatives)
}
