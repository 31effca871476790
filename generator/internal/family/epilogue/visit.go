package epilogue

import "rules_rocm/generator/internal/amdgpu"

// runs is a way to go through a patch.
type runs struct {
	width    int  // rows in one access
	restOf   int  // if not 0, only the rows that are left over from runs of this width
	isInside bool // every lane's patch lies within the matrix, so no lane needs turning off
}

// visit calls access for each run in the patch, and passes the index of its first element.
// Lanes whose run lies past the matrix are off.
type visit func(r runs, access func(first int, at amdgpu.BufferAddress))

func (p *Patch) newVisit(w Window) visit {
	if w.corner.Valid() {
		return p.newUnboundedVisit(w)
	}
	lane, columns := p.laneOffset(w, p.at), w.columns
	if columns == nil {
		columns = p.columnOffsets(w)
	}
	return p.newMaskedVisit(w, func(j int) amdgpu.BufferAddress {
		return amdgpu.BufferAddress{Descriptor: w.descriptor, Lane: lane, Wave: columns[j]}
	})
}

// laneOffset is the distance in bytes from the window's corner to each lane's row and column.
func (p *Patch) laneOffset(w Window, at [2]value) value {
	return p.B.LaneScaleAdd(at[0], w.format.Bytes(1), p.B.Value(amdgpu.VMul, at[1], w.columnStride))
}

func (p *Patch) columnOffsets(w Window) []value {
	columns := make([]value, p.Shape.Size[1])
	for j := 1; j < len(columns); j++ {
		columns[j] = p.B.Scale(w.columnStride, p.offset(1, j))
	}
	return columns
}

func (p *Patch) newUnboundedVisit(w Window) visit {
	size := w.format.Bytes(1)
	first := p.B.LaneAddress(p.B.LaneAddress(w.corner, p.at[0], number(size)), w.leading, p.B.LaneScaleAdd(p.at[1], size, value{}))
	return p.newMaskedVisit(w, func(j int) amdgpu.BufferAddress {
		if j == 0 {
			return amdgpu.BufferAddress{Lane: first}
		}
		return amdgpu.BufferAddress{Lane: p.B.LaneAddress(first, w.leading, number(w.format.Bytes(p.offset(1, j))))}
	})
}

// newMaskedVisit turns off the lanes past the last column, as well as those past the last row. A descriptor's limit
// would not do: hosts keep only the columns that exist within 4 GiB, and the offset of another may wrap round.
func (p *Patch) newMaskedVisit(w Window, column func(j int) amdgpu.BufferAddress) visit {
	return func(r runs, access func(int, amdgpu.BufferAddress)) {
		var left [2]value
		keep := func(int, int) {}
		if !r.isInside {
			left = [2]value{p.left(0), p.left(1)}
			keep = func(side, i int) { p.B.KeepLanes(number(p.offset(side, i)), left[side]) }
		}
		reach := func(at amdgpu.BufferAddress, i, j int) {
			at.Offset, at.Cache = w.format.Bytes(p.offset(0, i)), w.cache
			access(j*p.Shape.Size[0]+i, at)
		}
		if r.restOf > 0 {
			p.visitRest(r.restOf, left[0], keep, func(i, j int) { reach(column(j), i, j) })
			return
		}
		// A lane that is off for one column is off for the later ones. So with one run to a column, no lane comes on again.
		isOneRun, lastColumn := r.width == p.Shape.Size[0], p.Shape.Size[1]-1
		for j := range p.Shape.Size[1] {
			at := column(j)
			keep(1, j)
			for i := 0; i < p.Shape.Size[0]; i += r.width {
				if !isOneRun || j == 0 {
					keep(0, i+r.width-1)
				}
				reach(at, i, j)
			}
			if !r.isInside && (!isOneRun || j == lastColumn) {
				p.B.AllLanes()
			}
		}
	}
}

// visitRest goes row by row through the run in which the matrix's rows end.
func (p *Patch) visitRest(width int, rowsLeft value, keep func(side, i int), reach func(i, j int)) {
	rest := p.B.Value(amdgpu.SAnd, p.Work.Inside[0], number(width-1))
	lastOfRuns := p.B.Value(amdgpu.VAdd, p.B.Value(amdgpu.SSub, number(-1), rest), rowsLeft)
	for i := range p.Shape.Size[0] {
		if i%width == width-1 {
			continue
		}
		p.B.KeepLanes(lastOfRuns, number(p.offset(0, i)))
		keep(0, i)
		for j := range p.Shape.Size[1] {
			keep(1, j)
			reach(i, j)
		}
		p.B.AllLanes()
	}
}

// skipUnlessCut branches unless the matrix's rows may end within a run of one of the wave's patches.
func (p *Patch) skipUnlessCut(width int, to amdgpu.Label) {
	p.B.JumpIfNoBit(p.Work.Inside[0], number(width-1), to)
	// The difference is unsigned, so it is large for a lane whose rows are all past the last.
	toLastRow := p.B.Value(amdgpu.VSub, p.B.Value(amdgpu.SSub, p.Work.Inside[0], number(1)), p.at[0])
	hasLastRow := p.B.Value(amdgpu.VLess, toLastRow, number(p.lastOffset(0)))
	p.B.JumpIfNoLane(hasLastRow, hasLastRow, to)
}

// loadByRuns emits loads in runs of width, and in their place row by row for a patch with a run that is cut.
func (p *Patch) loadByRuns(width int, emit func(runs)) {
	if p.Shape.RowMultiple%width == 0 {
		emit(runs{width: width})
		return
	}
	wide, done := p.B.NewLabel(), p.B.NewLabel()
	p.skipUnlessCut(width, wide)
	emit(runs{width: 1})
	p.B.Jump(done)
	p.B.Mark(wide)
	emit(runs{width: width})
	p.B.Mark(done)
}

// storer stores some adjacent rows of a patch, given the index of the first element.
type storer func(first, rows int, at amdgpu.BufferAddress)

// storeByRuns emits stores in runs of width, without masks, for a wave whose patches are all inside the matrix.
// Any other wave stores runs of edgeWidth, and then what a cut run has, row by row. pack readies the runs of one width.
func (p *Patch) storeByRuns(each visit, width, edgeWidth int, pack func(width int) storer) {
	emit := func(store storer, r runs) {
		each(r, func(first int, at amdgpu.BufferAddress) { store(first, r.width, at) })
	}
	inside, done := p.B.NewLabel(), p.B.NewLabel()
	if !p.HasIdleLanes {
		p.B.JumpIf(amdgpu.SEqual, p.span, p.wholeSpan(), inside)
	}
	overhangs := func(side int) value { return p.B.Value(amdgpu.VAtMostSigned, p.left(side), number(p.lastOffset(side))) }
	p.B.JumpIfNoLane(overhangs(0), overhangs(1), inside)
	atEdge := pack(edgeWidth)
	emit(atEdge, runs{width: edgeWidth})
	if p.Shape.RowMultiple%edgeWidth != 0 {
		p.skipUnlessCut(edgeWidth, done)
		emit(atEdge, runs{width: 1, restOf: edgeWidth})
	}
	p.B.Jump(done)
	p.B.Mark(inside)
	emit(pack(width), runs{width: width, isInside: true})
	p.B.Mark(done)
}
