package gemmcheck

import (
	"cmp"
	"math"
	"strings"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// An interval holds every value that a correct kernel can reach before its last rounding.
// The reference works in float64 and widens by the worst-case rounding error of the compute type,
// for any order of summation. Integer arithmetic has none, so there it is a single value.
type interval struct{ low, high float64 }

func around(x, radius float64) interval { return interval{x - radius, x + radius} }

func (v interval) middle() float64    { return (v.low + v.high) / 2 }
func (v interval) radius() float64    { return (v.high - v.low) / 2 }
func (v interval) magnitude() float64 { return max(-v.low, v.high) }

// times multiplies by a factor that is itself known to within slack, and rounds once.
func (v interval) times(factor, slack, unit float64) interval {
	return around(v.middle()*factor, v.radius()*math.Abs(factor)+v.magnitude()*(slack+unit*math.Abs(factor)))
}

// Allowances, in roundings, for the parts of the epilogue.
const (
	// epilogueRoundings covers four scale factors, beta times scaleC times C, and two additions.
	epilogueRoundings = 8
	// functionRoundings covers an activation built from a polynomial, an exponential and a reciprocal.
	functionRoundings = 32
)

// A result is the expected content of one tensor, in the order of tensor.each.
type result struct {
	tensor *tensor
	values []interval
}

// A panel is one batch of A or B as the matrix cores see it, with each row of A or column of B contiguous.
type panel struct {
	lines [][]float64
	// norms are the lines' Euclidean norms, and slack the norms of how far conversion may move them.
	norms, slack []float64
	// scales is what remains to be applied in the epilogue.
	scales []float64
}

func (t *tensor) elementOrOne(i int) float64 {
	if t == nil {
		return 1
	}
	return t.at(min(i, t.rows-1), 0, 0)
}

// element returns entry k of line i, where lines are the stored columns if kIsContiguous.
func (t *tensor) element(i, k, batch int, kIsContiguous bool) float64 {
	row, column := storedShape(i, k, kIsContiguous)
	return t.at(row, column, batch)
}

func (o *operands) panel(r rounding, x, scale *tensor, multiplied number.Type, count, batch int, kIsContiguous bool) panel {
	p := panel{make([][]float64, count), make([]float64, count), make([]float64, count), make([]float64, count)}
	if x == nil {
		return p
	}
	format := multiplied.Format()
	narrowing, inexact := x.format.Size > format.Size, changesValues(x.format, format)
	for i := range count {
		early := 1.0
		p.scales[i] = scale.elementOrOne(i)
		if narrowing && o.typ.UseScaleAB == "Scalar" {
			early, p.scales[i] = p.scales[i], 1
		}
		line := make([]float64, o.K)
		for k := range line {
			v := x.element(i, k, batch, kIsContiguous)
			switch {
			case inexact && format.Size == 1 && !r.stochastic:
				v = format.Round(v * early)
			case inexact: // No rounding is laid down for a conversion to 16 bits.
				below, above := format.Neighbours(v * early)
				v = (below + above) / 2
				p.slack[i] += (above - v) * (above - v)
			case r.xf32:
				v = number.TruncateXFloat32(v)
			case o.typ.AltHalf:
				v = number.CutToBFloat16(v, o.typ.AltRounds)
			}
			line[k] = v
			p.norms[i] += v * v
		}
		p.lines[i], p.norms[i], p.slack[i] = line, math.Sqrt(p.norms[i]), math.Sqrt(p.slack[i])
	}
	return p
}

func dot(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	for len(a) >= 4 && len(b) >= 4 {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
		a, b = a[4:], b[4:]
	}
	for k := range a {
		s0 += a[k] * b[k]
	}
	return s0 + s1 + s2 + s3
}

// unit returns the relative error of one rounding in a type, with the reference's own.
func unit(t number.Type) float64 {
	if t.Format().Integer {
		return 0
	}
	return t.Format().Unit() + number.Double.Format().Unit()
}

// linear returns the scaled product plus C and the bias, for every element of D.
func (o *operands) linear(r rounding) []interval {
	t, u := o.typ, unit(cmp.Or(r.sums, o.typ.Compute))
	inputA, inputB := t.ComputeInput.Operands()
	beta := o.Beta * o.scaleC.elementOrOne(0)
	values := make([]interval, 0, o.M*o.N*o.Batch)
	for batch := range o.Batch {
		if o.M*o.N == 0 {
			break
		}
		a, b := o.panel(r, o.a, o.scaleA, inputA, o.M, batch, t.TransA), o.panel(r, o.b, o.scaleB, inputB, o.N, batch, !t.TransB)
		for j := range o.N {
			for i := range o.M {
				factor := o.Alpha * a.scales[i] * b.scales[j] * o.alphaVector.elementOrOne(o.along(t.UseAlphaVector, i, j))
				// The product of the norms bounds the sum of the terms' magnitudes.
				exact, widest := a.norms[i]*b.norms[j], (a.norms[i]+a.slack[i])*(b.norms[j]+b.slack[j])
				product, prior, bias := factor*dot(a.lines[i], b.lines[j]), 0.0, 0.0
				if o.Beta != 0 {
					prior = beta * o.c.at(i, j, batch)
				}
				if o.bias != nil && !t.Gradient {
					bias = o.bias.at(o.along(t.UseBias, i, j), 0, min(batch, o.bias.batches-1))
				}
				radius := math.Abs(factor)*(widest-exact+float64(o.K+epilogueRoundings)*u*widest) +
					epilogueRoundings*u*(math.Abs(prior)+math.Abs(bias))
				values = append(values, around(product+prior+bias, radius))
			}
		}
	}
	return values
}

// expect returns what each output must hold. It reads the inputs, so it comes before the launch.
func (o *operands) expect(r rounding) []result {
	if o.typ.Compute.Parts() > 1 {
		return []result{{o.d, o.complexLinear()}}
	}
	t, u := o.typ, unit(o.typ.Compute)
	values := o.linear(r)
	results := []result{{o.d, values}}
	if t.UseE && !t.Gradient {
		results = append(results, result{o.e, append([]interval{}, values...)})
	}
	var amax interval
	next, scale, activationUnit := 0, o.scaleD.elementOrOne(0), unit(t.ActivationCompute)
	o.d.each(func(i, j, batch int) {
		v := values[next]
		switch {
		case o.Activation == "":
		case t.Gradient:
			v = v.times(geluDerivative(o.e.at(i, j, batch)), functionRoundings*activationUnit, u)
		default:
			v = activate(o.Activation, v, o.ActivationArgs, activationUnit)
		}
		amax = interval{max(amax.low, v.low, -v.high), max(amax.high, v.magnitude())}
		if o.scaleD != nil {
			v = v.times(scale, 0, u)
		}
		values[next] = v
		next++
	})
	if o.amax != nil {
		results = append(results, result{o.amax, []interval{amax}})
	}
	if t.Gradient && o.bias != nil {
		results = append(results, result{o.bias, o.biasGradient(values)})
	}
	if r.stochastic {
		for _, result := range results {
			result.allowEitherNeighbour()
		}
	}
	return results
}

func (r result) allowEitherNeighbour() {
	format := r.tensor.format
	if format.Size > 1 || format.Integer {
		return
	}
	for i, v := range r.values {
		r.values[i].low, _ = format.Neighbours(v.low)
		_, r.values[i].high = format.Neighbours(v.high)
	}
}

// biasGradient sums A or B over K, or D over N.
func (o *operands) biasGradient(d []interval) []interval {
	t := o.typ
	terms, term := o.N, func(i, j int) interval { return d[j*o.M+i] }
	switch t.BiasSource() {
	case host.SourceD:
	case host.SourceA:
		terms, term = o.K, func(i, k int) interval { return around(o.a.element(i, k, 0, t.TransA), 0) }
	default:
		terms, term = o.K, func(j, k int) interval { return around(o.b.element(j, k, 0, !t.TransB), 0) }
	}
	sums := make([]interval, o.bias.rows)
	for i := range sums {
		var sum, radius float64
		for k := range terms {
			v := term(i, k)
			sum, radius = sum+v.middle(), radius+v.radius()+float64(terms)*unit(t.Compute)*v.magnitude()
		}
		sums[i] = around(sum, radius)
	}
	return sums
}

const geluSlope, geluCubic = 0.7978845608028654, 0.044715

func gelu(x float64) float64 { return 0.5 * x * (1 + math.Tanh(geluSlope*(x+geluCubic*x*x*x))) }

func geluDerivative(x float64) float64 {
	tanh := math.Tanh(geluSlope * (x + geluCubic*x*x*x))
	return 0.5*(1+tanh) + 0.5*x*(1-tanh*tanh)*geluSlope*(1+3*geluCubic*x*x)
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// activate returns an interval of NaN for a function that the reference does not know.
func activate(name host.Activation, v interval, args [2]float64, unit float64) interval {
	p, q, x := args[0], args[1], v.middle()
	// With the arguments that cases use, no function is steeper than 1.2.
	smooth := func(y float64) interval { return around(y, 1.2*v.radius()+functionRoundings*unit*v.magnitude()) }
	bounded := func(y float64) interval { return around(y, v.radius()+functionRoundings*unit) }
	switch name {
	case "Relu":
		return interval{max(v.low, 0), max(v.high, 0)}
	case "Clamp":
		return interval{max(p, min(v.low, q)), max(p, min(v.high, q))}
	case "Abs":
		return around(math.Abs(x), v.radius())
	case "Clippedrelu":
		switch {
		case v.high <= p:
			return interval{}
		case v.low <= p:
			return interval{min(p, 0), max(min(v.high, q), 0)}
		}
		return interval{min(v.low, q), min(v.high, q)}
	case "Leakyrelu":
		return smooth(max(x, 0) + p*min(x, 0))
	case "Gelu":
		return smooth(gelu(x))
	case "Geluscaling":
		return smooth(p * gelu(x))
	case "Silu":
		return smooth(x * sigmoid(x))
	case "Swish":
		return smooth(x * sigmoid(p*x))
	case "Sigmoid":
		return bounded(sigmoid(x))
	case "Tanh":
		return bounded(q * math.Tanh(p*x))
	}
	return around(math.NaN(), 0)
}

// A rounding says where a kernel's arithmetic departs from rounding to nearest.
type rounding struct {
	// stochastic lets a conversion to an 8-bit float take either neighbour.
	stochastic bool
	// xf32 drops the low bits of A and B.
	xf32 bool
	// sums, if set, is the type that the kernel adds in, which is wider than its compute type.
	sums number.Type
}

func (k *Kernel) rounding() rounding {
	var sums number.Type
	// An allowance for f16 sums would hide a lost term, so only AMD's kernels get it. They have _HB_ in their names, and ours add in f32.
	if s := k.solutions[0]; s.Release() == host.RocBLAS && s.Type.Compute == number.Half && !strings.Contains(k.Name, "_HB_") {
		sums = number.Float
	}
	return rounding{
		sums: sums,
		// Catalogs have no key for it, but AMD's kernel names and ours have a mark.
		stochastic: strings.Contains(k.Name, "_SR_"),
		// Only gfx942's matrix instructions drop bits. Everything else multiplies in full.
		xf32: k.solutions[0].Type.F32MathOp == number.XFloat32 && k.Target == "gfx942" && k.Tile().Instruction[0] > 0,
	}
}
