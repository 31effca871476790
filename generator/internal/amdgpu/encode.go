package amdgpu

import (
	"math"
	"slices"
)

// LLVM's assembler takes longer to parse an instruction than we take to generate it, so we encode the common ones
// ourselves. Whatever is unusual, and so whatever the assembler would refuse, is left to it as text.

// machineCode is the words of one instruction.
type machineCode struct {
	words [2]uint32
	count int
}

func oneWord(word uint32) (machineCode, bool) { return machineCode{[2]uint32{word}, 1}, true }
func twoWords(low, high uint32) (machineCode, bool) {
	return machineCode{[2]uint32{low, high}, 2}, true
}
func leftAsText() (machineCode, bool) { return machineCode{}, false }

// encode gives what the assembler would make of a finished instruction, or reports false.
func (a *Arch) encode(in *instruction) (machineCode, bool) {
	opcode, listed := a.opcodes[in.op]
	if !listed {
		return leftAsText()
	}
	f, ok := fieldsOf(in)
	if !ok {
		return leftAsText()
	}
	switch in.op.unit {
	case unitControl:
		return encodeControl(in, opcode)
	case unitScalar:
		return f.scalar(in, opcode)
	case unitVector:
		return f.vector(in, opcode)
	case unitMatrix:
		return f.matrix(in, opcode)
	case unitLDS:
		return f.lds(in, opcode)
	case unitBuffer:
		return f.buffer(in, opcode, a.cacheBitPlaces)
	}
	return leftAsText()
}

// The numbers of the sources that are no register.
const (
	inlineZero       = 128 // up to 64 follow it, and then -1 down to -16
	firstInlineFloat = 240
	literalFollows   = 255
)

// inverseTwoPi is an inline constant that the builder takes for a literal.
const inverseTwoPi = 0x3e22f983

// fields holds an instruction's operands as a source field numbers them. An accumulator has a vector's number.
type fields struct {
	operands   [maxOperands]uint32
	literal    uint32
	hasLiteral bool
}

func fieldsOf(in *instruction) (f fields, ok bool) {
	for i, o := range in.all() {
		number := uint32(o.value)
		switch o.kind {
		case kindScalar, kindVector, kindAccumulator:
			if alignment := (virtual{kind: o.kind, count: o.Len()}).alignment(); int(o.value)&(alignment-1) != 0 {
				return f, false
			}
			if o.kind == kindAccumulator {
				number -= firstAccumulator - firstVector
			}
		case kindSpecial:
			if o != VCC && o != exec && o != M0 {
				return f, false
			}
		case kindConstant:
			if number, ok = f.constant(o.value, in.op.parameters[i].width); !ok {
				return f, false
			}
		}
		if o.isModified() {
			return f, false
		}
		f.operands[i] = number
	}
	return f, true
}

func (f *fields) constant(value int32, width int) (number uint32, ok bool) {
	switch {
	case value >= 0 && value <= 64:
		return uint32(inlineZero + value), true
	case value >= -16 && value < 0:
		return uint32(inlineZero + 64 - value), true
	case width != 1 || value == inverseTwoPi || f.hasLiteral:
		return 0, false
	}
	if i := slices.Index(inlineFloats[:], math.Float32frombits(uint32(value))); i >= 0 {
		return uint32(firstInlineFloat + i), true
	}
	f.literal, f.hasLiteral = uint32(value), true
	return literalFollows, true
}

// register is the i-th operand in a field that knows its file.
func (f *fields) register(i int) uint32 { return f.operands[i] % RegistersPerFile }

// inRole is the register in a role, or 0 if the instruction has none.
func (f *fields) inRole(in *instruction, r role) uint32 {
	if !in.operand(r).Valid() {
		return 0
	}
	return f.register(int(in.op.places[r].first))
}

func (f *fields) withLiteral(word uint32) (machineCode, bool) {
	if f.hasLiteral {
		return twoWords(word, f.literal)
	}
	return oneWord(word)
}

// threeSources is the second word of a long vector instruction.
func (f *fields) threeSources() uint32 { return f.operands[1] | f.operands[2]<<9 | f.operands[3]<<18 }

