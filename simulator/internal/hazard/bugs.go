package hazard

import (
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

// CheckBugs returns why the target gets an instruction wrong wherever it stands, or "".
// vectorRegisters is how many the kernel has, without the accumulation registers.
func CheckBugs(t *isa.Target, in *isa.Inst, vectorRegisters int) string {
	const granule = 8
	if amount := in.ShiftAmount.First; t.Bugs&isa.Shift64ByLastRegister != 0 && amount.IsVector() {
		if end := int(amount-isa.V0) + 1; end%granule == 0 && end >= vectorRegisters {
			return fmt.Sprintf("%s takes the wrong amount for a 64-bit shift from %v, the kernel's last vector register", t.Name, amount)
		}
	}
	if t.Bugs&isa.PlainFloat8Widening != 0 && in.Is(isa.WidensFloat8Plainly) {
		return t.Name + " converts an 8-bit float reliably only in the SDWA form"
	}
	if t.Bugs&isa.OverlappingWideMultiplyAdd != 0 && in.Is(isa.WideMultiplyAdd) && overlapsSources(in) {
		return t.Name + " may feed a 64-bit multiply-add its own result, so the destination must not overlap a source"
	}
	return ""
}

// overlapsSources leaves out the addend's high word. The compiler lets that overlap when it drops the result's.
func overlapsSources(in *isa.Inst) bool {
	sources := in.Reads
	if in.Accumulator.Count > 0 {
		sources = sources[:len(sources)-1]
	}
	return touches(sources, in.Writes[0])
}

// Spoiled returns a source register that the target may read wrongly, so that what depends on it is undefined.
func Spoiled(t *isa.Target, in *isa.Inst) (r isa.Reg, ok bool) {
	if t.Bugs&isa.OverlappingWideMultiplyAdd == 0 || !in.Is(isa.WideMultiplyAdd) || in.Accumulator.Count == 0 {
		return 0, false
	}
	r = in.Accumulator.End() - 1
	return r, in.Writes[0].Overlaps(isa.One(r))
}

// CheckStart returns why the target may start a kernel wrongly, or "". initialScalars is how many
// scalar registers its descriptor has the hardware set.
func CheckStart(t *isa.Target, initialScalars int) string {
	const least = 16
	if t.Bugs&isa.FewInitialScalars != 0 && initialScalars < least {
		return fmt.Sprintf("%s needs at least %d user and system scalar registers, and the descriptor enables %d", t.Name, least, initialScalars)
	}
	return ""
}
