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
	switch band := int16(t.Args.BuiltIn.Order); {
	case hasHeader:
		t.Locate(w)
	case t.neverSplits() && band >= 0:
		w.Batch = matrix
		t.locateOnGrid(w, gridRow, max(int(band), 1))
	default:
		w.Batch = matrix
		t.locateInMatrix(w, w.Serial)
	}
	return w
}

func (t *Tiler) neverSplits() bool {
	h := t.Args.ABI.Header
	return t.WholeK || h.Bytes == 0 && h.Slices.Unpack(t.Args.BuiltIn.Tuning) <= 1
}

// Workgroups is how many the grid has, with a number of them for each tile.
func (t *Tiler) Workgroups(g *Grid, slices value) value {
	return t.B.Value(amdgpu.SMul, t.B.Value(amdgpu.SMul, g.plane, g.Batches), slices)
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
