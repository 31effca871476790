package logic

import (
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// Places after the performance metric in classic Tensile's list. The first and the last hold their own names, or null.
const (
	altImplItem      = 11
	distanceItem     = 12
	altImplRoundItem = 13
)

// isClassicList tells the dialect of the positional layout. Only TensileLite has a library type as its twelfth item.
func isClassicList(items []*yaml.Node) bool {
	return !hasAnyKey(items[problemTypeItem], tensileLiteKeys) &&
		(len(items) <= altImplItem || yamldoc.IsNull(items[altImplItem]) || items[altImplItem].Value == "Fp16AltImpl")
}

// classicList reads the end of a classic list, and rearranges it as TensileLite's.
func (r *reader) classicList(items []*yaml.Node) []*yaml.Node {
	r.file.Classic = true
	if len(items) > altImplRoundItem+1 {
		r.Errorf(items[altImplRoundItem+1], "the file's list has %d items, and a classic logic file has at most %d", len(items), altImplRoundItem+1)
	}
	padded := slices.Concat(items, make([]*yaml.Node, altImplRoundItem))
	for _, n := range []*yaml.Node{padded[altImplItem], padded[altImplRoundItem]} {
		if !yamldoc.IsOff(n) {
			r.Errorf(n, "%s is not supported (f16 computed as bf16)", spelling(n))
		}
	}
	return append(padded[:kindItem], padded[distanceItem])
}

// classicDefaults are those of a solution's keys that differ from TensileLite's.
var classicDefaults = [][2]string{
	{"GlobalSplitUAlgorithm", SingleBuffer}, {"TransposeLDS", "0"}, {"ClusterLocalRead", "false"}, {"ScheduleIterAlg", "1"},
}

func (r *reader) setClassicDefaults(d *solutionDraft) {
	for _, pair := range classicDefaults {
		r.assign(solutionSchema().byKey[pair[0]], d, literal(pair[1]))
	}
}

// settleClassicProblem refuses what a manifest has no parameter for.
func (r *reader) settleClassicProblem(d *problemDraft, fields yamldoc.Fields) {
	d.SupportUserArgs = false
	if d.ComputeDataType == Half { // the kernels sum halves in f32, which is no less exact
		d.ComputeDataType, d.ActivationComputeDataType, d.DataTypeAmaxD = Float, Float, Float
	}
	for _, name := range []string{"UseScaleCD", "UseE", "Gradient", "OutputAmaxD", "StochasticRounding"} {
		if n := fields.Get(name); !yamldoc.IsOff(n) {
			r.Errorf(n, "%s is not supported in classic logic", name)
		}
	}
	if n := fields.Get("Fp32toFp8SWClip"); d.DestDataType.IsFloat8() && !yamldoc.IsNull(n) && yamldoc.IsOff(n) {
		r.Errorf(n, "Fp32toFp8SWClip: false is not supported (an 8-bit result always saturates)")
	}
}

func (d *solutionDraft) settleClassicSolution(p *ProblemType) *fault {
	switch {
	case d.GlobalSplitU == Auto:
		return faultf("GlobalSplitU", "GlobalSplitU: -1 is not supported in classic logic: give the number of splits")
	case d.GlobalSplitUAlgorithm == MultipleBufferSingleKernel:
		return faultf("GlobalSplitUAlgorithm", "GlobalSplitUAlgorithm: %s is not supported in classic logic", d.GlobalSplitUAlgorithm)
	case d.GlobalSplitU == 1: // nothing can split K later, so the algorithm must not tell kernels apart
		d.GlobalSplitUAlgorithm = MultipleBuffer
	case d.GlobalSplitUAlgorithm == SingleBuffer && p.DestDataType == p.ComputeDataType: // Tensile adds into D itself
		d.GlobalSplitUAlgorithm, d.NotFollowed = MultipleBuffer, []string{"GlobalSplitUAlgorithm"}
	}
	if d.given["DirectToLds"] == nil { // later releases have only the operands' keys
		d.DirectToLds = map[[2]bool]int{{true, true}: 1, {true, false}: 2, {false, true}: 3}[[2]bool{d.DirectToLdsA, d.DirectToLdsB}]
	}
	return nil
}
