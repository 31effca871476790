package amdgpu

// Label names a place in a kernel.
type Label int32

// instruction is one entry of a kernel's list. Results come first among its operands.
type instruction struct {
	op       *Op
	operands [4]Operand
	arity    int8
	cache    Cache
	// number is a memory offset, a label, a count of no-ops or a packed waitCounts.
	number int32
}

func newInstruction(op *Op, operands ...Operand) instruction {
	in := instruction{op: op, arity: int8(len(operands))}
	copy(in.operands[:len(operands)], operands)
	return in
}

func (in *instruction) all() []Operand     { return in.operands[:in.arity] }
func (in *instruction) results() []Operand { return in.operands[:in.op.results] }

// sources includes a destination that is only partly overwritten, or added to.
func (in *instruction) sources() []Operand {
	if in.op.has(partialWrite | accumulates) {
		return in.all()
	}
	return in.operands[in.op.results:in.arity]
}

func (in *instruction) label() Label { return Label(in.number) }

func (in *instruction) isBranch() bool {
	return in.op == opJump || in.op == opBranchIfSet || in.op == opBranchIfClear
}

func (in *instruction) fallsThrough() bool { return in.op != opJump && in.op != opEnd }

func touches(operands []Operand, s span) bool {
	for _, o := range operands {
		if o.span().overlaps(s) {
			return true
		}
	}
	return false
}

// labelPositions gives the index in code of each label.
func labelPositions(code []instruction, labels int) []int {
	positions := make([]int, labels)
	for i := range code {
		if code[i].op == opLabel {
			positions[code[i].label()] = i
		}
	}
	return positions
}
