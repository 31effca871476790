package machine

import (
	"math"
	"math/bits"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
	"rules_rocm/simulator/internal/simd"
)

type vec = simd.Vector

// A field is some bits of a word. The zero value is the whole word.
type field struct{ shift, width uint8 }

var (
	lowHalf, highHalf = field{0, 16}, field{16, 16}
	sdwaFields        = map[string]field{
		"BYTE_0": {0, 8}, "BYTE_1": {8, 8}, "BYTE_2": {16, 8}, "BYTE_3": {24, 8}, "WORD_0": lowHalf, "WORD_1": highHalf,
	}
)

func (f field) mask() uint32 { return (1<<f.width - 1) << f.shift }

// A source is 32 bits of a vector instruction's operand, with its modifiers.
type source struct {
	// Without a register it is the constant value.
	isa.Span
	value uint32
	// The modifiers apply in this order.
	field       field
	sext, widen bool
	clear, flip uint32
	// flushes says that it is an f32, to which the denormal mode applies.
	flushes bool
}

// source describes one word of an operand.
func (d *decoder) source(o isa.Operand, t valueType, index int) source {
	s := source{sext: o.Sext, flushes: t == single}
	if o.Kind != isa.Register {
		s.value = uint32(constant(o, t) >> (32 * index))
		if o.Kind == isa.Literal {
			d.Traits |= isa.HasLiteral
		}
	} else if o.First != isa.Null {
		s.Span = d.reads(isa.Span{First: o.First + isa.Reg(index), Count: 1, Skips: o.Skips})
	}
	if o.IsHigh() {
		s.field = highHalf
	}
	sign := uint32(1) << 31
	if t.isNarrow() {
		sign = 1 << 15
	} else if t.isWide() && index == 0 {
		sign = 0
	}
	s.clear, s.flip = sign*uint32(bit(o.Abs)), sign*uint32(bit(o.Neg))
	return s
}

func (s *source) modify(x uint32, flush bool) uint32 {
	if s.field.width != 0 {
		unused := 32 - s.field.width
		x <<= unused - s.field.shift
		if s.sext {
			x = uint32(int32(x) >> unused)
		} else {
			x >>= unused
		}
	}
	if s.widen {
		x = math.Float32bits(number.FromHalf(x))
	}
	if flush {
		x = flushed(x)
	}
	return x&^s.clear ^ s.flip
}

// flushed turns an f32 denormal into zero.
func flushed(x uint32) uint32 {
	if x&0x7f800000 == 0 {
		return x & (1 << 31)
	}
	return x
}

func (w *wave) flushesSingles() bool { return w.mode&modeSingleDenormals == 0 }

// fetch returns a source's values: the register itself if it can, or else tmp.
func (w *wave) fetch(s *source, tmp *vec) *vec {
	if !s.First.IsVector() {
		x := s.value
		if s.Count > 0 {
			x = w.s[s.First]
		}
		simd.Fill(tmp, s.modify(x, s.flushes && w.flushesSingles()))
		return tmp
	}
	return w.modified(s, w.vector(s.First), tmp)
}

func (w *wave) modified(s *source, values, tmp *vec) *vec {
	flush := s.flushes && w.flushesSingles()
	if s.field.width == 0 && s.clear|s.flip == 0 && !flush {
		return values
	}
	if !flush && !s.widen && !s.sext {
		unused := (32 - s.field.width) % 32
		shift, keep, flip := s.field.shift%32, math.MaxUint32>>unused&^s.clear, s.flip
		for lane, x := range values {
			tmp[lane] = x>>shift&keep ^ flip
		}
		return tmp
	}
	for lane, x := range values {
		tmp[lane] = s.modify(x, flush)
	}
	return tmp
}

// A wideSource is an operand of any width, read as 64 bits.
type wideSource struct {
	low, high source
	narrow    bool
}

func (d *decoder) wideSource(t valueType) (s wideSource) {
	o := d.next()
	if s.low, s.narrow = d.source(o, t, 0), !t.isWide(); !s.narrow {
		s.high = d.source(o, t, 1)
	}
	return s
}

func (w *wave) fetchWide(s *wideSource, tmp *[2]vec) simd.Pair {
	if s.narrow {
		return simd.Pair{Low: w.fetch(&s.low, &tmp[0]), High: &zeros}
	}
	return simd.Pair{Low: w.fetch(&s.low, &tmp[0]), High: w.fetch(&s.high, &tmp[1])}
}

// setLanes copies the given lanes of values to a register.
func (w *wave) setLanes(r isa.Reg, values *vec, lanes uint64) {
	dst := w.vector(r)
	simd.Select(dst, dst, values, lanes)
}

// each yields the lanes of a mask.
func each(lanes uint64) func(func(int) bool) {
	return func(yield func(int) bool) {
		for ; lanes != 0; lanes &= lanes - 1 {
			if !yield(bits.TrailingZeros64(lanes) & 63) {
				return
			}
		}
	}
}
