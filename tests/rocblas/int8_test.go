package rocblas_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/tests/internal/kerneltest"
)

const int8Logic = `ArchitectureName: %s
LibraryType: FreeSize
ProblemType: {DataType: I8, DestDataType: I, ComputeDataType: I, TransposeA: [false, true], TransposeB: [false, true]}
Solutions: [{WorkGroup: [8, 8, 1], ThreadTile: [2, 2], DepthU: 16, GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1, LocalDotLayout: %d}]`

func TestInt8WithoutMatrixCoresIsExact(t *testing.T) {
	product := regexp.MustCompile(`v_dot4|v_mad_i32_i24|v_mfma`)
	for _, test := range []struct {
		target      string
		layout      int
		instruction string
	}{{"gfx1030", 4, "v_dot4"}, {"gfx1030", 1, "v_mad_i32_i24"}, {"gfx942", 4, "v_dot4"}, {"gfx942", 1, "v_mad_i32_i24"}} {
		t.Run(test.instruction+" on "+test.target, func(t *testing.T) {
			library := createWith(t, nil, fmt.Sprintf(int8Logic, test.target, test.layout))
			code, err := exec.Command(filepath.Join(testenv.LLVM(t), "bin", "llvm-objdump"), "-d", kerneltest.Open(t, library)[0].CodeObject).Output()
			testenv.Must(t, err)
			if got := string(product.Find(code)); got != test.instruction {
				t.Errorf("the kernels multiply with %q", got)
			}
			selection := rocblas.Selection{Functions: []string{"gemm_ex"}, Types: []string{"I8II"}, MaxWork: smallWork, Sample: 8}
			if sum := conform(t, simulated(t, test.target, library), selection, 8); len(sum.Covered) != 4 {
				t.Errorf("only these problem types were covered: %v", sum.Covered)
			}
			passCheck(t, test.target, library, 4) // Its inputs have every code, and AMD's only small ones.
		})
	}
}
