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
	return ""
}
