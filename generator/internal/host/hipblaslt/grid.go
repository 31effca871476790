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

// sizeRange holds the sizes from Min up to, but not including, Max. A Max of 0 is no bound.
type sizeRange struct {
	Min int `msgpack:"min"`
	Max int `msgpack:"max,omitempty"`
}

// region is the predicate for the sizes that go to part, among those that reach g by the earlier dimensions.
// The host rounds M, N and batch up to the next row, or down to the last, and then takes the nearest K,
// or the greater of two that are equally near.
func (g grid) region(part *library.Part, dimension int) any {
	if !g.isShared() && g[0].part == part {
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
		if cell := g[:end]; slices.ContainsFunc(cell, func(p gridPoint) bool { return p.part == part }) {
			alternatives = append(alternatives, and(isAt("SizeInRange", dimension, sizeRange{low, high}), cell.region(part, dimension+1)))
		}
		g, low = g[end:], high
	}
	return anyOf(alternatives)
}
