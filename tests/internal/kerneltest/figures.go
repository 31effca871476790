package kerneltest

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
)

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

// Measure runs a case, and returns the counters of the GEMM kernel's launch.
func Measure(k *gemmcheck.Kernel, module *simulator.Module, c gemmcheck.Case, unchecked bool) (counters simulator.Counters, err error) {
	launch := func(device *simulator.Device, code *simulator.Kernel, dispatch simulator.Dispatch) (err error) {
		counters, err = device.Measure(code, dispatch)
		return err
	}
	err = k.Run(module, c, gemmcheck.Options{Launch: launch, Unchecked: unchecked}).Err
	return counters, err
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
