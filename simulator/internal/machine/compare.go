package machine

import (
	"math"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/simd"
)

// An ordering is a set of the ways in which two values can compare.
type ordering uint8

const (
	less ordering = 1 << iota
	equal
	greater
	unordered
)

var predicates = map[string]ordering{
	"f": 0, "lt": less, "eq": equal, "le": less | equal, "gt": greater, "lg": less | greater, "ne": less | greater,
	"ge": greater | equal, "o": less | equal | greater, "t": less | equal | greater | unordered, "u": unordered,
	"nge": less | unordered, "nlg": equal | unordered, "ngt": less | equal | unordered, "nle": greater | unordered,
	"neq": less | greater | unordered, "nlt": equal | greater | unordered, "tru": less | equal | greater | unordered,
}

func compare[T int64 | uint64 | float64](a, b T) ordering {
	return ordering(bit(a < b) | bit(a == b)<<1 | bit(a > b)<<2 | bit(a != a || b != b)<<3)
}

// A comparison orders the values of one type. Those of a float also know how to classify one.
type comparison struct {
	t     valueType
	order func(a, b uint64) ordering
	// exponentBits and mantissaBits are 0 for an integer.
	exponentBits, mantissaBits int
}

var comparisons = map[string]comparison{
	"u16": {t: short, order: func(a, b uint64) ordering { return compare(a&0xffff, b&0xffff) }},
	"i16": {t: short, order: func(a, b uint64) ordering { return compare(int64(int16(a)), int64(int16(b))) }},
	"u32": {t: word, order: func(a, b uint64) ordering { return compare(a, b) }},
	"i32": {t: word, order: func(a, b uint64) ordering { return compare(int64(int32(a)), int64(int32(b))) }},
	"u64": {t: long, order: func(a, b uint64) ordering { return compare(a, b) }},
	"i64": {t: signed, order: func(a, b uint64) ordering { return compare(int64(a), int64(b)) }},
	"f16": {half, func(a, b uint64) ordering { return compare(f16(uint32(a)), f16(uint32(b))) }, 5, 10},
	"f32": {single, func(a, b uint64) ordering { return compare(float64(f32(uint32(a))), float64(f32(uint32(b)))) }, 8, 23},
	"f64": {double, func(a, b uint64) ordering { return compare(math.Float64frombits(a), math.Float64frombits(b)) }, 11, 52},
}

// inClass says "equal" if a belongs to one of the classes in the mask of v_cmp_class.
func (c comparison) inClass(a, classes uint64) ordering {
	const signalingNaN, negativeZero, positiveZero = 0, 5, 6
	mantissa, exponent := a&(1<<c.mantissaBits-1), a>>c.mantissaBits&(1<<c.exponentBits-1)
	// The classes run outward from zero: denormal, normal, infinite.
	fromZero := 2 + bit(exponent == 1<<c.exponentBits-1)
	if exponent == 0 {
		fromZero = bit(mantissa != 0)
	}
	class := positiveZero + fromZero
	if fromZero == 3 && mantissa != 0 {
		class = signalingNaN + mantissa>>(c.mantissaBits-1)
	} else if a>>(c.mantissaBits+c.exponentBits)&1 != 0 {
		class = negativeZero - fromZero
	}
	return equal * ordering(classes>>class&1)
}

// compareIntegers returns the lanes whose order is accepted, for the types of 32 and 64 bits.
func compareIntegers(typeName string, a, b simd.Pair, accepted ordering) uint64 {
	below, same := simd.Order(a.Low, b.Low, uint32(bit(typeName == "i32"))<<31)
	if typeName == "u64" || typeName == "i64" {
		highBelow, highSame := simd.Order(a.High, b.High, uint32(bit(typeName == "i64"))<<31)
		below, same = highBelow|highSame&below, highSame&same
	}
	return below*bit(accepted&less != 0) | same*bit(accepted&equal != 0) | ^(below|same)*bit(accepted&greater != 0)
}

func (d *decoder) vectorCompare(name string, setsExec bool) func(*wave) {
	predicate, typeName, _ := strings.Cut(name, "_")
	c := comparisons[typeName]
	order, second := c.order, c.t
	accepted, ok := predicates[predicate]
	if predicate == "class" {
		order, second, accepted, ok = c.inClass, word, equal, true
	}
	if !ok || c.order == nil {
		return nil
	}
	var dst, exec isa.Span
	if len(d.Operands) > 2 {
		dst = d.destination()
	}
	if setsExec {
		exec = d.writes(d.laneMask(isa.Exec))
		d.Traits |= isa.ComparesToExec
	}
	a, b := d.wideSource(c.t), d.wideSource(second)
	halves := d.List("op_sel", 0)
	d.selectField(&a.low, 0, halves)
	d.selectField(&b.low, 1, halves)
	a.low.flushes = a.low.flushes && predicate != "class"
	if !c.t.isNarrow() && d.Suffix != "sdwa" {
		d.Traits |= isa.Compares
	}
	whole := c.exponentBits == 0 && !c.t.isNarrow()
	return func(w *wave) {
		x, y := w.fetchWide(&a, &w.wideTmp[0]), w.fetchWide(&b, &w.wideTmp[1])
		var mask uint64
		if whole {
			mask = compareIntegers(typeName, x, y, accepted) & w.exec()
		} else {
			for lane := range each(w.exec()) {
				mask |= bit(order(x.At(lane), y.At(lane))&accepted != 0) << lane
			}
		}
		w.setScalar(dst, mask)
		w.setScalar(exec, mask)
	}
}
