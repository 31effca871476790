package buildcost_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

var scalingOut = flag.String("out", "", "a folder for BenchmarkScaling's plot and its last library")

// cost is what one library took to build.
type cost struct{ solutions, cpuSeconds float64 }

var solutionCount = regexp.MustCompile(`: (\d+) solutions`)

// BenchmarkScaling runs create-library on ever larger shares of AMD's gfx942 files, and plots the cost.
func BenchmarkScaling(b *testing.B) {
	all, out := unpackAll(b), cmp.Or(*scalingOut, b.TempDir())
	var costs []cost
	for _, stride := range []int{128, 32, 8, 1} {
		share, seen := b.TempDir(), 0
		workspace.EachFile(b, all, func(name string, data []byte) {
			if seen++; seen%stride == 0 {
				testenv.Must(b, os.WriteFile(filepath.Join(share, strings.ReplaceAll(name, "/", "_")), data, 0o644))
			}
		})
		cmd := workspace.CreateLibraryCommand(b, share, out, "--omit-missing-custom-kernels")
		solutions, err := strconv.Atoi(solutionCount.FindStringSubmatch(workspace.Output(b, cmd))[1])
		testenv.Must(b, err)
		cpu := cpuSeconds(cmd)
		costs = append(costs, cost{float64(solutions), cpu})
		row(fmt.Sprintf("One file in %d", stride), "%d solutions, %.1f CPU s", solutions, cpu)
	}
	testenv.Must(b, os.WriteFile(filepath.Join(out, "build-time.svg"), plot(costs), 0o644))
}
