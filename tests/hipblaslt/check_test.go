package hipblaslt_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipblaslt"
)

func checkLibrary(t *testing.T, host hipblaslt.Host) []hostcheck.Outcome {
	t.Helper()
	return checkSolutions(t, host, solutionsOf(t, host))
}

func solutionsOf(t *testing.T, host hipblaslt.Host) []*hostcheck.Solution {
	t.Helper()
	solutions, _, err := hostcheck.Open(host.Library, host.Options.Target, false)
	testenv.Must(t, err)
	return solutions
}

func checkSolutions(t *testing.T, host hipblaslt.Host, solutions []*hostcheck.Solution) (outcomes []hostcheck.Outcome) {
	t.Helper()
	judge, err := hipblaslt.NewJudge(host, t.TempDir())
	testenv.Must(t, err)
	hostcheck.Check(judge, solutions, host.Options, runtime.GOMAXPROCS(0), func(o hostcheck.Outcome) { outcomes = append(outcomes, o) })
	return outcomes
}

// passing fails the test for each fault, and returns what the right calls used.
func passing(t *testing.T, outcomes []hostcheck.Outcome) (used []string) {
	t.Helper()
	for _, o := range outcomes {
		if len(o.Faults) > 0 || o.Calls == 0 {
			t.Errorf("solution %d made %d right calls: %v", o.Solution.Index, o.Calls, errors.Join(o.Faults...))
		}
		used = append(used, o.Used...)
	}
	return used
}

func TestCheck(t *testing.T) {
	library := createLibrary(t, "gfx942", []string{"testdata/check.yaml"})
	onEachRelease(t, func(t *testing.T, version string) {
		t.Run("a right library passes", func(t *testing.T) {
			outcomes := checkLibrary(t, simulated(t, version, "gfx942", library))
			used := passing(t, outcomes)
			for _, want := range []string{
				"beta", "Half bias", "Float bias", "Scalar scales of A and B", "Relu", "Gelu", "Silu", "Clamp", "no workspace",
				"K split by the caller, with a helper kernel", "K left whole by the caller", "K split by the host, with a helper kernel",
				"Stream-K with one deep tile, with a helper kernel", "Stream-K with whole and partial tiles",
			} {
				if !slices.Contains(used, want) {
					t.Errorf("no call had %s", want)
				}
			}
			if len(outcomes) != 6 {
				t.Errorf("%d solutions were checked, want 6", len(outcomes))
			}
		})

		for _, test := range []struct {
			name string
			// changes gives new values for the catalogs' keys and predicates.
			changes map[string]any
			want    string
		}{
			{"the host packs less", map[string]any{"useScaleAB": "", "UseScaleAB": ""}, `passes \d+ bytes of arguments, and the kernel declares`},
			{"the host packs more", map[string]any{"outputAmaxD": true, "AmaxDCheck": true}, `packs \d+ bytes for Cijk\w+, which declares`},
			{"the host packs other fields of the same size",
				map[string]any{"useScaleAB": "", "UseScaleAB": "", "useScaleCD": true, "UseScaleCD": true}, `elements are wrong`},
			{"no request has the type", map[string]any{"HighPrecisionAccumulate": false}, `no request reaches it: HighPrecisionAccumulate`},
		} {
			t.Run(test.name, func(t *testing.T) {
				host := simulated(t, version, "gfx942", changeCatalogs(t, library, test.changes))
				err := errors.Join(checkSolutions(t, host, solutionsOf(t, host)[:1])[0].Faults...)
				if err == nil || !regexp.MustCompile(test.want).MatchString(err.Error()) {
					t.Errorf("got the faults %v, want %q", err, test.want)
				}
			})
		}
	})
}

