package gemm

import (
	"cmp"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/family/numeric"
)

// position is a row or column of the tile at which a thread holds results, relative to the thread's first.
type position struct {
	offset  int
	tile    int // of the wave's instructions
	element int // a row's and a column's add up to an index into that instruction's results
}

// inRegisters reports whether a lane's results of one instruction run along this side; they have one row on the other.
func (o *operand) inRegisters() bool { return (o.index == 0) != o.spec.SourceSwap }

func (o *operand) positions() []position {
	results, run := 1, o.layout.lanes.ResultRun
	if o.inRegisters() {
		results = o.layout.blockResults()
	}
	blocks := o.side.Blocks
	if o.layout.lanes.BlocksInLanes {
		blocks = 1
	}
	var all []position
	for tile := range o.side.Tiles {
		for block := range blocks {
			for r := range results {
				row := block*o.spec.MatrixSize + r/run*run*o.layout.lanes.Lanes/o.layout.resultLanes() + r%run
				all = append(all, position{o.rowOfTile(tile) + row*o.side.Interleave, tile, block*o.blockUnit()*o.layout.blockResults() + r})
			}
		}
	}
	slices.SortFunc(all, func(a, b position) int { return cmp.Compare(a.offset, b.offset) })
	return all
}

// waveRow is the first row of the thread's wave along one side.
func (o *operand) waveRow(b *amdgpu.Builder) value {
	return b.Weighted(b.ThreadDigit(o.waveUnit(), o.side.Waves), o.side.Blocks*o.spec.MatrixSize*o.side.Interleave, value{})
}

// resultRow is the thread's first row or column.
func (o *operand) resultRow(b *amdgpu.Builder) value {
	l := o.layout
	var row value
	if o.inRegisters() {
		row = b.Weighted(b.ThreadDigit(l.resultLanes(), l.lanes.Lanes/l.resultLanes()), l.lanes.ResultRun*o.side.Interleave, o.waveRow(b))
	} else {
		row = b.Weighted(b.ThreadDigit(1, o.spec.MatrixSize), o.side.Interleave, o.waveRow(b))
	}
	if l.lanes.BlocksInLanes {
		return o.addBlockRow(b, row)
	}
	return row
}

// addBlockRow adds the first row of the block that the lane supplies.
func (o *operand) addBlockRow(b *amdgpu.Builder, row value) value {
	return b.Weighted(b.ThreadDigit(o.spec.MatrixSize*o.blockUnit(), o.side.Blocks), o.spec.MatrixSize*o.side.Interleave, row)
}

// cut divides a thread's results into equal rectangles that differ only by a shift.
type cut struct {
	positions [2][]position
	shape     epilogue.Shape
}

func repeatsEvery(positions []position, size int) bool {
	if len(positions)%size != 0 {
		return false
	}
	for i, p := range positions {
		if p.offset-positions[i-i%size].offset != positions[i%size].offset {
			return false
		}
	}
	return true
}

// adjacentRows is the length of the runs of adjacent rows that a thread holds: a power of two, up to limit.
func adjacentRows(rows []position, limit int) int {
	width := 1
	for next := 2; next <= limit && repeatsEvery(rows, next) && rows[next-1].offset == next-1; next *= 2 {
		width = next
	}
	return width
}

func (l *layout) cutPatches(mostColumns int) cut {
	rows, columns := l.operands[0].positions(), l.operands[1].positions()
	c := cut{positions: [2][]position{rows, columns}, shape: epilogue.Shape{Width: adjacentRows(rows, l.spec.StoreWidth), RowMultiple: l.spec.Sides[0].Multiple}}
	var size [2]int
	// Where M may be any size, AMD's kernels store an edge row by row, so the tuned width says nothing about it.
	widestAtEdge := c.shape.Width
	if c.shape.RowMultiple == 1 {
		widestAtEdge = adjacentRows(rows, epilogue.MaxPatchRows)
	}
	for height := c.shape.Width; height <= epilogue.MaxPatchRows; height += c.shape.Width {
		for length := 1; length <= mostColumns && l.sum.Words(height*length) <= epilogue.MaxPatchWords; length++ {
			// The largest patch needs the fewest calls. Of equal ones, that with the most adjacent rows needs the fewest stores at an edge.
			edgeWidth := gcd(height, widestAtEdge)
			isBetter := cmp.Or(height*length-size[0]*size[1], edgeWidth-c.shape.EdgeWidth) > 0
			if isBetter && repeatsEvery(rows, height) && repeatsEvery(columns, length) {
				size, c.shape.EdgeWidth = [2]int{height, length}, edgeWidth
			}
		}
	}
	c.setSize(size)
	return c
}

func (c *cut) setSize(size [2]int) {
	c.shape.Size = size
	for side := range size {
		for _, p := range c.positions[side][:size[side]] {
			c.shape.Offsets[side] = append(c.shape.Offsets[side], p.offset)
		}
	}
}

func (c *cut) elements() int { return c.shape.Size[0] * c.shape.Size[1] }
func (c *cut) count() int    { return len(c.positions[0]) * len(c.positions[1]) / c.elements() }

// corner gives the indices of the n-th patch's first positions. Patches of the same rows come together.
func (c *cut) corner(n int) [2]int {
	across := len(c.positions[1]) / c.shape.Size[1]
	return [2]int{n / across * c.shape.Size[0], n % across * c.shape.Size[1]}
}

// sum gives the registers of one of the thread's sums, or of one part of it if it is complex.
func (e *resultLoop) sum(row, column position, part int) value {
	words := e.layout.sum.Part().Words(1)
	return numeric.Part(e.emitter.sums[row.tile][column.tile], e.layout.sum, part).Slice((row.element+column.element)*words, words)
}

// copySums copies a rectangle of the thread's sums, column by column.
func (e *resultLoop) copySums(to value, rows, columns []position) {
	for j, column := range columns {
		for i, row := range rows {
			for part := range e.layout.sum.Parts() {
				e.b.Copy(numeric.Part(e.summing.Element(to, j*len(rows)+i), e.layout.sum, part), e.sum(row, column, part))
			}
		}
	}
}

// startOwnPatches is the supply's start for threads that finish the sums that they hold.
func (e *resultLoop) startOwnPatches(held [2]value) (first [2]value, take func(n int)) {
	if e.hasShortcut() {
		e.takeShortcut(held)
	}
	if e.patch.HasIdleLanes = e.layout.splitsWave(); e.patch.HasIdleLanes {
		// Threads that gave their sums away get rows past the tile, which are never stored.
		held[0] = e.b.Weighted(e.b.ThreadDigit(e.layout.resultThreads(), e.spec.LocalSplitU), e.spec.extent(0), held[0])
	}
	return held, e.takeOwnPatch
}

// takeOwnPatch copies the n-th patch from the thread's own sums.
func (e *resultLoop) takeOwnPatch(n int) {
	corner, size := e.supply.cut.corner(n), e.supply.cut.shape.Size
	e.copySums(e.patch.Results, e.supply.cut.positions[0][corner[0]:][:size[0]], e.supply.cut.positions[1][corner[1]:][:size[1]])
}

// namePatch sets the registers that tell the epilogue which patch it has.
func (e *resultLoop) namePatch(n int) {
	corner := e.supply.cut.corner(n)
	for side, shift := range e.shift {
		if shift.Valid() && (side == 1 || corner[1] == 0) {
			e.b.Copy(shift, number(e.supply.cut.positions[side][corner[side]].offset))
		}
	}
	e.b.Copy(e.counter, number(n))
}
