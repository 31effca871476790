// Package rocblas_test has stock rocBLAS judge libraries.
package rocblas_test

import (
	"maps"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
	"rules_rocm/simulator/stock"
)

// smallWork admits a case of every problem type.
const smallWork = 2e6

// simulated returns rocBLAS on the simulator. An empty library means AMD's own.
func simulated(t *testing.T, target, library string) rocblas.Host {
	t.Helper()
	install, err := rocblas.Open(testenv.RocBLAS(t))
	testenv.Must(t, err)
	plain, err := hipruntime.New(testenv.LLVM(t), t.TempDir())
	testenv.Must(t, err)
	runtime, err := install.Runtime(plain, t.TempDir())
	testenv.Must(t, err)
	if library == "" {
		library = install.ShippedLibrary()
	}
	return rocblas.Host{Install: install, Library: library, Runtime: runtime, Options: hipruntime.Options{Target: target, Seed: 1}}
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
