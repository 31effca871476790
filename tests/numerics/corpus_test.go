package numerics

import (
	"archive/tar"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/kerneltest"
)

// eachLogicFile reads the archive of all AMD's gfx942 logic.
func eachLogicFile(t *testing.T, visit func(name, text string)) {
	t.Helper()
	xz := exec.Command("xz", "--decompress", "--stdout", "--force", testenv.Data(t, "corpus/gfx942-all.tar.xz"))
	unpacked, err := xz.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, xz.Start())
	for archive := tar.NewReader(unpacked); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		testenv.Must(t, err)
		if path.Ext(header.Name) == ".yaml" {
			text, err := io.ReadAll(archive)
			testenv.Must(t, err)
			visit(strings.ReplaceAll(path.Clean(header.Name), "/", "_"), string(text))
		}
	}
	_, err = io.Copy(io.Discard, unpacked)
	testenv.Must(t, errors.Join(err, xz.Wait()))
}

var customKernel = regexp.MustCompile(`CustomKernelName: \w`)

// oneSolution cuts one of AMD's files down to a random solution, or returns "" if it has only custom
// ones. It goes by their fixed indentation, because parsing all the files would take most of the test's time.
func oneSolution(text string, rng *rand.Rand) (problemType, logic string) {
	items := strings.Split(text, "\n- ")
	solutions := strings.Split(strings.TrimPrefix(items[5], "- "), "\n  - ")
	rng.Shuffle(len(solutions), func(i, j int) { solutions[i], solutions[j] = solutions[j], solutions[i] })
	chosen := slices.IndexFunc(solutions, func(s string) bool { return !customKernel.MatchString(s) })
	if chosen < 0 {
		return "", ""
	}
	items[5], items[6], items[7], items[11] = "- "+solutions[chosen], "null", "null", "FreeSize\n"
	return strings.Clone(items[4]), strings.Join(items, "\n- ")
}

// TestCorpus runs one kernel of each problem type that AMD ships for gfx942, or with -full all of them.
func TestCorpus(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(*seed, 0))
	files, filesOfType, chosen := 0, map[string]int{}, map[string][2]string{}
	eachLogicFile(t, func(name, text string) {
		if files++; *full {
			testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		} else if problemType, logic := oneSolution(text, rng); logic != "" {
			if filesOfType[problemType]++; rng.IntN(filesOfType[problemType]) == 0 {
				chosen[problemType] = [2]string{name, logic}
			}
		}
	})
	if files != 458 {
		t.Fatalf("the archive has %d logic files, want 458", files)
	}
	for _, file := range chosen {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o666))
	}
	kernels := kerneltest.Build(t, dir, "--omit-missing-custom-kernels", "--shards=1")
	types := map[string]bool{}
	for _, k := range kernels {
		types[k.ProblemType()] = true
	}
	t.Logf("%d problem types as written, %d as the host sees them", len(chosen), len(types))
	check(t, kernels, quickCase)
}
