package tuning

import (
	"maps"
	"slices"
	"strings"

	"rules_rocm/generator/internal/logic"
)

// grid is the sizes that a table may have rows for: the product of its axes, which are M, N, batch and K.
type grid struct {
	axes     [4][]int
	splits   []int
	roundsUp bool // a size goes to the next row in M, N and batch, and not to the nearest
}

// newGrid makes a finer grid where there are more kernels to choose among.
func newGrid(kernels int, roundsUp bool) grid {
	const manyKernels = 6
	switch coarse := []int{1, 16, 64, 256, 1024, 4096, 16384}; {
	case !roundsUp:
		return grid{[4][]int{coarse[1:6], coarse[1:6], {1}, {256, 4096}}, []int{8}, false}
	case kernels < manyKernels:
		return grid{[4][]int{coarse, coarse, {1, 32}, {256, 4096}}, []int{4, 16}, true}
	}
	fine := []int{1, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384}
	return grid{[4][]int{fine, fine, {1, 32}, {256, 2048, 16384}}, []int{2, 4, 8, 16}, true}
}

// points lists the grid's sizes in the order of a table.
func (g *grid) points() (all []logic.Size) {
	for _, m := range g.axes[0] {
		for _, n := range g.axes[1] {
			for _, batch := range g.axes[2] {
				for _, k := range g.axes[3] {
					all = append(all, logic.Size{m, n, batch, k})
				}
			}
		}
	}
	return all
}

// samples gives sizes that stand for all those which go to a point: itself, and two that fill the device differently.
func (g *grid) samples(point logic.Size) []logic.Size {
	scaled := func(eighthsOfM, eighthsOfN, eighthsOfK int) logic.Size {
		return logic.Size{max(1, point[0]*eighthsOfM/8), max(1, point[1]*eighthsOfN/8), point[2], point[3] * eighthsOfK / 8}
	}
	if !g.roundsUp && (point[0] == g.axes[0][0] || point[1] == g.axes[1][0]) {
		return []logic.Size{point, {1, 1, 1, point[3]}} // no row lies below these
	}
	return []logic.Size{point, scaled(5, 7, 12), scaled(7, 6, 4)}
}

// maySplit is false for the least K, whose rows also get the sizes that are too shallow for any split.
func (g *grid) maySplit(point logic.Size) bool { return point[3] > g.axes[3][0] }

// prune leaves out the rows without which every size still goes to the same solution. The rows share all axes before the given one.
func (g *grid) prune(rows []logic.Row, axis int) (kept []logic.Row) {
	if !g.roundsUp || axis == len(g.axes) {
		return rows
	}
	runs := slices.Collect(slices.Chunk(rows, len(rows)/len(g.axes[axis])))
	isLike := func(i, neighbour int) bool {
		return slices.EqualFunc(runs[i], runs[neighbour], func(a, b logic.Row) bool { return a.Position == b.Position })
	}
	for i, run := range runs {
		isLast := i == len(runs)-1
		isNeeded := isLast || !isLike(i, i+1)
		if axis == len(g.axes)-1 { // K takes the nearest row, so both rows at a change stay
			isNeeded = !isLast && !isLike(i, i+1) || i > 0 && !isLike(i, i-1) || isLast && kept == nil
		}
		if isNeeded {
			kept = append(kept, g.prune(run, axis+1)...)
		}
	}
	return kept
}

// tableText gives each pair of M and N a line.
func tableText(rows []logic.Row) string {
	lines := map[[2]int][]string{}
	for _, row := range rows {
		lines[[2]int(row.Size[:])] = append(lines[[2]int(row.Size[:])], row.Text())
	}
	text := "ExactLogic: [\n"
	for _, pair := range slices.SortedFunc(maps.Keys(lines), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		text += "  " + strings.Join(lines[pair], ", ") + ",\n"
	}
	return text + "  ]\n"
}
