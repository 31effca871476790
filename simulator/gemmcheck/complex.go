package gemmcheck

import (
	"math"
	"math/cmplx"
)

// A complex tensor is held as a real one with twice the rows: each element's real part, and then its imaginary part.

func (t *tensor) complexAt(row, column, batch int) complex128 {
	return complex(t.at(2*row, column, batch), t.at(2*row+1, column, batch))
}

// complexLines returns the rows of A or the columns of B as they are multiplied, and their Euclidean norms.
func (o *operands) complexLines(x *tensor, count, batch int, kIsContiguous, conjugate bool) (lines [][]complex128, norms []float64) {
	lines, norms = make([][]complex128, count), make([]float64, count)
	for i := 0; x != nil && i < count; i++ {
		for k := range o.K {
			row, column := storedShape(i, k, kIsContiguous)
			v := x.complexAt(row, column, batch)
			if conjugate {
				v = cmplx.Conj(v)
			}
			lines[i], norms[i] = append(lines[i], v), norms[i]+real(v)*real(v)+imag(v)*imag(v)
		}
		norms[i] = math.Sqrt(norms[i])
	}
	return lines, norms
}

// complexLinear is linear for complex types, which have no epilogue but alpha and beta.
func (o *operands) complexLinear() []interval {
	t, u := o.typ, unit(o.typ.Compute.Part())
	alpha, beta := o.ComplexAlpha(), o.ComplexBeta()
	values := make([]interval, 0, 2*o.M*o.N*o.Batch)
	for batch := range o.Batch {
		a, normsA := o.complexLines(o.a, o.M, batch, t.TransA, t.ConjugateA)
		b, normsB := o.complexLines(o.b, o.N, batch, !t.TransB, t.ConjugateB)
		for j := range o.N {
			for i := range o.M {
				var sum, prior complex128
				for k, x := range a[i] {
					sum += x * b[j][k]
				}
				if beta != 0 {
					prior = beta * o.c.complexAt(i, j, batch)
				}
				// Each part of the sum has 2 K terms, whose magnitudes the norms bound, and alpha mixes both parts' errors.
				radius := (math.Abs(real(alpha))+math.Abs(imag(alpha)))*float64(2*o.K+epilogueRoundings)*u*normsA[i]*normsB[j] +
					epilogueRoundings*u*cmplx.Abs(prior)
				exact := alpha*sum + prior
				values = append(values, around(real(exact), radius), around(imag(exact), radius))
			}
		}
	}
	return values
}
