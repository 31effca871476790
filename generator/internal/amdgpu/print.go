package amdgpu

import (
	"fmt"
	"strconv"
)

// printer turns one kernel's finished instructions into text.
type printer struct {
	text     []byte
	arch     *Arch
	prefix   string // keeps the labels of a module's kernels apart
	notation Notation
}

func (p *printer) word(s string) { p.text = append(p.text, s...) }
func (p *printer) number(n int)  { p.text = strconv.AppendInt(p.text, int64(n), 10) }

func (p *printer) label(l Label) {
	p.word(p.prefix)
	p.number(int(l))
}

func (p *printer) instruction(in *instruction) {
	if in.op == opLabel {
		p.label(in.label())
		p.word(":\n")
		return
	}
	if in.op == opWait {
		p.wait(unpackCounts(in.number))
		return
	}
	spelt, ok := p.arch.respelt[in.op]
	if !ok {
		spelt = in.op.spelling
	}
	p.word("\t")
	p.word(spelt.name)
	separator := " "
	for _, o := range in.all() {
		if o.kind == kindFlag {
			continue
		}
		p.word(separator)
		p.operand(o)
		separator = ", "
	}
	switch {
	case in.op == opCall:
		p.word(", ")
		p.label(in.label())
	case in.op.has(branches) && in.op != opReturn:
		p.word(" ")
		p.label(in.label())
	case in.op == opNop:
		p.word(" ")
		p.number(int(in.number))
	case in.op == opAwaitResults:
		p.word(results(in.number).String())
	case in.op.unit == unitBuffer || in.op.unit == unitLDS:
		p.memoryModifiers(in)
	}
	p.word(spelt.suffix)
	p.word("\n")
}

// encodedRun writes, as one string of bytes, the leading instructions that the notation encodes. It returns the rest.
func (p *printer) encodedRun(code []instruction) []instruction {
	count := 0
	for ; p.notation == Encoded && count < len(code); count++ {
		encoded, ok := p.arch.encode(&code[count])
		if !ok {
			break
		}
		if count == 0 {
			p.word("\t.ascii \"")
		}
		for _, word := range encoded.words[:encoded.count] {
			for shift := 0; shift < 32; shift += 8 {
				p.quotedByte(byte(word >> shift))
			}
		}
	}
	if count > 0 {
		p.word("\"\n")
	}
	return code[count:]
}

// quotedByte escapes only what would end the string or the line, since the assembler's time goes by the file's length.
func (p *printer) quotedByte(b byte) {
	if b == '"' || b == '\\' || b == '\n' || b == '\r' {
		p.text = append(p.text, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
	} else {
		p.text = append(p.text, b)
	}
}

func (p *printer) wait(w waitCounts) {
	opening, last := "\t", ""
	for i, c := range p.arch.counters {
		if w[i] == noWait {
			continue
		}
		if c.mnemonic != last {
			p.word(opening)
			p.word(c.mnemonic)
			opening, last = "\n\t", c.mnemonic
		}
		p.text = fmt.Appendf(p.text, c.field, w[i])
	}
	p.word("\n")
}

func (p *printer) memoryModifiers(in *instruction) {
	if in.operand(roleDescriptor).Valid() && in.operand(roleAddress).Valid() {
		p.word(" offen")
	}
	if in.number != 0 {
		p.word(" offset:")
		p.number(int(in.number))
	}
	p.word(p.arch.cachePolicy(in.op, in.cache))
}

func (p *printer) operand(o Operand) {
	if o.negate {
		p.word("-")
	}
	if o.absolute {
		p.word("|")
		defer p.word("|")
	}
	switch o.kind {
	case kindNone:
		p.word("off")
	case kindScalar:
		p.registers("s", int(o.value), o.Len())
	case kindVector:
		p.registers("v", int(o.value)-firstVector, o.Len())
	case kindAccumulator:
		p.registers("a", int(o.value)-firstAccumulator, o.Len())
	case kindSpecial:
		p.word(p.arch.specialNames[o.value])
	case kindConstant:
		if o.value >= -16 && o.value < 1<<16 {
			p.number(int(o.value))
		} else {
			p.text = strconv.AppendUint(append(p.text, "0x"...), uint64(uint32(o.value)), 16)
		}
	}
}

func (p *printer) registers(file string, first, count int) {
	p.word(file)
	if count == 1 {
		p.number(first)
		return
	}
	p.word("[")
	p.number(first)
	p.word(":")
	p.number(first + count - 1)
	p.word("]")
}
