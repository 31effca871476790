package classic

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
)

// checkFolder runs some cases of each of a folder's own kernels, as kernelcheck does. It returns their number and the cases that failed.
func checkFolder(t *testing.T, dir string, cases func(*gemmcheck.Kernel) []gemmcheck.Case) (kernels int, failures []gemmcheck.Result) {
	t.Helper()
	own, _, err := gemmcheck.OpenOwn(testenv.LLVM(t), dir, false)
	testenv.Must(t, err)
	for results := range gemmcheck.Sweep(own, cases, gemmcheck.Options{}) {
		kernels++
		failures = append(failures, slices.DeleteFunc(results, func(r gemmcheck.Result) bool { return r.Err == nil })...)
	}
	return kernels, failures
}

func quickCase(k *gemmcheck.Kernel) []gemmcheck.Case { return []gemmcheck.Case{k.QuickCase()} }

func TestCheckerRunsEveryClassicSolution(t *testing.T) {
	for _, arch := range []string{"gfx942", "gfx1030"} {
		dir, want := fixtures(t, arch), 0
		for _, path := range manifests(t, dir) {
			want += len(open(t, path, 1).Solutions)
		}
		kernels, failures := checkFolder(t, dir, (*gemmcheck.Kernel).Cases)
		if kernels != want {
			t.Errorf("%s: %d of %d solutions ran", arch, kernels, want)
		}
		for _, r := range failures {
			t.Errorf("%s: %v: %.500v", r.Kernel.Name, r.Case, r.Err)
		}
	}
}

func TestCheckerFailsAWrongClassicSolutionInAMixedLibrary(t *testing.T) {
	logic := logicFolder(t, fixture(t, "half.yaml"), logictest.File{Solutions: 1}.String())
	dir := build(t, logic, t.TempDir(), "--architecture=gfx942:xnack-;gfx942:xnack+")
	path := manifests(t, dir)[0]
	classic := len(open(t, path, 1).Solutions)
	if kernels, failures := checkFolder(t, dir, quickCase); kernels != 2*(classic+1) || len(failures) > 0 {
		t.Fatalf("%d kernels ran, want %d in each of two variants; failures: %v", kernels, classic+1, failures)
	}

	wrong := bytes.ReplaceAll(must(os.ReadFile(path))(t), []byte("choose(k == 0, 0, alpha)"), []byte("beta"))
	testenv.Must(t, os.WriteFile(path, wrong, 0o666))
	_, failures := checkFolder(t, dir, quickCase)
	if len(failures) != classic || !strings.Contains(failures[0].Err.Error(), "elements are wrong") {
		t.Errorf("with beta passed for alpha, %d of %d solutions fail: %v", len(failures), classic, failures)
	}
}
