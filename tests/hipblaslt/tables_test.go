package hipblaslt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
)

func TestTablesOfSeveralFiles(t *testing.T) {
	const problemType = "{DataType: S, TransposeB: false}"
	// Each solution is known by its tile, 16 m by 16 n.
	instruction := func(m, n int) string { return fmt.Sprintf("[16, 16, 4, 1, 1, %d, %d, 1, 1]", m, n) }
	logic := func(kind string, m int, first, second string) string {
		return fmt.Sprintf("{ArchitectureName: gfx942, LibraryType: %s, ProblemType: %s, Solutions: [{MatrixInstruction: %s}, {MatrixInstruction: %s}], ExactLogic: [[[%s], 0], [[%s], 1]]}",
			kind, problemType, instruction(m, 1), instruction(m, 2), first, second)
	}
	var files []string
	for i, text := range []string{
		logic("GridBased", 1, "64, 64, 1, 64", "256, 64, 1, 1000"),
		logic("GridBased", 2, "128, 128, 1, 64", "256, 64, 1, 100"),
		logic("Range", 3, "1, 8, -1, -1, 1, 1, -1, -1", "9, -1, -1, 4, -1, -1, 1, 99"),
		logic("Equality", 4, "8, 8, 1, 8", "64, 64, 1, 65"),
		fmt.Sprintf("BenchmarkProblems: [[%s, {ForkParameters: [MatrixInstruction: [%s, %s]]}]]", problemType, instruction(1, 3), instruction(1, 4)),
	} {
		files = append(files, filepath.Join(t.TempDir(), fmt.Sprint(i, ".yaml")))
		testenv.Must(t, os.WriteFile(files[i], []byte(text), 0o644))
	}
	host := simulated(t, "7.1.1", "gfx942", "")
	host.Library = createLibrary(t, "gfx942", files)
	tile := regexp.MustCompile(`MT\d+x\d+`)

	t.Run("exact rows come first, then ranges, then the merged grid", func(t *testing.T) {
		want := map[string]string{
			"8 8 1 8": "MT64x16", "64 64 1 65": "MT64x32",
			"8 8 1 9": "MT48x16", "900 4 1 99": "MT48x32",
			"9 5 1 99": "MT16x16", "65 10 1 10": "MT32x16", "128 500 1 64": "MT32x16", "129 64 1 549": "MT32x32", "129 64 1 551": "MT16x32", "999 999 1 6400": "MT16x32",
		}
		var sizes, problems []string
		for size := range want {
			sizes, problems = append(sizes, size), append(problems, "0 0 0 0 "+size)
		}
		got := map[string]string{}
		_, choices := probe(t, host, buildProbe(t, host.Install), problems, nil)
		for i, c := range choices {
			got[sizes[i]] = tile.FindString(c.Kernel)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("a sweep's solutions are offered for benchmarking", func(t *testing.T) {
		var got []string
		for _, l := range bench(t, host, "-r f32_r -m 20 -n 20 -k 20 --algo_method all") {
			got = append(got, tile.FindString(l.Kernel))
		}
		slices.Sort(got)
		want := []string{"MT16x16", "MT16x32", "MT16x48", "MT16x64", "MT32x16", "MT32x32", "MT48x16", "MT48x32", "MT64x16", "MT64x32"}
		if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
			t.Error(diff)
		}
	})
}
