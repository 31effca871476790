package hipblaslt

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

var (
	gfx942      = target.ID{Arch: "gfx942"}
	release     = Release72
	mappingFile = release.catalog.MappingFile("gfx942")
)

func arrange(inputs []library.Input, base string) (*library.Library, error) {
	l, err := library.Gather(context.Background(), inputs, base)
	if err != nil {
		return nil, err
	}
	err = release.Arrange(context.Background(), l)
	slices.SortFunc(l.Parts, func(a, b *library.Part) int { return a.FirstIndex - b.FirstIndex })
	return l, err
}

// writeRecord makes the record of a file whose solution i serves sizes[i] with the kernel "gemm".
func writeRecord(tb testing.TB, source string, id target.ID, settings string, sizes ...logic.Size) string {
	tb.Helper()
	file, err := logic.Parse(source, []byte(`{ArchitectureName: gfx942, ExactLogic: [], Solutions: [{MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1]}], `+settings+`}`), logic.Options{})
	testenv.Must(tb, err)
	testenv.Must(tb, file.Diagnostics.Err())
	record := library.Record{Header: library.Header{Source: source, Architecture: id.Arch, Target: id, Kind: release.Kind(file.LibraryType), Host: release.name, Writer: release.name, CUCount: file.CUCount, Helpers: []string{"convert"}}}
	group := library.Group{Problem: file.Groups[0].Problem, Count: len(sizes)}
	for i, size := range sizes {
		e := host.NewEntry(&group.Problem, &group.Problem, &file.Groups[0].Solutions[0], id)
		e.CUCount, e.KernelName = file.CUCount, "gemm"
		testenv.Must(tb, release.Adapt(e))
		encoded, err := release.Encode(e)
		testenv.Must(tb, err)
		record.Entries, group.Table = append(record.Entries, encoded.Entry), append(group.Table, library.Row{Size: size, Entry: i})
	}
	if !file.LibraryType.HasTable() {
		group.Table = nil
	}
	record.Groups = []library.Group{group}
	path := filepath.Join(tb.TempDir(), "record")
	testenv.Must(tb, record.WriteFile(path))
	return path
}

const (
	exactFloat = "LibraryType: Equality, ProblemType: {DataType: S}"
	gridFloat  = "LibraryType: GridBased, ProblemType: {DataType: S}"
)

func cube(n int) logic.Size { return logic.Size{n, n, 1, n} }

// stub links a code object with one kernel, whose body is given.
func stub(t *testing.T, name, body string) string {
	t.Helper()
	tools, err := codeobject.FindTools(testenv.LLVM(t))
	testenv.Must(t, err)
	stem := filepath.Join(t.TempDir(), name)
	testenv.Must(t, os.WriteFile(stem+".s", fmt.Appendf(nil, `.text
.protected %[1]s
.globl %[1]s
.type %[1]s,@function
.p2align 8
%[1]s: %[2]s
s_endpgm
.size %[1]s, .-%[1]s
.rodata
.p2align 6
.amdhsa_kernel %[1]s
.amdhsa_next_free_vgpr 4
.amdhsa_next_free_sgpr 4
.amdhsa_accum_offset 4
.end_amdhsa_kernel
`, name, body), 0o666))
	testenv.Must(t, tools.Assemble(t.Context(), gfx942, stem+".s", stem+".o"))
	testenv.Must(t, tools.Link(t.Context(), []string{stem + ".o"}, nil, stem+".co"))
	return stem + ".co"
}

// absent, as a value for rewrite, deletes the key.
type absent struct{}

// rewrite sets the value at a path of keys and list places in a catalog.
func rewrite(t *testing.T, file, path string, value any) {
	t.Helper()
	var root any
	testenv.Must(t, catalog.UnmarshalFile(file, &root))
	node, steps := root, strings.Split(path, ".")
	for i, step := range steps {
		last := i == len(steps)-1
		switch n := node.(type) {
		case map[string]any:
			if node = n[step]; node == nil {
				t.Fatalf("the catalog has no %s", path)
			}
			if last && value == (absent{}) {
				delete(n, step)
			} else if last {
				n[step] = value
			}
		case []any:
			if node = n[step[0]-'0']; last {
				n[step[0]-'0'] = value
			}
		}
	}
	testenv.Must(t, catalog.MarshalFile(file, root))
}

