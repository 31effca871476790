package numerics

import (
	"encoding/binary"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
)

// Offsets of the pointers among a GEMM kernel's arguments.
const (
	argumentD = 32
	argumentA = 48
	argumentB = 56
)

// A probe is a launch that has not happened yet, so that a test can change its data or its grid.
type probe struct {
	t        *testing.T
	device   *simulator.Device
	code     *simulator.Kernel
	dispatch simulator.Dispatch
}

// withProbe stops D = A B before its launch. The case's verdict is on data that use may replace, so it is dropped.
func withProbe(t *testing.T, k *gemmcheck.Kernel, m, n, depth int, use func(probe)) {
	withProbeOf(t, k, k.PlainCase(m, n, depth, 1, 1), gemmcheck.Options{}, use)
}

func withProbeOf(t *testing.T, k *gemmcheck.Kernel, c gemmcheck.Case, options gemmcheck.Options, use func(probe)) {
	module, err := k.Load()
	testenv.Must(t, err)
	used := false
	options.Launch = func(device *simulator.Device, code *simulator.Kernel, dispatch simulator.Dispatch) error {
		use(probe{t, device, code, dispatch})
		used = true
		return nil
	}
	result := k.Run(module, c, options)
	if !used {
		t.Fatalf("%s was not launched: %v", k.Name, result.Err)
	}
}

func (p probe) tensor(argument, bytes int) []byte {
	data, err := p.device.Bytes(binary.LittleEndian.Uint64(p.dispatch.Args[argument:]), bytes)
	testenv.Must(p.t, err)
	return data
}

func (p probe) launch() { testenv.Must(p.t, p.device.Launch(p.code, p.dispatch)) }
