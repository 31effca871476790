package amdgpu

import (
	"fmt"

	"rules_rocm/generator/internal/element"
)

// bothSigned follows an integer product, whose factors are otherwise unsigned.
const bothSigned = " neg_lo:[1,1,0]"

func newWMMA(a, b element.Format, layout LaneLayout, passes int) *Matrix {
	m := &Matrix{A: a, B: b, Size: 16, Depth: 16, Blocks: 1, Passes: passes, Layout: layout}
	m.define(fmt.Sprintf("v_wmma_%s_16x16x16_%s", a.Widened(), a), vectors)
	switch {
	case a.IsInteger():
		m.op.spelling = spelling{"v_wmma_i32_16x16x16_iu8", bothSigned}
	case a.IsFloat8():
		m.op.name += "_" + b.String()
	}
	return m
}

// gfx11Matrices take the same whole rows from both halves of a wave. The halves hold the even and the odd rows of the result.
func gfx11Matrices() (all []*Matrix) {
	for _, in := range []element.Format{element.F16, element.BF16, element.I8} {
		all = append(all, newWMMA(in, in, LaneLayout{Lanes: 32, KGroups: 1, ResultRun: 1}, 8))
	}
	return all
}

// gfx12Matrices take half of K from each half of a wave, which holds eight adjacent rows of the result.
func gfx12Matrices() []*Matrix {
	layout := LaneLayout{Lanes: 32, KGroups: 2, ResultRun: 8}
	all := []*Matrix{newWMMA(element.F16, element.F16, layout, 4), newWMMA(element.BF16, element.BF16, layout, 4), newWMMA(element.I8, element.I8, layout, 2)}
	for _, pair := range pairsOf(element.FP8, element.BF8) {
		all = append(all, newWMMA(pair[0], pair[1], layout, 2))
	}
	return all
}
