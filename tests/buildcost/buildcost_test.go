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

// samples holds a measure's values for the earlier commit, and then for today's code.
type samples [2][]float64

func (s *samples) add(version int, value float64) { s[version] = append(s[version], value) }

func (s *samples) repeat(version int, measure func() float64) {
	for range runs {
		s.add(version, measure())
	}
}

func (s *samples) median(version int) float64 {
	return slices.Sorted(slices.Values(s[version]))[len(s[version])/2]
}

func (s *samples) over(other *samples) (ratios samples) {
	for version := range s {
		ratios.add(version, s.median(version)/other.median(version))
	}
	return ratios
}

// BenchmarkTable prints the table of docs/performance.md.
func BenchmarkTable(b *testing.B) {
	versions := []version{fromHistory(b, *against), today(b)}
	benchDir, allDir := testenv.Data(b, "corpus/bench"), unpackAll(b)

	var created, coldBench, coldAll, memory, tree, editBench, editSame, editLargest, unedited samples
	var bench, all [2]*library
	for i, v := range versions {
		bench[i], all[i] = buildCold(b, v, benchDir), buildCold(b, v, allDir)
		coldBench.add(i, bench[i].coldSeconds)
		coldAll.add(i, all[i].coldSeconds)
		memory.add(i, all[i].largestActionMB)
		tree.add(i, all[i].outputKBOfKernel)
	}
	syscall.Sync() // or the cold builds' gigabytes would reach the disk during the edits
	for i := range versions {
		editBench[i], editSame[i] = editInTurn(b, bench[i], all[i])
		editLargest.repeat(i, func() float64 { return all[i].edit(b, all[i].largestFile()) })
		unedited.repeat(i, func() float64 { return all[i].build(b) })
	}
	// The earlier commit may lack the flag, so its column repeats the times for copies.
	linkedSame, linkedBench := samples{editSame[0]}, samples{editBench[0]}
	bench[1].useLinks()
	all[1].useLinks()
	linkedBench[1], linkedSame[1] = editInTurn(b, bench[1], all[1])
	for range runs {
		for i, v := range versions {
			created.add(i, v.createLibrary(b, benchDir))
		}
	}

	fmt.Printf("\n| Measure | At %s | Now | Ratio | Target |\n|---|--:|--:|--:|--:|\n", *against)
	for _, r := range []struct {
		measure, format string
		values          samples
		target          string
	}{
		{"Bench, cold, `create-library`, CPU", "%.1f s", created, "ratio 0.67"},
		{"Bench, cold, the rule, CPU", "%.0f s", coldBench, "30 s"},
		{"All files, cold, the rule, CPU", "%.0f s", coldAll, "ratio 0.67"},
		{"Bench, one edit, wall", "%.2f s", editBench, "2 s"},
		{"All files, the same edit, wall", "%.2f s", editSame, ""},
		{"That, over the edit in bench", "%.2f times", editSame.over(&editBench), "1.5 times"},
		{"All files, the same edit, folder of links, wall", "%.2f s", linkedSame, ""},
		{"That, over the edit in bench with links", "%.2f times", linkedSame.over(&linkedBench), "1.5 times"},
		{"All files, one edit in the largest, wall", "%.2f s", editLargest, "5 s"},
		{"That, over the edit in bench", "%.2f times", editLargest.over(&editBench), "1.5 times"},
		{"All files, nothing edited, wall", "%.2f s", unedited, "1 s"},
		{"All files, largest action's memory", "%.0f MB", memory, "500 MB"},
		{"All files, output tree per kernel", "%.0f kB", tree, "150 kB"},
	} {
		before, now := r.values.median(0), r.values.median(1)
		fmt.Printf("| %s | "+r.format+" | "+r.format+" | %.2f | %s |\n", r.measure, before, now, now/before, r.target)
	}
	fmt.Printf("\nAMD's generator of ROCm 6.4 took %.0f CPU s for bench, which is %.0f times as long. It was not run here.\n",
		baseline.cpuSeconds, baseline.cpuSeconds/created.median(1))
}

// editInTurn times the same edits in two libraries, one after the other, so that a change in the machine's speed reaches both.
func editInTurn(b *testing.B, bench, all *library) (inBench, inAll []float64) {
	const rounds = 3
	file := bench.largestFile()
	for range rounds {
		// These builds also wake the servers, which are slow at first after a pause.
		bench.restore(b, file)
		all.restore(b, file)
		for range runs {
			inBench, inAll = append(inBench, bench.edit(b, file)), append(inAll, all.edit(b, file))
		}
	}
	return inBench, inAll
}

func unpackAll(b *testing.B) string {
	unpacked := b.TempDir()
	workspace.Output(b, exec.Command("tar", "-xf", testenv.Data(b, "corpus/gfx942-all.tar.xz"), "-C", unpacked))
	return unpacked
}

func row(measure, format string, values ...any) {
	fmt.Printf("%-32s %s\n", measure, fmt.Sprintf(format, values...))
}
