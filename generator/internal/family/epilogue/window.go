package epilogue

import (
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/tiling"
)

// Window is the tile's part of an M x N matrix in memory. Its limit ends
// with the last column that exists, so only rows need masks.
type Window struct {
	descriptor   value
	columnStride value // bytes
	format       element.Format
	cache        amdgpu.Cache

	// A matrix whose leading dimension no predicate can bound has these in place of the descriptor and the stride.
	corner, leading value
}

func (p *Patch) openMatrix(m tiling.Matrix, t element.Format, cache amdgpu.Cache) Window {
	p.Args.SelectMatrix(m, p.Work.Batch, t.Bytes(1))
	return p.open(m.Pointer, m.Strides.At(0), t, cache)
}

// OpenPacked opens the index-th of a run of gapless M x N matrices.
func (p *Patch) OpenPacked(pointer, index value, t element.Format) Window {
	rows, columns := p.Work.Grid.Sizes[0], p.Work.Grid.Sizes[1]
	p.B.Advance(pointer, p.B.Product(index, p.B.Value(amdgpu.SMul, rows, columns)), t.Bytes(1))
	return p.open(pointer, rows, t, 0)
}

// moveToTile moves a pointer from a matrix's first element to the tile's.
func (p *Patch) moveToTile(pointer, leading value, t element.Format) {
	offset := p.B.Product(p.Work.Origin[1], leading)
	p.B.Add64(offset, p.Work.Origin[0])
	p.B.Advance(pointer, offset, t.Bytes(1))
}

// openUnbounded opens a matrix with 64-bit addresses, since its tile may span more than 4 GiB.
func (p *Patch) openUnbounded(pointer, leading value, t element.Format, cache amdgpu.Cache) Window {
	p.moveToTile(pointer, leading, t)
	return Window{corner: pointer, leading: leading, format: t, cache: cache}
}

func (p *Patch) open(pointer, leading value, t element.Format, cache amdgpu.Cache) Window {
	w := p.Work
	p.moveToTile(pointer, leading, t)
	stride := p.B.Value(amdgpu.SMul, leading, number(t.Bytes(1)))
	before := p.B.Value(amdgpu.SMul, p.B.Value(amdgpu.SSub, w.Inside[1], number(1)), stride)
	limit := p.B.Value(amdgpu.SAdd, before, p.B.Scale(w.Inside[0], t.Bytes(1)))
	return Window{descriptor: p.B.Descriptor(pointer, limit), columnStride: stride, format: t, cache: cache}
}

// runWidth is how many rows one access to the window can take.
func (p *Patch) runWidth(w Window) int {
	return min(p.Shape.Width, w.format.Count(amdgpu.MaxAccessBytes))
}

// runs is a way to go through a patch.
type runs struct {
	width    int  // rows in one access
	isInside bool // the whole tile lies within the matrix, so no lane needs turning off
}

// visit calls access for each run in the patch, and passes the index of its first element.
// Lanes whose run lies past the matrix are off.
type visit func(r runs, access func(first int, at amdgpu.BufferAddress))

func (p *Patch) newVisit(w Window) visit {
	if w.corner.Valid() {
		return p.newUnboundedVisit(w)
	}
	lane := p.B.LaneScaleAdd(p.at[0], w.format.Bytes(1), p.B.Value(amdgpu.VMul, p.at[1], w.columnStride))
	columns := make([]value, p.Shape.Size[1])
	for j := 1; j < len(columns); j++ {
		columns[j] = p.B.Scale(w.columnStride, p.offset(1, j))
	}
	return p.newMaskedVisit(w, func(j int) amdgpu.BufferAddress {
		return amdgpu.BufferAddress{Descriptor: w.descriptor, Lane: lane, Wave: columns[j]}
	})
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
		keep := func(int, value) {}
		var columnsLeft value
		if !r.isInside {
			columnsLeft = p.B.Value(amdgpu.VSub, p.Work.Inside[1], p.at[1])
			keep = func(offset int, left value) { p.B.KeepLanes(number(offset), left) }
		}
		for j := range p.Shape.Size[1] {
			at := column(j)
			keep(p.offset(1, j), columnsLeft)
			for i := 0; i < p.Shape.Size[0]; i += r.width {
				keep(p.offset(0, i), p.left)
				at.Offset, at.Cache = w.format.Bytes(p.offset(0, i)), w.cache
				access(j*p.Shape.Size[0]+i, at)
			}
			if !r.isInside {
				p.B.AllLanes()
			}
		}
	}
}