func encodeControl(in *instruction, opcode uint32) (machineCode, bool) {
	immediate := uint32(in.number)
	if in.op == opWait {
		const anyExports = 7 << 4
		w := unpackCounts(in.number)
		vectorCount, otherCount := uint32(min(w[0], 63)), uint32(min(w[1], 15))
		immediate = vectorCount&15 | anyExports | otherCount<<8 | vectorCount>>4<<14
	}
	return oneWord(0xbf800000 | opcode<<16 | immediate)
}

func (f *fields) scalar(in *instruction, opcode uint32) (machineCode, bool) {
	o := &f.operands
	switch {
	case !in.op.hasResult():
		return f.withLiteral(0xbf000000 | opcode<<16 | o[1]<<8 | o[0])
	case len(in.inRole(roleSource)) == 1:
		return f.withLiteral(0xbe800000 | o[0]<<16 | opcode<<8 | o[1])
	}
	return f.withLiteral(0x80000000 | opcode<<23 | o[0]<<16 | o[2]<<8 | o[1])
}

// vector takes the short encoding where there is one that holds the operands, as the assembler does.
func (f *fields) vector(in *instruction, opcode uint32) (machineCode, bool) {
	sources, onBus := in.inRole(roleSource), 0
	for i, o := range sources {
		if o.isScalar() || f.operands[1+i] == literalFollows {
			onBus++
		}
	}
	secondIsVector := len(sources) == 2 && sources[1].kind == kindVector
	switch {
	case onBus > 1:
		return leftAsText()
	case opcode < firstBinary && secondIsVector && in.operand(roleResult) == VCC:
		return f.withLiteral(0x7c000000 | opcode<<17 | f.register(2)<<9 | f.operands[1])
	case opcode >= firstBinary && opcode < firstUnary && secondIsVector:
		return f.withLiteral((opcode-firstBinary)<<25 | f.register(0)<<17 | f.register(2)<<9 | f.operands[1])
	case opcode >= firstUnary && opcode < firstLongOnly:
		return f.withLiteral(0x7e000000 | f.register(0)<<17 | (opcode-firstUnary)<<9 | f.operands[1])
	case f.hasLiteral:
		return leftAsText()
	case opcode >= firstPacked: // with the bits that select the high halves
		return twoWords(0xd0004000|opcode<<16|f.register(0), 0x18000000|f.threeSources())
	}
	return twoWords(0xd0000000|opcode<<16|f.register(0), f.threeSources())
}

func (f *fields) matrix(in *instruction, opcode uint32) (machineCode, bool) {
	sum, addend := in.operand(roleResult), in.operand(roleAddend)
	if sum.span() != addend.span() && addend != Int(0) {
		return leftAsText()
	}
	word := 0xd0000000 | (firstPacked+opcode)<<16 | f.register(0)
	if sum.kind == kindAccumulator {
		word |= 1 << 15
	}
	return twoWords(word, f.threeSources())
}

func (f *fields) lds(in *instruction, opcode uint32) (machineCode, bool) {
	return twoWords(0xd8000000|opcode<<17|uint32(in.number), f.inRole(in, roleAddress)|f.inRole(in, roleData)<<8|f.inRole(in, roleResult)<<24)
}

func (f *fields) buffer(in *instruction, opcode uint32, cacheBitPlaces []int) (machineCode, bool) {
	if f.hasLiteral {
		return leftAsText()
	}
	word := 0xe0000000 | opcode<<18 | uint32(in.number)
	if in.operand(roleAddress).Valid() {
		word |= 1 << 12
	}
	for bit, place := range cacheBitPlaces {
		word |= uint32(in.cache) >> bit & 1 << place
	}
	registers := f.inRole(in, roleAddress) | f.register(0)<<8 | f.inRole(in, roleDescriptor)/4<<16 | f.inRole(in, roleOffset)<<24
	if in.operand(roleData).kind == kindAccumulator {
		registers |= 1 << 23
	}
	return twoWords(word, registers)
}
