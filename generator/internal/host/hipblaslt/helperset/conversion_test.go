package helperset_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

// A conversionCase is a solution's problem type, a request's bias type, and the name that the host spells for them.
type conversionCase struct {
	name     string
	problem  logic.ProblemType
	biasType logic.DataType
}

// problem completes a problem type that sets only its options.
func problem(input, dest logic.DataType, p logic.ProblemType) logic.ProblemType {
	p.DataType, p.DataTypeA, p.DataTypeB, p.DestDataType = input, input, input, dest
	p.StridedBatched = true
	if p.ActivationType == "" {
		p.ActivationType = logic.ActivationNone
	}
	if p.BiasSrc == "" {
		p.BiasSrc = "D"
	}
	return p
}

const (
	h, b16, f32, f64 = logic.Half, logic.BFloat16, logic.Float, logic.Double
	i8, i32, f8, bf8 = logic.Int8, logic.Int32, logic.Float8FNUZ, logic.BFloat8FNUZ
	usual, all       = logic.ActivationCommon, logic.ActivationAll
)

type options = logic.ProblemType

func types(list ...logic.DataType) []logic.DataType { return list }

func pointerArrays(p logic.ProblemType) logic.ProblemType {
	p.StridedBatched = false
	return p
}

var conversionCases = []conversionCase{
	{"Cijk_SB", problem(b16, b16, options{}), f32},
	{"Cijk_SS_BiasS_AS_ScaleAlphaVec", problem(f32, f32, options{UseBias: 1, BiasDataTypeList: types(b16), ActivationType: all, UseScaleAlphaVec: 1}), f32},
	{"Cijk_SH_BiasB_FDMN_AuxH_HAS_ScaleABVec_ScaleAlphaVec", problem(h, h, options{UseBias: 3, BiasDataTypeList: types(b16), UseE: true, DataTypeE: h,
		ActivationType: usual, UseScaleAB: logic.ScaleVector, UseScaleAlphaVec: 3}), b16},
	{"Cijk_SH_GB_BiasH_FDN_HAHng", pointerArrays(problem(h, h, options{UseBias: 2, BiasDataTypeList: types(h),
		ActivationType: usual, ActivationComputeDataType: h, ActivationNoGuard: true})), h},
	{"Cijk_SF8N_BiasH_HAS_ScaleAB_ScaleCD", problem(bf8, f8, options{UseBias: 1, BiasDataTypeList: types(h), ActivationType: usual,
		UseScaleAB: logic.ScaleScalar, UseScaleCD: true}), h},
	{"Cijk_SB8N_AuxF8N_ScaleCD", problem(f8, bf8, options{UseE: true, DataTypeE: f8, UseScaleCD: true}), f32},
	{"Cijk_II8_AI_ScaleAlphaVec", problem(i8, i8, options{ComputeDataType: i32, ActivationType: all, ActivationComputeDataType: i32, UseScaleAlphaVec: 1}), f32},
	{"Cijk_II8_HAS", problem(i8, i8, options{ActivationType: usual}), f32},
	{"Cijk_II", problem(i8, i32, options{ComputeDataType: i32}), f32},
	{"Cijk_DD_BiasD_AD", problem(f64, f64, options{ComputeDataType: f64, UseBias: 1, BiasDataTypeList: types(f64), ActivationType: all, ActivationComputeDataType: f64}), f64},
	{"Cijk_SH_DBiasS_BiasSrcD_GradH_HAS", problem(h, h, options{Gradient: true, UseBias: 1, BiasDataTypeList: types(h), UseE: true, DataTypeE: h, ActivationType: usual}), h},
	{"Cijk_SH_DBiasH_BiasSrcA", problem(h, h, options{Gradient: true, UseBias: 1, BiasSrc: "A", BiasDataTypeList: types(h)}), h},
	{"Cijk_SS_DBiasB_BiasSrcB_ScaleAB", problem(f8, f32, options{Gradient: true, UseBias: 1, BiasSrc: "B", BiasDataTypeList: types(b16), UseScaleAB: logic.ScaleScalar}), b16},
	{"Cijk_SH_GG_BiasH_HAS_ScaleAlphaVec", problem(h, h, options{GroupedGemm: true, UseBias: 1, BiasDataTypeList: types(h), ActivationType: usual, UseScaleAlphaVec: 1}), h},
	{"Cijk_DD_GG", problem(f64, f64, options{GroupedGemm: true, ComputeDataType: f64}), f32},
}

