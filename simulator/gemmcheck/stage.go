package gemmcheck

import (
	"fmt"
	"math/rand/v2"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// Stage serves package hostcheck, in which a real host makes the launches. It puts random operands for GEMMs of the
// solution's problem type on a device, and writes their addresses into gemms. A scale or bias is made if its address
// is not 0. After the call, verify compares the results with the reference.
func Stage(device *simulator.Device, target string, s *host.Solution, gemms []host.GEMM, seed uint64) (verify func() error, err error) {
	m, rng := &memory{device: device}, rand.New(rand.NewPCG(seed, 1))
	kernel := Kernel{Name: s.KernelName, Target: target, solutions: []*host.Solution{s}}
	var results []result
	for i := range gemms {
		name := ""
		if s.Type.Grouped {
			name = fmt.Sprintf("GEMM %d's ", i)
		}
		results = append(results, newOperands(m, &Case{solution: s}, &gemms[i], name, rng).expect(kernel.rounding())...)
	}
	m.snapshot()
	return func() error { return m.verify(results) }, m.err
}
