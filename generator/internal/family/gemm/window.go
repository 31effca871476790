package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// window is the tile's part of an M x N matrix in memory. Its limit ends
// with the last column that exists, so only rows need masks.
type window struct {
	descriptor   value
	columnStride value // bytes
	element      logic.DataType
	cache        amdgpu.Cache
}

// matrixArguments are the loaded, but not yet awaited, pointer and strides of a matrix.
type matrixArguments struct{ pointer, strides value }

func (e *emitter) matrixArguments(pointer, strides abi.Argument) matrixArguments {
	return matrixArguments{e.argument(pointer), e.argument(strides)}
}

func (e *epilogue) openMatrix(m matrixArguments, t logic.DataType, cache amdgpu.Cache) window {
	e.selectBatch(m.pointer, e.work.batch, m.strides.At(1), t.Bytes())
	return e.open(m.pointer, m.strides.At(0), t, cache)
}

// openPacked opens the index-th of a run of gapless M x N matrices.
func (e *epilogue) openPacked(pointer, index value, t logic.DataType) window {
	rows, columns := e.work.sizes[0], e.work.sizes[1]
	e.Advance(pointer, e.Product(e.Value(amdgpu.SMul, index, columns), rows), t.Bytes())
	return e.open(pointer, rows, t, 0)
}

func (e *epilogue) open(pointer, leading value, t logic.DataType, cache amdgpu.Cache) window {
	w := e.work
	offset := e.Product(w.origin[1], leading)
	e.Add64(offset, w.origin[0])
	e.Advance(pointer, offset, t.Bytes())
	stride := e.Value(amdgpu.SMul, leading, number(t.Bytes()))
	before := e.Value(amdgpu.SMul, e.Value(amdgpu.SSub, w.inside[1], number(1)), stride)
	limit := e.Value(amdgpu.SAdd, before, e.Scale(w.inside[0], t.Bytes()))
	return window{e.Descriptor(pointer, limit), stride, t, cache}
}

// runWidth is how many rows one access to the window can take.
func (e *epilogue) runWidth(w window) int { return min(e.width, maxAccessBytes/w.element.Bytes()) }

// visit calls access for each run of width rows in the batch, with only the lanes on whose run exists.
// It passes the index of the run's first result.
type visit func(width int, access func(first int, at amdgpu.BufferAddress))

func (e *epilogue) newVisit(w window) visit {
	lane := e.LaneScaleAdd(e.at[0], w.element.Bytes(), e.Value(amdgpu.VMul, e.at[1], w.columnStride))
	columns := make([]value, e.size[1])
	for j := 1; j < len(columns); j++ {
		columns[j] = e.Scale(w.columnStride, e.offset(1, j))
	}
	return func(width int, access func(int, amdgpu.BufferAddress)) {
		for i := 0; i < e.size[0]; i += width {
			e.keepLanes(number(e.offset(0, i)), e.left)
			for j, column := range columns {
				access(j*e.size[0]+i, amdgpu.BufferAddress{
					Descriptor: w.descriptor, Lane: lane, Wave: column, Offset: e.offset(0, i) * w.element.Bytes(), Cache: w.cache,
				})
			}
		}
		e.allLanes()
	}
}

// byRuns emits the accesses in runs of width, and again row by row for a tile whose rows end within a run.
func (e *epilogue) byRuns(width int, emit func(width int)) {
	if e.Sides[0].Multiple%width == 0 {
		emit(width)
		return
	}
	ragged := e.Value(amdgpu.SAnd, e.work.inside[0], number(width-1))
	e.IfElse(amdgpu.SNotEqual, ragged, number(0), func() { emit(1) }, func() { emit(width) })
}

// loadBatch reads the batch's part of a matrix, as the compute type.
func (e *epilogue) loadBatch(w window) value {
	size := e.compute().words
	values, each := e.Vectors(e.elements()*size), e.newVisit(w)
	e.byRuns(e.runWidth(w), func(width int) {
		var decoders []func()
		each(width, func(first int, at amdgpu.BufferAddress) {
			decoders = append(decoders, e.loadElements(values.Slice(first*size, width*size), w.element, at))
		})
		e.decodeAll(decoders)
	})
	return values
}

// storeBatch writes the results to a matrix, through encode if they are not yet of its type.
func (e *epilogue) storeBatch(w window, encode func(run value) value) {
	run, bytes, size := e.runWidth(w), w.element.Bytes(), e.sumWords()
	packed := make([]value, e.elements()/run)
	for i := range packed {
		if packed[i] = e.results.Slice(i*run*size, run*size); encode != nil {
			packed[i] = encode(packed[i])
		}
	}
	each := e.newVisit(w)
	e.byRuns(run, func(width int) {
		each(width, func(first int, at amdgpu.BufferAddress) {
			offset := first % run * bytes
			data := packed[first/run].Slice(offset/wordBytes, words(width*bytes))
			if offset%2 != 0 {
				data = e.Value(amdgpu.VShiftR, number(8), data)
			}
			if offset%wordBytes >= 2 {
				e.StoreHigh(width*bytes, data, at)
			} else {
				e.Store(width*bytes, data, at)
			}
		})
	})
}

// addBatch adds the results to a matrix of their own type, atomically.
func (e *epilogue) addBatch(w window) {
	op := map[logic.DataType]*amdgpu.Op{logic.Float: amdgpu.AtomicAddF32, logic.Double: amdgpu.AtomicAddF64, logic.Int32: amdgpu.AtomicAdd}[w.element]
	e.newVisit(w)(1, func(first int, at amdgpu.BufferAddress) { e.Atomic(op, e.compute().element(e.results, first), at) })
}
