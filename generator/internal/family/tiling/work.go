package tiling

import "rules_rocm/generator/internal/amdgpu"

// Tiler cuts a problem into tiles, and shares them among the workgroups.
type Tiler struct {
	B       *amdgpu.Builder
	Args    *Arguments
	Extent  [2]int // rows and columns of a tile
	Depth   int    // values of K in a step
	Grouped bool
	WholeK  bool // the launch's number of slices is ignored
}

// Grid is the problem as the launch cuts it up.
type Grid struct {
	Sizes   [2]value // M and N
	Batches value
	K       value

	tiles  [2]value
	plane  value // tiles in one matrix
	tuning value // words of the header
	order  value
}

// Work is some evenly spaced steps of one tile.
type Work struct {
	Grid   *Grid
	Serial value    // of the tile, among all batches
	Batch  value    // index of the matrix
	Tile   [2]value // index along M and N
	Origin [2]value // first row and column
	Inside [2]value // how many of the tile's rows and columns exist
	Extent [2]int   // and how many it has
	Span   value    // the sum of Inside, which is that of Extent just when the tile is whole

	FirstStep, Steps value
	Slice, Slices    value // of a split K
	Spacing          value // from one of its steps to the next; no value if that is always 1

	Group *GroupMember // in a grouped kernel
}

// Spaced turns a count of the work's own steps into one of all the tile's.
func (w *Work) Spaced(b *amdgpu.Builder, steps value) value {
	if !w.Spacing.Valid() {
		return steps
	}
	return b.Value(amdgpu.SMul, steps, w.Spacing)
}

// NewGrid counts the tiles.
func (t *Tiler) NewGrid(header, sizes value) *Grid {
	g := &Grid{Sizes: [2]value{sizes.At(0), sizes.At(1)}, Batches: sizes.At(2), K: sizes.At(3), tuning: header.At(1), order: header.At(2)}
	for i := range g.tiles {
		g.tiles[i] = t.B.DivideUp(g.Sizes[i], t.Extent[i])
	}
	g.plane = t.B.Value(amdgpu.SMul, g.tiles[0], g.tiles[1])
	return g
}

// Assign turns the workgroup's number into its work.
func (t *Tiler) Assign() *Work {
	var gridRow, matrix value // in a grid of three axes, id counts within one matrix
	hasHeader := t.Args.ABI.Header.Bytes > 0
	if !hasHeader || t.B.Arch().Has(amdgpu.GridOfAnyShape) && !t.Grouped {
		gridRow, matrix = t.B.OuterWorkgroups()
	}
	header := t.Args.Header()
	w := &Work{Slices: number(1)}
	var sizes value
	if !t.Grouped {
		sizes = t.Args.Sizes()
	}
	if !t.neverSplits() {
		w.Slices = t.B.Value(amdgpu.SMax, t.Args.headerField(header.At(1), t.Args.ABI.Header.Slices), number(1))
	}
	id := t.B.Value(amdgpu.SMov, t.B.Entry.Workgroup)
	if t.Grouped {
		w.Grid, w.Group = t.findMember(header, id, w.Slices)
	} else {
		w.Grid = t.NewGrid(header, sizes)
	}
	if matrix.Valid() {
		if hasHeader { // the same number as on one axis, where the other two are 0
			gridRow = t.B.Value(amdgpu.SAdd, gridRow, t.B.Value(amdgpu.SMul, matrix, t.B.Value(amdgpu.SMul, w.Grid.tiles[1], w.Slices)))
		}
		id = t.B.Value(amdgpu.SAdd, id, t.B.Value(amdgpu.SMul, gridRow, w.Grid.tiles[0]))
	}
	if hasHeader {
		t.spreadOverDies(w, id)
	}
	w.Serial, w.Steps = id, t.B.DivideUp(w.Grid.K, t.Depth)
	w.Slice, w.FirstStep = t.B.Value(amdgpu.SMov, number(0)), t.B.Value(amdgpu.SMov, number(0))
	if !t.neverSplits() {
		w.Spacing = t.B.Value(amdgpu.SMov, number(1))
		t.B.If(amdgpu.SGreater, w.Slices, number(1), func() { t.takeTunedSlice(w) })
	}
	if hasHeader {
		t.Locate(w)
	} else {
		w.Batch = matrix
		t.locateInMatrix(w, w.Serial)
	}
	return w
}

func (t *Tiler) neverSplits() bool {
	h := t.Args.ABI.Header
	return t.WholeK || h.Bytes == 0 && h.Slices.Unpack(t.Args.BuiltIn.Tuning) <= 1
}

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

