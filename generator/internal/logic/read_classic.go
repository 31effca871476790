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
	r.file.Dialect = Classic
	if len(items) > altImplRoundItem+1 {
		r.Errorf(items[altImplRoundItem+1], "the file's list has %d items, and a classic logic file has at most %d", len(items), altImplRoundItem+1)
	}
	padded := slices.Concat(items, make([]*yaml.Node, altImplRoundItem))
	r.altImpl, r.altImplRound = !yamldoc.IsOff(padded[altImplItem]), !yamldoc.IsOff(padded[altImplRoundItem])
	return append(padded[:kindItem], padded[distanceItem])
}

// classicDefaults are those of a solution's keys that differ from TensileLite's.
var classicDefaults = [][2]string{
	{"GlobalSplitUAlgorithm", SingleBuffer}, {"TransposeLDS", "0"}, {"ClusterLocalRead", "false"},
}

func (r *reader) setClassicDefaults(d *solutionDraft) {
	for _, pair := range classicDefaults {
		r.assign(solutionSchema().byKey[pair[0]], d, literal(pair[1]))
	}
}

func (r *reader) settleClassicProblem(d *problemDraft, fields yamldoc.Fields) {
	d.SupportUserArgs = false
	if n := fields.Get("Fp32toFp8SWClip"); d.DestDataType.IsFloat8() && !yamldoc.IsNull(n) && yamldoc.IsOff(n) {
		r.refuse(&d.unsupported, n, "Fp32toFp8SWClip: false is not supported (an 8-bit result always saturates)")
	}
}

func (d *solutionDraft) settleClassicSolution() {
	if d.given["DirectToLds"] == nil { // later releases have only the operands' keys
		d.DirectToLds = map[[2]bool]int{{true, true}: 1, {true, false}: 2, {false, true}: 3}[[2]bool{d.DirectToLdsA, d.DirectToLdsB}]
	}
}