// byRuns emits the accesses in runs of width, and again row by row for a tile whose rows end within a run.
func (p *Patch) byRuns(width int, emit func(runs)) {
	if p.Shape.RowMultiple%width == 0 {
		emit(runs{width: width})
		return
	}
	ragged := p.B.Value(amdgpu.SAnd, p.Work.Inside[0], number(width-1))
	p.B.IfElse(amdgpu.SNotEqual, ragged, number(0), func() { emit(runs{width: 1}) }, func() { emit(runs{width: width}) })
}

// byRunsOrWhole is byRuns with one more path, without masks, for a tile that is wholly inside the matrix.
func (p *Patch) byRunsOrWhole(width int, emit func(runs)) {
	if p.HasIdleLanes {
		p.byRuns(width, emit)
		return
	}
	w := p.Work
	p.B.IfElse(amdgpu.SLess, p.B.Value(amdgpu.SAdd, w.Inside[0], w.Inside[1]), number(w.Extent[0]+w.Extent[1]),
		func() { p.byRuns(width, emit) }, func() { emit(runs{width, true}) })
}

// loadMatrix reads the patch's part of a matrix, as the compute type.
func (p *Patch) loadMatrix(w Window, compute element.Format) value {
	size := compute.Words(1)
	values, each := p.B.Vectors(p.elements()*size), p.newVisit(w)
	p.byRuns(p.runWidth(w), func(r runs) {
		var decoders []func()
		each(r, func(first int, at amdgpu.BufferAddress) {
			decoders = append(decoders, p.loadElements(values.Slice(first*size, r.width*size), w.format, compute, at))
		})
		p.decodeAll(decoders)
	})
	return values
}

// StoreMatrix writes a patch of values to a matrix, through encode if they are not yet of its type.
func (p *Patch) StoreMatrix(w Window, values value, encode func(run value) value) {
	run, size := p.runWidth(w), values.Len()/p.elements()
	packed := make([]value, p.elements()/run)
	for i := range packed {
		if packed[i] = values.Slice(i*run*size, run*size); encode != nil {
			packed[i] = encode(packed[i])
		}
	}
	each := p.newVisit(w)
	p.byRunsOrWhole(run, func(r runs) {
		width := r.width
		each(r, func(first int, at amdgpu.BufferAddress) {
			offset := w.format.Bytes(first % run)
			data := packed[first/run].Slice(offset/amdgpu.WordBytes, w.format.Words(width))
			if offset%2 != 0 {
				data = p.B.Value(amdgpu.VShiftR, number(8), data)
			}
			if offset%amdgpu.WordBytes >= 2 {
				p.B.StoreHigh(w.format.Bytes(width), data, at)
			} else {
				p.B.Store(w.format.Bytes(width), data, at)
			}
		})
	})
}

var atomicAdds = map[element.Format]*amdgpu.Op{element.F32: amdgpu.AtomicAddF32, element.F64: amdgpu.AtomicAddF64, element.I32: amdgpu.AtomicAdd}

// AddToMatrix adds the results to a matrix of their own format, atomically.
func (p *Patch) AddToMatrix(w Window) {
	size := w.format.Words(1)
	p.newVisit(w)(runs{width: 1}, func(first int, at amdgpu.BufferAddress) {
		p.B.Atomic(atomicAdds[w.format], p.Results.Slice(first*size, size), at)
	})
}
