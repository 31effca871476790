package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Window is some rows, columns and batches of a GEMM, each in rising order. It holds every combination of them.
type Window struct{ Rows, Columns, Batches []int }

// A Cover says which workgroups compute a window. The host has no part in that. It follows from the launch
// settings, read as this project's kernels read them, and a kernel that differs leaves the window unwritten.
type Cover struct {
	s      *Solution
	call   *Call
	size   Size
	window Window
	// streamKDies is a Stream-K kernel's StreamKXCCMapping.
	streamKDies int

	// gemm is the GEMM kernel's workgroups, and touched the serial number of each tile that they work on.
	gemm, touched map[int]bool
}

// maxTouched bounds the tiles that a cover may work on, since it is meant to be cheap.
const maxTouched = 4096

var errTooMuch = fmt.Errorf("the chosen tiles' workgroups work on more than %d tiles", maxTouched)

// Cover finds the workgroups for a window of a call's only GEMM.
func (s *Solution) Cover(call *Call, window Window, streamKDies int) (*Cover, error) {
	if s.Support.Version < 1 || s.Mapping.CustomKernelName != "" {
		return nil, errors.New("the kernel's order of tiles is not known")
	}
	c := &Cover{s, call, call.GEMMs[0].Size, window, max(1, streamKDies), map[int]bool{}, map[int]bool{}}
	tilesM, tilesN := groupsOf(window.Rows, s.Mapping.MacroTile[0]), groupsOf(window.Columns, s.Mapping.MacroTile[1])
	for _, batch := range window.Batches {
		for _, n := range tilesN {
			for _, m := range tilesM {
				if c.addTile(batch*c.plane() + c.place(m, n)); len(c.touched) > maxTouched {
					return nil, errTooMuch
				}
			}
		}
	}
	return c, nil
}

// groupsOf returns the runs of the given length in which sorted indices lie.
func groupsOf(indices []int, length int) []int {
	groups := make([]int, len(indices))
	for i, index := range indices {
		groups[i] = index / length
	}
	return slices.Compact(groups)
}

func (c *Cover) plane() int { return c.s.Tiles(c.size) / c.size.Batch }

// place returns a tile's turn in its matrix: bands of WGM columns or, if that is negative, of rows.
func (c *Cover) place(m, n int) int {
	along, across := ceilDiv(c.size.M, c.s.Mapping.MacroTile[0]), ceilDiv(c.size.N, c.s.Mapping.MacroTile[1])
	step, lane, width := m, n, c.s.settings(c.call).WGM
	if width < 0 {
		along, across, step, lane, width = across, along, n, m, -width
	}
	width = max(1, width)
	first := lane / width * width
	return first*along + step*min(width, across-first) + lane - first
}

// shares cut a range into runs of size, of which the first extra have one more.
type shares struct{ size, extra int }

func (s shares) start(i int) int { return i*s.size + min(i, s.extra) }

func (s shares) holding(x int) int {
	if x < s.start(s.extra) {
		return x / (s.size + 1)
	}
	return (x - s.extra) / s.size
}

// dealt returns the workgroup that takes a turn. The count workgroups go to the dies in rotation, and each die takes a run of turns.
func dealt(turn, count, dies int) int {
	runs := shares{count / dies, count % dies}
	die := runs.holding(turn)
	return (turn-runs.start(die))*dies + die
}

func (c *Cover) addTile(serial int) {
	c.touched[serial] = true
	set, tiles := c.s.settings(c.call), c.s.Tiles(c.size)
	switch {
	case c.call.StreamKParallel:
		slices := c.call.StreamKGrid / tiles
		for slice := range slices {
			c.gemm[dealt(serial*slices+slice, c.call.StreamKGrid, c.streamKDies)] = true
		}
	case c.s.Mapping.StreamK > 0:
		c.addStreamedTile(serial)
	default:
		slices := max(1, c.s.gsu(c.call))
		span := cmp.Or(set.XCCGroup, tiles*slices)
		if span < 0 {
			span = c.call.ComputeUnits
		}
		// The grid goes through a round of tiles once for each slice.
		round := ceilDiv(c.size.M, c.s.Mapping.MacroTile[0])
		if set.RoundRobin {
			round = c.plane()
		}
		for slice := range slices {
			turn := (serial/round*slices+slice)*round + serial%round
			first := turn / span * span
			c.gemm[first+dealt(turn-first, min(span, tiles*slices-first), max(1, set.XCC))] = true
		}
	}
}

// addStreamedTile adds the Stream-K workgroups that work on a tile, and those that they wait for.
func (c *Cover) addStreamedTile(serial int) {
	grid, tiles, perTile := c.call.StreamKGrid, c.s.Tiles(c.size), c.s.stepsPerTile(c.size)
	streamed := streamedTiles(tiles, grid)
	steps := shares{streamed * perTile / grid, streamed * perTile % grid}
	firstStreamed, firstWhole := 0, streamed
	switch c.s.Mapping.StreamK {
	case 1:
		streamed, steps = tiles, shares{size: ceilDiv(tiles*perTile, grid)}
	case 3:
		firstStreamed, firstWhole = tiles-streamed, 0
	}
	turn := (serial - firstWhole) % grid
	last := turn
	if tile := serial - firstStreamed; tile >= 0 && tile < streamed {
		turn, last = steps.holding(tile*perTile), steps.holding((tile+1)*perTile-1)
	}
	for ; turn <= last && len(c.touched) <= maxTouched; turn++ {
		c.gemm[dealt(turn, grid, c.streamKDies)] = true
		for whole := turn; whole < tiles-streamed && len(c.touched) <= maxTouched; whole += grid {
			c.touched[firstWhole+whole] = true
		}
		start, end := steps.start(turn), min(steps.start(turn+1), streamed*perTile)
		for tile := start / perTile; start < end && tile*perTile < end && len(c.touched) <= maxTouched; tile++ {
			c.touched[firstStreamed+tile] = true
			last = max(last, steps.holding((tile+1)*perTile-1))
		}
	}
}

// Workgroups returns those of a launch that the window needs.
func (c *Cover) Workgroups(launch Launch) [][3]int {
	var ids []int
	switch {
	case launch.rows > 0:
		ids = groupsOf(c.window.Rows, launch.rows)
	case launch.elements > 0:
		for _, batch := range c.window.Batches {
			for _, column := range c.window.Columns {
				for _, row := range c.window.Rows {
					if id := ((batch*c.size.N+column)*c.size.M + row) / launch.elements; len(ids) == 0 || ids[len(ids)-1] != id {
						ids = append(ids, id)
					}
				}
			}
		}
	default:
		ids = slices.Sorted(maps.Keys(c.gemm))
	}
	workgroups := make([][3]int, len(ids))
	for i, id := range ids {
		x, y := launch.Workgroups[0], launch.Workgroups[1]
		workgroups[i] = [3]int{id % x, id / x % y, id / x / y}
	}
	return workgroups
}

// Batches returns every batch that the workgroups may work on, in or beside the window.
func (c *Cover) Batches() []int {
	const helperReach = 4 * helperThreads
	near := ceilDiv(helperReach, c.size.M*c.size.N)
	batches := map[int]bool{}
	for serial := range c.touched {
		batch := serial / c.plane()
		for b := max(0, batch-near); b <= min(batch+near, c.size.Batch-1); b++ {
			batches[b] = true
		}
	}
	return slices.Sorted(maps.Keys(batches))
}
