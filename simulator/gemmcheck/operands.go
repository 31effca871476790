package gemmcheck

import (
	"math"
	"math/rand/v2"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// operands are the tensors of one GEMM. Those that the kernel gets as null pointers are nil.
type operands struct {
	*host.GEMM
	typ *host.ProblemType

	a, b, c, d, e                  *tensor
	scaleA, scaleB, scaleC, scaleD *tensor
	alphaVector, bias, amax        *tensor
}

// newOperands allocates and fills all that g wants, and writes the addresses into g.
func newOperands(m *memory, c *Case, g *host.GEMM, name string, rng *rand.Rand) *operands {
	t := &c.solution.Type
	o := &operands{GEMM: g, typ: t}
	place := together
	switch {
	case !t.StridedBatched || g.PointerArrays:
		place = behindPointers
	case c.farBatches:
		place = farApart
	}
	matrix := func(letter string, typ number.Type, rows, columns int, layout *host.Matrix, place placement) *tensor {
		ofParts, parts := *layout, typ.Parts()
		ofParts.LD, ofParts.Stride = parts*layout.LD, parts*layout.Stride
		if parts > 1 {
			letter += ", with each element's parts in two rows"
		}
		x := m.tensor(name+letter, typ.Part(), parts*rows, columns, g.Batch, ofParts, place)
		layout.Addr = x.Addr
		return x
	}
	inputA, inputB := t.ComputeInput.Operands()
	// With alpha 0 only a bias gradient has a use for A and B.
	if g.K > 0 && (g.ComplexAlpha() != 0 || t.BiasSource() != host.SourceD) {
		rows, columns := storedShape(g.M, g.K, t.TransA)
		o.a = matrix("A", t.A, rows, columns, &g.A, place)
		o.a.fill(inputValues(c, t.A.Part(), inputA.Part(), rng))
		rows, columns = storedShape(g.K, g.N, t.TransB)
		o.b = matrix("B", t.B, rows, columns, &g.B, place)
		o.b.fill(inputValues(c, t.B.Part(), inputB.Part(), rng))
	}
	o.d = matrix("D", t.D, g.M, g.N, &g.D, place)
	if g.InPlace {
		o.c, g.C.Addr = o.d, g.D.Addr
	} else {
		o.c = matrix("C", t.C, g.M, g.N, &g.C, place)
	}
	if g.ComplexBeta() != 0 {
		o.c.fill(ordinaryValues(t.C.Part(), 50, rng))
	}
	if t.UseE {
		placeOfE := place
		if place == behindPointers { // The host has no pointer arrays for E.
			placeOfE = together
		}
		o.e = matrix("E", t.E, g.M, g.N, &g.E, placeOfE)
		if t.Gradient {
			o.e.fill(func() float64 { return 1.5 * rng.NormFloat64() })
		}
	}
	if place == behindPointers {
		m.offsetPointers(map[*tensor]int64{o.a: g.Offsets.A, o.b: g.Offsets.B, o.c: g.Offsets.C, o.d: g.Offsets.D})
	}
	o.addScales(m, name, rng)
	if g.Bias != 0 {
		o.addBias(m, name, rng)
	}
	return o
}

func (o *operands) addScales(m *memory, name string, rng *rand.Rand) {
	t := o.typ
	vector := func(label string, addr *uint64, length int, draw func() float64) *tensor {
		if *addr == 0 {
			return nil
		}
		v := m.tensor(name+label, t.Compute, length, 1, 1, host.Matrix{LD: length}, together)
		v.fill(draw)
		*addr = v.Addr
		return v
	}
	draw := func() float64 { return sign(rng) * (0.6 + rng.Float64()) }
	if t.Compute.Format().Integer {
		draw = ordinaryValues(t.Compute, 3, rng)
	}
	drawAB, lengthA, lengthB := draw, 1, 1
	if inputA, inputB := t.ComputeInput.Operands(); narrows(t.A, inputA) || narrows(t.B, inputB) {
		// A power of two keeps the scaled inputs exact in the narrower type.
		drawAB = func() float64 { return sign(rng) * math.Ldexp(1, 2*rng.IntN(2)-1) }
	}
	if t.UseScaleAB == "Vector" {
		lengthA, lengthB = o.M, o.N
	}
	o.scaleA, o.scaleB = vector("scaleA", &o.ScaleA, lengthA, drawAB), vector("scaleB", &o.ScaleB, lengthB, drawAB)
	o.scaleC, o.scaleD = vector("scaleC", &o.ScaleC, 1, draw), vector("scaleD", &o.ScaleD, 1, draw)
	o.alphaVector = vector("alpha vector", &o.AlphaVector, o.along(t.UseAlphaVector, o.M, o.N), draw)
	// amax starts as the greatest float, which shows a kernel that takes the maximum with the old value.
	o.amax = vector("amax", &o.Amax, 1, func() float64 { return t.Compute.Format().Max })
}

func (o *operands) addBias(m *memory, name string, rng *rand.Rand) {
	t := o.typ
	length, batches, place := o.biasLength(o.M, o.N), 1, together
	if o.BiasStride != 0 {
		batches = o.Batch
	}
	if !t.StridedBatched && (!t.Gradient || t.BiasSource() != host.SourceD) {
		place = behindPointers
	}
	o.bias = m.tensor(name+"bias", o.BiasType, length, 1, batches, host.Matrix{LD: length, Stride: o.BiasStride}, place)
	o.Bias = o.bias.address()
	if !t.Gradient {
		drawn := o.BiasType
		if t.Compute.Format().Integer {
			drawn = t.Compute // No rounding is laid down for a float that joins an integer sum, so leave nothing to round.
		}
		o.bias.fill(ordinaryValues(drawn, 50, rng))
	}
}

// biasLength returns n if the bias or its gradient runs along N, and else m.
func (o *operands) biasLength(m, n int) int {
	switch t := o.typ; {
	case !t.Gradient:
		return o.along(t.UseBias, m, n)
	case t.BiasSource() == host.SourceB:
		return n
	}
	return m
}

// along returns n if a vector with this option runs along N, and else m.
func (o *operands) along(option, m, n int) int {
	if option == host.AlongN || option == host.AlongEither && o.VectorsAlongN {
		return n
	}
	return m
}

func narrows(stored, multiplied number.Type) bool {
	return stored.Format().Size > multiplied.Format().Size
}

// losesBits reports whether conversion on load has to round, as it also does from Half to BFloat16.
func losesBits(stored, multiplied *number.Format) bool { return multiplied.Unit() > stored.Unit() }

// changesValues reports whether conversion on load can change a value: by rounding it, or because it is out of range.
func changesValues(stored, multiplied *number.Format) bool {
	return losesBits(stored, multiplied) || multiplied.Max < stored.Max
}

func sign(rng *rand.Rand) float64 { return float64(int(rng.Uint64()&2) - 1) }

// ordinaryValues draws numbers of about one size and never near zero, so that every term of a sum
// shows in the result: floats with all their bits random, or integers up to the limit.
func ordinaryValues(typ number.Type, limit int, rng *rand.Rand) func() float64 {
	if typ.Format().Integer {
		return func() float64 { return sign(rng) * float64(1+rng.IntN(limit)) }
	}
	return func() float64 { return sign(rng) * (0.25 + 0.75*rng.Float64()) }
}

func inputValues(c *Case, stored, multiplied number.Type, rng *rand.Rand) func() float64 {
	format := stored.Format()
	// An 8-bit D would only ever saturate on the full range of 8-bit integers.
	everyCode := c.wideRange || format.Integer && c.solution.Type.D.Format().Size > 1
	switch {
	case format.Size == 1 && everyCode:
		return func() float64 {
			for {
				if x := format.Get([]byte{byte(rng.Uint32())}); !math.IsNaN(x) && !math.IsInf(x, 0) {
					return x
				}
			}
		}
	case c.wideRange:
		return func() float64 { return sign(rng) * math.Ldexp(1+rng.Float64(), rng.IntN(22)-12) }
	case losesBits(format, multiplied.Format()):
		// Allowing either neighbour of every input would hide a lost term, so leave nothing to round.
		draw, narrow := ordinaryValues(stored, 2, rng), multiplied.Format()
		return func() float64 { return narrow.Round(draw()) }
	}
	return ordinaryValues(stored, 2, rng)
}
