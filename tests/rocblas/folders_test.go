package rocblas_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

var (
	full = flag.Bool("full", false, "build AMD's whole folders, and not a few files of each")
	seed = flag.Uint64("seed", 1, "the seed of the samples of AMD's folders")
	keep = flag.String("keep", "", "a `folder` that keeps those builds; one that is there already is judged as it is")
)

// amdFolders names the tuned logic of each target. The folder hip has the fallback logic of all.
var amdFolders = map[string][]string{
	"gfx942":  {"aquavanjaram942", "aquavanjaram942X", "aquavanjaram942X_80CU"},
	"gfx90a":  {"aldebaran"},
	"gfx1030": {"navi21"},
}

// allowedRefusal matches what neither gemm nor gemm_ex can ask for.
var allowedRefusal = regexp.MustCompile(`^(B?Float8_fnuz|Int8x4) x |^UseInitialStrides`)

// A builtFile is what the report says of one logic file.
type builtFile struct {
	Source   string
	CUCount  int
	Omitted  []struct{ Cause string }
	Problems []struct {
		Name      string
		Solutions []struct{ Index, Position int }
	}
}

func TestAMDsFolders(t *testing.T) {
	kernels, rows := 12, 12
	if *full {
		kernels, rows = 2000, 200
	}
	for _, target := range slices.Sorted(maps.Keys(amdFolders)) {
		t.Run(target, func(t *testing.T) {
			dir := filepath.Join(cmp.Or(*keep, t.TempDir()), target)
			if _, err := os.Stat(filepath.Join(dir, "out", "report.json")); err != nil {
				unpackLogic(t, filepath.Join(dir, "logic"), append([]string{"hip"}, amdFolders[target]...))
				kerneltest.Kernelgen(t, "create-library", filepath.Join(dir, "logic"), filepath.Join(dir, "out"), "HIP",
					"--host=rocblas", "--architecture="+target, "--skip-unsupported")
			}
			files, library := readReport(t, dir), filepath.Join(dir, "out", "library")
			t.Run("kernels", func(t *testing.T) {
				all := kerneltest.Open(t, library)
				types := len(gemmcheck.Sample(all, 1, *seed))
				chosen := gemmcheck.Sample(all, types+kernels, *seed)
				passKernels(t, chosen, quickCase)
				t.Logf("ran %d of %d kernels, of %d problem types", len(chosen), len(all), types)
			})
			t.Run("rows", func(t *testing.T) { launchRows(t, target, library, files, rows) })
			if *full {
				t.Run("cases", func(t *testing.T) { passEveryProblemType(t, target, library) })
			}
		})
	}
}

// unpackLogic keeps, without -full, two small files of each folder.
func unpackLogic(t *testing.T, into string, folders []string) {
	t.Helper()
	const smallFile = 400 << 10
	kerneltest.Unpack(t, "rocblas-logic", into, folders...)
	if *full {
		return
	}
	refusedWhole := regexp.MustCompile(`4xi8|_[FB]8|Ic\.yaml`)
	for _, folder := range folders {
		direct, _ := filepath.Glob(filepath.Join(into, folder, "*.yaml"))
		nested, _ := filepath.Glob(filepath.Join(into, folder, "*", "*.yaml"))
		paths, kept := append(direct, nested...), 0
		for _, i := range rand.New(rand.NewPCG(*seed, 0)).Perm(len(paths)) {
			info, err := os.Stat(paths[i])
			testenv.Must(t, err)
			if kept < 2 && info.Size() < smallFile && !refusedWhole.MatchString(filepath.Base(paths[i])) {
				kept++
			} else {
				testenv.Must(t, os.Remove(paths[i]))
			}
		}
	}
}

// readReport fails the test if a solution was left out that rocBLAS can ask for.
func readReport(t *testing.T, dir string) []builtFile {
	t.Helper()
	var report struct{ Files []builtFile }
	text, err := os.ReadFile(filepath.Join(dir, "out", "report.json"))
	testenv.Must(t, err)
	testenv.Must(t, json.Unmarshal(text, &report))
	built, omitted := 0, 0
	for i, file := range report.Files {
		report.Files[i].Source = filepath.Join(dir, "logic", file.Source)
		for _, o := range file.Omitted {
			omitted++
			if !allowedRefusal.MatchString(o.Cause) {
				t.Errorf("a solution of %s was left out: %s", file.Source, o.Cause)
			}
		}
		for _, p := range file.Problems {
			built += len(p.Solutions)
		}
	}
	t.Logf("%d solutions were built, and %d left out", built, omitted)
	return report.Files
}
