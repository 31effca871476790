package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/epilogue"
)

// summedOperand is the input whose sums over K are the bias gradient, or nil.
func (l *layout) summedOperand() *operand {
	switch {
	case !sumsInput(&l.spec.Problem):
		return nil
	case l.spec.Problem.BiasSrc == "A":
		return l.operands[0]
	}
	return l.operands[1]
}

// onesWord is a register's worth of the number one in each input type.
var onesWord = map[element.Format]int{
	element.F32: 0x3f800000, element.F16: 0x3c003c00, element.BF16: 0x3f803f80,
	element.FP8FNUZ: 0x40404040, element.BF8FNUZ: 0x40404040, element.FP8: 0x38383838, element.BF8: 0x3c3c3c3c,
}

// biasSummer returns what the main loop runs after each product. A product with a matrix of
// ones sums a fragment over K, in every input type, and puts each row's sum in the lanes that supplied it.
func (e *emitter) biasSummer() func(product [2]*fragment, slot int) {
	o := e.layout.summedOperand()
	if o == nil {
		return func([2]*fragment, int) {}
	}
	// XFloat32 would cut the values that are summed, so those go through the f32 instruction, a register at a time.
	format, parts := o.input, 1
	if e.layout.multiplied(format) == element.XF32 {
		parts = e.layout.laneDepth
	}
	// An instruction for mixed formats has a twin for each of them.
	matrix, _ := e.layout.arch.Matrix(format, format, e.spec.MatrixSize, e.spec.MatrixDepth/parts, e.spec.blocks())
	ones := e.b.Vectors(o.input.Words(e.layout.laneDepth / parts))
	e.b.Copy(ones, number(onesWord[o.input]))
	return func(product [2]*fragment, slot int) {
		if f := product[o.index]; f.lastUse == slot {
			for part := range parts {
				e.b.Multiply(matrix, e.biasSums[f.tile], ones, f.registers.Slice(part*ones.Len(), ones.Len()))
			}
		}
	}
}

// storeBiasSums writes the sums in the workgroups of the first matrix that have the first tile along the other side.
// Those of a split K follow the last slice in the workspace, for the conversion kernel to add.
func (e *resultLoop) storeBiasSums() {
	o, w := e.layout.summedOperand(), e.work
	if o == nil {
		return
	}
	other := e.layout.operands[1-o.index]
	bias := epilogue.Bias(e.args, &e.spec.Problem)
	e.b.If(amdgpu.SEqual, e.b.Value(amdgpu.SOr, w.Tile[other.index], w.Batch), number(0), func() {
		sums, stored := e.b.Vectors(o.side.Tiles), e.b.NewLabel()
		for tile, sum := range e.emitter.biasSums {
			e.b.Copy(sums.At(tile), sum.At(0))
		}
		// Each block of the instruction has its own results, and a lane supplied only one block.
		for block := 1; block < e.spec.blocks() && !e.layout.lanes.BlocksInLanes; block++ {
			e.b.Do(amdgpu.VLess, amdgpu.VCC, number(block*e.spec.MatrixSize-1), e.b.ThreadDigit(1, e.layout.arch.WavefrontSize))
			for tile, sum := range e.emitter.biasSums {
				e.b.Do(amdgpu.VSelect, sums.At(tile), sums.At(tile), sum.At(block*e.layout.blockResults()), amdgpu.VCC)
			}
		}
		e.sumLocally(sums, stored)
		row := o.inputRow(e.b)
		// Several lanes hold each row's sum, and only the first of them stores it.
		copyNumber := e.b.Weighted(e.b.ThreadDigit(other.waveUnit(), other.side.Waves), 1, e.b.ThreadDigit(e.layout.inputLanes(), e.layout.lanes.Lanes/e.layout.inputLanes()))
		copyNumber = e.b.OrZero(e.b.Weighted(e.b.ThreadDigit(e.spec.MatrixSize*other.blockUnit(), other.side.Blocks), 1, copyNumber))
		e.b.KeepLanes(copyNumber, number(1))
		store := func(v epilogue.Vector) { e.patch.StoreVector(v, o.index, sums, row, o.rowOfTile) }
		e.b.IfElse(amdgpu.SEqual, w.Slices, number(1), func() { store(bias) }, func() {
			workspace := e.args.Load(abi.ArgD)
			offset := e.b.Product(e.b.Value(amdgpu.SMul, w.Slices, w.Grid.Batches), e.b.Value(amdgpu.SMul, w.Grid.Sizes[0], w.Grid.Sizes[1]))
			e.b.Add64(offset, e.b.Product(w.Slice, w.Grid.Sizes[o.index]))
			e.b.Advance(workspace, offset, wordBytes)
			workspace = e.b.Choose(amdgpu.SEqual64, bias.Pointer, number(0), number(0), workspace)
			store(epilogue.NewVector(workspace, element.F32))
		})
		e.b.AllLanes()
		e.b.Mark(stored)
	})
}
