package rocblas_test

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/rocblas"
)

// The simulator must raise no finding on these. AMD's f64 and complex kernels have some, which docs/rocblas.md explains.
func TestAMDsKernelsPass(t *testing.T) {
	types := []string{"S", "HHS", "BBS", "I8II"}
	selection := rocblas.Selection{Functions: []string{"gemm_ex"}, Types: types, MaxWork: smallWork, Sample: 16}
	if sum := conform(t, simulated(t, "gfx942", ""), selection, 16); len(sum.Covered) != 16 {
		t.Errorf("only these problem types were covered: %v", sum.Covered)
	}
}

// AMD's own records for gemm_strided_batched_ex would pass whatever the kernel does.
func TestEachFunctionComparesItsResult(t *testing.T) {
	host := simulated(t, "gfx942", "")
	host.Options.DryRun = true
	groups := selectCases(t, host, rocblas.Selection{Functions: []string{"gemm*"}, Types: []string{"S"}, MaxWork: smallWork, Sample: 1})
	if len(groups) != 6 {
		t.Fatalf("%d functions are selected, want 6", len(groups))
	}
	for _, g := range groups {
		if result, err := host.Test(g); err == nil || len(result.Failed) != 1 || result.Reached != 1 || len(result.Covered) != 0 {
			t.Errorf("%s, with kernels that do not run: %d cases passed, with error %v", g.Name, result.Passed, err)
		}
	}
}

func TestCasesThatLaunchNothingFail(t *testing.T) {
	host := simulated(t, "gfx942", "")
	g := selectCases(t, host, rocblas.Selection{Functions: []string{"gemm"}, Types: []string{"S"}, MaxWork: smallWork, Sample: 1})[0]
	// With alpha 0 and beta 1 there is nothing to do. Both are complex, and follow the record's four names.
	_, err := binary.Encode(g.Cases[0].Data[4*64:], binary.LittleEndian, [2]complex128{0, 1})
	testenv.Must(t, err)
	if result, err := host.Test(g); result.Passed != 1 || !errors.Is(err, rocblas.ErrNoLaunch) {
		t.Errorf("%d cases passed, with error %v", result.Passed, err)
	}
}

func TestUnknownNamesAreRefused(t *testing.T) {
	install := simulated(t, "gfx942", "").Install
	for want, selection := range map[string]rocblas.Selection{
		"no function is named gemv": {Functions: []string{"gemm", "gemv"}},
		`no types "F8"`:             {Types: []string{"F8"}},
	} {
		if _, err := install.Select(selection); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
}
