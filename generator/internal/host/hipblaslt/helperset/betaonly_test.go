package helperset_test

import (
	"fmt"
	"slices"
	"testing"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/logic"
)

func TestBetaOnly(t *testing.T) {
	cases := []struct {
		conversionCase
		mode abi.Accumulation
	}{
		{conversionCase{"Cijk_H_GA", problem(h, h, options{UseBias: 1, UseScaleAlphaVec: 1}), h}, abi.AccumulateSingleBuffer},
		{conversionCase{"Cijk_I8_GB_GA", pointerArrays(problem(i8, i8, options{ComputeDataType: i32})), f32}, abi.AccumulateSingleBuffer},
		{conversionCase{"Cijk_D", problem(f64, f64, options{ComputeDataType: f64}), f32}, abi.AccumulateInD},
		{conversionCase{"Cijk_S_GB_BiasS", pointerArrays(problem(f32, f32, options{UseBias: 1})), f32}, abi.AccumulateInD},
		{conversionCase{"Cijk_S_BiasH_FDMN", problem(h, f32, options{UseBias: 3, BiasDataTypeList: types(h), UseScaleAlphaVec: 3,
			UseScaleAB: logic.ScaleScalar}), h}, abi.AccumulateInD},
	}
	var helpers []*helper.Kernel
	for _, c := range cases {
		all := needed(&c.problem, unsplit, c.mode)
		helpers = append(helpers, slices.DeleteFunc(all, func(h *helper.Kernel) bool { return h.Name != c.name })...)
	}
	module := build(t, helpers)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, module)
			for _, r := range []request{{m: 37, n: 5, batches: 3}, {m: 4, n: 70, batches: 1, factorDim: 1}, {m: 9, n: 2, batches: 2, bare: true}} {
				b.scaleC(c.name, b.newGemm(c.conversionCase, r), c.mode == abi.AccumulateInD)
			}
		})
	}
}

func (b *bench) scaleC(symbol string, g *gemm, inD bool) {
	var args packer
	p, out := g.p, g.d
	hasBias := inD && p.UseBias != 0
	if inD {
		b.batched(&args, p, out)
	} else {
		out, g.bias = b.tensor(p.ComputeDataType, 9, g.m, g.n, g.batches, 0), nil
		args.pointers(out)
	}
	b.batched(&args, p, g.c)
	if hasBias {
		b.batched(&args, p, g.bias)
	}
	if inD {
		g.packScales(&args)
	}
	args.strides(out, g.c)
	if hasBias {
		args.words(g.biasStride())
	}
	if hasBias && p.UseBias == 3 {
		args.words(g.factorDim)
	}
	args.words(g.m, g.n, g.batches)
	args.number(format(p.ComputeDataType), g.beta)
	b.launch(symbol, (g.m*g.n*g.batches+255)/256, 256, args)
	g.each(func(i, j, batch, _ int) {
		x := g.bias.at(g.along(p.UseBias, i, j), 0, batch, 0)
		if g.beta != 0 {
			x += g.beta * g.c.at(i, j, batch, 0)
		}
		out.expect(i, j, batch, x, g.tolerance())
	})
	b.verify(fmt.Sprintf("%+v", g.request), out)
}
