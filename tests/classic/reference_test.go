package classic

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/launch"
)

// A gemm is one call.
type gemm struct {
	m, n, k, batch      int
	alpha, beta         int
	alphaImag, betaImag int // only complex solutions take these
	computeUnits        int
	inPlace             bool // D is C
}

// A tensor is a batch of column-major matrices, with gaps between the columns and between the matrices.
type tensor struct {
	format               *number.Format
	lanes                int // values in an element: 4 for Int8x4, along K, and 2 for a complex number
	rows, columns, batch int
	leading, stride      int
	bytes                []byte // from the first element to the last, and no further
	address              uint64
}

// compounds gives the types whose elements hold several values.
var compounds = map[string]struct {
	of    number.Type
	lanes int
}{"Int8x4": {number.Int8, 4}, "ComplexFloat": {number.Float, 2}, "ComplexDouble": {number.Double, 2}}

func newTensor(typeName string, rows, columns, batch, gap int, random *rand.Rand) *tensor {
	x := &tensor{format: number.Type(typeName).Format(), lanes: 1, rows: rows, columns: columns, batch: batch, leading: rows + gap}
	if c, ok := compounds[typeName]; ok {
		x.format, x.lanes = c.of.Format(), c.lanes
	}
	x.stride = x.leading*columns + gap
	if rows*columns*batch == 0 {
		return x
	}
	x.bytes = make([]byte, x.offset(rows-1, columns-1, batch-1, x.lanes))
	for i := 0; i < len(x.bytes); i += x.format.Size {
		x.format.Put(x.bytes[i:], math.NaN())
	}
	x.each(func(at int) { x.format.Put(x.bytes[at:], x.draw(random)) })
	return x
}

func (x *tensor) offset(row, column, batch, lane int) int {
	return ((batch*x.stride+column*x.leading+row)*x.lanes + lane) * x.format.Size
}

func (x *tensor) each(visit func(offset int)) {
	for b := range x.batch {
		for column := range x.columns {
			for i := range x.rows * x.lanes {
				visit(x.offset(0, column, b, i))
			}
		}
	}
}

// draw makes half of all bytes -128 or 127.
func (x *tensor) draw(random *rand.Rand) float64 {
	switch {
	case !x.format.Integer:
		const leastNormalHalf = 0x1p-14 // gfx90a's matrix cores flush what is below it
		value := 2*random.Float64() - 1
		return math.Copysign(max(math.Abs(value), leastNormalHalf), value)
	case x.format.Size > 1:
		return float64(random.IntN(1<<28) - 1<<27) // beyond what a float holds exactly
	}
	return float64([]int{-128, 127, random.IntN(256) - 128, random.IntN(256) - 128}[random.IntN(4)])
}

// line gives the values along K of one row of A or one column of B.
func (x *tensor) line(index, batch int, contiguous bool) []float64 {
	var values []float64
	for k := range map[bool]int{true: x.rows, false: x.columns}[contiguous] {
		row, column := index, k
		if contiguous {
			row, column = k, index
		}
		for lane := range x.lanes {
			values = append(values, x.format.Get(x.bytes[x.offset(row, column, batch, lane):]))
		}
	}
	return values
}

// A call is a gemm whose operands are on the device.
type call struct {
	solution
	gemm
	plan       *launch.Plan
	args       launch.Args
	a, b, c, d *tensor
	scratch    []byte // the device's own memory
}

// upload allocates exactly len(data) bytes, so that any access beyond them is a fault. Nothing gives a null pointer.
func (c *call) upload(t *testing.T, data []byte) uint64 {
	t.Helper()
	if len(data) == 0 {
		return 0
	}
	address := c.device.Alloc(len(data))
	t.Cleanup(func() { must(0, c.device.Free(address))(t) })
	must(0, c.device.Write(address, data))(t)
	return address
}

func (c *call) pass(t *testing.T, letter string, x *tensor) {
	t.Helper()
	if x.address == 0 {
		x.address = c.upload(t, x.bytes)
	}
	pointer, stride := x.address, x.stride
	if !c.is("stridedBatched") {
		var pointers []byte
		for b := range x.batch {
			pointers = binary.LittleEndian.AppendUint64(pointers, x.address+uint64(x.offset(0, 0, b, 0)))
		}
		pointer, stride = c.upload(t, pointers), 0
	}
	lower := strings.ToLower(letter)
	c.args[lower], c.args["ld"+lower], c.args["stride"+letter] = pointer, x.leading, stride
}

