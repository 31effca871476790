// Package quality compares what can be counted in our GEMM kernels with AMD's. Counts are not a measured speed.
package quality

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/tests/internal/kerneltest"
)

var (
	offendersShown = flag.Int("offenders", 10, "list this many kernels under each measure that they miss")
	tiles          = flag.Int("tiles", 48, "compare this many of AMD's gfx90a kernels")
	loops          = flag.Int("loops", 12, "compare this many of AMD's kernels for each generation of RDNA")
	seed           = flag.Uint64("seed", 1, "chooses the samples of AMD's kernels")
)

// A pair is one figure of our kernel and of AMD's for the same solution.
type pair struct {
	label      string
	ours, amds float64
}

// ratio stays finite when AMD's figure is 0.
func (p pair) ratio() float64 {
	if p.amds == 0 {
		return 1 + p.ours
	}
	return p.ours / p.amds
}

// A table has a line for each target, and the kernels that miss it below.
type table struct {
	lines, offenders strings.Builder
	missed           []string
}

func (t *table) add(measure, target string, met bool, format string, args ...any) {
	verdict := "met"
	if !met {
		verdict, t.missed = "MISSED", append(t.missed, measure)
	}
	fmt.Fprintf(&t.lines, "%s\t%s\t%s\t%s\n", measure, target, fmt.Sprintf(format, args...), verdict)
}

// addEach adds a target that every kernel must meet.
func (t *table) addEach(measure, target string, pairs []pair, meets func(pair) bool) {
	ours, amds := totals(pairs)
	offenders := slices.DeleteFunc(slices.Clone(pairs), meets)
	t.add(measure, target, len(offenders) == 0, "%d of %d miss; mean %.2f, AMD's %.2f",
		len(offenders), len(pairs), ours/float64(len(pairs)), amds/float64(len(pairs)))
	distance := func(p pair) float64 { return math.Abs(math.Log(p.ratio())) }
	slices.SortStableFunc(offenders, func(a, b pair) int { return cmp.Compare(distance(b), distance(a)) })
	for i, p := range offenders[:min(len(offenders), max(0, *offendersShown))] {
		if i == 0 {
			fmt.Fprintf(&t.offenders, "\n%s (ours, AMD's):\n", measure)
		}
		fmt.Fprintf(&t.offenders, "%7.4g %7.4g  %s\n", p.ours, p.amds, p.label)
	}
}

// addMean adds a limit on the geometric mean of ours over AMD's.
func (t *table) addMean(measure string, pairs []pair, limit float64) {
	logs := 0.0
	for _, p := range pairs {
		logs += math.Log(p.ratio())
	}
	mean := math.Exp(logs / float64(len(pairs)))
	t.add(measure+", ours over AMD's", fmt.Sprint("geometric mean <= ", limit), mean <= limit, "%.3f", mean)
}

func (t *table) addInstructions(pairs []pair) {
	t.addMean("Main-loop instructions", pairs, 1)
	t.addEach("Main-loop instructions", "each <= 1.15 x AMD's", pairs, func(p pair) bool { return p.ratio() <= 1.15 })
}

func totals(pairs []pair) (ours, amds float64) {
	for _, p := range pairs {
		ours, amds = ours+p.ours, amds+p.amds
	}
	return ours, amds
}

func noMore(p pair) bool  { return p.ours <= p.amds }
func noFewer(p pair) bool { return p.ours >= p.amds }

// print shows the table, and fails the test if a target is missed.
func (t *table) print(tb testing.TB) {
	tb.Helper()
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	_, err := fmt.Fprint(w, "Measure\tTarget\tResult\t\n", t.lines.String())
	testenv.Must(tb, cmp.Or(err, w.Flush()))
	fmt.Print(aligned.String(), t.offenders.String(), "\n")
	if len(t.missed) > 0 {
		tb.Errorf("missed: %s", strings.Join(t.missed, "; "))
	}
}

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
		return pairs(func(f simulator.Figures, _ kerneltest.BenchRow) float64 { return float64(count(f)) },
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
