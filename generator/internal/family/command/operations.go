package command

import (
	"math"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
)

// direct lists the operators that are one instruction, by the type of their operands.
var direct = map[operator]map[dataType]*amdgpu.Op{
	"+":   {f32: amdgpu.VAddF32, f64: amdgpu.VAddF64, i32: amdgpu.VAdd},
	"-":   {f32: amdgpu.VSubF32, i32: amdgpu.VSub},
	"*":   {f32: amdgpu.VMulF32, f64: amdgpu.VMulF64, i32: amdgpu.VMul},
	"<":   {f32: amdgpu.VLessF32, f64: amdgpu.VLessF64, i32: amdgpu.VLessSigned},
	"<=":  {f32: amdgpu.VAtMostF32, f64: amdgpu.VAtMostF64, i32: amdgpu.VAtMostSigned},
	"==":  {f32: amdgpu.VEqualF32, f64: amdgpu.VEqualF64, i32: amdgpu.VEqual},
	opMin: {f32: amdgpu.VMinF32, f64: amdgpu.VMinF64, i32: amdgpu.VMinSigned},
	opMax: {f32: amdgpu.VMaxF32, f64: amdgpu.VMaxF64, i32: amdgpu.VMaxSigned},
	opFma: {f32: amdgpu.VFmaF32, f64: amdgpu.VFmaF64},
	"&":   {i32: amdgpu.VAnd},
	"|":   {i32: amdgpu.VOr},
	"^":   {i32: amdgpu.VXor},
	"&&":  {condition: amdgpu.SAnd64},
	"||":  {condition: amdgpu.SOr64},
	"!":   {condition: amdgpu.SNot64},
}

// operate emits one step on the operands x.
func (l *lowering) operate(e element, to value, x [3]value) {
	var t dataType
	if e.operands[0] != nil {
		t = e.operands[0].result
	}
	if op := direct[e.operator][t]; op != nil {
		l.Do(op, slices.DeleteFunc([]value{to, x[0], x[1], x[2]}, func(v value) bool { return !v.Valid() })...)
		return
	}
	switch e.operator {
	case "-":
		l.Do(amdgpu.VAddF64, to, x[0], x[1].Neg())
	case "/":
		l.divide(t, to, x[0], x[1])
	case opNegate, opAbs:
		l.changeSign(e.operator, t, to, x[0])
	case opShift:
		l.Do(amdgpu.VShiftR, to, x[1], x[0])
	case opExp:
		l.Do(amdgpu.VExp2, to, l.Value(amdgpu.VMulF32, amdgpu.Float(math.Log2E), x[0]))
	case opChoose:
		for w := range to.Len() {
			l.Do(amdgpu.VSelect, to.At(w), word(x[2], w), word(x[1], w), x[0])
		}
	case opCast:
		l.cast(t, e.result, to, x[0])
	case opRound:
		l.round(e.node, to, x[0], x[1])
	case opSpread:
		l.Copy(to, x[0])
	case opIndex:
		if axis := slices.Index(l.shape, e.name); axis == matrices {
			l.Copy(to, l.tile.Matrix())
		} else {
			l.Copy(to, l.tile.Index(axis, e.at[axis]))
		}
	}
}

// word is one register of a number. A constant has only one.
func word(x value, i int) value {
	if x.Len() == 0 {
		return x
	}
	return x.At(i)
}

// constant is an immediate, except that no instruction can hold all 64 bits of an f64.
func (l *lowering) constant(t dataType, bits uint64) value {
	if t != f64 {
		return amdgpu.Int(int(bits))
	}
	pair := l.Vectors(2)
	l.Copy(pair.At(0), amdgpu.Int(int(uint32(bits))))
	l.Copy(pair.At(1), amdgpu.Int(int(bits>>32)))
	return pair
}

func (l *lowering) inVectors(x value, t dataType) value {
	copied := l.Vectors(t.words())
	l.Copy(copied, x)
	return copied
}

func (l *lowering) changeSign(op operator, t dataType, to, x value) {
	const sign = 1 << 31
	top := to.Len() - 1
	if t == f64 {
		l.Copy(to.At(0), x.At(0))
	}
	switch {
	case t == i32 && op == opNegate:
		l.Do(amdgpu.VSub, to, amdgpu.Int(0), x)
	case t == i32:
		l.Do(amdgpu.VMaxSigned, to, x, l.Value(amdgpu.VSub, amdgpu.Int(0), x))
	case op == opNegate:
		l.Do(amdgpu.VXor, to.At(top), amdgpu.Int(sign), word(x, top))
	default:
		l.Do(amdgpu.VAnd, to.At(top), amdgpu.Int(sign-1), word(x, top))
	}
}

