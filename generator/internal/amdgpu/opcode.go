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
	accumulates // reads its destination
	dotProduct
	writesLDS // a buffer load whose data go to LDS
)

// Op is an opcode, with all that the passes must know of it.
type Op struct {
	name    string
	suffix  string // fixed modifiers
	unit    unit
	results int8 // leading operands that are written
	width   int8 // registers in the result
	traits  trait
	matrix  *Matrix
}

func (op *Op) has(t trait) bool { return op.traits&t != 0 }

func scalarOp(name string, width int8) *Op {
	return &Op{name: name, unit: unitScalar, results: min(width, 1), width: width}
}

func vectorOp(name string, width int8, traits trait) *Op {
	return &Op{name: name, unit: unitVector, results: 1, width: width, traits: traits}
}

func (op *Op) with(suffix string) *Op { op.suffix = suffix; return op }
