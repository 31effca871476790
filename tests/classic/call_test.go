package classic

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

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

// A call is a gemm whose operands are on the device.
type call struct {
	solution
	gemm
	plan       *launch.Plan
	args       launch.Args
	a, b, c, d *tensor
	scratch    []byte // the device's own memory
}

// upload allocates exactly len(data) bytes, so that any access beyond them is a fault. Empty data gives a null pointer.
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
