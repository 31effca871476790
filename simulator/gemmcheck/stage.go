package gemmcheck

import (
	"fmt"
	"math/rand/v2"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// Stage serves package hostcheck, in which a real host makes the launches. It makes random operands for strided GEMMs of
// the solution's problem type, and returns their bytes by the addresses that it writes into gemms. A scale or bias is made if
// its address is not 0. Once the bytes are those that the call left, verify compares the results with the reference.
func Stage(target string, s *host.Solution, gemms []host.GEMM, seed uint64) (operands map[uint64][]byte, verify func() error, err error) {
	// Only its memory is used, which is the same for every target.
	device, err := simulator.NewDevice("gfx942", simulator.Options{})
	if err != nil {
		return nil, nil, err
	}
	m, rng := &memory{device: device}, rand.New(rand.NewPCG(seed, 1))
	kernel := Kernel{Name: s.KernelName, Target: target, solutions: []*host.Solution{s}}
	results := kernel.stage(m, &Case{solution: s}, gemms, rng)
	operands = map[uint64][]byte{}
	for _, t := range m.tensors {
		if len(t.regions) > 0 {
			operands[t.Addr] = t.regions[0]
		}
	}
	return operands, func() error { return m.verify(results) }, m.err
}

// stage makes the operands of each GEMM, and returns what its outputs must hold afterwards.
func (k *Kernel) stage(m *memory, c *Case, gemms []host.GEMM, rng *rand.Rand) (results []result) {
	for i := range gemms {
		name := ""
		if c.solution.Type.Grouped {
			name = fmt.Sprintf("GEMM %d's ", i)
		}
		results = append(results, newOperands(m, c, &gemms[i], name, rng).expect(k.rounding())...)
	}
	m.snapshot()
	return results
}
