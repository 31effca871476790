package main

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/internal/testenv"
)

const forRocm10 = "--host=hipblaslt-10.1"

var smallLogic950 = strings.Replace(smallLogic, "gfx942", "gfx950", 1)

// loaded is what these tests look at in a catalog.
type loaded struct {
	Solutions []struct {
		SizeMapping      map[string]any `msgpack:"sizeMapping"`
		ProblemType      map[string]any `msgpack:"problemType"`
		ProblemPredicate any            `msgpack:"problemPredicate"`
	} `msgpack:"solutions"`
	Library any `msgpack:"library"`
}

func (l loaded) column(key string, count int) (values []string) {
	for _, s := range l.Solutions[:count] {
		values = append(values, fmt.Sprint(s.SizeMapping[key]))
	}
	return values
}

func load(t *testing.T, pattern string) (l loaded) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %v", pattern, paths)
	}
	testenv.Must(t, catalog.UnmarshalFile(paths[0], &l))
	return l
}

func TestCurrentGfx950LogicBuildsForRocm10(t *testing.T) {
	out := t.TempDir()
	create(t, 0, folder(t, "origami.yaml", testdata(t, "rocm10/origami.yaml"), "equality.yaml", testdata(t, "rocm10/equality.yaml")), out, forRocm10, "--strict")
	wantSame(t, "gfx950", list(t, out+"/library"))
	wantText(t, list(t, out+"/library/gfx950"), "Kernels.so-000-gfx950.hsaco", "TensileLibrary_lazy_gfx950.dat", "TensileLiteLibrary_lazy_gfx950_Mapping.dat")

	origami := load(t, out+"/library/gfx950/*_Prediction_*.dat")
	wantText(t, fmt.Sprint(origami.Library), "library:map[table:[3 4 5] type:Prediction] predicate:map[type:PredictionMatching]")
	wantSame(t, []string{"3", "3", "0"}, origami.column("streamK", 3))
	wantSame(t, []string{"0", "0", "0"}, origami.column("workGroupMapping", 3))
	wantSame(t, []string{"1", "1", "1"}, origami.column("workGroupMappingXCC", 3))
	// A 256 x 256 tile of four waves takes every register. Of a small one, at least four fit.
	if occupancy := origami.column("CUOccupancy", 2); occupancy[1] != "1" || occupancy[0] < "4" {
		t.Errorf("CUOccupancy is %v", occupancy)
	}

	exact := load(t, out+"/library/gfx950/*_Equality_*.dat")
	wantSame(t, []string{"2", "3", "4"}, exact.column("globalAccumulation", 3))
	wantSame(t, []string{"0", "0", "3"}, exact.column("streamK", 3))
	first := exact.Solutions[0]
	wantSame(t, []any{nil, "Float8", "BFloat8"}, []any{first.ProblemType["computeInputType"], first.ProblemType["computeInputTypeA"], first.ProblemType["computeInputTypeB"]})
	wantText(t, fmt.Sprint(first.ProblemPredicate), "type:TypesEqual value:[Float8 BFloat8 BFloat16 BFloat16 Float8 BFloat8]", "type:MXBlockA value:0", "type:MXBlockB value:0",
		// 32 lines of one byte: leading dimension + shift < 2^32 holds up to 2^27 - 1.
		fmt.Sprintf("DUorMT0:1 DUorMT1:1 ShiftPtrElemA:%d ", 1<<32-1<<27))

	report := filepath.Join(out, "report.json")
	wantText(t, kernelgen(t, 0, "explain", report, "0"), "SingleBuffer is built as MultipleBuffer, because the host does not tell its beta-only kernel")
	wantText(t, kernelgen(t, 0, "explain", report, "2"), "StreamK is built as StreamK 3, because the host has no mode 2")
	wantText(t, kernelgen(t, 0, "explain", report, "3"), "WorkGroupMappingXCC")
	wantText(t, kernelgen(t, 0, "explain", "--source", report, "3"), "s_endpgm")
	wantText(t, kernelgen(t, 0, "explain", "--problem=BBS", report, "100x100x100"), "the host's model ranks", "solution 0", "solution 2")

	kernelgen(t, 0, "verify", out+"/library")
	kernelgen(t, 0, "verify", forRocm10, out+"/library/gfx950")
	wantText(t, kernelgen(t, 1, "verify", "--host=hipblaslt-7.2", out+"/library"), "the folder is for host hipblaslt-10.1, not hipblaslt-7.2")
}

