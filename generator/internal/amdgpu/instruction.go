package amdgpu

// Label names a place in a kernel.
type Label int32

const maxOperands = 5

// instruction is one entry of a kernel's list. Its operands follow its op's parameters.
type instruction struct {
	op       *Op
	operands [maxOperands]Operand
	arity    int8
	cache    Cache
	returns  int16 // how many labels, from its own on, a return may go to
	// number is a memory offset, a label, a count of no-ops, a packed waitCounts, or the name of the flag that it sets.
	number int32
}

func newInstruction(op *Op, operands ...Operand) instruction {
	in := instruction{op: op, arity: int8(len(operands))}
	copy(in.operands[:len(operands)], operands)
	return in
}

func (in *instruction) all() []Operand { return in.operands[:in.arity] }

func (in *instruction) inRole(r role) []Operand {
	return in.operands[in.op.places[r].first:in.op.places[r].end]
}

// operand is the first in a role, or no operand.
func (in *instruction) operand(r role) Operand {
	if found := in.inRole(r); len(found) > 0 {
		return found[0]
	}
	return Operand{}
}

func (in *instruction) writes() []Operand { return in.inRole(roleResult) }

// reads includes a result that is only partly overwritten, or added to.
func (in *instruction) reads() []Operand {
	if in.op.has(partialWrite | accumulates) {
		return in.all()
	}
	return in.all()[len(in.writes()):]
}

func (in *instruction) label() Label { return Label(in.number) }

// targets gives the half-open range of the labels to which an instruction may branch.
func (in *instruction) targets() (first, end Label) {
	if !in.op.has(branches) {
		return 0, 0
	}
	return in.label(), in.label() + Label(max(in.returns, 1))
}

func (in *instruction) fallsThrough() bool {
	return in.op != opEnd && (!in.op.has(branches) || in.op.has(readsFlag))
}

func touches(operands []Operand, s span) bool {
	for _, o := range operands {
		if o.span().overlaps(s) {
			return true
		}
	}
	return false
}
