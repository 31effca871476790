package hipblaslt

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

func write(t *testing.T, base string, records ...string) (*library.Library, string) {
	t.Helper()
	var inputs []library.Input
	for _, record := range records {
		inputs = append(inputs, library.Input{Record: record, CodeObject: os.DevNull})
	}
	layout, err := arrange(inputs, base)
	testenv.Must(t, err)
	dir := t.TempDir()
	testenv.Must(t, release.Write(t.Context(), layout, dir, nil))
	return layout, dir
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		testenv.Must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

// preference lists the sources of the master catalog's placeholders in the order the host tries them.
func preference(t *testing.T, layout *library.Library, dir string) []string {
	t.Helper()
	master, err := catalog.Format71.Read(filepath.Join(dir, catalog.MasterFile("gfx942")))
	testenv.Must(t, err)
	var sources []string
	for _, prefix := range master.Placeholders {
		source := "base"
		if i := slices.IndexFunc(layout.Parts, func(p *library.Part) bool { return p.Prefix == prefix }); i >= 0 {
			source = layout.Parts[i].Source
		}
		sources = append(sources, source)
	}
	return sources
}

func TestOrderOfPreferenceAndIndices(t *testing.T) {
	records := []string{
		writeRecord(t, "free", gfx942, "LibraryType: FreeSize, ProblemType: {DataType: S}", cube(1)),
		writeRecord(t, "grid", gfx942, gridFloat, cube(2)),
		writeRecord(t, "bias", gfx942, "LibraryType: Equality, ProblemType: {DataType: S, UseBias: 1}", cube(3)),
		writeRecord(t, "exact2", gfx942, exactFloat, cube(4), cube(5)),
		writeRecord(t, "exact1", gfx942, exactFloat, cube(6)),
		writeRecord(t, "exact1copy", gfx942, exactFloat, cube(6)),
		writeRecord(t, "80cu", gfx942, "CUCount: 80, "+gridFloat, cube(7)),
	}
	layout, dir := write(t, "", records...)
	if diff := cmp.Diff([]string{"80cu", "exact1", "exact2", "bias", "grid", "free"}, preference(t, layout, dir)); diff != "" {
		t.Error(diff)
	}
	next := 0
	for _, part := range layout.Parts {
		c, err := catalog.Format71.Read(filepath.Join(dir, part.Prefix+".dat"))
		testenv.Must(t, err)
		for _, s := range c.Solutions {
			if s.Index != next {
				t.Fatalf("index %d follows %d", s.Index, next-1)
			}
			next++
		}
	}
	if next != indexBatch {
		t.Errorf("there are %d indices; want a whole batch", next)
	}
	slices.Reverse(records)
	if _, reversed := write(t, "", records...); !cmp.Equal(contents(t, dir), contents(t, reversed)) {
		t.Error("the order of the inputs changes the library")
	}
}

func TestAnEditChangesOnlyItsOwnCatalog(t *testing.T) {
	other := writeRecord(t, "other", gfx942, gridFloat, cube(2))
	layout, before := write(t, "", other, writeRecord(t, "edited", gfx942, exactFloat, cube(1)))
	_, after := write(t, "", other, writeRecord(t, "edited", gfx942, "DefaultSolution: {StaggerU: 0}, "+exactFloat, cube(9)))
	old := contents(t, before)
	for name, content := range contents(t, after) {
		if changed := old[name] != content; changed != (name == layout.Parts[0].Prefix+".dat") {
			t.Errorf("%s: changed is %t", name, changed)
		}
	}
}

func TestVariantsShareACatalog(t *testing.T) {
	variant := func(text string) library.Input {
		id, err := target.Parse(text)
		testenv.Must(t, err)
		return library.Input{Record: writeRecord(t, "a", id, exactFloat, cube(1)), CodeObject: os.DevNull}
	}
	layout, dir := write(t, "", variant("gfx942:xnack-").Record, variant("gfx942:xnack+").Record)
	files, prefix := contents(t, dir), layout.Parts[0].Prefix
	for _, name := range []string{prefix + ".dat", prefix + "-xnack-.co", prefix + "-xnack+.co"} {
		if _, ok := files[name]; !ok || len(files) != 5 {
			t.Errorf("no %s among %d files", name, len(files))
		}
	}
	if _, err := arrange([]library.Input{variant("gfx942:sramecc-"), variant("gfx942:sramecc+")}, ""); err == nil || !strings.Contains(err.Error(), "would share file names") {
		t.Errorf("sramecc variants: got %v", err)
	}
}

func TestOverlay(t *testing.T) {
	_, base := write(t, "", writeRecord(t, "installed", gfx942, "CUCount: 80, "+exactFloat, cube(1)), writeRecord(t, "installed2", gfx942, exactFloat, cube(1)))
	layout, dir := write(t, base, writeRecord(t, "tuned", gfx942, gridFloat, cube(2)))
	if diff := cmp.Diff([]string{"tuned", "base", "base"}, preference(t, layout, dir)); diff != "" {
		t.Error(diff)
	}
	files := contents(t, dir)
	for name, content := range contents(t, base) {
		if changed := files[name] != content; changed != (name == mappingFile || name == catalog.MasterFile("gfx942")) {
			t.Errorf("%s: changed is %t", name, changed)
		}
	}
	c, err := catalog.Format71.Read(filepath.Join(dir, layout.Parts[0].Prefix+".dat"))
	testenv.Must(t, err)
	if got := fmt.Sprint(c.Tables); got != "[{Equality [[2 2 1 2]] [100] 4}]" {
		t.Errorf("the overlay's tables are %s", got)
	}
}

func holds(condition any, size logic.Size) bool {
	p, ok := condition.(predicate)
	switch {
	case !ok:
		return condition == bare{Type: "TruePred"}
	case p.Type == "SizeInRange":
		r := p.Value.(sizeRange)
		return size[*p.Index] >= r.Min && (r.Max == 0 || size[*p.Index] < r.Max)
	case p.Type == "Or":
		return slices.ContainsFunc(p.Value.([]any), func(c any) bool { return holds(c, size) })
	}
	return !slices.ContainsFunc(p.Value.([]any), func(c any) bool { return !holds(c, size) })
}

// lookUp searches a grid as the host does, by narrowing it one dimension at a time.
func lookUp(g grid, size logic.Size) gridPoint {
	for d := range 3 {
		value := g[len(g)-1].size[d]
		if i := slices.IndexFunc(g, func(p gridPoint) bool { return p.size[d] >= size[d] }); i >= 0 {
			value = g[i].size[d]
		}
		g = slices.DeleteFunc(slices.Clone(g), func(p gridPoint) bool { return p.size[d] != value })
	}
	distance := func(p gridPoint) int { return max(2*(p.size[3]-size[3]), 2*(size[3]-p.size[3])+1) } // a tie goes up
	return slices.MinFunc(g, func(a, b gridPoint) int { return distance(a) - distance(b) })
}

func TestRegionsMergeGrids(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	randomSize := func(limit int) logic.Size {
		return logic.Size{1 + random.IntN(limit), 1 + random.IntN(limit), 1 + random.IntN(2), 1 + random.IntN(4*limit)}
	}
	for range 100 {
		parts := []*library.Part{{}, {}, {}}
		for _, part := range parts {
			part.Kind, part.Groups = library.GridBased, []library.Group{{}}
			for range 1 + random.IntN(8) {
				part.Groups[0].Table = append(part.Groups[0].Table, library.Row{Size: randomSize(3)})
			}
		}
		key := gridKey(&logic.ProblemType{})
		merged := sharedGrids(parts)[key]
		for range 50 {
			size := randomSize(5)
			want := lookUp(merged, size)
			for _, part := range parts {
				if claims := holds(merged.region([]*library.Part{part}, 0), size); claims != (part == want.part) {
					t.Fatalf("size %v in grid %v: part %p claims it is %t", size, merged, part, claims)
				}
			}
			if own := lookUp(sharedGrids([]*library.Part{want.part})[key], size); own != want {
				t.Fatalf("size %v: its own grid gives %v, the merged one %v", size, own.size, want.size)
			}
		}
	}
}
