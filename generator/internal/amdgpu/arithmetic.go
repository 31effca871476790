package amdgpu

import "math/bits"

// Log2 is the exponent of a power of two.
func Log2(n int) int { return bits.TrailingZeros(uint(n)) }

// IsPowerOfTwo reports whether n is 1, 2, 4, and so on.
func IsPowerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }

// PowerOfTwoIn is the greatest power of two that divides n and is at most limit, or 1.
func PowerOfTwoIn(n, limit int) int {
	p := 1
	for 2*p <= limit && n%(2*p) == 0 {
		p *= 2
	}
	return p
}

// RoundUp is the least multiple of unit that is not below n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Field extracts width bits of a scalar, from bit first on.
func (b *Builder) Field(x Operand, first, width int) Operand {
	return b.Value(SField, x, Int(width<<16|first))
}

// Scale multiplies a scalar by a constant.
func (b *Builder) Scale(x Operand, factor int) Operand {
	if factor == 1 {
		return x
	}
	return b.Value(SMul, x, Int(factor))
}

// Choose gives then if a scalar comparison holds, and otherwise if not.
func (b *Builder) Choose(compare *Op, x, y, then, otherwise Operand) Operand {
	return b.Select(b.Flag(compare, x, y), then, otherwise)
}

// Select gives then if a flag is set, and otherwise if not.
func (b *Builder) Select(flag, then, otherwise Operand) Operand {
	if then.Len() == 2 || otherwise.Len() == 2 {
		return b.Value(SSelect64, then, otherwise, flag)
	}
	return b.Value(SSelect, then, otherwise, flag)
}

// Product is the 64-bit product of two unsigned scalars.
func (b *Builder) Product(x, y Operand) Operand {
	p := b.Scalars(2)
	b.Do(SMul, p.At(0), x, y)
	b.Do(SMulHigh, p.At(1), x, y)
	return p
}

// Add64 adds an unsigned constant, scalar or scalar pair to a scalar pair, in place.
func (b *Builder) Add64(to, x Operand) { b.withCarry(SAdd, SAddCarry, to, x) }

// Sub64 subtracts as Add64 adds.
func (b *Builder) Sub64(from, x Operand) { b.withCarry(SSub, SSubCarry, from, x) }

func (b *Builder) withCarry(first, second *Op, to, x Operand) {
	low, high := x, Int(0)
	if x.Len() == 2 {
		low, high = x.At(0), x.At(1)
	}
	carry := b.Flag(first, to.At(0), to.At(0), low)
	b.Do(second, to.At(1), to.At(1), high, carry)
}

// Advance moves a pointer on by count elements, a scalar pair that is overwritten, of a power-of-two size.
func (b *Builder) Advance(pointer, count Operand, bytes int) {
	b.ToBytes(count, bytes)
	b.Add64(pointer, count)
}

// ToBytes multiplies a scalar pair, in place, by the power-of-two size of an element.
func (b *Builder) ToBytes(count Operand, bytes int) {
	if bytes > 1 {
		b.Do(SShiftL64, count, count, Int(Log2(bytes)))
	}
}

// DivideUp divides a scalar by a constant, rounding up. Their sum must fit a word.
func (b *Builder) DivideUp(x Operand, divisor int) Operand {
	return b.Quotient(b.Value(SAdd, x, Int(divisor-1)), divisor, 1<<32)
}

// Quotient divides a scalar that is below bound by a constant.
func (b *Builder) Quotient(x Operand, divisor, bound int) Operand {
	if IsPowerOfTwo(divisor) {
		return b.Value(SShiftR, x, Int(Log2(divisor)))
	}
	// A reciprocal that is rounded up is exact while x times its error fits a word. Shifting out the divisor's twos lessens both.
	for _, twos := range []int{0, Log2(divisor)} {
		rest := divisor >> twos
		if reciprocal := 1<<32/rest + 1; ((bound-1)>>twos)*(reciprocal*rest-1<<32) < 1<<32 {
			return b.Value(SMulHigh, b.Value(SShiftR, x, Int(twos)), Int(reciprocal))
		}
	}
	// The estimate is the quotient or one less.
	estimate := b.Value(SMulHigh, x, Int(1<<32/divisor))
	short := b.Flag(SAtLeast, b.Value(SSub, x, b.Scale(estimate, divisor)), Int(divisor))
	return b.Value(SAddCarry, estimate, Int(0), short)
}