// cast rounds to nearest even, and saturates an integer.
func (l *lowering) cast(from, into dataType, to, x value) {
	if into == i32 {
		x = l.Value(map[dataType]*amdgpu.Op{f32: amdgpu.VRoundF32, f64: amdgpu.VRoundF64}[from], x)
	}
	l.Do(map[[2]dataType]*amdgpu.Op{
		{f32, f64}: amdgpu.VF64FromF32, {f32, i32}: amdgpu.VI32FromF32,
		{f64, f32}: amdgpu.VF32FromF64, {f64, i32}: amdgpu.VI32FromF64,
		{i32, f32}: amdgpu.VF32FromI32, {i32, f64}: amdgpu.VF64FromI32,
	}[[2]dataType{from, into}], to, x)
}

func (l *lowering) round(n *node, to, x, bits value) {
	if source := n.operands[0].operator; source == opConstant || source == opArgument {
		x = l.inVectors(x, n.result)
	}
	if bits.Valid() {
		l.tile.RoundAtRandom(to, x, bits, l.format(n.narrow))
	} else {
		l.tile.Round(to, x, l.format(n.narrow))
	}
}

// divide works in f64, where no f32 or i32 can overflow on the way, and which has digits
// enough that the second rounding is right. An f64 is brought near 1 first.
func (l *lowering) divide(t dataType, to, x, y value) {
	switch t {
	case f32:
		q := l.quotient(l.Value(amdgpu.VF64FromF32, x), l.Value(amdgpu.VF64FromF32, y), 1)
		l.Do(amdgpu.VFixUpF32, to, l.Value(amdgpu.VF32FromF64, q), y, x)
	case i32:
		// A divisor of 0 makes a NaN on the way, and so gives 0.
		l.Do(amdgpu.VI32FromF64, to, l.quotient(l.Value(amdgpu.VF64FromI32, x), l.Value(amdgpu.VF64FromI32, y), 1))
	default:
		dividend, divisor := l.Value(amdgpu.VFractionF64, x), l.Value(amdgpu.VFractionF64, y)
		q := l.quotient(dividend, divisor, 2)
		excess := l.Value(amdgpu.VMulF64, l.Value(amdgpu.VFmaF64, divisor.Neg(), q, dividend), divisor)
		exponent := l.Value(amdgpu.VSub, l.Value(amdgpu.VExponentF64, x), l.Value(amdgpu.VExponentF64, y))
		l.Do(amdgpu.VFixUpF64, to, l.scale(q, exponent, excess), y, x)
	}
}

// scale multiplies a rounded quotient by 2^exponent. A subnormal result is rounded again, and if q
// lies halfway between two of them, the sign of what the first rounding left out must decide.
func (l *lowering) scale(q, exponent, excess value) value {
	const leastExponent = -1074
	scaled := l.Value(amdgpu.VScaleF64, q, exponent)
	kept := l.Value(amdgpu.VScaleF64, scaled, l.Value(amdgpu.VSub, amdgpu.Int(0), exponent))
	halfSteps := l.Value(amdgpu.VScaleF64, l.Value(amdgpu.VAddF64, q, kept.Neg()), l.Value(amdgpu.VAdd, amdgpu.Int(1-leastExponent), exponent))
	halfway, wrong, step := l.Scalars(2), l.Scalars(2), l.constant(f64, 0)
	l.Do(amdgpu.VEqualF64, halfway, halfSteps.Abs(), l.constant(f64, math.Float64bits(1)))
	l.Do(amdgpu.VLessF64, wrong, amdgpu.Int(0), l.Value(amdgpu.VMulF64, halfSteps, excess))
	l.Do(amdgpu.VSelect, step.At(1), amdgpu.Int(0), halfSteps.At(1), l.Value(amdgpu.SAnd64, halfway, wrong))
	return l.Value(amdgpu.VAddF64, scaled, l.Value(amdgpu.VScaleF64, step, amdgpu.Int(leastExponent)))
}

// quotient refines the hardware's reciprocal, of about 23 bits, by Newton's method, and corrects the product by its remainder.
func (l *lowering) quotient(x, y value, refinements int) value {
	one, inverse := l.constant(f64, math.Float64bits(1)), l.Value(amdgpu.VRecipF64, y)
	for range refinements {
		inverse = l.Value(amdgpu.VFmaF64, l.Value(amdgpu.VFmaF64, y.Neg(), inverse, one), inverse, inverse)
	}
	q := l.Value(amdgpu.VMulF64, x, inverse)
	return l.Value(amdgpu.VFmaF64, l.Value(amdgpu.VFmaF64, y.Neg(), q, x), inverse, q)
}
