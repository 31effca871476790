package classic

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"strings"

	"rules_rocm/internal/number"
)

// multiplied gives inputs as the multiplier sees them.
func (s solution) multiplied(values []float64) []float64 {
	if s.Properties["multiplyType"] == string(number.XFloat32) {
		for i := range values {
			values[i] = number.TruncateXFloat32(values[i])
		}
	}
	if s.Properties["typeA"] == string(number.Half) && s.Properties["multiplyType"] == string(number.BFloat16) {
		for i := range values {
			values[i] = cutToBFloat16(values[i], s.is("fp16AltImplRound"))
		}
	}
	return values
}

// A sum is one value of D, with the sum of its terms' magnitudes.
type sum struct{ value, magnitude float64 }

func (s *sum) add(term float64) { s.value, s.magnitude = s.value+term, s.magnitude+math.Abs(term) }

// expectReal gives an element of D from a row of A, a column of B and the bytes of C's element.
func (c *call) expectReal(row, column []float64, old []byte) []sum {
	var s sum
	for k := range row {
		s.add(float64(c.alpha) * row[k] * column[k])
	}
	if c.beta != 0 {
		s.add(float64(c.beta) * c.c.format.Get(old))
	}
	return []sum{s}
}

func (s solution) isComplex() bool { return strings.HasPrefix(s.Properties["typeD"], "Complex") }

// expectComplex is expectReal for values that come in pairs. It gives the real part and then the imaginary one.
func (c *call) expectComplex(row, column []float64, old []byte) []sum {
	var total complex128
	var magnitude float64
	add := func(term complex128) { total, magnitude = total+term, magnitude+cmplx.Abs(term) }
	conjugateA, conjugateB := c.is("conjugateA"), c.is("conjugateB")
	for k := 0; k < len(row); k += 2 {
		a, b := complex(row[k], row[k+1]), complex(column[k], column[k+1])
		if conjugateA {
			a = cmplx.Conj(a)
		}
		if conjugateB {
			b = cmplx.Conj(b)
		}
		add(complex(float64(c.alpha), float64(c.alphaImag)) * a * b)
	}
	if beta, format := complex(float64(c.beta), float64(c.betaImag)), c.c.format; beta != 0 {
		add(beta * complex(format.Get(old), format.Get(old[format.Size:])))
	}
	return []sum{{real(total), magnitude}, {imag(total), magnitude}}
}

// compare wants integers exact, and floats within the error of any order of summation and one rounding to D's type.
func (c *call) compare() error {
	got := make([]byte, len(c.d.bytes))
	if len(got) == 0 {
		return nil
	}
	if err := c.device.Read(c.d.address, got); err != nil {
		return err
	}
	format, sumUnit, expect := c.d.format, c.d.format.Unit(), c.expectComplex
	if !c.isComplex() {
		sumUnit, expect = number.Type(c.Properties["computeType"]).Format().Unit(), c.expectReal
	}
	for b := range c.batch {
		rows := make([][]float64, c.m)
		for i := range rows {
			rows[i] = c.multiplied(c.a.line(i, b, c.is("transposeA")))
		}
		for j := range c.n {
			column := c.multiplied(c.b.line(j, b, !c.is("transposeB")))
			for i, row := range rows {
				for lane, sum := range expect(row, column, c.c.bytes[c.c.offset(i, j, b, 0):]) {
					want, tolerance := sum.value, 0.0
					if !format.Integer {
						slack := 2 * float64(c.d.lanes*(c.k+2)) * sumUnit * sum.magnitude
						tolerance = max(want-format.Round(want-slack), format.Round(want+slack)-want)
					}
					at := c.d.offset(i, j, b, lane)
					if value := format.Get(got[at:]); !(math.Abs(value-want) <= tolerance) {
						return fmt.Errorf("part %d of D[%d, %d] of batch %d is %v, not %v within %v", lane, i, j, b, value, want, tolerance)
					}
					copy(got[at:at+format.Size], c.d.bytes[at:])
				}
			}
		}
	}
	if !bytes.Equal(got, c.d.bytes) {
		return errors.New("a gap in D was written")
	}
	return nil
}
