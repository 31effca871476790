package isa

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An OperandKind says what an operand's text was.
type OperandKind uint8

// The kinds of operand. Off is the word that stands for an unused address register.
const (
	Off OperandKind = iota
	Register
	// Integer is written in decimal: an inline constant or a field of the instruction.
	Integer
	// Literal is written in hexadecimal.
	Literal
	// Float is an inline floating-point constant, whose bits depend on the operand's type.
	Float
	// Aperture is the base of the flat addresses that stand for LDS or scratch memory.
	Aperture
)

// The flat addresses at which kernels see LDS and scratch memory.
const (
	SharedAperture  = 0x1_0000 << 32
	PrivateAperture = 0x2_0000 << 32
)

// An Operand is one parsed operand.
type Operand struct {
	Span
	Kind           OperandKind
	Neg, Abs, Sext bool
	// Value holds an integer, or the bits of a float64.
	Value int64
}

// Syntax is one line of disassembly, split up. Whoever gives it meaning takes the modifiers that
// they know, and any that are left make the instruction an error.
type Syntax struct {
	// Name is the mnemonic, and Suffix the encoding named after it: e32, e64, sdwa, dpp or none.
	Name, Suffix string
	Operands     []Operand
	modifiers    []modifier
}

type modifier struct{ name, value string }

var namedRegisters = map[string]Span{
	"vcc": {First: VCC, Count: 2}, "vcc_lo": One(VCC), "vcc_hi": One(VCC + 1),
	"exec": {First: Exec, Count: 2}, "exec_lo": One(Exec), "exec_hi": One(Exec + 1),
	"flat_scratch": {First: FlatScratch, Count: 2}, "flat_scratch_lo": One(FlatScratch), "flat_scratch_hi": One(FlatScratch + 1),
	"m0": One(M0), "null": One(Null), "src_scc": One(SCC),
}

// Parse splits a line as llvm-objdump prints it.
func Parse(text string) Syntax {
	var s Syntax
	name, rest, _ := strings.Cut(text, " ")
	s.Name = name
	if i := strings.LastIndexByte(name, '_'); i >= 0 {
		switch suffix := name[i+1:]; suffix {
		case "e32", "e64", "sdwa", "dpp":
			s.Name, s.Suffix = strings.TrimSuffix(name[:i], "_e64"), suffix
		}
	}
	depth := 0
	separates := func(r rune) bool {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		return depth == 0 && (r == ' ' || r == ',')
	}
	s.Operands = make([]Operand, 0, 4)
	for word := range strings.FieldsFuncSeq(rest, separates) {
		if operand, ok := parseOperand(word); ok {
			s.Operands = append(s.Operands, operand)
		} else if i := strings.IndexAny(word, ":("); i >= 0 {
			s.modifiers = append(s.modifiers, modifier{word[:i], strings.Trim(word[i+1:], "[])")})
		} else {
			s.modifiers = append(s.modifiers, modifier{name: word})
		}
	}
	return s
}

func parseOperand(word string) (o Operand, ok bool) {
	unwrap := func(before, after string) bool {
		wrapped := len(word) > len(before)+len(after) && strings.HasPrefix(word, before) && strings.HasSuffix(word, after)
		if wrapped {
			word = word[len(before) : len(word)-len(after)]
		}
		return wrapped
	}
	o.Sext = unwrap("sext(", ")")
	o.Neg = unwrap("neg(", ")") || len(word) > 1 && !isDigit(word[1]) && unwrap("-", "")
	o.Abs = unwrap("|", "|")
	unwrap("lit(", ")")
	switch {
	case word == "off":
		return o, true
	case word == "src_shared_base":
		o.Kind, o.Value = Aperture, SharedAperture
		return o, true
	case word == "src_private_base":
		o.Kind, o.Value = Aperture, PrivateAperture
		return o, true
	case !isDigit(word[0]) && word[0] != '-':
		o.Kind = Register
		o.Span, ok = parseRegister(word)
		return o, ok
	case strings.Contains(word, "."):
		value, err := strconv.ParseFloat(word, 64)
		o.Kind, o.Value = Float, int64(math.Float64bits(value))
		return o, err == nil
	}
	o.Kind = Integer
	if strings.Contains(word, "x") {
		o.Kind = Literal
	}
	value, err := strconv.ParseInt(word, 0, 64)
	if err != nil {
		unsigned, err := strconv.ParseUint(word, 0, 64)
		o.Value = int64(unsigned)
		return o, err == nil
	}
	o.Value = value
	return o, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var registerFiles = map[string]Reg{"s": 0, "ttmp": TTMP0, "v": V0, "a": A0}

// skippedHalves is what a register's suffix leaves out.
var skippedHalves = map[string]Halves{"l": HighHalf, "h": LowHalf}

func parseRegister(word string) (Span, bool) {
	numbers := max(strings.IndexAny(word, "[0123456789"), 0)
	file, ok := registerFiles[word[:numbers]]
	if !ok {
		span, ok := namedRegisters[word]
		return span, ok
	}
	word, half, _ := strings.Cut(word[numbers:], ".")
	low, high, isRange := strings.Cut(strings.Trim(word, "[]"), ":")
	if !isRange {
		high = low
	}
	first, err1 := strconv.ParseUint(low, 10, 8)
	last, err2 := strconv.ParseUint(high, 10, 8)
	return Span{file + Reg(first), uint16(last - first + 1), skippedHalves[half]}, err1 == nil && err2 == nil
}

// Take removes a modifier and returns what follows its name.
func (s *Syntax) Take(name string) (value string, present bool) {
	for i, m := range s.modifiers {
		if m.name == name {
			s.modifiers = slices.Delete(s.modifiers, i, i+1)
			return m.value, true
		}
	}
	return "", false
}

// Flag takes a modifier and reports whether it was there.
func (s *Syntax) Flag(name string) bool {
	_, present := s.Take(name)
	return present
}

// Int takes a modifier with a number. One with anything else stays, and so is refused.
func (s *Syntax) Int(name string, absent int) int {
	value, present := s.Take(name)
	if !present {
		return absent
	}
	n, err := strconv.ParseInt(value, 0, 64)
	if err != nil {
		s.modifiers = append(s.modifiers, modifier{name, value})
	}
	return int(n)
}

// List takes a modifier with a list of digits, such as op_sel:[0,1], and pads it to four.
func (s *Syntax) List(name string, absent uint8) [4]uint8 {
	list := [4]uint8{absent, absent, absent, absent}
	value, _ := s.Take(name)
	for i := 0; i < len(list) && 2*i < len(value); i++ {
		list[i] = value[2*i] - '0'
	}
	return list
}

// Leftover returns an error if a modifier or operand has not been understood.
func (s *Syntax) Leftover() error {
	if len(s.modifiers) > 0 {
		return fmt.Errorf("the simulator does not support %q here", s.modifiers[0].name)
	}
	return nil
}