// Workgroups is how many the grid has, with a number of them for each tile.
func (t *Tiler) Workgroups(g *Grid, slices value) value {
	return t.B.Value(amdgpu.SMul, t.B.Value(amdgpu.SMul, g.plane, g.Batches), slices)
}

// GatherByDie renumbers count workgroups, which the hardware deals out to 2^log2Dies dies
// in turn, so that each die gets neighbouring tiles and its cache can serve them all.
func (t *Tiler) GatherByDie(id, count, log2Dies value) value {
	mask := t.B.Value(amdgpu.SSub, t.B.Value(amdgpu.SShiftL, number(1), log2Dies), number(1))
	die := t.B.Value(amdgpu.SAnd, id, mask)
	first := t.ShareStart(die, t.B.Value(amdgpu.SShiftR, count, log2Dies), t.B.Value(amdgpu.SAnd, count, mask))
	return t.B.Value(amdgpu.SAdd, first, t.B.Value(amdgpu.SShiftR, id, log2Dies))
}

// ShareStart is where the index-th share begins if each has size items and the first extra have one more.
func (t *Tiler) ShareStart(index, size, extra value) value {
	return t.B.Value(amdgpu.SAdd, t.B.Value(amdgpu.SMul, index, size), t.B.Value(amdgpu.SMin, index, extra))
}

// TakeSlice reads w.Serial as a tile and a slice, and narrows the steps to that slice's share.
func (t *Tiler) TakeSlice(w *Work) {
	serial, slice := t.B.Divide(w.Serial, w.Slices)
	size, extra := t.B.Divide(w.Steps, w.Slices)
	t.B.Copy(w.Serial, serial)
	t.B.Copy(w.Slice, slice)
	t.B.Copy(w.FirstStep, t.ShareStart(slice, size, extra))
	hasExtra := t.B.Flag(amdgpu.SLess, slice, extra)
	t.B.Do(amdgpu.SAddCarry, w.Steps, size, number(0), hasExtra)
}

// takeTunedSlice is TakeSlice as the tuning word asks. The grid goes through a round of tiles, which is a column
// of them or a whole matrix, once for each slice. Unless they are coalesced, the slices take the steps in turn.
func (t *Tiler) takeTunedSlice(w *Work) {
	h := t.Args.ABI.Header
	tiles := t.B.Choose(amdgpu.SEqual, t.Args.headerField(w.Grid.tuning, h.RoundRobin), number(0), w.Grid.tiles[0], w.Grid.plane)
	round, within := t.B.Divide(w.Serial, tiles)
	t.B.Copy(w.Serial, round)
	t.TakeSlice(w)
	t.B.Do(amdgpu.SAdd, w.Serial, t.B.Value(amdgpu.SMul, w.Serial, tiles), within)
	inTurn := t.B.Flag(amdgpu.SEqual, t.Args.headerField(w.Grid.tuning, h.Coalesced), number(0))
	t.B.Do(amdgpu.SSelect, w.FirstStep, w.Slice, w.FirstStep, inTurn)
	t.B.Do(amdgpu.SSelect, w.Spacing, w.Slices, number(1), inTurn)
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
	w.Extent = t.Extent
	mapping := t.B.Value(amdgpu.SExtend16, w.Grid.order)
	width := t.B.Value(amdgpu.SMax, t.B.Value(amdgpu.SAbs, mapping), number(1))
	byRows := t.B.Flag(amdgpu.SLessSigned, mapping, number(0))
	along := t.B.Select(byRows, w.Grid.tiles[1], w.Grid.tiles[0])
	across := t.B.Select(byRows, w.Grid.tiles[0], w.Grid.tiles[1])
	width = t.B.Value(amdgpu.SMin, width, across)
	band, within := t.B.DivideOftenByShift(index, t.B.Value(amdgpu.SMul, along, width))
	first := t.B.Value(amdgpu.SMul, band, width)
	step, lane := t.B.DivideOftenByShift(within, t.B.Value(amdgpu.SMin, width, t.B.Value(amdgpu.SSub, across, first)))
	lane = t.B.Value(amdgpu.SAdd, lane, first)
	byRows = t.B.Flag(amdgpu.SLessSigned, mapping, number(0))
	w.Tile[0] = t.B.Select(byRows, lane, step)
	w.Tile[1] = t.B.Select(byRows, step, lane)
	for i := range w.Tile {
		w.Origin[i] = t.B.Scale(w.Tile[i], t.Extent[i])
		w.Inside[i] = t.B.Value(amdgpu.SMin, t.B.Value(amdgpu.SSub, w.Grid.Sizes[i], w.Origin[i]), number(t.Extent[i]))
	}
	w.Span = t.B.Value(amdgpu.SAdd, w.Inside[0], w.Inside[1])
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
