package simulator

import (
	"fmt"
	"strings"
)

// A Finding is one place where a kernel broke a hardware rule.
type Finding struct {
	Kernel string
	// Offset is the instruction's distance from the kernel's entry point, in bytes.
	Offset int64
	// Instruction is its disassembly.
	Instruction string
	// Rule is one of missing-wait, wait-states, hardware-bug, lds-race, uninitialized,
	// out-of-bounds, descriptor, visibility, whole-wave and deadlock.
	Rule   string
	Detail string
}

func (f Finding) String() string {
	return fmt.Sprintf("%s%+#x: %s: %s: %s", f.Kernel, f.Offset, f.Instruction, f.Rule, f.Detail)
}

// Findings is the error of a launch that broke hardware rules. It holds one finding for each
// instruction and rule, in the order met.
type Findings []Finding

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}
