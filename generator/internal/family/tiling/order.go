package tiling

import "rules_rocm/generator/internal/amdgpu"

// The order in which workgroups take the tiles, and the steps of K, decides what they share in the caches.

// spreadOverDies renumbers the workgroup, if the launch asks for that.
func (t *Tiler) spreadOverDies(w *Work, id value) {
	dies := t.Args.headerField(w.Grid.order, t.Args.ABI.Header.Dies)
	t.B.If(amdgpu.SGreater, dies, number(1), func() {
		total := t.Workgroups(w.Grid, w.Slices)
		span := t.B.Field(w.Grid.order, t.Args.ABI.Header.DieGroup.First, t.Args.ABI.Header.DieGroup.Width)
		span = t.B.Choose(amdgpu.SEqual, span, number(0), total, span)
		_, within := t.B.Divide(id, span)
		first := t.B.Value(amdgpu.SSub, id, within)
		span = t.B.Value(amdgpu.SMin, span, t.B.Value(amdgpu.SSub, total, first))
		t.B.Do(amdgpu.SAdd, id, first, t.GatherByDie(within, span, t.B.Value(amdgpu.SLowBit, dies)))
	})
}

// GatherByDie renumbers count workgroups, which the hardware deals out to 2^log2Dies dies
// in turn, so that each die gets neighbouring tiles and its cache can serve them all.
func (t *Tiler) GatherByDie(id, count, log2Dies value) value {
	mask := t.B.Value(amdgpu.SSub, t.B.Value(amdgpu.SShiftL, number(1), log2Dies), number(1))
	die := t.B.Value(amdgpu.SAnd, id, mask)
	first := t.ShareStart(die, t.B.Value(amdgpu.SShiftR, count, log2Dies), t.B.Value(amdgpu.SAnd, count, mask))
	return t.B.Value(amdgpu.SAdd, first, t.B.Value(amdgpu.SShiftR, id, log2Dies))
}

// Locate finds the matrix and the tile that the work's serial number stands for.
func (t *Tiler) Locate(w *Work) {
	index := t.B.Value(amdgpu.SMov, w.Serial)
	w.Batch = t.B.Value(amdgpu.SMov, number(0))
	t.B.If(amdgpu.SAtLeast, index, w.Grid.plane, func() {
		batch, within := t.B.Divide(index, w.Grid.plane)
		t.B.Copy(w.Batch, batch)
		t.B.Copy(index, within)
	})
	t.locateInMatrix(w, index)
}

// locateInMatrix orders the tiles in bands, WorkGroupMapping columns wide or, if that is negative, as many rows high.
func (t *Tiler) locateInMatrix(w *Work, index value) {
	mapping := t.B.Value(amdgpu.SExtend16, w.Grid.order)
	width := t.B.Value(amdgpu.SMax, t.B.Value(amdgpu.SAbs, mapping), number(1))
	byRows := t.B.Flag(amdgpu.SLessSigned, mapping, number(0))
	along := t.B.Select(byRows, w.Grid.tiles[1], w.Grid.tiles[0])
	across := t.B.Select(byRows, w.Grid.tiles[0], w.Grid.tiles[1])
	width = t.B.Value(amdgpu.SMin, width, across)
	band, within := t.B.DivideOftenByShift(index, t.B.Value(amdgpu.SMul, along, width))
	step, lane := t.locateInBand(within, t.B.Value(amdgpu.SMul, band, width), width, across)
	byRows = t.B.Flag(amdgpu.SLessSigned, mapping, number(0))
	t.takeTile(w, t.B.Select(byRows, lane, step), t.B.Select(byRows, step, lane))
}

// locateOnGrid gives the same order for bands of columns, where each row of the grid is a column of tiles. That saves a division.
func (t *Tiler) locateOnGrid(w *Work, gridRow value, width int) {
	row, column := t.B.Entry.Workgroup, gridRow
	if width > 1 {
		first := t.B.Scale(t.B.Quotient(gridRow, width, 1<<32/t.Extent[1]+1), width)
		within := t.B.Value(amdgpu.SAdd, row, t.B.Value(amdgpu.SMul, t.B.Value(amdgpu.SSub, gridRow, first), w.Grid.tiles[0]))
		row, column = t.locateInBand(within, first, number(width), w.Grid.tiles[1])
	}
	t.takeTile(w, row, column)
}

// locateInBand gives a tile's indices along and across a band that starts at first. The last band may be narrower.
func (t *Tiler) locateInBand(within, first, width, across value) (step, lane value) {
	step, lane = t.B.DivideOftenByShift(within, t.B.Value(amdgpu.SMin, width, t.B.Value(amdgpu.SSub, across, first)))
	return step, t.B.Value(amdgpu.SAdd, lane, first)
}

func (t *Tiler) takeTile(w *Work, row, column value) {
	w.Tile, w.Extent = [2]value{row, column}, t.Extent
	for i := range w.Tile {
		w.Origin[i] = t.B.Scale(w.Tile[i], t.Extent[i])
		w.Inside[i] = t.B.Value(amdgpu.SMin, t.B.Value(amdgpu.SSub, w.Grid.Sizes[i], w.Origin[i]), number(t.Extent[i]))
	}
}

// Stagger is the step at which the workgroup starts, so that neighbours use different memory channels.
func (t *Tiler) Stagger(w *Work, steps value) value {
	mapping := t.Args.headerField(w.Grid.tuning, t.Args.ABI.Header.StaggerMapping)
	index := number(0)
	for i, source := range []value{w.Tile[0], w.Tile[1], w.Batch, w.Serial} {
		index = t.B.Choose(amdgpu.SEqual, mapping, number(i), source, index)
	}
	starts := t.B.Value(amdgpu.SMax, t.Args.headerField(w.Grid.tuning, t.Args.ABI.Header.Stagger), number(1))
	index = t.B.Value(amdgpu.SAnd, index, t.B.Value(amdgpu.SSub, starts, number(1)))
	index = t.B.Value(amdgpu.SShiftL, index, t.Args.headerField(w.Grid.tuning, t.Args.ABI.Header.StaggerShift))
	belowSteps := t.B.Value(amdgpu.SShiftR, number(1<<31-1), t.B.Value(amdgpu.SLeading0, steps))
	return t.B.Value(amdgpu.SAnd, index, belowSteps)
}