func TestVerifyRefusesEachMistake(t *testing.T) {
	gemm, otherGemm, convert := stub(t, "gemm", ""), stub(t, "gemm", "s_nop 0"), stub(t, "convert", "")
	layout, err := arrange([]library.Input{
		{Record: writeRecord(t, "a", gfx942, exactFloat, cube(8), cube(16)), CodeObject: gemm},
		{Record: writeRecord(t, "b", gfx942, gridFloat, cube(32)), CodeObject: gemm},
	}, "")
	testenv.Must(t, err)
	sound := t.TempDir()
	testenv.Must(t, release.Write(t.Context(), layout, sound, map[target.ID]string{gfx942: convert}))
	testenv.Must(t, release.Verify(t.Context(), sound))

	first, second, master, helpers := layout.Parts[0].Prefix, layout.Parts[1].Prefix, catalog.MasterFile("gfx942"), catalog.HelperFile("gfx942", "")
	type mistake func(t *testing.T, dir string)
	set := func(file, path string, value any) mistake {
		return func(t *testing.T, dir string) { rewrite(t, filepath.Join(dir, file), path, value) }
	}
	inSolution := func(path string, value any) mistake { return set(first+".dat", "solutions.0."+path, value) }
	inTable := func(path string, value any) mistake { return set(first+".dat", "library.rows.0."+path, value) }
	remove := func(file string) mistake {
		return func(t *testing.T, dir string) { testenv.Must(t, os.Remove(filepath.Join(dir, file))) }
	}
	replace := func(file, with string) mistake {
		return func(t *testing.T, dir string) { testenv.Must(t, layout.Include(with)(filepath.Join(dir, file))) }
	}
	cut := func(file string) mistake {
		return func(t *testing.T, dir string) { testenv.Must(t, os.Truncate(filepath.Join(dir, file), 500)) }
	}
	for want, commit := range map[string]mistake{
		".dat, which is missing":                                   remove(first + ".dat"),
		"has no code object":                                       remove(first + ".co"),
		"the helper kernels: open":                                 remove(helpers),
		mappingFile + ": no such file":                             remove(mappingFile),
		"not msgpack, or cut short":                                cut(first + ".dat"),
		"not a code object":                                        cut(first + ".co"),
		"needs kernel gemm, which":                                 replace(first+".co", convert),
		"needs helper kernel convert, which":                       replace(helpers, gemm),
		"kernel gemm has different code":                           replace(second+".co", otherGemm),
		"lacks the required key taskPredicate":                     inSolution("taskPredicate", absent{}),
		"sizeMapping lacks the required key CUOccupancy":           inSolution("sizeMapping.CUOccupancy", absent{}),
		"problemType lacks the required key computeInputType":      inSolution("problemType.computeInputType", absent{}),
		"internalArgsSupport lacks the required key wgm":           inSolution("internalArgsSupport.wgm", absent{}),
		"internalArgsSupport lacks the required key useSFC":        inSolution("internalArgsSupport.useSFC", absent{}),
		"PrefetchGlobalRead is true, not an integer":               inSolution("sizeMapping.PrefetchGlobalRead", true),
		"useBeta is 1, not a bool":                                 inSolution("problemType.useBeta", 1),
		"synchronizerSizePerWG is 0, and the host divides":         inSolution("sizeMapping.synchronizerSizePerWG", 0),
		"macroTile [1] is 0":                                       inSolution("sizeMapping.macroTile.1", 0),
		`aType is "Float6", which is no data type`:                 inSolution("problemType.aType", "Float6"),
		`"UseSFC", which is no problem predicate`:                  inSolution("problemPredicate.value.0.type", "UseSFC"),
		"AmaxDCheck value is 0, not a bool":                        inSolution("problemPredicate.value.3.value", 0),
		`hardwarePredicate has type "TruePred"`:                    inSolution("hardwarePredicate.type", "TruePred"),
		`predicate has type "TruePred", which is no outermost`:     set(master, "library.rows.0.predicate.type", "TruePred"),
		`"GridBasedMatching", which is no problem predicate`:       inTable("predicate.type", "GridBasedMatching"),
		`"PredictionMatching", which is no problem predicate`:      inTable("predicate.type", "PredictionMatching"),
		`"MLPClassification", which is no library node`:            inTable("library.type", "MLPClassification"),
		"a table names solution index 77":                          inTable("library.table.0.index", 77),
		"a key of another length":                                  inTable("library.table.0.key", []int{1, 1, 1}),
		"is not sorted by key":                                     inTable("library.table.0.key.0", 99),
		"two solutions have index 1":                               inSolution("index", 1),
		"has solution index 1, which " + mappingFile + " gives to": set(second+".dat", "solutions.1.index", 1),
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			testenv.Must(t, os.CopyFS(dir, os.DirFS(sound)))
			commit(t, dir)
			if err := release.Verify(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// The contract must not be narrower than what AMD ships.
func TestAMDsCatalogsMeetTheContract(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join(testenv.HipBLASLt(t), "usr/lib/*/hipblaslt/library"))
	if err != nil || len(dirs) != 1 {
		t.Fatal(dirs, err)
	}
	placeholders, err := catalog.Placeholders(dirs[0])
	testenv.Must(t, err)
	solutions := 0
	for _, p := range placeholders {
		path := filepath.Join(dirs[0], p.Prefix+".dat")
		if info, err := os.Stat(path); err == nil && info.Size() > 100<<10 {
			continue
		}
		c, err := catalog.Format71.Read(path)
		testenv.Must(t, err)
		solutions += len(c.Solutions)
	}
	if solutions < 500 {
		t.Errorf("read only %d solutions", solutions)
	}
}

func FuzzParse(f *testing.F) {
	layout, err := arrange([]library.Input{{Record: writeRecord(f, "a", gfx942, exactFloat, cube(8)), CodeObject: os.DevNull}}, "")
	testenv.Must(f, err)
	layout.Parts[0].FirstIndex = indexBatch - 1 // no padding
	dir := f.TempDir()
	testenv.Must(f, release.Write(f.Context(), layout, dir, nil))
	for _, name := range []string{catalog.MasterFile("gfx942"), layout.Parts[0].Prefix + ".dat"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		testenv.Must(f, err)
		f.Add(data)
	}
	f.Add([]byte("\xdd\xff\xff\xff\xff"))
	f.Add(bytes.Repeat([]byte("\x91"), 1000))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := catalog.Format71.Parse(data)
		if err != nil {
			return
		}
		if err := msgpack.NewDecoder(bytes.NewReader(data)).Skip(); err != nil {
			t.Errorf("accepted what is not msgpack: %v", err)
		}
		for _, s := range c.Solutions {
			if s.Purpose() == "" {
				t.Errorf("solution %d has no purpose", s.Index)
			}
		}
	})
}