func TestWhatRocm10CannotTakeIsRefusedByName(t *testing.T) {
	mx := testdata(t, "rocm10_mx.yaml")
	for logic, want := range map[string][]string{
		mx:                                 {"a.yaml:5:13: DataType: Float4 is not supported (MX types)", "MXBlockA: 32 is not supported"},
		strings.ReplaceAll(mx, "21", "15"): {"MXBlockB: 32 is not supported"},
		classicLogic:                       {"a.yaml: classic logic cannot be in a library for hipblaslt-10.1"},
		strings.Replace(smallLogic, "ExpandPointerSwap: true", "CustomKernelName: mine", 1): {"CustomKernelName is not supported for hipblaslt-10.1"},
	} {
		wantText(t, kernelgen(t, 1, "check", forRocm10, filepath.Join(folder(t, "a.yaml", logic), "a.yaml")), want...)
	}
	wantText(t, create(t, 0, folder(t, "a.yaml", mx, "b.yaml", smallLogic950), t.TempDir(), forRocm10, "--skip-unsupported"), "Float4", "3 solutions")
}

func TestChangingTheHostReplacesOnlyTheBuildsFiles(t *testing.T) {
	out, logic := t.TempDir(), folder(t, "a.yaml", smallLogic, "b.yaml", smallLogic950)
	library := filepath.Join(out, "library")
	create(t, 0, logic, out)
	flat := list(t, library)
	write(t, library, "gfx942/extop_gfx942.co", "the user's")

	if output := create(t, 0, logic, out, forRocm10); strings.Contains(output, "warning") {
		t.Error(output)
	}
	wantSame(t, "gfx942 gfx950", list(t, library))
	for _, arch := range []string{"gfx942", "gfx950"} {
		mapping, err := catalog.ReadMapping(filepath.Join(library, arch, catalog.Format101.MappingFile(arch)))
		if testenv.Must(t, err); len(mapping) != 1 || !strings.HasSuffix(mapping[0], arch) {
			t.Errorf("%s has the mapping %v", arch, mapping)
		}
	}

	// A compressed catalog of an earlier library would be taken before the new one.
	shipAsAMDDoes(t, filepath.Join(library, "gfx942"))
	wantText(t, create(t, 0, folder(t, "a.yaml", smallLogic), out, forRocm10), "no longer serves gfx950")
	if names := list(t, library) + "/" + list(t, library+"/gfx942"); !strings.HasPrefix(names, "gfx942/") || strings.Contains(names, ".zlib") {
		t.Errorf("the library has %s", names)
	}

	create(t, 0, logic, out)
	wantSame(t, flat+" gfx942", list(t, library))
	wantSame(t, "extop_gfx942.co", list(t, library+"/gfx942"))

	write(t, library, "gfx950", "the user's")
	wantText(t, create(t, 1, logic, out, forRocm10), "needs a folder", "gfx950")
	wantSame(t, flat+" gfx942 gfx950", list(t, library))
}

func TestListOfFilesNamesTheSubfolders(t *testing.T) {
	out, logic := t.TempDir(), folder(t, "a.yaml", smallLogic)
	create(t, 0, logic, out, forRocm10, "--generate-manifest-and-exit")
	wantText(t, create(t, 1, logic, out, forRocm10, "--verify-manifest"), "library/gfx942/TensileLibrary_lazy_gfx942.dat was not built")
	create(t, 0, logic, out, forRocm10)
	create(t, 0, logic, out, forRocm10, "--verify-manifest")
}

