package gemmcheck

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
	"rules_rocm/simulator/internal/isa"
)

// testKernel has a 32 x 16 x 64 tile, a bias and every scale, and no code.
func testKernel(input, output number.Type, predicates ...host.Predicate) *Kernel {
	return &Kernel{Name: "test", Target: "gfx942", processor: isa.Targets[1], solutions: []*host.Solution{{
		ProblemPredicate: host.Predicate{Type: "And", Children: predicates},
		Type: host.ProblemType{
			A: input, B: input, ComputeInput: input, C: output, D: output, Compute: number.Float,
			Activation: "Hipblaslt_all", ActivationCompute: number.Float, StridedBatched: true, UseBeta: true,
			UseBias: 1, BiasTypes: []number.Type{number.Half}, UseAlphaVector: 1, UseScaleAB: "Scalar", UseScaleCD: true,
		},
		Mapping: host.SizeMapping{MacroTile: [3]int{32, 16, 1}, DepthU: 64, Settings: host.Settings{GSU: 1}},
		Support: host.ArgsSupport{GSU: true},
	}}}
}

// An imitation computes the quick case in float32, as a kernel would, with one thing done differently.
type imitation struct {
	name string
	// term alters product k of a sum, and store the value that goes to D.
	term  func(k int, product float32) float32
	store func(f *number.Format, x float64) float64
	after func(o *operands)
	// backwards sums from the last term.
	backwards bool
	// want is part of the complaint, or empty if the result is right.
	want string
}

func (im imitation) run(o *operands) {
	f32 := func(t *tensor, i int) float32 { return float32(t.elementOrOne(i)) }
	o.d.each(func(i, j, batch int) {
		var sum float32
		for k := range o.K {
			if im.backwards {
				k = o.K - 1 - k
			}
			product := float32(o.a.at(i, k, batch)) * float32(o.b.at(k, j, batch))
			if im.term != nil {
				product = im.term(k, product)
			}
			sum += product
		}
		x := float32(o.Alpha)*f32(o.scaleA, 0)*f32(o.scaleB, 0)*f32(o.alphaVector, i)*sum +
			float32(o.Beta)*f32(o.scaleC, 0)*float32(o.c.at(i, j, batch)) + f32(o.bias, i)
		value := float64(x * f32(o.scaleD, 0))
		if im.store != nil {
			value = im.store(o.d.format, value)
		}
		region, offset := o.d.locate(i, j, batch)
		o.d.format.Put(o.d.regions[region][offset:], value)
	})
	if im.after != nil {
		im.after(o)
	}
}

func judge(t *testing.T, k *Kernel, im imitation) error {
	t.Helper()
	device, err := simulator.NewDevice(k.Target, simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c, m := k.QuickCase(), &memory{device: device}
	o := newOperands(m, &c, &c.call(304).GEMMs[0], "", rand.New(rand.NewPCG(1, 1)))
	results := o.expect(k.rounding())
	m.snapshot()
	im.run(o)
	return errors.Join(m.err, m.verify(results))
}

func TestJudgeTellsRightFromNearlyRight(t *testing.T) {
	truncate := func(f *number.Format, x float64) float64 {
		if f.Integer {
			return math.Trunc(x)
		}
		below, _ := f.Neighbours(math.Abs(x))
		return math.Copysign(below, x)
	}
	for _, types := range [][2]number.Type{
		{number.Float, number.Float}, {number.Half, number.Half}, {number.BFloat16, number.BFloat16},
		{number.Half, number.Float}, {number.Float8FNUZ, number.Float8FNUZ}, {number.Int8, number.Int8},
	} {
		imitations := []imitation{
			{name: "in order"},
			{name: "backwards", backwards: true},
			{name: "one term lost", want: "elements are wrong", term: func(k int, p float32) float32 { return p * float32(min(k, 1)) }},
			{name: "padding written", want: "D was written where it holds no result: row 29, column 0",
				after: func(o *operands) { o.d.regions[0][o.M*o.d.format.Size] ^= 1 }},
			{name: "input written", want: "B was written", after: func(o *operands) { o.b.regions[0][0] ^= 1 }},
			{name: "one element unwritten", want: "1 of 319 elements are wrong",
				after: func(o *operands) { o.d.format.Put(o.d.regions[0], math.NaN()) }},
		}
		if types[1] != number.Float {
			imitations = append(imitations, imitation{name: "truncated", want: "elements are wrong", store: truncate})
		} else {
			imitations = append(imitations, imitation{name: "through f16", want: "elements are wrong",
				store: func(_ *number.Format, x float64) float64 { return number.Half.Format().Round(x) }})
		}
		for _, im := range imitations {
			switch err := judge(t, testKernel(types[0], types[1]), im); {
			case im.want == "" && err != nil:
				t.Errorf("%v, %s: %v", types, im.name, err)
			case im.want != "" && (err == nil || !strings.Contains(err.Error(), im.want)):
				t.Errorf("%v, %s: got %v, want %q", types, im.name, err, im.want)
			}
		}
	}
}

func TestGeluDerivativeAgreesWithDifferences(t *testing.T) {
	const h = 1e-6
	for x := -6.0; x < 6; x += 0.37 {
		if got, want := geluDerivative(x), (gelu(x+h)-gelu(x-h))/(2*h); math.Abs(got-want) > 1e-8 {
			t.Errorf("at %g the derivative is %g, want %g", x, got, want)
		}
	}
}

func TestActivationIntervalsHoldEveryPointsValue(t *testing.T) {
	args := [2]float64{-0.75, 1.25}
	for _, name := range []host.Activation{
		"Relu", "Clamp", "Abs", "Clippedrelu", "Leakyrelu", "Gelu", "Geluscaling", "Silu", "Swish", "Sigmoid", "Tanh",
	} {
		for x := -5.0; x < 5; x += 1.0 / 32 {
			whole := activate(name, around(x, 0.125), args, 0x1p-24)
			for _, point := range []float64{x - 0.125, x + 0.05, x + 0.125} {
				if y := activate(name, around(point, 0), args, 0).low; !(y >= whole.low && y <= whole.high) {
					t.Fatalf("%s(%g) = %g lies outside %v", name, point, y, whole)
				}
			}
		}
	}
}

func TestRanges(t *testing.T) {
	if got := ranges(map[int]bool{0: true, 1: true, 2: true, 8: true, 12: true, 13: true}); got != "0-2,8,12-13" {
		t.Errorf("got %q", got)
	}
}
