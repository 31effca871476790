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

func (l *layout) cutPatches() cut {
	c := cut{positions: [2][]position{l.operands[0].positions(), l.operands[1].positions()}, shape: epilogue.Shape{Width: 1, RowMultiple: l.spec.Sides[0].Multiple}}
	rows := c.positions[0]
	for next := 2; next <= l.spec.StoreWidth && repeatsEvery(rows, next) && rows[next-1].offset == next-1; next *= 2 {
		c.shape.Width = next
	}
	for height := c.shape.Width; height <= epilogue.MaxPatchRows; height += c.shape.Width {
		for length := 1; l.sum.Words(height*length) <= epilogue.MaxPatchWords; length++ {
			if height*length > c.elements() && repeatsEvery(rows, height) && repeatsEvery(c.positions[1], length) {
				c.shape.Size = [2]int{height, length}
			}
		}
	}
	for side, size := range c.shape.Size {
		for _, p := range c.positions[side][:size] {
			c.shape.Offsets[side] = append(c.shape.Offsets[side], p.offset)
		}
	}
	return c
}

func (c *cut) elements() int { return c.shape.Size[0] * c.shape.Size[1] }
func (c *cut) count() int    { return len(c.positions[0]) * len(c.positions[1]) / c.elements() }

// corner gives the indices of the n-th patch's first positions. Patches of the same rows come together.
func (c *cut) corner(n int) [2]int {
	across := len(c.positions[1]) / c.shape.Size[1]
	return [2]int{n / across * c.shape.Size[0], n % across * c.shape.Size[1]}
}

// takePatch copies the patch that the counter names from the accumulators, and finds its first row and column.
func (e *resultLoop) takePatch() {
	taken, format, words := e.b.NewLabel(), e.layout.sum, e.layout.sum.Part().Words(1)
	for n := range e.cut.count() {
		corner, other := e.cut.corner(n), e.b.NewLabel()
		last := n == e.cut.count()-1
		if !last {
			e.b.JumpUnless(amdgpu.SEqual, e.counter, number(n), other)
		}
		for j, column := range e.cut.positions[1][corner[1]:][:e.cut.shape.Size[1]] {
			for i, row := range e.cut.positions[0][corner[0]:][:e.cut.shape.Size[0]] {
				result := e.summing.Element(e.patch.Results, j*e.cut.shape.Size[0]+i)
				for part := range format.Parts() {
					sums := numeric.Part(e.emitter.sums[row.tile][column.tile], format, part)
					e.b.Copy(numeric.Part(result, format, part), sums.Slice((row.element+column.element)*words, words))
				}
			}
		}
		for side, shift := range e.shift {
			if shift.Valid() && (side == 1 || corner[1] == 0) {
				e.b.Copy(shift, number(e.cut.positions[side][corner[side]].offset))
			}
		}
		if !last {
			e.b.Jump(taken)
			e.b.Mark(other)
		}
	}
	e.b.Mark(taken)
}