// Divide gives the quotient and remainder of two unsigned scalars. The divisor must not be zero.
func (b *Builder) Divide(x, divisor Operand) (quotient, remainder Operand) {
	// A float gives 2^32/divisor from below, one Newton step refines it, and
	// the quotient from that is at most two short.
	const justBelowTwoTo32 = 4294966784.0
	f := b.Value(VF32FromU32, divisor)
	b.Do(VRecip, f, f)
	negated := b.Value(SSub, Int(0), divisor)
	b.Do(VMulF32, f, Float(justBelowTwoTo32), f)
	b.Do(VU32FromF32, f, f)
	inverse := b.Value(VFirstLane, f)
	b.Do(SAdd, inverse, inverse, b.Value(SMulHigh, inverse, b.Value(SMul, negated, inverse)))
	quotient = b.Value(SMulHigh, x, inverse)
	remainder = b.Value(SSub, x, b.Value(SMul, quotient, divisor))
	for range 2 {
		less := b.Scalars(1)
		borrow := b.Flag(SSub, less, remainder, divisor)
		b.Do(SSelect, remainder, remainder, less, borrow)
		b.Do(SSubCarry, quotient, quotient, Int(-1), borrow) // plus one, unless the subtraction borrowed
	}
	return quotient, remainder
}

// DivideOftenByShift is Divide with a short cut, for a divisor that is likely to be a power of two.
func (b *Builder) DivideOftenByShift(x, divisor Operand) (quotient, remainder Operand) {
	mask := b.Value(SSub, divisor, Int(1))
	quotient, remainder = b.Value(SShiftR, x, b.Value(SLowBit, divisor)), b.Value(SAnd, x, mask)
	b.IfAnyBit(divisor, mask, func() {
		q, r := b.Divide(x, divisor)
		b.Copy(quotient, q)
		b.Copy(remainder, r)
	})
	return quotient, remainder
}

// LaneQuotient divides a per-lane value below 2^11 by a constant no greater than 2^11.
func (b *Builder) LaneQuotient(x Operand, divisor int) Operand {
	const fraction = 22
	switch {
	case divisor == 1:
		return x
	case IsPowerOfTwo(divisor):
		return b.Value(VShiftR, Int(Log2(divisor)), x)
	}
	return b.Value(VShiftR, Int(fraction), b.Value(VMul24, Int(1<<fraction/divisor+1), x))
}

// LaneDigit gives x / unit % count, within LaneQuotient's bounds.
func (b *Builder) LaneDigit(x Operand, unit, count int) Operand {
	if IsPowerOfTwo(unit) && IsPowerOfTwo(count) {
		return b.Value(VField, x, Int(Log2(unit)), Int(Log2(count)))
	}
	q := b.LaneQuotient(x, unit)
	return b.Value(VSub, q, b.Value(VMul24, Int(count), b.LaneQuotient(q, count)))
}

// LaneScaleAdd gives x times a constant plus addend, which is optional. x must be below 2^24.
func (b *Builder) LaneScaleAdd(x Operand, factor int, addend Operand) Operand {
	switch {
	case !addend.Valid() && factor == 1:
		return x
	case !addend.Valid():
		return b.Value(VMul24, Int(factor), x)
	case IsPowerOfTwo(factor):
		return b.Value(VShiftLAdd, x, Int(Log2(factor)), addend)
	}
	return b.Value(VMad24, x, Int(factor), addend)
}
