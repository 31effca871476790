package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// summedOperand is the input whose sums over K are the bias gradient, or nil.
func (l *layout) summedOperand() *operand {
	switch {
	case !sumsInput(&l.Problem):
		return nil
	case l.Problem.BiasSrc == "A":
		return l.operands[0]
	}
	return l.operands[1]
}

// onesWord is a register's worth of the number one in each input type.
var onesWord = map[logic.DataType]int{
	logic.Float: 0x3f800000, logic.Half: 0x3c003c00, logic.BFloat16: 0x3f803f80,
	logic.Float8FNUZ: 0x40404040, logic.BFloat8FNUZ: 0x40404040, logic.Float8: 0x38383838, logic.BFloat8: 0x3c3c3c3c,
}

// biasSummer returns what the main loop runs after each product. A product with a matrix of
// ones sums a fragment over K, in every input type, and puts each row's sum in the lanes that supplied it.
func (e *emitter) biasSummer() func(product [2]*fragment, slot int) {
	o := e.summedOperand()
	if o == nil {
		return func([2]*fragment, int) {}
	}
	format := matrixInput(e.problem, o.input)
	matrix := e.arch.Matrix(format, format, e.MatrixSize, e.MatrixDepth, e.blocks())
	ones := e.Vectors(words(e.laneDepth * o.input.Bytes()))
	e.Copy(ones, number(onesWord[o.input]))
	return func(product [2]*fragment, slot int) {
		if f := product[o.index]; f.lastUse == slot {
			e.Multiply(matrix, e.biasSums[f.tile], ones, f.registers)
		}
	}
}

// storeBiasSums writes the sums from the first batch's first tile along the other side.
// Those of a split K follow the last slice in the workspace, for the conversion kernel to add.
func (e *epilogue) storeBiasSums() {
	o, w := e.summedOperand(), e.work
	if o == nil {
		return
	}
	other := e.operands[1-o.index]
	bias := e.biasArgument()
	e.If(amdgpu.SEqual, e.Value(amdgpu.SOr, w.tile[other.index], w.batch), number(0), func() {
		sums, stored := e.Vectors(o.Tiles), e.NewLabel()
		for tile, sum := range e.biasSums {
			e.Copy(sums.At(tile), sum.At(0))
		}
		// Each block of the instruction has its own results, and a lane supplied only one block.
		for block := 1; block < e.blocks(); block++ {
			e.Do(amdgpu.VLess, amdgpu.VCC, number(block*e.MatrixSize-1), e.threadDigit(1, e.arch.WavefrontSize))
			for tile, sum := range e.biasSums {
				e.Do(amdgpu.VSelect, sums.At(tile), sums.At(tile), sum.At(block*e.blockResults()), amdgpu.VCC)
			}
		}
		e.sumLocally(sums, stored)
		row := e.inputRow(o)
		copyNumber := e.weighted(e.threadDigit(other.waveUnit(), other.Waves), 1, e.threadDigit(e.MatrixSize, e.kGroups))
		copyNumber = e.orZero(e.weighted(e.threadDigit(e.MatrixSize*other.blockUnit(), other.Blocks), 1, copyNumber))
		e.keepLanes(copyNumber, number(1))
		store := func(v vectorArgument) {
			descriptor := e.openVector(v, o.index)
			e.byType(v, func(t logic.DataType) {
				lane := e.LaneScaleAdd(row, t.Bytes(), value{})
				for tile := range o.Tiles {
					at := amdgpu.BufferAddress{Descriptor: descriptor, Lane: lane, Offset: o.rowOfTile(tile) * t.Bytes()}
					e.Store(t.Bytes(), e.encode(sums.At(tile), t, toNearest), at)
				}
			})
		}
		e.IfElse(amdgpu.SEqual, w.slices, number(1), func() { store(bias) }, func() {
			workspace := e.argument(abi.ArgD)
			columns := e.Value(amdgpu.SMul, e.Value(amdgpu.SMul, w.slices, w.grid.batch), w.sizes[1])
			offset := e.Product(columns, w.sizes[0])
			e.Add64(offset, e.Value(amdgpu.SMul, w.slice, w.sizes[o.index]))
			e.Advance(workspace, offset, wordBytes)
			workspace = e.Choose(amdgpu.SEqual64, bias.pointer, number(0), number(0), workspace)
			store(vectorArgument{pointer: workspace, types: []logic.DataType{logic.Float}})
		})
		e.allLanes()
		e.Mark(stored)
	})
}
