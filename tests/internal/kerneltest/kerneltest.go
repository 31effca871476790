// Package kerneltest builds GEMM libraries for the tests that judge their kernels.
package kerneltest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
)

// Keys is a YAML mapping of logic parameters.
type Keys = map[string]any

// WriteLogic writes a gfx942 logic file with no size table.
func WriteLogic(tb testing.TB, path string, problem Keys, solutions ...Keys) {
	tb.Helper()
	WriteLogicFor(tb, "gfx942", path, problem, solutions...)
}

// WriteLogicFor is WriteLogic for any architecture.
func WriteLogicFor(tb testing.TB, arch, path string, problem Keys, solutions ...Keys) {
	tb.Helper()
	text, err := json.MarshalIndent(Keys{"ArchitectureName": arch, "LibraryType": "FreeSize", "ProblemType": problem, "Solutions": solutions}, "", " ")
	testenv.Must(tb, err)
	testenv.Must(tb, os.WriteFile(path, text, 0o666))
}

// Kernelgen runs the generator and returns what it printed.
func Kernelgen(tb testing.TB, args ...string) []byte {
	tb.Helper()
	var messages bytes.Buffer
	cmd := exec.Command(testenv.Built(tb, "KERNELGEN"), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "RULES_ROCM_LLVM="+testenv.LLVM(tb)), &messages
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("kernelgen %s: %v\n%s", strings.Join(args, " "), err, &messages)
	}
	return out
}

// Build makes a gfx942 library of a folder of logic, and returns its kernels.
func Build(tb testing.TB, logicDir string, flags ...string) []*gemmcheck.Kernel {
	tb.Helper()
	return BuildFor(tb, "gfx942", logicDir, flags...)
}

// BuildFor is Build for any architecture.
func BuildFor(tb testing.TB, arch, logicDir string, flags ...string) []*gemmcheck.Kernel {
	tb.Helper()
	out := tb.TempDir()
	Kernelgen(tb, append([]string{"create-library", logicDir, out, "HIP", "--architecture=" + arch}, flags...)...)
	return Open(tb, filepath.Join(out, "library"))
}

// Open returns the kernels of a library folder.
func Open(tb testing.TB, dir string) []*gemmcheck.Kernel {
	tb.Helper()
	kernels, err := gemmcheck.Open(testenv.LLVM(tb), dir)
	testenv.Must(tb, err)
	return kernels
}

// Shipped returns the kernels that AMD's generator made for one architecture of stock hipBLASLt.
func Shipped(tb testing.TB, arch string) []*gemmcheck.Kernel {
	tb.Helper()
	return openMatching(tb, filepath.Join(testenv.HipBLASLt(tb), "usr/lib/x86_64-linux-gnu/hipblaslt/library/*"+arch+"*"))
}

// ShippedWithRocBLAS is Shipped for stock rocBLAS.
func ShippedWithRocBLAS(tb testing.TB, arch string) []*gemmcheck.Kernel {
	tb.Helper()
	library := filepath.Join(testenv.RocBLAS(tb), "usr/lib/x86_64-linux-gnu/rocblas/*/library")
	return openMatching(tb, filepath.Join(library, "*"+arch+"*"), filepath.Join(library, "*_fallback.dat"))
}

// openMatching opens some of a library's files, since reading the other targets' catalogs would take several seconds.
func openMatching(tb testing.TB, patterns ...string) []*gemmcheck.Kernel {
	tb.Helper()
	dir := tb.TempDir()
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		testenv.Must(tb, err)
		for _, path := range paths {
			testenv.Must(tb, os.Symlink(path, filepath.Join(dir, filepath.Base(path))))
		}
	}
	return Open(tb, dir)
}

// A Place is a solution's position in a logic file, which is named without its folder.
type Place struct {
	File     string
	Position int
}

// KernelNames returns the name of the kernel for each solution in a folder of logic.
func KernelNames(tb testing.TB, logicDir string, flags ...string) map[Place]string {
	tb.Helper()
	names := map[Place]string{}
	for dec := json.NewDecoder(bytes.NewReader(Kernelgen(tb, append([]string{"names", "--json", logicDir}, flags...)...))); dec.More(); {
		var solution struct {
			Place
			KernelName string
		}
		testenv.Must(tb, dec.Decode(&solution))
		names[Place{filepath.Base(solution.File), solution.Position}] = solution.KernelName
	}
	return names
}

// Loader returns a function that gives a kernel's code object, and reads each only once.
func Loader(tb testing.TB) func(*gemmcheck.Kernel) *simulator.Module {
	modules := map[string]*simulator.Module{}
	return func(k *gemmcheck.Kernel) *simulator.Module {
		if modules[k.CodeObject] == nil {
			module, err := k.Load()
			testenv.Must(tb, err)
			modules[k.CodeObject] = module
		}
		return modules[k.CodeObject]
	}
}
