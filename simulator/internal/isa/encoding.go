package isa

import "encoding/binary"

// An Encoding is the words of one instruction, padded with zeros.
type Encoding [3]uint32

// Next returns the instruction at the start of code and its size in bytes. Finding the boundaries
// here lets a known encoding skip the disassembler, which confirms the size of each new one.
func (t *Target) Next(code []byte) (e Encoding, size int) {
	word := func(i int) uint32 {
		if len(code) < 4*i+4 {
			return 0
		}
		return binary.LittleEndian.Uint32(code[4*i:])
	}
	e[0] = word(0)
	n := t.words(e[0], word(1))
	for i := 1; i < n; i++ {
		e[i] = word(i)
	}
	return e, 4 * n
}

// Size returns the size of an instruction in bytes.
func (t *Target) Size(e Encoding) int { return 4 * t.words(e[0], e[1]) }

func (t *Target) words(first, second uint32) int {
	const literal, sdwa, dpp, dpp8, dpp8FI = 255, 249, 250, 233, 234
	extended := false
	switch {
	case first>>31 == 0: // VOP1, VOP2, VOPC
		source, opcode := first&0x1ff, first>>25
		extended = source == literal || source == sdwa || source == dpp
		// The multiply-adds with a constant always carry a literal.
		if t.Generation == 9 {
			extended = extended || opcode == 0x17 || opcode == 0x18 || opcode == 0x24 || opcode == 0x25
		} else {
			extended = extended || source == dpp8 || source == dpp8FI || opcode == 0x2c || opcode == 0x2d || opcode == 0x37 || opcode == 0x38
		}
	case first>>30 == 3: // the 64-bit encodings; VOP3 and VOP3P take a literal from generation 10 on
		vop3 := first>>26 == 0x35 || first>>26 == 0x33
		if t.Generation == 10 && vop3 && (second&0x1ff == literal || second>>9&0x1ff == literal || second>>18&0x1ff == literal) {
			return 3
		}
		return 2
	case first>>23 == 0x17f: // SOPP
	case first>>23 == 0x17d: // SOP1
		extended = first&0xff == literal
	case first>>23 != 0x17e && first>>28 == 0xb: // SOPK, of which s_setreg_imm32_b32 has a literal
		opcode := first >> 23 & 0x1f
		extended = t.Generation == 9 && opcode == 20 || t.Generation == 10 && opcode == 21
	default: // SOP2, SOPC
		extended = first&0xff == literal || first>>8&0xff == literal
	}
	if extended {
		return 2
	}
	return 1
}
