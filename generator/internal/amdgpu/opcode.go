package amdgpu

// unit is the part of the machine that executes an instruction.
type unit uint8

const (
	unitPseudo unit = iota
	unitControl
	unitScalar
	unitVector
	unitMatrix
	unitScalarMemory
	unitBuffer
	unitLDS
)

type trait uint16

const (
	compact        trait = 1 << iota // has a 32-bit encoding, whose first source may be a literal
	commutes                         // its first two sources can be swapped
	transcendental                   // runs in the slower special-function pipe
	partialWrite                     // writes part of its destination and keeps the rest
	readsLane                        // moves one lane to a scalar register
	stores
	atomic
	accumulates // reads its destination
	dotProduct
	writesLDS // a buffer load whose data go to LDS
	setsFlag  // overwrites SCC
	readsFlag // its last operand names the value that SCC must hold
	branches
)

// role is what an instruction does with an operand.
type role uint8

const (
	roleResult role = iota
	roleSource
	roleAddend // of a matrix instruction
	roleData   // what a store writes
	roleAddress
	roleDescriptor
	roleOffset // the part of an address that all lanes share
	roleFlag
	roles
)

var roleNames = [roles]string{"result", "source", "addend", "data", "address", "descriptor", "offset", "flag"}

// kinds is a set of operand kinds.
type kinds uint8

const (
	optional     kinds = 1 << kindNone
	scalars      kinds = 1<<kindScalar | 1<<kindSpecial
	vectors      kinds = 1 << kindVector
	accumulators kinds = 1 << kindAccumulator
	constants    kinds = 1 << kindConstant
	flags        kinds = 1 << kindFlag
	registers          = scalars | vectors | accumulators
)

// Widths that are not a fixed number of registers.
const (
	laneMask = -1 // a bit for each lane of the target's wave
	anyWidth = -2
)

// parameter says what may stand in one place among an instruction's operands.
type parameter struct {
	role  role
	kinds kinds
	width int // in registers
}

// spelling is the text before and after an instruction's operands.
type spelling struct{ name, suffix string }

// Op is an opcode, with all that the passes must know of it.
type Op struct {
	spelling   // gfx9's, unless the target's row has another
	unit       unit
	traits     trait
	parameters []parameter // in the assembler's order, which has the result first
	places     [roles]struct{ first, end int8 }
	matrix     *Matrix
}

func newOp(name string, u unit, traits trait, parameters ...parameter) *Op {
	if traits&readsFlag != 0 {
		parameters = append(parameters, parameter{role: roleFlag, kinds: flags})
	}
	op := &Op{spelling: spelling{name: name}, unit: u, traits: traits, parameters: parameters}
	for i, p := range parameters {
		place := &op.places[p.role]
		if place.end == 0 {
			place.first = int8(i)
		}
		place.end = int8(i + 1)
	}
	return op
}

func (op *Op) has(t trait) bool { return op.traits&t != 0 }
func (op *Op) hasResult() bool  { return op.places[roleResult].end > 0 }

func (op *Op) with(suffix string) *Op { op.suffix = suffix; return op }

// form gives the widths of an arithmetic instruction's result, which is 0 if it has none, and then of its sources.
type form []int

func (f form) parameters(result, source kinds) []parameter {
	var all []parameter
	for i, width := range f {
		p := parameter{roleSource, source, width}
		if i == 0 {
			p.role, p.kinds = roleResult, result
		}
		if width == laneMask {
			p.kinds = p.kinds&constants | scalars
		}
		if width != 0 {
			all = append(all, p)
		}
	}
	return all
}

func scalarOp(name string, f form, traits trait) *Op {
	return newOp(name, unitScalar, traits, f.parameters(scalars, scalars|constants)...)
}

func vectorOp(name string, f form, traits trait) *Op {
	return newOp(name, unitVector, traits, f.parameters(vectors, vectors|scalars|constants)...)
}
