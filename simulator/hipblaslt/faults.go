package hipblaslt

import (
	"strings"

	"rules_rocm/simulator"
)

// A fault is a finding in AMD's own kernels that has been traced to its cause.
type fault struct {
	// kernel starts the kernel's name, and detail is part of the finding's.
	kernel, rule, detail string
	cause                string
}

// extOpFaults are those of kernels that run whatever the library.
var extOpFaults = []fault{
	// Its reduction across waves has one barrier a round, so wave 1 can write a slot for the next round while wave 0 has yet to read it.
	{"AMax_Ti_", "lds-race", "", "AMax reduces across waves with one barrier a round"},
}

// shippedFaults are those of the library that Debian ships. Its generator writes assembly, and lacks workarounds that LLVM has.
var shippedFaults = []fault{
	{"Cijk_", "hardware-bug", "user and system scalar registers", "the descriptor enables fewer than 16 scalar registers"},
	{"Cijk_", "wait-states", "reading a transcendental result needs va_vdst(0)", "no wait follows a transcendental instruction"},
	{"Cijk_", "wait-states", "after the vector unit had read its pair", "no s_wait_alu follows a write to a scalar register that the vector unit has read"},
	// On gfx12 the kernel then takes its id from ttmp9 and ttmp7, and drops what it computed.
	{"Cijk_", "uninitialized", "reaches the choice of active lanes", "the prologue divides s2, where gfx12 passes no workgroup id"},
}

// countKnown returns a test for the faults, which counts each match under its cause.
func countKnown(faults []fault, counts map[string]int) func(simulator.Finding) bool {
	return func(f simulator.Finding) bool {
		for _, known := range faults {
			if f.Rule == known.rule && strings.HasPrefix(f.Kernel, known.kernel) && strings.Contains(f.Detail, known.detail) {
				counts[known.cause]++
				return true
			}
		}
		return false
	}
}
