package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/epilogue"
)

// hasShortcut reports whether the threads that hold a tile's sums may store them as they are.
func (e *resultLoop) hasShortcut() bool {
	s := e.spec
	isComplete := s.LocalSplitU == 1 && s.StreamK == 0 && s.Accumulation != abi.AccumulateInD
	return isComplete && e.emitter.fusion == nil && e.layout.usesMatrixCore() && epilogue.HasShortcut(&s.Problem)
}

// takeShortcut emits the stores of all the sums. first is each lane's first row and column.
func (e *resultLoop) takeShortcut(first [2]value) {
	// A patch costs two instructions, and each column in the first costs one, so a few columns to a patch take the fewest.
	const mostColumns = 4
	c := cut{positions: e.supply.cut.positions, shape: epilogue.Shape{Width: e.supply.cut.shape.Width}}
	rows, columns, length := c.positions[0], c.positions[1], mostColumns
	for !repeatsEvery(columns, length) {
		length--
	}
	c.setSize([2]int{len(rows), length})
	patch := *e.patch
	patch.Shape = c.shape
	shortcut := epilogue.NewShortcut(&patch, &e.spec.Problem, e.spec.CacheD, first)
	for n := 0; n < len(columns); n += length {
		shortcut.Store(columns[n].offset, func(i, j int) value { return e.sum(rows[i], columns[n+j], 0) })
	}
	shortcut.End()
}