func TestCheckPosesAsTheDeviceThatASolutionIsFor(t *testing.T) {
	text, err := os.ReadFile("testdata/check.yaml")
	testenv.Must(t, err)
	logic := filepath.Join(t.TempDir(), "80cu.yaml")
	testenv.Must(t, os.WriteFile(logic, append([]byte("CUCount: 80\n"), text...), 0o666))
	library := createLibrary(t, "gfx942", []string{logic})
	onEachRelease(t, func(t *testing.T, version string) {
		host := simulated(t, version, "gfx942", library)
		solutions := solutionsOf(t, host)[:1]
		if got := solutions[0].ComputeUnits(); got != 80 {
			t.Errorf("the solution is for %d compute units, want 80", got)
		}
		passing(t, checkSolutions(t, host, solutions))
	})
}

func TestCheckPassesSwizzledOperands(t *testing.T) {
	library := createLibrary(t, "gfx942", []string{"testdata/swizzled.yaml"})
	onEachRelease(t, func(t *testing.T, version string) {
		outcomes := checkLibrary(t, simulated(t, version, "gfx942", library))
		passing(t, outcomes)
		if len(outcomes) != 8 {
			t.Errorf("%d solutions were checked, want 8", len(outcomes))
		}
	})
}

func TestCheckPassesASampleOfTheLibrary(t *testing.T) {
	onEachRelease(t, func(t *testing.T, version string) {
		host := simulated(t, version, "gfx942", testenv.Built(t, "GFX942"))
		passing(t, checkSolutions(t, host, hostcheck.Sample(solutionsOf(t, host), 16, 1)))
	})
}

// Only 7.2.4 needs the key useSFC, and under TENSILE_DB=0x1000 a key that 7.1.1 does not read is fatal to it.
func TestEachHostsFolderLoadsWhereItShould(t *testing.T) {
	libraries := map[string]string{}
	for _, test := range []struct {
		host, version, debug string
		loads                bool
	}{
		{"hipblaslt-7.1", "7.1.1", "0x1000", true},
		{"hipblaslt-7.1", "7.2.4", "0", false},
		{"hipblaslt-7.2", "7.1.1", "0x1000", false},
		{"hipblaslt-7.2", "7.2.4", "0x1000", true},
	} {
		if libraries[test.host] == "" {
			libraries[test.host] = createLibrary(t, "gfx942", []string{"testdata/check.yaml"}, "--host="+test.host)
		}
		host := simulated(t, test.version, "gfx942", libraries[test.host])
		host.Env = []string{"TENSILE_DB=" + test.debug}
		if faults := checkSolutions(t, host, solutionsOf(t, host)[:1])[0].Faults; (len(faults) == 0) != test.loads {
			t.Errorf("%+v: the faults are %v", test, faults)
		}
	}
}

// changeCatalogs copies a library, and gives new values to keys and to predicates in its catalogs.
func changeCatalogs(t *testing.T, library string, changes map[string]any) string {
	t.Helper()
	var change func(node any)
	change = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				change(child)
			}
		case map[string]any:
			for key, child := range node {
				if value, ok := changes[key]; ok {
					node[key] = value
				}
				change(child)
			}
			if predicate, _ := node["type"].(string); changes[predicate] != nil {
				node["value"] = changes[predicate]
			}
		}
	}
	changed := t.TempDir()
	testenv.Must(t, os.CopyFS(changed, os.DirFS(library)))
	catalogs, err := filepath.Glob(filepath.Join(changed, "TensileLibrary_*.dat"))
	testenv.Must(t, err)
	for _, file := range catalogs {
		data, err := os.ReadFile(file)
		testenv.Must(t, err)
		var catalog any
		testenv.Must(t, msgpack.Unmarshal(data, &catalog))
		change(catalog)
		var encoded bytes.Buffer
		encoder := msgpack.NewEncoder(&encoded)
		encoder.UseCompactInts(true)
		testenv.Must(t, encoder.Encode(catalog))
		testenv.Must(t, os.WriteFile(file, encoded.Bytes(), 0o644))
	}
	return changed
}
