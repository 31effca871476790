// Package quality compares what can be counted in our GEMM kernels with AMD's. Counts are not a measured speed.
package quality

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/tests/internal/kerneltest"
)

var (
	offendersShown = flag.Int("offenders", 10, "list this many kernels under each measure that they miss")
	tiles          = flag.Int("tiles", 48, "run this many of AMD's kernels for each of gfx90a and gfx942")
	loops          = flag.Int("loops", 12, "compare this many of AMD's kernels for each generation of RDNA")
	seed           = flag.Uint64("seed", 1, "chooses the samples of AMD's kernels")
)

// wavesPerSIMD applies gfx942's limits: 512 vector registers a lane in blocks of 8, 8 waves a SIMD,
// 4 SIMDs and 64 KiB of LDS a compute unit. It counts whole workgroups, so it can be a fraction.
func wavesPerSIMD(vectorRegisters, ldsBytes, threads int) float64 {
	waves := threads / 64
	workgroups := 4 * min(8, 512/((vectorRegisters+7)&^7)) / waves
	if ldsBytes > 0 {
		workgroups = min(workgroups, 65536/((ldsBytes+511)&^511))
	}
	return float64(workgroups*waves) / 4
}

// TestBenchFigures prints the static figures of the bench kernels, per DepthU step, beside AMD's.
func TestBenchFigures(t *testing.T) {
	figures := kerneltest.Figures(t, kerneltest.Build(t, testenv.Data(t, "corpus/bench")))
	rows := kerneltest.BenchRows(t)
	pairs := func(ours func(simulator.Figures, kerneltest.BenchRow) float64, amds func(kerneltest.BenchRow) float64) (all []pair) {
		for _, row := range rows {
			file := strings.TrimSuffix(strings.TrimPrefix(row.Text["file"], "aquavanjaram_"), ".yaml")
			_, tile, _ := strings.Cut(row.Kernel, "_MT")
			all = append(all, pair{fmt.Sprintf("%s #%s MT%s", file, row.Text["position"], tile), ours(figures[row.Kernel], row), amds(row)})
		}
		return all
	}
	perStep := func(column string, count func(simulator.Figures) int) []pair {
		return pairs(func(f simulator.Figures, r kerneltest.BenchRow) float64 {
			return float64(count(f)*r.Int(t, "loop_mfma")) / float64(f.Loop.MFMA*r.Int(t, "loop_copies"))
		},
			func(r kerneltest.BenchRow) float64 {
				return float64(r.Int(t, column)) / float64(r.Int(t, "loop_copies"))
			})
	}

	var report table
	report.addInstructions(perStep("loop_total", func(f simulator.Figures) int { return f.Loop.Total }))
	report.addEach("Global loads", "each <= AMD's", perStep("loop_global_loads", func(f simulator.Figures) int { return f.Loop.GlobalLoads }), noMore)
	report.addEach("LDS reads", "each <= AMD's", perStep("loop_ds_read", func(f simulator.Figures) int { return f.Loop.LDSReads }), noMore)
	report.addEach("LDS writes", "each <= AMD's", perStep("loop_ds_write", func(f simulator.Figures) int { return f.Loop.LDSWrites }), noMore)
	report.addEach("Barriers", "each <= AMD's", perStep("loop_barriers", func(f simulator.Figures) int { return f.Loop.Barriers }), noMore)
	report.addEach("Waves per SIMD", "each >= AMD's", pairs(
		func(f simulator.Figures, r kerneltest.BenchRow) float64 {
			return wavesPerSIMD(f.VGPRs+f.AGPRs, f.LDSBytes, r.Int(t, "threads"))
		},
		func(r kerneltest.BenchRow) float64 {
			return wavesPerSIMD(r.Int(t, "next_free_vgpr"), r.Int(t, "lds_bytes"), r.Int(t, "threads"))
		}), noFewer)
	ours, amds := totals(pairs(func(f simulator.Figures, _ kerneltest.BenchRow) float64 { return float64(f.CodeBytes) },
		func(r kerneltest.BenchRow) float64 { return float64(r.Int(t, "code_bytes")) }))
	report.add("Code bytes, in total", "<= 0.5 x AMD's", ours <= amds/2, "%.3f (%.0f, AMD's %.0f)", ours/amds, ours, amds)
	report.addEach("Scratch bytes", "none", pairs(func(f simulator.Figures, _ kerneltest.BenchRow) float64 { return float64(f.ScratchBytes) },
		func(kerneltest.BenchRow) float64 { return 0 }), noMore)
	report.print(t)
}
