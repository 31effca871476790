package estimate

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"testing"
)

var halfNames = [2]string{"fitted", "held out"}

// estimatedTiles yields, for each row, the estimate of every tile's best solution, and that of the winner's tile.
func estimatedTiles(t *testing.T, tables []table) iter.Seq2[[]float64, float64] {
	return func(yield func([]float64, float64) bool) {
		for _, file := range tables {
			m := machineOf(t, file.Arch, file.CUCount)
			for row, size := range file.Sizes {
				cycles := slices.Repeat([]float64{math.Inf(1)}, file.TileCount)
				for i, tile := range file.Tiles {
					cycles[tile] = min(cycles[tile], m.Cycles(&file.Kernels[i], size))
				}
				if !yield(cycles, cycles[file.Tiles[file.Winners[row]]]) {
					return
				}
			}
		}
	}
}

const roundDown, roundUp = 0, 9

// shareOfWinners is the share of rows whose winner is in the best tenth of the tiles. A tie counts against the winner.
func shareOfWinners(t *testing.T, tables []table, rounding int) float64 {
	var hits, rows float64
	for cycles, winner := range estimatedTiles(t, tables) {
		tenth := (len(cycles) + rounding) / 10
		if len(slices.DeleteFunc(cycles, func(other float64) bool { return other > winner })) <= tenth {
			hits++
		}
		rows++
	}
	return hits / rows
}

// bestOfEight is the geometric mean of the best time among the estimate's first eight, over the best of all.
func bestOfEight(t *testing.T, shapes []shape) float64 {
	m, logs := machineOf(t, "gfx950", 0), 0.0
	for _, s := range shapes {
		var pairs [][2]float64
		for i := range s.Kernels {
			pairs = append(pairs, [2]float64{m.Cycles(&s.Kernels[i], s.Size), s.Microseconds[i]})
		}
		slices.SortStableFunc(pairs, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
		logs += math.Log(slices.MinFunc(pairs[:8], func(a, b [2]float64) int { return cmp.Compare(a[1], b[1]) })[1] / s.Fastest)
	}
	return math.Exp(logs / float64(len(shapes)))
}

func TestAMDsWinnersAreInTheBestTenth(t *testing.T) {
	for i, tables := range halves(readTables(t)) {
		rows, leftOut := 0, 0
		for _, file := range tables {
			rows, leftOut = rows+len(file.Sizes), leftOut+file.LeftOut
			t.Logf("%5.1f %% of %3d rows, %3d tiles: %s", 100*shareOfWinners(t, []table{file}, roundUp), len(file.Sizes), file.TileCount, file.Name)
		}
		share := shareOfWinners(t, tables, roundUp)
		t.Logf("%s: %.1f %% of %d rows in %d files, or %.1f %% with the tenth rounded down; %d more rows name hand-written kernels",
			halfNames[i], 100*share, rows, len(tables), 100*shareOfWinners(t, tables, roundDown), leftOut)
		if !(share >= 0.85) {
			t.Errorf("%s: want 85 %% or more", halfNames[i])
		}
	}
}

func TestBestOfEightIsNearTheFastestMeasured(t *testing.T) {
	for i, shapes := range halves(readShapes(t)) {
		ratio := bestOfEight(t, shapes)
		t.Logf("%s: %.1f %% slower than the fastest, on %d shapes", halfNames[i], 100*(ratio-1), len(shapes))
		if !(ratio <= 1.03) {
			t.Errorf("%s: want 3 %% or less", halfNames[i])
		}
	}
}
