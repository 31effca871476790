package hipblaslt_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/hipblaslt"
	"rules_rocm/tests/internal/kerneltest"
)

// smallWork admits a GEMM of 129 in each size, and a group of seven.
const smallWork = 20e6

func selectCases(t *testing.T, host hipblaslt.Host, selection hipblaslt.Selection) []hipblaslt.Group {
	t.Helper()
	suite := ""
	if !host.Install.HasTestData {
		suite = testenv.Data(t, "conformance/matmul_gtest.yaml")
	}
	groups, err := host.Install.Select(suite, host.Options.Target, selection)
	testenv.Must(t, err)
	return groups
}

// conform fails the test unless exactly want cases run and pass.
func conform(t *testing.T, host hipblaslt.Host, groups []hipblaslt.Group, want int) {
	t.Helper()
	passed := 0
	for _, g := range groups {
		if len(g.Cases) == 0 {
			continue
		}
		result, err := host.Test(g)
		if err != nil {
			t.Errorf("%s: %v", g.Name, err)
		}
		passed += result.Passed
	}
	if passed != want {
		t.Errorf("%d cases passed, want %d", passed, want)
	}
}

func TestQuickCasesAreCounted(t *testing.T) {
	for target, want := range map[string]int{"gfx942": 1212, "gfx90a": 1203, "gfx950": 1203} {
		got := 0
		for _, g := range selectCases(t, simulated(t, "7.1.1", target, ""), hipblaslt.Selection{Category: "quick"}) {
			got += len(g.Cases)
		}
		if got != want {
			t.Errorf("%s has %d quick cases, want %d", target, got, want)
		}
	}
}

// The simulator must raise no finding on code that is known to be right.
func TestAMDsKernelsPass(t *testing.T) {
	onEachRelease(t, func(t *testing.T, version string) {
		host := anyDevice(t, version, "gfx90a", installed(t, version).ShippedLibrary())
		selection := hipblaslt.Selection{Groups: []string{"matmul_one", "matmul_small"}, Sample: 10, Seed: 1}
		conform(t, host, selectCases(t, host, selection), 20)
	})
}

// AMD's kernels for RDNA 3 and 4 raise only the findings that have been traced.
func TestAMDsRDNAKernelsPass(t *testing.T) {
	for _, test := range []struct {
		version, target, group string
		causes                 int
	}{
		{"7.1.1", "gfx1100", "matmul_small", 2},
		{"7.1.1", "gfx1201", "matmul_small", 2},
		// Some of these load their operands transposed.
		{"7.2.4", "gfx1201", "matmul_f8_bf8_dst_fp32_gfx12", 2},
	} {
		t.Run(test.target+"/"+test.group, func(t *testing.T) {
			const sample = 20
			host := simulated(t, test.version, test.target, "")
			result, err := host.Test(selectCases(t, host, hipblaslt.Selection{Groups: []string{test.group}, Sample: sample, Seed: 1})[0])
			if err != nil || result.Passed != sample || len(result.KnownFaults) != test.causes {
				t.Errorf("%d cases passed, with the known faults %v and error %v", result.Passed, result.KnownFaults, err)
			}
		})
	}
	t.Run("the faults fail any other library", func(t *testing.T) {
		alias := filepath.Join(t.TempDir(), "library")
		testenv.Must(t, os.Symlink(installed(t, "7.1.1").ShippedLibrary(), alias))
		host := simulated(t, "7.1.1", "gfx1100", alias)
		_, err := host.Test(selectCases(t, host, hipblaslt.Selection{Groups: []string{"matmul_one"}, Sample: 1, Seed: 1})[0])
		if !errors.As(err, new(simulator.Findings)) {
			t.Errorf("got %v, want findings", err)
		}
	})
}