// shipAsAMDDoes compresses a folder's catalogs and its mapping, and indexes the catalogs.
func shipAsAMDDoes(t *testing.T, dir string) {
	t.Helper()
	paths, _ := filepath.Glob(dir + "/*.dat")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testenv.Must(t, err)
		if !strings.HasSuffix(path, "Mapping.dat") {
			var plain struct {
				Solutions []msgpack.RawMessage `msgpack:"solutions"`
				Library   msgpack.RawMessage   `msgpack:"library"`
			}
			testenv.Must(t, msgpack.Unmarshal(data, &plain))
			table, blob := []any{}, []byte{}
			for index, encoded := range plain.Solutions {
				table, blob = append(table, index, len(blob), len(encoded)), append(blob, encoded...)
			}
			data, err = msgpack.Marshal(map[string]any{"format_version": 2, "solutions_index": table, "solutions_blob": blob, "library": plain.Library})
			testenv.Must(t, err)
		}
		var compressed bytes.Buffer
		writer := zlib.NewWriter(&compressed)
		_, err = writer.Write(data)
		testenv.Must(t, errors.Join(err, writer.Close(), os.WriteFile(path+".zlib", compressed.Bytes(), 0o666), os.Remove(path)))
	}
}

func TestOverlayOnAnInstallOfRocm10(t *testing.T) {
	installed := t.TempDir()
	create(t, 0, folder(t, "a.yaml", smallLogic, "b.yaml", smallLogic950), installed, forRocm10)
	installed += "/library"
	plain := t.TempDir()
	testenv.Must(t, os.CopyFS(plain, os.DirFS(installed)))
	shipAsAMDDoes(t, installed+"/gfx942")
	shipAsAMDDoes(t, installed+"/gfx950")
	write(t, installed, "gfx942/extop_gfx942.co", "other kernels")
	kernelgen(t, 0, "diff", plain, installed)

	tuned := folder(t, "a.yaml", strings.Replace(smallLogic, "[64, 64, 1, 64]", "[65, 64, 1, 64]", 1))
	for base, folders := range map[string]string{installed: "gfx942 gfx950", installed + "/gfx942": "gfx942"} {
		library := t.TempDir()
		create(t, 0, tuned, library, forRocm10, "--base", base)
		library += "/library"
		wantSame(t, folders, list(t, library))
		files := digests(t, library+"/gfx942")
		for name, digest := range digests(t, installed+"/gfx942") {
			if isIndex := strings.Contains(name, "_lazy_"); isIndex && files[name] != "" || !isIndex && files[name] != digest {
				t.Errorf("the overlay's %s is %q, and the base's %q", name, files[name], digest)
			}
		}
		master, err := catalog.Format101.Read(library + "/gfx942/" + catalog.MasterFile("gfx942"))
		testenv.Must(t, err)
		mapping, err := catalog.ReadMapping(library + "/gfx942/" + catalog.Format101.MappingFile("gfx942"))
		testenv.Must(t, err)
		wantSame(t, []string{mapping[100], mapping[0]}, master.Placeholders)
		wantText(t, kernelgen(t, 1, "diff", base, library), "+ Equality [65 64 1 64]")
	}
	wantText(t, create(t, 1, folder(t, "b.yaml", smallLogic950), t.TempDir(), forRocm10, "--base", installed+"/gfx942"), "has nothing for gfx950")
}

func TestBaseMustFitTheHost(t *testing.T) {
	logic, names := folder(t, "a.yaml", smallLogic), []string{"hipblaslt-7.1", "hipblaslt-7.2", "hipblaslt-10.1"}
	for _, installed := range names {
		base := t.TempDir()
		create(t, 0, logic, base, "--host", installed)
		for _, chosen := range names {
			flags := []string{"--host", chosen, "--base", base + "/library"}
			if chosen == installed || chosen == "hipblaslt-7.2" && installed == "hipblaslt-7.1" {
				create(t, 0, logic, t.TempDir(), flags...)
			} else {
				wantText(t, create(t, 1, logic, t.TempDir(), flags...), "set host, or --host, to "+installed)
			}
		}
	}
}
