// Package amdgpu is the assembly back end: a typed instruction list on virtual registers,
// the passes that verify it, allocate registers and insert waits and no-ops, and the printer.
package amdgpu

import "math"

type operandKind uint8

const (
	kindNone operandKind = iota
	kindScalar
	kindVector
	kindAccumulator
	kindSpecial // such as VCC, EXEC or M0, which are never allocated
	kindConstant
	kindFlag // one value of SCC
)

// Physical registers share one numbering, so that overlap is one comparison.
const (
	vccIndex         = 106
	ttmp7Index       = 115
	ttmp9Index       = 117
	m0Index          = 124
	nullIndex        = 125
	execIndex        = 126
	firstVector      = 256
	firstAccumulator = 512
)

// Operand is a run of 32-bit registers, a constant or a flag. The zero value is no operand.
type Operand struct {
	kind     operandKind
	negate   bool
	absolute bool
	count    int16
	virtual  int32 // the virtual register, or the flag's name
	// value is a constant's bits, or an offset into the virtual register until
	// allocation makes it a physical register's number.
	value int32
}

// The special registers. VCC and exec are lane masks, of which a narrow wave uses the first word.
var (
	VCC  = Operand{kind: kindSpecial, count: 2, value: vccIndex}
	exec = Operand{kind: kindSpecial, count: 2, value: execIndex}
	M0   = Operand{kind: kindSpecial, count: 1, value: m0Index}
	null = Operand{kind: kindSpecial, count: 1, value: nullIndex}
)

// Int is an integer constant, or any 32 bits.
func Int(v int) Operand { return Operand{kind: kindConstant, value: int32(v)} }

// Float is a single-precision constant.
func Float(v float32) Operand { return Int(int(math.Float32bits(v))) }

// Valid tells an operand from the zero value.
func (o Operand) Valid() bool { return o.kind != kindNone }

// Len is the number of registers.
func (o Operand) Len() int { return int(o.count) }

// At is the i-th register of the run.
func (o Operand) At(i int) Operand { return o.Slice(i, 1) }

// Slice is the n registers that start at the i-th.
func (o Operand) Slice(i, n int) Operand {
	if i < 0 || n < 1 || i+n > o.Len() {
		panic("amdgpu: slice outside its register run")
	}
	o.value += int32(i)
	o.count = int16(n)
	return o
}

// Words lists the registers of the run.
func (o Operand) Words() []Operand {
	words := make([]Operand, o.Len())
	for i := range words {
		words[i] = o.At(i)
	}
	return words
}

// Neg is the operand with a floating-point negation applied as it is read.
func (o Operand) Neg() Operand { o.negate = !o.negate; return o }

// Abs is the operand with its floating-point sign cleared as it is read.
func (o Operand) Abs() Operand { o.absolute, o.negate = true, false; return o }

func (o Operand) isVirtual() bool {
	return o.kind == kindScalar || o.kind == kindVector || o.kind == kindAccumulator
}

func (o Operand) isScalar() bool   { return o.kind == kindScalar || o.kind == kindSpecial }
func (o Operand) isModified() bool { return o.negate || o.absolute }

// inlineFloats are the constants, besides -16 to 64, that need no literal word.
var inlineFloats = [...]float32{0.5, -0.5, 1, -1, 2, -2, 4, -4}

func (o Operand) isLiteral() bool {
	if o.kind != kindConstant || (o.value >= -16 && o.value <= 64) {
		return false
	}
	for _, f := range inlineFloats {
		if uint32(o.value) == math.Float32bits(f) {
			return false
		}
	}
	return true
}

// span is a half-open range of physical registers.
type span struct{ first, end int16 }

func (o Operand) span() span {
	if o.count == 0 {
		return span{}
	}
	return span{int16(o.value), int16(o.value) + o.count}
}

// vicinity has a bit for each 16 registers that the span may touch. Spans overlap only if their vicinities do.
func (s span) vicinity() uint64 { return 1<<(uint(s.end+15)/16%64) - 1<<(uint(s.first)/16%64) }

func (s span) overlaps(t span) bool { return s.first < t.end && t.first < s.end }
