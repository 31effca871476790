package numerics

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// reportedKinds names the kind of each kernel that only the build's report tells apart. It fails if a solution was left out.
func reportedKinds(t *testing.T, path string) map[string]string {
	t.Helper()
	var report struct {
		Files []struct {
			Source   string
			Omitted  []any
			Problems []struct {
				Solutions []struct {
					Kernel string
					Notes  []string
				}
			}
			Kernels map[string]struct{ Spec *struct{ VectorSums bool } }
		}
	}
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(text, &report))
	kinds := map[string]string{}
	for _, file := range report.Files {
		if len(file.Omitted) > 0 {
			t.Errorf("%d solutions of %s were left out", len(file.Omitted), file.Source)
		}
		for name, k := range file.Kernels {
			if k.Spec == nil {
				kinds[name] = handWritten
			} else if k.Spec.VectorSums {
				kinds[name] = "MIArchVgpr"
			}
		}
		for _, problem := range file.Problems {
			for _, s := range problem.Solutions {
				if slices.ContainsFunc(s.Notes, func(note string) bool { return strings.Contains(note, "registers ran short") }) {
					kinds[s.Kernel] = "made leaner"
				}
			}
		}
	}
	return kinds
}

const handWritten, ordinary = "hand-written", ""

// TestWholeFolders builds ROCm 6.4's logic for gfx90a and gfx942, in its files of under 4 MiB, with AMD's hand-written kernels.
// Generated kernels of the rarer kinds run all their cases, and a sample of the others the quick one.
func TestWholeFolders(t *testing.T) {
	if !*full {
		t.Skip("it runs only with -full")
	}
	const sample = 3000
	dir, out := t.TempDir(), t.TempDir()
	kerneltest.Unpack(t, "hipblaslt-6.4-logic", filepath.Join(dir, "logic"), "aldebaran", "aquavanjaram")
	kerneltest.Unpack(t, "hipblaslt-6.4-sweeps-and-custom-kernels", filepath.Join(dir, "sweeps-and-custom-kernels"), "CustomKernels")
	kerneltest.Kernelgen(t, "create-library", filepath.Join(dir, "logic"), out, "HIP", "--architecture=gfx90a;gfx942",
		"--custom-kernel="+filepath.Join(dir, "sweeps-and-custom-kernels", "CustomKernels"))

	kinds, byKind := reportedKinds(t, filepath.Join(out, "report.json")), map[string][]*gemmcheck.Kernel{}
	for _, k := range kerneltest.Open(t, filepath.Join(out, "library")) {
		kind := kinds[k.Name]
		switch tile := k.Tile(); {
		case kind == handWritten:
		case tile.Instruction[0] == 4:
			kind = "4x4"
		case tile.M*tile.N*tile.Threads[2] > 256*64*tile.Waves:
			kind = "over 256 sums"
		}
		byKind[kind] = append(byKind[kind], k)
	}
	t.Logf("%d kernels are hand-written, and %d of no rare kind", len(byKind[handWritten]), len(byKind[ordinary]))
	for _, kind := range []string{"4x4", "over 256 sums", "made leaner", "MIArchVgpr"} {
		t.Run(kind, func(t *testing.T) {
			if len(byKind[kind]) == 0 {
				t.Error("there is no such kernel")
			}
			check(t, byKind[kind], (*gemmcheck.Kernel).Cases)
		})
	}
	t.Run("others", func(t *testing.T) {
		var chosen []*gemmcheck.Kernel
		// In the library's order, each code object is read once.
		for _, i := range slices.Sorted(slices.Values(rand.New(rand.NewPCG(*seed, 6)).Perm(len(byKind[ordinary]))[:sample])) {
			chosen = append(chosen, byKind[ordinary][i])
		}
		check(t, chosen, quickCase)
	})
}