// unsplit is a solution whose K is split only if a caller asks for that at run time.
var unsplit = &logic.Solution{GlobalSplitU: 1, GlobalSplitUAlgorithm: logic.MultipleBufferSingleKernel}

func TestConversion(t *testing.T) {
	var helpers []*helper.Kernel
	for _, c := range conversionCases {
		for _, h := range needed(&c.problem, unsplit, abi.AccumulateMultipleBuffer) {
			if h.Group == c.name {
				helpers = append(helpers, h)
			}
		}
	}
	module := build(t, helpers)
	for _, c := range conversionCases {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, module)
			activations := layout.Activations(&c.problem)
			if activations == nil {
				activations = []abi.Activation{abi.None}
			}
			for _, shape := range []request{
				{m: 33, n: 5, batches: 2, slices: 2, rounded: 2, width: 1},
				{m: 70, n: 9, batches: 1, slices: 5, rounded: 8, width: 2},
				{m: 44, n: 13, batches: 2, slices: 19, rounded: 16, width: 4},
				{m: 1, n: 1, batches: 1, slices: 4, rounded: 4, width: 1},
			} {
				if shape.width == 4 && c.problem.DataType == f64 && !c.problem.GroupedGemm {
					continue
				}
				for i, activation := range activations {
					shape.activation, shape.factorDim = activation, i%2
					b.convert(c, shape)
				}
				shape.bare = true
				b.convert(c, shape)
			}
		})
	}
}

// A request is one call's sizes and options. A bare one has null for each optional pointer, beta 0, and NaN in C.
type request struct {
	m, n, batches, slices, rounded, width, factorDim int
	activation                                       abi.Activation
	bare                                             bool
}

func (b *bench) convert(c conversionCase, r request) {
	symbol := fmt.Sprintf("%s_PostGSU%d_VW%d", c.name, r.rounded, r.width)
	requests := []request{r}
	if c.problem.GroupedGemm {
		empty, other := r, r
		empty.n, other.n = 0, r.n+3
		if c.problem.DataType == f64 && r.width == 4 {
			other.m++
		}
		requests = []request{r, empty, other, r, empty}
	}
	var table, args packer
	var gemms []*gemm
	workgroups := 0
	for _, r := range requests {
		g := b.newGemm(c, r)
		gemms = append(gemms, g)
		table.words(workgroups * 256)
		workgroups += (r.m*r.n*r.batches + 256*r.width - 1) / (256 * r.width)
		b.pack(&args, g)
	}
	if c.problem.GroupedGemm {
		block := b.upload(slices.Concat(table, args))
		args = nil
		args.addresses(block, 0, block+uint64(len(table)))
		args.words(len(requests))
	}
	b.launch(symbol, workgroups, 256, args)
	for _, g := range gemms {
		g.reference()
		for name, x := range map[string]*tensor{"D": g.d, "E": g.e, "bias": g.bias, "workspace": g.workspace} {
			b.verify(fmt.Sprintf("%s %+v: %s", symbol, g.request, name), x)
		}
	}
}

type gemm struct {
	request
	p                                           *logic.ProblemType
	d, c, e, workspace, bias                    *tensor
	scaleA, scaleB, scaleC, scaleD, alphaVector *tensor
	alpha, beta, first, second                  float64
}

