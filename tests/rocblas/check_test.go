package rocblas_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
)

func newJudge(t *testing.T, target, library string) (hostcheck.Host, hipruntime.Options, []*hostcheck.Solution) {
	t.Helper()
	host := simulated(t, target, library)
	judge, err := rocblas.NewJudge(host, t.TempDir())
	testenv.Must(t, err)
	solutions, _, err := hostcheck.Open(library, target, false)
	testenv.Must(t, err)
	return judge.With(library, solutions), host.Options, solutions
}

// check has rocBLAS try a sample of a library's solutions, or with 0 all of them.
func check(t *testing.T, target, library string, sample int) (outcomes []hostcheck.Outcome) {
	t.Helper()
	judge, options, solutions := newJudge(t, target, library)
	hostcheck.Check(judge, hostcheck.Sample(solutions, sample, 1), options, 1, func(o hostcheck.Outcome) { outcomes = append(outcomes, o) })
	return outcomes
}

// passCheck fails the test unless the library has want solutions, and each passes. It returns their outcomes.
func passCheck(t *testing.T, target, library string, want int) []hostcheck.Outcome {
	t.Helper()
	outcomes := check(t, target, library, 0)
	if len(outcomes) != want {
		t.Fatalf("%d solutions were checked, want %d", len(outcomes), want)
	}
	for _, o := range outcomes {
		if len(o.Faults) > 0 || o.Calls < 2 {
			t.Errorf("%s was right in %d calls: %v", o.Solution.Kernel, o.Calls, errors.Join(o.Faults...))
		}
	}
	return outcomes
}

func TestCheckPassesOwnLibrary(t *testing.T) {
	for _, o := range check(t, "gfx942", testenv.Built(t, "ROCBLAS_GFX942"), 24) {
		if len(o.Faults) > 0 || o.Reach != hostcheck.Chosen || !slices.Contains(o.Used, "beta") {
			t.Errorf("%s has reach %d and was right with %v: %v", o.Solution.Kernel, o.Reach, o.Used, errors.Join(o.Faults...))
		}
	}
}

func TestCheckTellsFirstChoicesFromOthers(t *testing.T) {
	library := createLibrary(t, fmt.Sprintf(tiles, "Euclidean", "[[[30, 30, 1, 30], 0]]"),
		strings.Replace(fmt.Sprintf(tiles, "Range", "[[[50, 60, 1, -1, 1, 1, 1, -1], 0]]"), "[{MIWaveTile: [1, 1]}, {MIWaveTile: [2, 1]}, ", "[", 1))
	var reaches []hostcheck.Reach
	for _, o := range passCheck(t, "gfx942", library, 4) {
		reaches = append(reaches, o.Reach)
	}
	if want := []hostcheck.Reach{hostcheck.Chosen, hostcheck.Chosen, hostcheck.Listed, hostcheck.Listed}; !slices.Equal(reaches, want) {
		t.Errorf("the reaches are %v, want %v", reaches, want)
	}
}

// rarities has what the project's own logic lacks: a custom kernel's name, promises, and an order of work.
const rarities = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S, TransposeB: false}
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [1, 1], DepthU: 16}
Solutions:
  - {MIWaveTile: [1, 1], AssertAlphaValue: -1, AssertBetaValue: 1, AssertCEqualsD: true}
  - {MIWaveTile: [2, 1], CustomKernelName: written_by_hand, WorkGroupMapping: 4, StaggerU: 4}`

const xf32Logic = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S, TransposeB: false, F32XdlMathOp: X}
Solutions: [{MatrixInstruction: [16, 16, 8, 1, 1, 1, 1, 1, 1], DepthU: 16}]`

func TestRaritiesPassBothJudges(t *testing.T) {
	library := createLibrary(t, rarities, xf32Logic)
	passCheck(t, "gfx942", library, 3)
	passAllCases(t, library, 3)
}

func TestFp16AltImplPassesBothJudges(t *testing.T) {
	library := createWith(t, nil, altLogic)
	passCheck(t, "gfx90a", library, 3)
	passAllCases(t, library, 3)
}

// editCatalogs applies a change to the record of each solution.
func editCatalogs(t *testing.T, library string, change func(solution map[string]any)) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(library, "*.dat"))
	testenv.Must(t, err)
	for _, path := range paths {
		var catalog map[string]any
		data, err := os.ReadFile(path)
		testenv.Must(t, errors.Join(err, msgpack.Unmarshal(data, &catalog)))
		for _, s := range catalog["solutions"].([]any) {
			change(s.(map[string]any))
		}
		data, err = msgpack.Marshal(catalog)
		testenv.Must(t, errors.Join(err, os.WriteFile(path, data, 0o644)))
	}
}

func TestCheckFailsACatalogThatMisleadsTheHost(t *testing.T) {
	mapping := func(s map[string]any) map[string]any { return s["sizeMapping"].(map[string]any) }
	for want, change := range map[string]func(map[string]any){
		"which declares":     func(s map[string]any) { mapping(s)["staggerU"] = 32 },
		"elements are wrong": func(s map[string]any) { mapping(s)["macroTile"] = []int{64, 64, 1} },
		"lacks the key":      func(s map[string]any) { delete(mapping(s), "persistentKernel") },
		"HighPrecisionAccumulate": func(s map[string]any) {
			s["problemPredicate"] = map[string]any{"type": "And", "value": []any{map[string]any{"type": "HighPrecisionAccumulate", "value": true}}}
		},
	} {
		t.Run(want, func(t *testing.T) {
			library := createLibrary(t, fmt.Sprintf(tiles, "FreeSize", "[]"))
			editCatalogs(t, library, change)
			if err := errors.Join(check(t, "gfx942", library, 1)[0].Faults...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestCheckRefusesAFolderForHipBLASLt(t *testing.T) {
	library := createWith(t, []string{"--host=hipblaslt-7.2"}, fmt.Sprintf(tiles, "FreeSize", "[]"))
	cmd := exec.Command(testenv.Built(t, "HIPBLASLT_TOOL"), "check", "--release=rocblas", "--install="+testenv.RocBLAS(t), "--llvm="+testenv.LLVM(t), library)
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "is built for host hipblaslt-7.2, which rocBLAS cannot load") {
		t.Errorf("got %v:\n%s", err, output)
	}
}
