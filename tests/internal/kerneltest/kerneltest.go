// Package kerneltest builds GEMM libraries for the tests that judge their kernels.
package kerneltest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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

// Figures returns what can be counted in each kernel's code, by name.
func Figures(tb testing.TB, kernels []*gemmcheck.Kernel) map[string]simulator.Figures {
	tb.Helper()
	byFile := map[string][]*gemmcheck.Kernel{}
	for _, k := range kernels {
		byFile[k.CodeObject] = append(byFile[k.CodeObject], k)
	}
	figures := map[string]simulator.Figures{}
	for _, sharing := range byFile {
		module, err := sharing[0].Load()
		testenv.Must(tb, err)
		var codes []*simulator.Kernel
		for _, k := range sharing {
			codes = append(codes, module.Kernel(k.Name))
		}
		testenv.Must(tb, module.Decode(codes...))
		for _, code := range codes {
			figures[code.Name()], err = code.Figures()
			testenv.Must(tb, err)
		}
	}
	return figures
}

// MainLoop returns the instructions of a kernel's main loop.
func MainLoop(tb testing.TB, code *simulator.Kernel) []simulator.Instruction {
	tb.Helper()
	figures, err := code.Figures()
	testenv.Must(tb, err)
	all, err := code.Instructions()
	testenv.Must(tb, err)
	return all[slices.IndexFunc(all, func(in simulator.Instruction) bool { return in.Offset == figures.Loop.Offset }):][:figures.Loop.Total]
}

// MFMAsPerStep returns how many matrix instructions each wave needs for one step of a kernel's tile.
func MFMAsPerStep(k *gemmcheck.Kernel) int {
	tile := k.Tile()
	mi := tile.Instruction
	product := tile.M * tile.N * tile.K / (mi[0] * mi[1] * mi[2] * mi[3] * tile.Waves)
	// The bias gradient of A or B is one more column or row of instructions, with ones for the other operand.
	rows, depth := tile.M/tile.Threads[0], tile.K/mi[2]/tile.Threads[2]
	switch {
	case strings.Contains(k.Name, "_BiasSrcA"):
		return product + rows*depth
	case strings.Contains(k.Name, "_BiasSrcB"):
		return product + product/rows
	}
	return product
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

// A BenchRow is a row of bench-static.tsv: the figures of AMD's kernel for one solution.
type BenchRow struct {
	// Kernel is the name of our kernel for that solution.
	Kernel string
	// Text holds each column by its heading.
	Text map[string]string
}

// Int returns a column that holds a number.
func (r BenchRow) Int(tb testing.TB, column string) int {
	tb.Helper()
	n, err := strconv.Atoi(r.Text[column])
	testenv.Must(tb, err)
	return n
}

// BenchRows returns AMD's figures for the kernels of the bench files.
func BenchRows(tb testing.TB) []BenchRow {
	tb.Helper()
	names := KernelNames(tb, testenv.Data(tb, "corpus/bench"))
	table, err := os.ReadFile(testenv.Data(tb, "expected/bench-static.tsv"))
	testenv.Must(tb, err)
	lines := strings.Split(strings.TrimSpace(string(table)), "\n")
	headings := strings.Split(lines[0], "\t")
	var rows []BenchRow
	for _, line := range lines[1:] {
		text := map[string]string{}
		for i, field := range strings.Split(line, "\t") {
			text[headings[i]] = field
		}
		row := BenchRow{Text: text}
		row.Kernel = names[Place{text["file"], row.Int(tb, "position")}]
		rows = append(rows, row)
	}
	return rows
}

// Measure runs a case, and returns the counters of the GEMM kernel's launch.
func Measure(k *gemmcheck.Kernel, module *simulator.Module, c gemmcheck.Case, unchecked bool) (counters simulator.Counters, err error) {
	launch := func(device *simulator.Device, code *simulator.Kernel, dispatch simulator.Dispatch) (err error) {
		counters, err = device.Measure(code, dispatch)
		return err
	}
	err = k.Run(module, c, gemmcheck.Options{Launch: launch, Unchecked: unchecked}).Err
	return counters, err
}
