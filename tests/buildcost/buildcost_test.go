// Package buildcost_test measures what AMD's logic costs to build, with the generator already built.
package buildcost_test

import (
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

var against = flag.String("against", "f7d0cb1", "the `commit` that BenchmarkTable measures beside the working tree")

// runs is how often each short measure is taken.
const runs = 5

// A column is what one version costs in one kind of workspace.
type column struct {
	version
	bench, all *library

	created                          []float64
	editBench, editLargest, editSame []float64
	unedited                         []float64
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

var rows = []struct {
	measure, format, target string
	value                   func(c *column) float64
}{
	{"Bench, cold, `create-library`, CPU", "%.1f s", "ratio 0.67", func(c *column) float64 { return median(c.created) }},
	{"Bench, cold, the rule, CPU", "%.0f s", "30 s", func(c *column) float64 { return c.bench.coldSeconds }},
	{"All files, cold, the rule, CPU", "%.0f s", "ratio 0.67", func(c *column) float64 { return c.all.coldSeconds }},
	{"Bench, one edit in its largest file, wall", "%.2f s", "2 s", func(c *column) float64 { return median(c.editBench) }},
	{"All files, one edit in their largest, wall", "%.2f s", "5 s", func(c *column) float64 { return median(c.editLargest) }},
	{"That, over the edit in bench", "%.2f times", "1.5 times", func(c *column) float64 { return median(c.editLargest) / median(c.editBench) }},
	{"All files, the same edit as in bench, wall", "%.2f s", "", func(c *column) float64 { return median(c.editSame) }},
	{"That, over the edit in bench", "%.2f times", "1.5 times", func(c *column) float64 { return median(c.editSame) / median(c.editBench) }},
	{"All files, nothing edited, wall", "%.2f s", "1 s", func(c *column) float64 { return median(c.unedited) }},
	{"All files, largest action's memory", "%.0f MB", "500 MB", func(c *column) float64 { return c.all.largestActionMB }},
	{"All files, output tree per kernel", "%.0f kB", "150 kB", func(c *column) float64 { return c.all.outputKBOfKernel }},
}

// BenchmarkTable prints the table of docs/performance.md.
func BenchmarkTable(b *testing.B) {
	before, now, stored := &column{version: fromHistory(b, *against)}, &column{version: today(b)}, &column{version: today(b)}
	stored.hasStoredDigests = true
	columns := []*column{before, now, stored}
	benchDir, allDir := testenv.Data(b, "corpus/bench"), unpackAll(b)
	for _, c := range columns {
		c.bench, c.all = buildCold(b, c.newWorkspace(b), benchDir), buildCold(b, c.newWorkspace(b), allDir)
	}
	syscall.Sync() // or the cold builds' gigabytes would reach the disk during the edits
	for _, c := range columns {
		c.timeEdits(b)
	}
	for range runs {
		for _, c := range columns {
			c.created = append(c.created, c.createLibrary(b, benchDir))
		}
	}

	fmt.Printf("\n| Measure | At %s | Now | Ratio | Now, with stored digests | Target |\n|---|--:|--:|--:|--:|--:|\n", *against)
	for _, r := range rows {
		cell := func(c *column) string { return fmt.Sprintf(r.format, r.value(c)) }
		fmt.Printf("| %s | %s | %s | %.2f | %s | %s |\n", r.measure, cell(before), cell(now), r.value(now)/r.value(before), cell(stored), r.target)
	}
	fmt.Printf("\nAMD's generator of ROCm 6.4 took %.0f CPU s for bench, which is %.0f times as long. It was not run here.\n",
		baseline.cpuSeconds, baseline.cpuSeconds/median(now.created))
}

// timeEdits edits the two libraries in turn, so that a change in the machine's speed reaches both, and their servers warm up alike.
func (c *column) timeEdits(b *testing.B) {
	const rounds = 3
	ofBench, ofAll := c.bench.largestFile(), c.all.largestFile()
	inTurn := func(file string) (inAll []float64) {
		// These builds also wake the servers, which are slow at first after a pause.
		c.bench.restore(b, ofBench)
		c.all.restore(b, file)
		for range runs {
			c.editBench, inAll = append(c.editBench, c.bench.edit(b, ofBench)), append(inAll, c.all.edit(b, file))
		}
		return inAll
	}
	for range rounds {
		c.editLargest = append(c.editLargest, inTurn(ofAll)...)
		c.editSame = append(c.editSame, inTurn(ofBench)...)
	}
	for range runs {
		c.unedited = append(c.unedited, c.all.build(b))
	}
}

func unpackAll(b *testing.B) string {
	unpacked := b.TempDir()
	workspace.Output(b, exec.Command("tar", "-xf", testenv.Data(b, "corpus/gfx942-all.tar.xz"), "-C", unpacked))
	return unpacked
}

func row(measure, format string, values ...any) {
	fmt.Printf("%-32s %s\n", measure, fmt.Sprintf(format, values...))
}