func TestQuickCasesPass(t *testing.T) {
	for _, test := range []struct {
		target       string
		sample, want int
	}{{"gfx942", 20, 104}, {"gfx90a", 5, 26}, {"gfx950", 5, 26}, {"gfx1100", 3, 16}, {"gfx1151", 1, 6}, {"gfx1201", 3, 16}} {
		t.Run(test.target, func(t *testing.T) {
			host := anyDevice(t, "7.1.1", test.target, testenv.Built(t, strings.ToUpper(test.target)))
			selection := hipblaslt.Selection{Category: "quick", MaxWork: 512 * 512 * 512, Sample: test.sample, Seed: 1}
			conform(t, host, selectCases(t, host, selection), test.want)
		})
	}
}

// The quick cases are only plain floats. The other groups have the epilogues, the other types, grouped
// GEMM and look-up by index.
func TestEveryGroupPasses(t *testing.T) {
	for version, test := range map[string]struct{ sample, want int }{"7.1.1": {2, 104}, "7.2.4": {1, 106}} {
		t.Run(version, func(t *testing.T) {
			host := anyDevice(t, version, "gfx942", testenv.Built(t, "GFX942"))
			selection := hipblaslt.Selection{Without: hipblaslt.Features(), MaxWork: smallWork, Sample: test.sample, Seed: 1}
			conform(t, host, selectCases(t, host, selection), test.want)
		})
	}
}

func TestGenericLibraryServesItsMembers(t *testing.T) {
	for _, target := range []string{"gfx1100", "gfx1151"} {
		host := anyDevice(t, "7.2.4", target, testenv.Built(t, "GFX11_GENERIC"))
		conform(t, host, selectCases(t, host, hipblaslt.Selection{Groups: []string{"matmul_small", "matmul_bias_relu"}, MaxWork: smallWork, Sample: 3, Seed: 1}), 6)
	}
}

func TestSwizzledCasesPass(t *testing.T) {
	host := anyDevice(t, "7.2.4", "gfx942", testenv.Built(t, "GFX942"))
	conform(t, host, selectCases(t, host, hipblaslt.Selection{Groups: []string{"*swizzle*"}, Sample: 4, Seed: 1}), 16)
}

func TestOCPCasesPass(t *testing.T) {
	for _, target := range []string{"gfx950", "gfx1201"} {
		host := anyDevice(t, "7.1.1", target, testenv.Built(t, strings.ToUpper(target)))
		selection := hipblaslt.Selection{Sample: 10, Seed: 1, Include: []string{testenv.Data(t, "conformance")}}
		groups, err := host.Install.Select("testdata/ocp_fp8.yaml", target, selection)
		testenv.Must(t, err)
		conform(t, host, groups, 20)
	}
}

func TestBrokenLibraryFails(t *testing.T) {
	for _, test := range []struct {
		name    string
		opcodes map[uint16]uint16
		// rule is the simulator's finding, and message hipblaslt-test's own.
		rule, message string
	}{
		{name: "bf16 for f16 MFMA", opcodes: map[uint16]uint16{0xd3cc: 0xd3e0, 0xd3cd: 0xd3e1}, message: "hGPU"},
		{name: "s_nop for s_waitcnt", opcodes: map[uint16]uint16{0xbf8c: 0xbf80}, rule: "missing-wait"},
	} {
		t.Run(test.name, func(t *testing.T) {
			host := simulated(t, "7.1.1", "gfx942", kerneltest.WithOpcodes(t, testenv.Built(t, "GFX942"), test.opcodes))
			selection := hipblaslt.Selection{Groups: []string{"matmul_8"}, Numbers: []int{0}}
			result, err := host.Test(selectCases(t, host, selection)[0])
			var findings simulator.Findings
			rule := ""
			if errors.As(err, &findings) {
				rule = findings[0].Rule
			}
			if err == nil || len(result.Failed) != 1 || rule != test.rule || !strings.Contains(result.Failed[0].Message, test.message) {
				t.Errorf("%d cases passed, with error %v", result.Passed, err)
			}
		})
	}
}
