package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
)

// relay deals a tile's sums out again through LDS, so that neighbouring threads finish neighbouring rows and
// their stores fill whole cache lines. Under LocalSplitU it also adds up the shares, and gives every wave some to finish.
//
// The tile goes in rounds of some columns. LDS holds each share's columns in turn.
type relay struct {
	start       int // in LDS
	columns     int // in a round
	columnBytes int
	width       int // adjacent rows that a thread takes
	lanes       int // threads that share a column
}

// planRelay finds the longest rounds, and then the widest runs, that take no more LDS than the kernel needs anyway.
// It returns nil for a kernel that stores its sums from the threads that hold them.
func (l *layout) planRelay() *relay {
	s, rows := l.spec, l.spec.extent(0)
	// These count on the waves that hold the sums.
	countsWaves := s.Problem.OutputAmaxD || s.StreamK > 0 || s.Accumulation == abi.AccumulateSingleKernel
	if s.LocalSplitU == 1 && s.RemapWidth == 0 || countsWaves || !l.usesMatrixCore() {
		return nil
	}
	room := max(l.stagingBytes(), l.vectorBytes()+(l.threads-l.resultThreads())*epilogue.MaxPatchWords*wordBytes)
	group := l.operands[1].groupRows()
	for columns := s.extent(1); columns > 0; columns -= group {
		r := relay{start: l.vectorBytes(), columns: columns, columnBytes: l.sum.Bytes(rows) + maxAccessBytes}
		if s.extent(1)%columns != 0 || r.end(l) > room {
			continue
		}
		for r.width = amdgpu.PowerOfTwoIn(rows, max(s.RemapWidth, s.StoreWidth)); r.width > 0; r.width /= 2 {
			r.lanes = gcd(rows/r.width, l.threads)
			if height := rows / r.lanes; columns%(l.threads/r.lanes) == 0 && height <= epilogue.MaxPatchRows && l.sum.Words(height) <= epilogue.MaxPatchWords {
				return &r
			}
		}
	}
	return nil
}

// end is the offset in LDS past a round's sums.
func (r *relay) end(l *layout) int { return r.start + l.spec.LocalSplitU*r.columns*r.columnBytes }

// cut gives each thread patches of all its rows, in some columns of one round.
func (r *relay) cut(l *layout) cut {
	c := cut{shape: epilogue.Shape{Width: r.width, RowMultiple: l.spec.Sides[0].Multiple}}
	for row := range l.spec.extent(0) / r.lanes {
		c.positions[0] = append(c.positions[0], position{offset: row/r.width*r.width*r.lanes + row%r.width})
	}
	for column := 0; column < l.spec.extent(1); column += l.threads / r.lanes {
		c.positions[1] = append(c.positions[1], position{offset: column})
	}
	height, perRound := len(c.positions[0]), r.columns*r.lanes/l.threads
	length := epilogue.MaxPatchWords / l.sum.Words(height)
	for perRound%length != 0 {
		length--
	}
	c.setSize([2]int{height, length})
	return c
}

func (e *resultLoop) relayed(r *relay) supply {
	return supply{cut: r.cut(e.layout), start: func(held [2]value) ([2]value, func(int)) { return e.startRelay(r, held) }}
}

func (e *resultLoop) startRelay(r *relay, held [2]value) (first [2]value, take func(n int)) {
	l := e.layout
	e.emitter.ldsUsed = max(e.emitter.ldsUsed, r.end(l))
	address := func(at [2]value) value {
		return e.b.LaneScaleAdd(at[1], r.columnBytes, e.b.LaneScaleAdd(at[0], l.sum.Bytes(1), value{}))
	}
	held[1] = e.b.Weighted(e.b.ThreadDigit(l.resultThreads(), e.spec.LocalSplitU), r.columns, held[1])
	first = [2]value{e.b.OrZero(e.b.Weighted(e.b.ThreadDigit(1, r.lanes), r.width, value{})), e.b.OrZero(e.b.ThreadDigit(r.lanes, l.threads/r.lanes))}
	to, from := address(held), address(first)
	return first, func(n int) {
		columns := e.supply.cut.positions[1][e.supply.cut.corner(n)[1]:][:e.supply.cut.shape.Size[1]]
		if columns[0].offset%r.columns == 0 {
			e.b.Sync()
			e.writeRound(r, to, columns[0].offset)
			e.b.Sync()
		}
		e.readShare(r, e.patch.Results, from, 0, columns)
		for share := 1; share < e.spec.LocalSplitU; share++ {
			other := e.b.Vectors(e.patch.Results.Len())
			e.readShare(r, other, from, share, columns)
			e.b.Await(other)
			e.summing.AddRun(e.patch.Results, other)
		}
	}
}

func (e *resultLoop) writeRound(r *relay, address value, firstColumn int) {
	format, rows := e.layout.sum, e.layout.operands[0].positions()
	width := adjacentRows(rows, format.Count(maxAccessBytes))
	for _, column := range e.layout.operands[1].positions() {
		if column.offset < firstColumn || column.offset >= firstColumn+r.columns {
			continue
		}
		for i := 0; i < len(rows); i += width {
			run := e.b.Vectors(format.Words(width))
			e.copySums(run, rows[i:i+width], []position{column})
			e.b.WriteLDS(format.Bytes(width), run, address, r.start+(column.offset-firstColumn)*r.columnBytes+format.Bytes(rows[i].offset))
		}
	}
}

func (e *resultLoop) readShare(r *relay, to, address value, share int, columns []position) {
	format, rows := e.layout.sum, e.supply.cut.positions[0]
	width := min(r.width, format.Count(maxAccessBytes))
	for j, column := range columns {
		for i := 0; i < len(rows); i += width {
			offset := r.start + (share*r.columns+column.offset%r.columns)*r.columnBytes + format.Bytes(rows[i].offset)
			e.b.ReadLDS(format.Bytes(width), to.Slice(format.Words(j*len(rows)+i), format.Words(width)), address, offset)
		}
	}
}
