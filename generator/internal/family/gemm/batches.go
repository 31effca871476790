package gemm

import (
	"cmp"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// The epilogue is a loop over batches of a thread's results, so its code does not grow with the tile.
const (
	maxBatchWords = 16
	maxBatchRows  = 8
)

// position is a row or column of the tile at which a thread holds results, relative to the thread's first.
type position struct {
	offset  int
	tile    int // of the wave's instructions
	element int // its share of the index into that instruction's results
}

// inRegisters reports whether a lane's results of one instruction run along this side; they have one row on the other.
func (o *operand) inRegisters() bool { return (o.index == 0) != o.SourceSwap }

// resultRun is how many adjacent rows of an instruction's result one lane holds.
func (l *layout) resultRun() int {
	if l.Problem.DataType == logic.Double {
		return 1
	}
	return 4
}

func (o *operand) positions() []position {
	results, run := 1, o.resultRun()
	if o.inRegisters() {
		results = o.blockResults()
	}
	var all []position
	for tile := range o.Tiles {
		for block := range o.Blocks {
			for r := range results {
				row := block*o.MatrixSize + r/run*run*o.lanes/o.MatrixSize + r%run
				all = append(all, position{o.rowOfTile(tile) + row*o.Interleave, tile, block*o.blockUnit()*o.blockResults() + r})
			}
		}
	}
	slices.SortFunc(all, func(a, b position) int { return cmp.Compare(a.offset, b.offset) })
	return all
}

// resultRow is the thread's first row or column.
func (e *emitter) resultRow(o *operand) value {
	if o.inRegisters() {
		return e.weighted(e.threadDigit(e.MatrixSize, e.lanes/e.MatrixSize), e.resultRun()*o.Interleave, e.waveRow(o))
	}
	return e.weighted(e.threadDigit(1, e.MatrixSize), o.Interleave, e.waveRow(o))
}

// batching cuts a thread's results into equal rectangles that differ only by a shift.
type batching struct {
	positions [2][]position
	size      [2]int // rows and columns of a batch
	width     int    // adjacent rows that are stored together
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

func (l *layout) newBatching() batching {
	b := batching{positions: [2][]position{l.operands[0].positions(), l.operands[1].positions()}, width: 1}
	rows := b.positions[0]
	for next := 2; next <= l.StoreWidth && repeatsEvery(rows, next) && rows[next-1].offset == next-1; next *= 2 {
		b.width = next
	}
	for height := b.width; height <= maxBatchRows; height += b.width {
		for length := 1; height*length*l.sumWords() <= maxBatchWords; length++ {
			if height*length > b.elements() && repeatsEvery(rows, height) && repeatsEvery(b.positions[1], length) {
				b.size = [2]int{height, length}
			}
		}
	}
	return b
}

func (b *batching) elements() int { return b.size[0] * b.size[1] }
func (b *batching) count() int    { return len(b.positions[0]) * len(b.positions[1]) / b.elements() }

// offset is the distance of a batch's i-th row or column from its first.
func (b *batching) offset(side, i int) int { return b.positions[side][i].offset }

// corner gives the indices of the n-th batch's first positions. Batches of the same rows come together.
func (b *batching) corner(n int) [2]int {
	across := len(b.positions[1]) / b.size[1]
	return [2]int{n / across * b.size[0], n % across * b.size[1]}
}

// takeBatch copies the batch that the counter names from the accumulators, and finds its first row and column.
func (e *epilogue) takeBatch() {
	taken, words := e.NewLabel(), e.sumWords()
	for n := range e.count() {
		corner, other := e.corner(n), e.NewLabel()
		last := n == e.count()-1
		if !last {
			e.JumpUnless(amdgpu.SEqual, e.counter, number(n), other)
		}
		for j, column := range e.positions[1][corner[1]:][:e.size[1]] {
			for i, row := range e.positions[0][corner[0]:][:e.size[0]] {
				sum := e.sums[row.tile][column.tile].Slice((row.element+column.element)*words, words)
				e.Copy(e.results.Slice((j*e.size[0]+i)*words, words), sum)
			}
		}
		for side, shift := range e.shift {
			if shift.Valid() && (side == 1 || corner[1] == 0) {
				e.Copy(shift, number(e.offset(side, corner[side])))
			}
		}
		if !last {
			e.Jump(taken)
			e.Mark(other)
		}
	}
	e.Mark(taken)
}
