package machine

import (
	"cmp"
	"slices"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

// dual decodes two vector instructions that issue as one. Both read their sources before either writes.
func (d *decoder) dual(firstText, secondText string) func(*wave) {
	first := d.halfOfDual(firstText)
	firstReads := len(d.Reads)
	second := d.halfOfDual(secondText)
	if first == nil || second == nil {
		return nil
	}
	dst := d.Writes[0]
	if !slices.ContainsFunc(d.Reads[firstReads:], dst.Overlaps) {
		return func(w *wave) { first(w); second(w) }
	}
	return func(w *wave) {
		register := w.vector(dst.First)
		old := *register
		first(w)
		result := *register
		*register = old
		second(w)
		*register = result
	}
}

func (d *decoder) halfOfDual(text string) func(*wave) {
	syntax := isa.Parse(strings.Replace(text, "v_dual_", "v_", 1))
	if d.Syntax, d.name = syntax, olderName(syntax.Name); d.name == "v_cndmask_b32" {
		d.Operands = append(d.Operands, isa.Operand{Kind: isa.Register, Span: d.laneMask(isa.VCC)})
	}
	run := d.vector()
	if len(d.Operands) > 0 {
		d.refuse(errUnknown)
	}
	d.err = cmp.Or(d.err, d.Leftover())
	return run
}
