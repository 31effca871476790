package machine

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// An inst is a decoded instruction. It depends on its encoding alone, and never changes.
type inst struct {
	isa.Inst
	run func(*wave)
	// queue is where a load's result waits, if it returns in order.
	queue queue
	// salt tells instructions apart in the hash of a path.
	salt uint64
}

// A decoder gives meaning to one line of disassembly, taking its operands from left to right.
type decoder struct {
	isa.Syntax
	*inst
	target   *isa.Target
	encoding isa.Encoding
	name     string
	err      error
}

var errUnknown = errors.New("the simulator does not support this instruction")

// decode fills an instruction from its text. What the simulator does not understand becomes an instruction that fails when
// it is reached, since code objects hold padding and paths that are never taken.
func decode(in *inst, t *isa.Target, e isa.Encoding, text string) {
	syntax := isa.Parse(text)
	d := decoder{Syntax: syntax, inst: in, target: t, encoding: e, name: olderName(syntax.Name)}
	in.Inst = isa.Inst{Text: text, Name: syntax.Name, Size: uint8(t.Size(e)), WaitStates: 1}
	in.salt = rand.NewPCG(uint64(e[0])<<32|uint64(e[1]), uint64(e[2])).Uint64()
	switch family, _, _ := strings.Cut(d.name, "_"); family {
	case "s":
		in.run = d.scalar()
	case "v":
		if first, second, dual := strings.Cut(text, " :: "); dual {
			in.run = d.dual(first, second)
		} else {
			in.run = d.vector()
		}
	case "ds":
		in.run = d.dataShare()
	case "buffer", "global", "flat", "scratch":
		in.run = d.vectorMemory(family)
	}
	if in.run == nil || len(d.Operands) > 0 {
		d.refuse(errUnknown)
	}
	if err := cmp.Or(d.err, d.Leftover()); err != nil {
		in.Inst = isa.Inst{Text: text, Name: in.Name, Size: in.Size, Unit: isa.Control}
		in.run = func(w *wave) { w.fail(err) }
	}
}

func (d *decoder) refuse(err error) { d.err = cmp.Or(d.err, err) }

func (d *decoder) next() isa.Operand {
	if len(d.Operands) == 0 {
		d.refuse(cmp.Or(d.Leftover(), errUnknown))
		return isa.Operand{}
	}
	o := d.Operands[0]
	d.Operands = d.Operands[1:]
	return o
}

// reads notes that the instruction reads s.
func (d *decoder) reads(s isa.Span) isa.Span {
	if s.Count > 0 && s.First != isa.Null {
		d.Reads = append(d.Reads, s)
	}
	return s
}

// writes notes that the instruction writes s.
func (d *decoder) writes(s isa.Span) isa.Span {
	if s.Count > 0 && s.First != isa.Null {
		d.Writes = append(d.Writes, s)
	}
	return s
}

func (d *decoder) destination() isa.Span { return d.writes(d.next().Span) }

// laneMask is the registers of VCC or EXEC that the wave's lanes use.
func (d *decoder) laneMask(r isa.Reg) isa.Span {
	return isa.Span{First: r, Count: uint16(d.target.Lanes / 32)}
}

// A valueType is one letter of an operation's signature.
type valueType byte

const (
	word   valueType = 'i' // 32 bits
	single valueType = 'f'
	half   valueType = 'h'
	short  valueType = 's' // 16 bits
	double valueType = 'd'
	long   valueType = 'q' // 64 bits
	signed valueType = 'l' // 64 bits, whose literal is sign-extended
)

func (t valueType) isWide() bool   { return t == double || t == long || t == signed }
func (t valueType) isNarrow() bool { return t == half || t == short }

// constant returns the bits that a constant operand has as a value of type t.
func constant(o isa.Operand, t valueType) uint64 {
	f := math.Float64frombits(uint64(o.Value))
	switch {
	case o.Kind == isa.Float && t == half:
		return uint64(number.DoubleToHalf(f))
	case o.Kind == isa.Float && !t.isWide():
		return uint64(math.Float32bits(float32(f)))
	case o.Kind == isa.Literal && t == double && o.Value>>32 == 0:
		return uint64(o.Value) << 32
	case o.Kind == isa.Literal && t == signed:
		return uint64(int32(o.Value))
	case o.Kind == isa.Literal && t == long:
		return uint64(uint32(o.Value))
	case !t.isWide():
		return uint64(uint32(o.Value))
	}
	return uint64(o.Value)
}

// A scalar is one or two scalar registers, or with no registers a constant.
type scalar struct {
	isa.Span
	value uint64
}

func (d *decoder) scalarSource(t valueType) scalar {
	o := d.next()
	if o.Kind == isa.Register && o.First != isa.Null {
		return scalar{Span: d.reads(o.Span)}
	}
	return scalar{value: constant(o, t)}
}

func (w *wave) scalar(s scalar) uint64 {
	switch s.Count {
	case 0:
		return s.value
	case 1:
		return uint64(w.s[s.First])
	}
	return w.pair(s.First)
}

func (w *wave) pair(r isa.Reg) uint64 { return uint64(w.s[r]) | uint64(w.s[r+1])<<32 }

func (w *wave) setScalar(dst isa.Span, value uint64) {
	for i := range isa.Reg(dst.Count) {
		w.s[dst.First+i] = uint32(value >> (32 * i))
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