func (b *bench) newGemm(c conversionCase, r request) *gemm {
	p := &c.problem
	g := &gemm{request: r, p: p, alpha: 2, beta: -3, first: -1, second: 2}
	sum, limit := f32, 1.5
	switch p.DataType {
	case i8:
		sum, limit = i32, 20
	case f64:
		sum = f64
	default:
		g.first = -0.75
	}
	optional := func(used bool, t logic.DataType, limit float64, rows, columns, batches, pad int) *tensor {
		if !used || r.bare {
			return nil
		}
		return b.tensor(t, limit, rows, columns, batches, pad)
	}
	longest := max(r.m, r.n)
	scales := 1
	if p.UseScaleAB == logic.ScaleVector {
		scales = longest
	}
	g.d = b.tensor(p.DestDataType, limit, r.m, r.n, r.batches, 1)
	g.c = b.tensor(p.DestDataType, limit, r.m, r.n, r.batches, 3)
	g.workspace = b.tensor(sum, limit, (r.m*r.n*r.batches+longest)*r.slices, 1, 1, 0)
	g.e = optional(p.UseE, p.DataTypeE, 4, r.m, r.n, r.batches, 2)
	g.bias = optional(p.UseBias != 0 && !p.Gradient, c.biasType, 2, longest, 1, r.batches, 1)
	if p.Gradient && p.BiasSrc != "D" {
		g.bias = b.tensor(c.biasType, 2, longest, 1, 1, 1)
	}
	g.scaleA = optional(p.UseScaleAB != "", p.ComputeDataType, 2, scales, 1, 1, 0)
	g.scaleB = optional(p.UseScaleAB != "", p.ComputeDataType, 2, scales, 1, 1, 0)
	g.scaleC = optional(p.UseScaleCD, p.ComputeDataType, 2, 1, 1, 1, 0)
	g.alphaVector = optional(p.UseScaleAlphaVec != 0, p.ComputeDataType, 3, longest, 1, 1, 0)
	if g.scaleD = optional(p.UseScaleCD, p.ComputeDataType, 0, 1, 1, 1, 0); g.scaleD != nil {
		g.scaleD.want[0] = format(p.DestDataType).Max / 4 // so that some results saturate
		b.send(g.scaleD)
	}
	if p.DestDataType == bf8 {
		g.workspace.want[0] = math.Inf(-1)
		b.send(g.workspace)
	}
	if r.bare {
		g.beta = 0
		for i := range g.c.want {
			g.c.want[i] = math.NaN()
		}
		b.send(g.c)
	}
	return g
}

func (b *bench) pack(args *packer, g *gemm) {
	p := g.p
	hasBias := p.UseBias != 0 && (!p.Gradient || p.BiasSrc != "D")
	if p.UseE {
		b.batched(args, p, g.e)
	}
	b.batched(args, p, g.d)
	args.pointers(g.workspace)
	b.batched(args, p, g.c)
	if hasBias {
		b.batched(args, p, g.bias)
	}
	g.packScales(args)
	args.number(format(p.ComputeDataType), g.alpha, g.beta)
	if p.HasActivation() {
		args.number(format(p.ActivationComputeDataType), g.first, g.second)
		args.words(activationNumber(g.activation))
	}
	if p.UseE {
		args.strides(g.e)
	}
	args.strides(g.d)
	args.words(g.m, g.m*g.n)
	args.strides(g.c)
	if hasBias {
		args.words(g.biasStride())
	}
	args.words(g.m, g.n, g.batches, g.slices)
	if p.UseScaleAlphaVec != 0 || hasBias && p.UseBias == 3 {
		args.words(g.factorDim)
	}
}

func (g *gemm) packScales(args *packer) {
	if g.p.UseScaleAB != "" {
		args.pointers(g.scaleA, g.scaleB)
	}
	if g.p.UseScaleCD {
		args.pointers(g.scaleC, g.scaleD)
	}
	if g.p.UseScaleAlphaVec != 0 {
		args.pointers(g.alphaVector)
	}
}

