package hipblaslt

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/internal/testenv"
)

// documentedKeys reads the table of required keys, as "map: key".
func documentedKeys(t *testing.T, r *Release) map[string]bool {
	text, err := os.ReadFile("../../../../docs/hosts.md")
	testenv.Must(t, err)
	_, table, _ := strings.Cut(string(text), "## Required keys")
	keys := map[string]bool{}
	for line := range strings.Lines(table) {
		cells := strings.Split(line, " | ")
		if len(cells) == 4 && (cells[1] == "all" || slices.Contains(strings.Split(cells[1], ", "), strings.TrimPrefix(r.name, "hipblaslt-"))) {
			for _, key := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(cells[2], -1) {
				keys[strings.TrimPrefix(cells[0], "| ")+": "+key[1]] = true
			}
		}
	}
	return keys
}

// eachMap visits the maps in a catalog, under the names that the table gives them.
func eachMap(value any, name string, visit func(name string, m map[string]any)) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			eachMap(item, name, visit)
		}
	case map[string]any:
		kind, isTyped := v["type"].(string)
		switch {
		case name == "library" && (kind == "Hardware" || kind == "Problem"):
			name = "Hardware or Problem node"
		case name == "library":
			name = kind + " node"
		case isTyped:
			name = "predicate or property"
		}
		visit(name, v)
		for key, child := range v {
			names := map[string]string{"solutions": "solution", "rows": "its row", "table": kind + " row", "value": kind + "'s value"}
			if name == "map" {
				key = "library"
			} else if names[key] != "" {
				key = names[key]
			}
			eachMap(child, key, visit)
		}
	}
}

func TestVerifyRequiresJustTheDocumentedKeys(t *testing.T) {
	defer func(was *Release) { release = was }(release)
	for _, release = range Releases {
		var inputs []library.Input
		for _, kind := range []string{"Equality", "FreeSize", "Prediction"} {
			record := writeRecord(t, kind, gfx942, "LibraryType: "+kind+", ProblemType: {DataType: S}", cube(8))
			inputs = append(inputs, library.Input{Record: record, CodeObject: os.DevNull})
		}
		l, err := arrange(inputs, "")
		testenv.Must(t, err)
		dir := t.TempDir()
		l.IsDraft = true
		testenv.Must(t, release.Write(t.Context(), l, dir, nil))

		required := map[string]bool{}
		paths, _ := filepath.Glob(filepath.Join(dir, release.catalog.Folder("gfx942"), "TensileLibrary_*.dat"))
		for _, path := range paths {
			var root map[string]any
			testenv.Must(t, catalog.UnmarshalFile(path, &root))
			solutions := root["solutions"].([]any)
			root["solutions"] = solutions[:min(1, len(solutions))] // the rest repeat it
			loads := func() bool {
				data, err := catalog.Marshal(root)
				testenv.Must(t, err)
				_, err = release.catalog.Parse(data)
				return err == nil
			}
			if !loads() {
				t.Fatalf("%s refuses %s", release.name, path)
			}
			eachMap(root, "catalog", func(name string, m map[string]any) {
				for key, value := range maps.Clone(m) {
					if delete(m, key); !required[name+": "+key] && !loads() {
						required[name+": "+key] = true
					}
					m[key] = value
				}
			})
		}
		if diff := cmp.Diff(documentedKeys(t, release), required); diff != "" {
			t.Errorf("%s (-documented +required):\n%s", release.name, diff)
		}
	}
}

func TestReleaseOfDebiansFolders(t *testing.T) {
	versions := map[*Release]string{Release71: "7.1.1", Release72: "7.2.4"}
	for variable, want := range map[string]*Release{"RULES_ROCM_HIPBLASLT": Release71, "RULES_ROCM_HIPBLASLT_7_2": Release72} {
		t.Run(want.name, func(t *testing.T) {
			got, err := ReleaseOf(filepath.Join(testenv.HipBLASLtRelease(t, versions[want], variable), "usr/lib/x86_64-linux-gnu/hipblaslt/library"))
			if got != want {
				t.Errorf("the release is %v, with error %v", got, err)
			}
		})
	}
}
