package gemm

import "rules_rocm/generator/internal/amdgpu"

// grid is the problem as the launch cuts it up.
type grid struct {
	sizes  [2]value // M and N
	batch  value
	k      value
	tiles  [2]value
	plane  value // tiles in one matrix
	tuning value // header word 0
	order  value // header word 1
}

// work is a run of DepthU steps of one tile.
type work struct {
	*grid
	serial value    // of the tile, among all batches
	batch  value    // index
	tile   [2]value // index along M and N
	origin [2]value // first row and column
	inside [2]value // how many of the tile's rows and columns exist

	firstStep, steps value
	slice, slices    value // of a split K

	group  *groupMember // in a grouped kernel
	stream *streamState // in a Stream-K kernel
}

func (e *emitter) newGrid(header, sizes value) *grid {
	g := &grid{sizes: [2]value{sizes.At(0), sizes.At(1)}, batch: sizes.At(2), k: sizes.At(3), tuning: header.At(1), order: header.At(2)}
	for i := range g.tiles {
		g.tiles[i] = e.DivideUp(g.sizes[i], e.extent(i))
	}
	g.plane = e.Value(amdgpu.SMul, g.tiles[0], g.tiles[1])
	return g
}

// assignTile turns the workgroup's number into its work.
func (e *emitter) assignTile() *work {
	header := e.launchWords(0, e.ABI.Header.Bytes/wordBytes)
	w := &work{slices: number(1)}
	var sizes value
	if !e.problem.GroupedGemm {
		sizes = e.launchWords(e.ABI.Header.Bytes, 4)
	}
	if !e.problem.OutputAmaxD {
		w.slices = e.Value(amdgpu.SMax, e.headerField(header.At(1), e.ABI.Header.Slices), number(1))
	}
	id := e.Value(amdgpu.SMov, e.entry.Workgroup)
	if e.problem.GroupedGemm {
		w.grid, w.group = e.findMember(header, id, w.slices)
	} else {
		w.grid = e.newGrid(header, sizes)
	}
	dies := e.headerField(w.order, e.ABI.Header.Dies)
	e.If(amdgpu.SGreater, dies, number(1), func() {
		total := e.workgroups(w.grid, w.slices)
		span := e.Field(w.order, e.ABI.Header.DieGroup.First, e.ABI.Header.DieGroup.Width)
		span = e.Choose(amdgpu.SEqual, span, number(0), total, span)
		_, within := e.Divide(id, span)
		first := e.Value(amdgpu.SSub, id, within)
		span = e.Value(amdgpu.SMin, span, e.Value(amdgpu.SSub, total, first))
		e.Do(amdgpu.SAdd, id, first, e.gatherByDie(within, span, e.Value(amdgpu.SLowBit, dies)))
	})
	w.serial, w.steps = id, e.DivideUp(w.k, e.DepthU)
	w.slice, w.firstStep = e.Value(amdgpu.SMov, number(0)), e.Value(amdgpu.SMov, number(0))
	if !e.problem.OutputAmaxD {
		e.If(amdgpu.SGreater, w.slices, number(1), func() { e.takeSlice(w) })
	}
	e.locateTile(w)
	return w
}

func (e *emitter) workgroups(g *grid, slices value) value {
	return e.Value(amdgpu.SMul, e.Value(amdgpu.SMul, g.plane, g.batch), slices)
}

// gatherByDie renumbers count workgroups, which the hardware deals out to 2^log2Dies dies
// in turn, so that each die gets neighbouring tiles and its cache can serve them all.
func (e *emitter) gatherByDie(id, count, log2Dies value) value {
	mask := e.Value(amdgpu.SSub, e.Value(amdgpu.SShiftL, number(1), log2Dies), number(1))
	die := e.Value(amdgpu.SAnd, id, mask)
	first := e.shareStart(die, e.Value(amdgpu.SShiftR, count, log2Dies), e.Value(amdgpu.SAnd, count, mask))
	return e.Value(amdgpu.SAdd, first, e.Value(amdgpu.SShiftR, id, log2Dies))
}

// shareStart is where the index-th share begins if each has size items and the first extra have one more.
func (e *emitter) shareStart(index, size, extra value) value {
	return e.Value(amdgpu.SAdd, e.Value(amdgpu.SMul, index, size), e.Value(amdgpu.SMin, index, extra))
}

// takeSlice reads w.serial as a tile and a slice, and narrows the steps to that slice's share.
func (e *emitter) takeSlice(w *work) {
	serial, slice := e.Divide(w.serial, w.slices)
	size, extra := e.Divide(w.steps, w.slices)
	e.Copy(w.serial, serial)
	e.Copy(w.slice, slice)
	e.Copy(w.firstStep, e.shareStart(slice, size, extra))
	e.Do(amdgpu.SLess, slice, extra)
	e.Do(amdgpu.SAddCarry, w.steps, size, number(0))
}

// locateTile orders the tiles in bands, WorkGroupMapping columns wide or, if that is negative, as many rows high.
func (e *emitter) locateTile(w *work) {
	var index value
	w.batch, index = e.Divide(w.serial, w.plane)
	mapping := e.Value(amdgpu.SExtend16, w.order)
	width := e.Value(amdgpu.SMax, e.Value(amdgpu.SAbs, mapping), number(1))
	along := e.Choose(amdgpu.SLessSigned, mapping, number(0), w.tiles[1], w.tiles[0])
	across := e.Value(amdgpu.SSelect, w.tiles[0], w.tiles[1])
	width = e.Value(amdgpu.SMin, width, across)
	band, within := e.Divide(index, e.Value(amdgpu.SMul, along, width))
	first := e.Value(amdgpu.SMul, band, width)
	step, lane := e.Divide(within, e.Value(amdgpu.SMin, width, e.Value(amdgpu.SSub, across, first)))
	lane = e.Value(amdgpu.SAdd, lane, first)
	w.tile[0] = e.Choose(amdgpu.SLessSigned, mapping, number(0), lane, step)
	w.tile[1] = e.Value(amdgpu.SSelect, step, lane)
	for i := range w.tile {
		w.origin[i] = e.Scale(w.tile[i], e.extent(i))
		w.inside[i] = e.Value(amdgpu.SMin, e.Value(amdgpu.SSub, w.sizes[i], w.origin[i]), number(e.extent(i)))
	}
}

// stagger is the step at which the workgroup starts, so that neighbours use different memory channels.
func (e *emitter) stagger(w *work, steps value) value {
	mapping := e.headerField(w.tuning, e.ABI.Header.StaggerMapping)
	index := number(0)
	for i, source := range []value{w.tile[0], w.tile[1], w.batch, w.serial} {
		index = e.Choose(amdgpu.SEqual, mapping, number(i), source, index)
	}
	starts := e.Value(amdgpu.SMax, e.headerField(w.tuning, e.ABI.Header.Stagger), number(1))
	index = e.Value(amdgpu.SAnd, index, e.Value(amdgpu.SSub, starts, number(1)))
	index = e.Value(amdgpu.SShiftL, index, e.headerField(w.tuning, e.ABI.Header.StaggerShift))
	belowSteps := e.Value(amdgpu.SShiftR, number(1<<31-1), e.Value(amdgpu.SLeading0, steps))
	return e.Value(amdgpu.SAnd, index, belowSteps)
}
