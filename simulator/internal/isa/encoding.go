package isa

import (
	"encoding/binary"
	"slices"
)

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

// The codes of a source whose value or lane pattern follows in another word.
const literal, sdwa, dpp, dpp8, dpp8FI = 255, 249, 250, 233, 234

// A layout is what decides the size of an instruction in one generation.
type layout struct {
	// extraWord lists the codes of a vector instruction's first source that add a word.
	extraWord []uint32
	// constantOps are the VOP2 multiply-adds that always carry a literal, and scalarConstantOps the SOP2 ones.
	constantOps, scalarConstantOps []uint32
	// setRegister is the SOPK opcode of s_setreg_imm32_b32, which does too.
	setRegister uint32
	// By their top six bits: the 64-bit encodings that may take another word, those of two instructions, and the 96-bit ones.
	extensible, dual, long []uint32
}

var layouts = func() (all [13]layout) {
	all[9] = layout{extraWord: []uint32{literal, sdwa, dpp}, constantOps: []uint32{0x17, 0x18, 0x24, 0x25}, setRegister: 20}
	all[10] = layout{
		extraWord: []uint32{literal, sdwa, dpp, dpp8, dpp8FI}, constantOps: []uint32{0x2c, 0x2d, 0x37, 0x38},
		setRegister: 21, extensible: []uint32{0x33, 0x35},
	}
	all[11] = all[10]
	all[11].setRegister, all[11].scalarConstantOps, all[11].dual = 19, []uint32{0x45, 0x46}, []uint32{0x32}
	all[12] = all[11]
	all[12].long = []uint32{0x31, 0x34, 0x39, 0x3b}
	return all
}()

func (t *Target) words(first, second uint32) int {
	l, words, extended := &layouts[t.Generation], 1, false
	switch {
	case first>>31 == 0: // VOP1, VOP2, VOPC
		extended = slices.Contains(l.extraWord, first&0x1ff) || slices.Contains(l.constantOps, first>>25)
	case first>>30 == 3:
		words, extended = 2, l.hasThirdWord(first, second)
	case first>>23 == 0x17f: // SOPP
	case first>>23 == 0x17d: // SOP1
		extended = first&0xff == literal
	case first>>23 != 0x17e && first>>28 == 0xb: // SOPK
		extended = first>>23&0x1f == l.setRegister
	default: // SOP2, SOPC
		extended = first&0xff == literal || first>>8&0xff == literal || slices.Contains(l.scalarConstantOps, first>>23&0x7f)
	}
	if extended {
		words++
	}
	return words
}

func (l *layout) hasThirdWord(first, second uint32) bool {
	switch kind := first >> 26; {
	case slices.Contains(l.extensible, kind):
		return slices.Contains(l.extraWord, second&0x1ff) || second>>9&0x1ff == literal || second>>18&0x1ff == literal
	case slices.Contains(l.dual, kind):
		const fmaak, fmamk = 1, 2
		x, y := first>>22&0xf, first>>17&0x1f
		return first&0x1ff == literal || second&0x1ff == literal || x == fmaak || x == fmamk || y == fmaak || y == fmamk
	default:
		return slices.Contains(l.long, kind)
	}
}
