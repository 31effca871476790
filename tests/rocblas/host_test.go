// Package rocblas_test has stock rocBLAS judge libraries.
package rocblas_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/simulator/stock"
	"rules_rocm/tests/internal/kerneltest"
)

// smallWork admits a case of every problem type.
const smallWork = 2e6

// simulated returns rocBLAS on the simulator. An empty library means AMD's own.
func simulated(t *testing.T, target, library string) rocblas.Host {
	t.Helper()
	install, err := rocblas.Release72.Open(testenv.RocBLAS(t))
	testenv.Must(t, err)
	plain, err := hipruntime.New(testenv.LLVM(t), t.TempDir())
	testenv.Must(t, err)
	runtime, err := install.Runtime(plain, t.TempDir())
	testenv.Must(t, err)
	if library == "" {
		library = install.ShippedLibrary()
	}
	return rocblas.Host{Install: install, Library: library, Runtime: runtime, LLVM: plain.LLVM(), Options: hipruntime.Options{Target: target, Seed: 1}}
}

func selectCases(t *testing.T, host rocblas.Host, selection rocblas.Selection) []stock.Group {
	t.Helper()
	selection.Seed = 1
	groups, err := host.Install.Select(selection)
	testenv.Must(t, err)
	return groups
}

// conform fails the test unless exactly want cases run and pass. It returns the sum of their results.
func conform(t *testing.T, host rocblas.Host, selection rocblas.Selection, want int) rocblas.Result {
	t.Helper()
	sum := rocblas.Result{Covered: map[rocblas.Problem]bool{}}
	for _, g := range selectCases(t, host, selection) {
		result, err := host.Test(g)
		if err != nil {
			t.Errorf("%s: %v", g.Name, err)
		}
		sum.Passed += result.Passed
		sum.Reached += result.Reached
		maps.Copy(sum.Covered, result.Covered)
	}
	if sum.Passed != want {
		t.Errorf("%d cases passed, want %d", sum.Passed, want)
	}
	return sum
}

// bench runs one GEMM of small integers, and fails the test unless the result is exact.
func bench(t *testing.T, host rocblas.Host, arguments string) {
	t.Helper()
	cmd := host.Command(host.Install.BenchProgram(), strings.Fields(arguments+" -v 1 --initialization rand_int -i 1 -j 0")...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	err := host.Run(cmd)
	// It exits with 0 whatever the result, which is the last column of its last line.
	_, row, _ := strings.Cut(output.String(), "norm_error_1")
	if err != nil || !strings.HasSuffix(strings.TrimSpace(row), ",0") {
		t.Errorf("rocblas-bench %s: %v\n%s", arguments, err, &output)
	}
}

func createLibrary(t *testing.T, logic ...string) string {
	t.Helper()
	return createWith(t, []string{"--architecture=gfx942"}, logic...)
}

func createWith(t *testing.T, flags []string, logic ...string) string {
	t.Helper()
	in, out := t.TempDir(), t.TempDir()
	for i, text := range logic {
		testenv.Must(t, os.WriteFile(filepath.Join(in, fmt.Sprint(i, ".yaml")), []byte(text), 0o644))
	}
	kerneltest.Kernelgen(t, append([]string{"create-library", in, out, "HIP", "--host=rocblas"}, flags...)...)
	return filepath.Join(out, "library")
}
