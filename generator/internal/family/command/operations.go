package command

import (
	"math"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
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
	"&&":  {condition: amdgpu.MaskAnd},
	"||":  {condition: amdgpu.MaskOr},
	"!":   {condition: amdgpu.MaskNot},

	opSqrt:       {f32: amdgpu.VSqrt},
	opRsqrt:      {f32: amdgpu.VRecipSqrt},
	opLog2:       {f32: amdgpu.VLog2},
	opReciprocal: {f32: amdgpu.VRecip},
}

// operate emits one step on the operands x.
func (l *lowering) operate(e cell, to value, x [3]value) {
	var t dataType
	if e.operands[0] != nil {
		t = e.operands[0].result
	}
	if op := direct[e.operator][t]; op != nil {
		l.b.Do(op, slices.DeleteFunc([]value{to, x[0], x[1], x[2]}, func(v value) bool { return !v.Valid() })...)
		return
	}
	switch e.operator {
	case "-":
		l.b.Do(amdgpu.VAddF64, to, x[0], x[1].Neg())
	case "/":
		l.divide(t, to, x[0], x[1])
	case opNegate, opAbs:
		l.changeSign(e.operator, t, to, x[0])
	case opShift:
		l.b.Do(amdgpu.VShiftR, to, x[1], x[0])
	case opExp:
		l.b.Do(amdgpu.VExp2, to, l.b.Value(amdgpu.VMulF32, amdgpu.Float(math.Log2E), x[0]))
	case opChoose:
		for w := range to.Len() {
			l.b.Do(amdgpu.VSelect, to.At(w), word(x[2], w), word(x[1], w), x[0])
		}
	case opCast:
		l.cast(t, e.result, to, x[0])
	case opRound:
		l.round(e.node, to, x[0], x[1])
	case opSpread:
		l.b.Copy(to, x[0])
	case opIndex:
		if axis := slices.Index(l.graph.shape, e.name); axis == matrices {
			l.b.Copy(to, l.patch.Work.Batch)
		} else {
			l.b.Copy(to, l.patch.Index(axis, e.at[axis]))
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
	pair := l.b.Vectors(2)
	l.b.Copy(pair.At(0), amdgpu.Int(int(uint32(bits))))
	l.b.Copy(pair.At(1), amdgpu.Int(int(bits>>32)))
	return pair
}

func (l *lowering) inVectors(x value, t dataType) value {
	copied := l.b.Vectors(t.words())
	l.b.Copy(copied, x)
	return copied
}

func (l *lowering) changeSign(op operator, t dataType, to, x value) {
	const sign = 1 << 31
	top := to.Len() - 1
	if t == f64 {
		l.b.Copy(to.At(0), x.At(0))
	}
	switch {
	case t == i32 && op == opNegate:
		l.b.Do(amdgpu.VSub, to, amdgpu.Int(0), x)
	case t == i32:
		l.b.Do(amdgpu.VMaxSigned, to, x, l.b.Value(amdgpu.VSub, amdgpu.Int(0), x))
	case op == opNegate:
		l.b.Do(amdgpu.VXor, to.At(top), amdgpu.Int(sign), word(x, top))
	default:
		l.b.Do(amdgpu.VAnd, to.At(top), amdgpu.Int(sign-1), word(x, top))
	}
}

// cast rounds to nearest even, and saturates an integer.
func (l *lowering) cast(from, into dataType, to, x value) {
	if into == i32 {
		x = l.b.Value(map[dataType]*amdgpu.Op{f32: amdgpu.VRoundF32, f64: amdgpu.VRoundF64}[from], x)
	}
	l.b.Do(map[[2]dataType]*amdgpu.Op{
		{f32, f64}: amdgpu.VF64FromF32, {f32, i32}: amdgpu.VI32FromF32,
		{f64, f32}: amdgpu.VF32FromF64, {f64, i32}: amdgpu.VI32FromF64,
		{i32, f32}: amdgpu.VF32FromI32, {i32, f64}: amdgpu.VF64FromI32,
	}[[2]dataType{from, into}], to, x)
}

func (l *lowering) round(n *node, to, x, bits value) {
	if source := n.operands[0].operator; source == opConstant || source == opArgument {
		x = l.inVectors(x, n.result)
	}
	convert, format := l.patch.Convert, l.graph.format(n.narrow).Format()
	if bits.Valid() {
		convert.Widen(to, convert.NarrowAtRandom(x, bits, format), format)
	} else {
		convert.Widen(to, convert.Narrow(x, format, numeric.ToNearest), format)
	}
}

// divide works in f64, where no f32 or i32 can overflow on the way, and which has digits
// enough that the second rounding is right. An f64 is brought near 1 first.
func (l *lowering) divide(t dataType, to, x, y value) {
	switch t {
	case f32:
		q := l.quotient(l.b.Value(amdgpu.VF64FromF32, x), l.b.Value(amdgpu.VF64FromF32, y), 1)
		l.b.Do(amdgpu.VFixUpF32, to, l.b.Value(amdgpu.VF32FromF64, q), y, x)
	case i32:
		// A divisor of 0 makes a NaN on the way, and so gives 0.
		l.b.Do(amdgpu.VI32FromF64, to, l.quotient(l.b.Value(amdgpu.VF64FromI32, x), l.b.Value(amdgpu.VF64FromI32, y), 1))
	default:
		dividend, divisor := l.b.Value(amdgpu.VFractionF64, x), l.b.Value(amdgpu.VFractionF64, y)
		q := l.quotient(dividend, divisor, 2)
		excess := l.b.Value(amdgpu.VMulF64, l.b.Value(amdgpu.VFmaF64, divisor.Neg(), q, dividend), divisor)
		exponent := l.b.Value(amdgpu.VSub, l.b.Value(amdgpu.VExponentF64, x), l.b.Value(amdgpu.VExponentF64, y))
		l.b.Do(amdgpu.VFixUpF64, to, l.scale(q, exponent, excess), y, x)
	}
}

// scale multiplies a rounded quotient by 2^exponent. A subnormal result is rounded again, and if q
// lies halfway between two of them, the sign of what the first rounding left out must decide.
func (l *lowering) scale(q, exponent, excess value) value {
	const leastExponent = -1074
	scaled := l.b.Value(amdgpu.VScaleF64, q, exponent)
	kept := l.b.Value(amdgpu.VScaleF64, scaled, l.b.Value(amdgpu.VSub, amdgpu.Int(0), exponent))
	halfSteps := l.b.Value(amdgpu.VScaleF64, l.b.Value(amdgpu.VAddF64, q, kept.Neg()), l.b.Value(amdgpu.VAdd, amdgpu.Int(1-leastExponent), exponent))
	halfway, wrong, step := l.b.Mask(), l.b.Mask(), l.constant(f64, 0)
	l.b.Do(amdgpu.VEqualF64, halfway, halfSteps.Abs(), l.constant(f64, math.Float64bits(1)))
	l.b.Do(amdgpu.VLessF64, wrong, amdgpu.Int(0), l.b.Value(amdgpu.VMulF64, halfSteps, excess))
	l.b.Do(amdgpu.VSelect, step.At(1), amdgpu.Int(0), halfSteps.At(1), l.b.Value(amdgpu.MaskAnd, halfway, wrong))
	return l.b.Value(amdgpu.VAddF64, scaled, l.b.Value(amdgpu.VScaleF64, step, amdgpu.Int(leastExponent)))
}

// quotient refines the hardware's reciprocal, of about 23 bits, by Newton's method, and corrects the product by its remainder.
func (l *lowering) quotient(x, y value, refinements int) value {
	one, inverse := l.constant(f64, math.Float64bits(1)), l.b.Value(amdgpu.VRecipF64, y)
	for range refinements {
		inverse = l.b.Value(amdgpu.VFmaF64, l.b.Value(amdgpu.VFmaF64, y.Neg(), inverse, one), inverse, inverse)
	}
	q := l.b.Value(amdgpu.VMulF64, x, inverse)
	return l.b.Value(amdgpu.VFmaF64, l.b.Value(amdgpu.VFmaF64, y.Neg(), q, x), inverse, q)
}
