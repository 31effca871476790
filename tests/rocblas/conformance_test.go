package rocblas_test

import (
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/tests/internal/kerneltest"
)

func TestEveryProblemTypePasses(t *testing.T) {
	passEveryProblemType(t, "gfx942", testenv.Built(t, "ROCBLAS_GFX942"))
}

func passEveryProblemType(t *testing.T, target, library string) {
	t.Helper()
	problems := rocblas.Problems(nil)
	selection := rocblas.Selection{
		Functions: []string{"gemm_ex", "gemm_batched_ex"}, MaxWork: smallWork, Sample: len(problems),
	}
	sum := conform(t, simulated(t, target, library), selection, 2*len(problems))
	for _, p := range problems {
		if !sum.Covered[p] {
			t.Errorf("no case of %v launched a kernel and passed", p)
		}
	}
}

func TestOtherGEMMFunctionsPass(t *testing.T) {
	selection := rocblas.Selection{
		Functions: []string{"gemm", "gemm_batched", "gemm_strided_batched*"}, MaxWork: smallWork, Sample: 12,
	}
	conform(t, simulated(t, "gfx942", testenv.Built(t, "ROCBLAS_GFX942")), selection, 48)
}

func TestFunctionsBuiltOnGEMMPass(t *testing.T) {
	selection := rocblas.Selection{Functions: []string{"trsm", "trmm", "syrk", "symm"}, MaxWork: 20e6, Sample: 4}
	if sum := conform(t, simulated(t, "gfx942", testenv.Built(t, "ROCBLAS_GFX942")), selection, 16); sum.Reached == 0 {
		t.Error(rocblas.ErrNoLaunch)
	}
}

func TestOtherTargetsPass(t *testing.T) {
	for _, target := range []string{"gfx90a", "gfx1030", "gfx1100"} {
		t.Run(target, func(t *testing.T) {
			selection := rocblas.Selection{Functions: []string{"gemm_ex", "gemm_batched_ex"}, MaxWork: smallWork, Sample: 16}
			conform(t, simulated(t, target, testenv.Built(t, "ROCBLAS_"+strings.ToUpper(target))), selection, 32)
		})
	}
}

// The kernels break no rule of the simulator, so only the client can see that they are wrong.
func TestBrokenLibraryFailsInEachFunction(t *testing.T) {
	const f16, bf16 = 0xd3cd, 0xd3e1 // the 16x16x16 MFMAs
	host := simulated(t, "gfx942", kerneltest.WithOpcodes(t, testenv.Built(t, "ROCBLAS_GFX942"), map[uint16]uint16{f16: bf16}))
	groups := selectCases(t, host, rocblas.Selection{Functions: []string{"gemm*"}, Types: []string{"H"}, MaxWork: smallWork, Sample: 2})
	if len(groups) != 6 {
		t.Fatalf("%d functions are selected, want 6", len(groups))
	}
	for _, g := range groups {
		result, err := host.Test(g)
		if err == nil || len(result.Failed) != 2 || len(result.Covered) != 0 || !strings.Contains(result.Failed[0].Message, "hGPU") {
			t.Errorf("%s: %d cases passed, with error %v", g.Name, result.Passed, err)
		}
	}
}
