package rocblas_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/rocblas"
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
	host := simulated(t, "gfx942", withBF16ForF16(t, testenv.Built(t, "ROCBLAS_GFX942")))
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

// withBF16ForF16 copies a library, and makes its matrix instructions read f16 as bf16.
func withBF16ForF16(t *testing.T, library string) string {
	t.Helper()
	const f16, bf16 = 0xd3cd, 0xd3e1 // The upper half of the first word of a 16x16x16 MFMA.
	patched := t.TempDir()
	files, err := os.ReadDir(library)
	testenv.Must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(library, file.Name()))
		testenv.Must(t, err)
		if filepath.Ext(file.Name()) == ".co" {
			object, err := elf.NewFile(bytes.NewReader(data))
			testenv.Must(t, err)
			text := object.Section(".text")
			for at := text.Offset + 2; at < text.Offset+text.Size; at += 4 {
				if binary.LittleEndian.Uint16(data[at:]) == f16 {
					binary.LittleEndian.PutUint16(data[at:], bf16)
				}
			}
		}
		testenv.Must(t, os.WriteFile(filepath.Join(patched, file.Name()), data, 0o644))
	}
	return patched
}