func (g *gemm) biasStride() int {
	if g.bias == nil {
		return 0
	}
	return g.bias.stride
}

// along picks the index of a vector that is laid over D as UseBias or UseScaleAlphaVec says.
func (g *gemm) along(option, i, j int) int {
	if option == 2 || option == 3 && g.factorDim == 1 {
		return j
	}
	return i
}

// each calls f for every element of D, with its place in the workspace's first slice.
func (g *gemm) each(f func(i, j, batch, place int)) {
	for place := range g.m * g.n * g.batches {
		f(place%g.m, place/g.m%g.n, place/g.m/g.n, place)
	}
}

// tolerance bounds the rounding error of sums and products of this test's values, which stay below about 200.
func (g *gemm) tolerance() float64 { return 400 * format(g.p.ComputeDataType).Unit() }

func (g *gemm) sum(first, stride int) (sum float64) {
	for slice := range g.slices {
		sum += g.workspace.want[first+slice*stride]
	}
	return sum
}

func (g *gemm) reference() {
	p, elements := g.p, g.m*g.n*g.batches
	g.each(func(i, j, batch, place int) {
		row, column := 0, 0
		if p.UseScaleAB == logic.ScaleVector {
			row, column = i, j
		}
		x := g.alpha * g.scaleA.at(row, 0, 0, 1) * g.scaleB.at(column, 0, 0, 1) * g.sum(place, elements)
		x *= g.alphaVector.at(g.along(p.UseScaleAlphaVec, i, j), 0, 0, 1)
		if g.beta != 0 {
			x += g.beta * g.scaleC.at(0, 0, 0, 1) * g.c.at(i, j, batch, 0)
		}
		if !p.Gradient {
			x += g.bias.at(g.along(p.UseBias, i, j), 0, batch, 0)
			g.e.expect(i, j, batch, x, g.tolerance())
			x = activate(g.activation, x, g.first, g.second)
		} else if g.activation == abi.Dgelu && g.e != nil {
			e, step := g.e.at(i, j, batch, 0), 1e-5
			x *= (gelu(e+step) - gelu(e-step)) / (2 * step)
		}
		scale := g.scaleD.at(0, 0, 0, 1)
		g.d.expect(i, j, batch, x*scale, g.tolerance()*scale)
		if p.Gradient && p.BiasSrc == "D" {
			g.workspace.expect(place, 0, 0, x*scale, g.tolerance()*scale)
		}
	})
	if length := map[string]int{"A": g.m, "B": g.n}[p.BiasSrc]; p.Gradient {
		for i := range length {
			g.bias.expect(i, 0, 0, g.sum(elements*g.slices+i, length), g.tolerance())
		}
	}
}

func gelu(x float64) float64 {
	return 0.5 * x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*x*(1+0.044715*x*x)))
}

func activate(activation abi.Activation, x, p, q float64) float64 {
	choose := func(condition bool, yes, no float64) float64 {
		if condition {
			return yes
		}
		return no
	}
	return [...]float64{
		0: x, 1: math.Abs(x), 2: choose(x > p, min(x, q), 0), 3: gelu(x), 4: choose(x > 0, x, p*x), 5: max(x, 0),
		6: 1 / (1 + math.Exp(-x)), 7: q * math.Tanh(p*x), 9: p * gelu(x), 10: x / (1 + math.Exp(-x)),
		11: x / (1 + math.Exp(-p*x)), 12: max(p, min(x, q)),
	}[activationNumber(activation)]
}

// activationNumber is the host's, as observed in its launches.
func activationNumber(a abi.Activation) int {
	return slices.Index(strings.Fields("None Abs Clippedrelu Gelu Leakyrelu Relu Sigmoid Tanh Dgelu Geluscaling Silu Swish Clamp"), string(a))
}