// fit rounds the sizes up until the solution takes them.
func (s solution) fit(t *testing.T, g gemm) gemm {
	t.Helper()
	plan := must(s.Plan(s.Name))(t)
	for sizes := map[string]*int{"m": &g.m, "n": &g.n, "k": &g.k}; ; {
		const leading = 1 << 14
		err := plan.Check(launch.Args{
			"m": g.m, "n": g.n, "k": g.k, "batch": g.batch, "beta": g.beta, "betaImag": g.betaImag, "computeUnits": 1,
			"lda": leading, "ldb": leading, "ldc": leading, "ldd": leading,
		})
		if err == nil {
			return g
		}
		refusal := new(launch.Refusal)
		if !errors.As(err, &refusal) {
			t.Fatal(err)
		}
		name, _, _ := strings.Cut(refusal.Failed[0].Reason, " ")
		if sizes[name] == nil {
			t.Fatal(err)
		}
		*sizes[name]++
	}
}

// prepare puts random operands, and a workspace of garbage, on the device.
func (s solution) prepare(t *testing.T, g gemm) *call {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(g.m), uint64(g.k)))
	c := &call{solution: s, gemm: g, plan: must(s.Plan(s.Name))(t)}
	c.args = launch.Args{"m": g.m, "n": g.n, "k": g.k, "batch": g.batch, "alpha": g.alpha, "beta": g.beta, "computeUnits": g.computeUnits}
	c.args["alphaImag"], c.args["betaImag"] = g.alphaImag, g.betaImag
	input := func(typeName string, free int, contiguousK bool, gap int) *tensor {
		if contiguousK {
			return newTensor(typeName, g.k, free, g.batch, gap, random)
		}
		return newTensor(typeName, free, g.k, g.batch, gap, random)
	}
	c.a, c.b = input(s.Properties["typeA"], g.m, s.is("transposeA"), 2), input(s.Properties["typeB"], g.n, !s.is("transposeB"), 5)
	c.c, c.d = newTensor(s.Properties["typeD"], g.m, g.n, g.batch, 1, random), newTensor(s.Properties["typeD"], g.m, g.n, g.batch, 3, random)
	if g.beta == 0 && (g.betaImag == 0 || !s.isComplex()) {
		c.c.each(func(at int) { c.c.format.Put(c.c.bytes[at:], math.NaN()) })
	}
	if g.inPlace {
		c.d = c.c
	}
	for i, x := range []*tensor{c.a, c.b, c.c, c.d} {
		c.pass(t, "ABCD"[i:i+1], x)
	}
	garbage := make([]byte, must(c.plan.Scratch(c.args))(t).Bytes)
	for i := range garbage {
		garbage[i] = byte(1 + random.IntN(255))
	}
	address := c.upload(t, garbage)
	if c.args[launch.ScratchParameter] = address; address != 0 {
		c.scratch = must(c.device.Bytes(address, len(garbage)))(t)
	}
	return c
}

// run launches the solution, and compares D with the definition of a GEMM.
func (s solution) run(t *testing.T, g gemm) *call {
	t.Helper()
	c := s.prepare(t, g)
	if err := c.Launch(0, c.plan, c.args); err != nil {
		t.Fatalf("%+v: %v", g, err)
	}
	if err := c.compare(); err != nil {
		t.Fatalf("%+v: %v", g, err)
	}
	return c
}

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

// ragged has an edge tile along M and N, and a last step that 4 does not divide, as far as the solution allows.
func (s solution) ragged(t *testing.T) gemm {
	t.Helper()
	steps := max(2, s.number("globalSplitU")) + 1
	return s.fit(t, gemm{
		m: s.number("tileM") + 5, n: s.number("tileN") + 3, k: steps*s.number("depthU") + 7, batch: 1,
		alpha: 3, alphaImag: -1, beta: -2, betaImag: 5, computeUnits: 3,
	})
}

// runSuite tries the shapes and scalars that take different paths.
func (s solution) runSuite(t *testing.T) {
	t.Helper()
	m, n, k := s.number("tileM"), s.number("tileN"), s.number("depthU")
	s.run(t, s.ragged(t))
	for _, g := range []gemm{
		{m: m, n: n, k: 2 * k, batch: 2, alpha: 1},
		{m: 1, n: 1, k: 1, batch: 1, alpha: -1, beta: 1},
		{m: 7, n: 6, k: k + 2, batch: 3, alpha: 2, beta: 1, inPlace: true},
		{m: 8, n: 3, k: 0, batch: 1, alpha: 2, alphaImag: 1, beta: 3},
		{m: 5, n: 3, k: k, batch: 1, alpha: 0, beta: 2},
		{m: 0, n: 3, k: k, batch: 1, alpha: 1, beta: 1},
	} {
		g.computeUnits = 4
		s.run(t, s.fit(t, g))
	}
}
