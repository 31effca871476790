package numerics

import (
	"bytes"
	"compress/zlib"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/tests/internal/kerneltest"
)

// buildFor makes a gfx942 library of testdata/release for a host, and returns its folder.
func buildFor(t *testing.T, host string) string {
	t.Helper()
	out := t.TempDir()
	kerneltest.Kernelgen(t, "create-library", "testdata/release", out, "HIP", "--architecture=gfx942", "--host="+host)
	return filepath.Join(out, "library")
}

func TestEveryLaunchOfTheNewHost(t *testing.T) {
	kernels := kerneltest.Open(t, buildFor(t, "hipblaslt-10.1"))
	pointerCases := 0
	for _, k := range kernels {
		if k.Host() != "hipblaslt-10.1" {
			t.Errorf("%s is taken for %s", k.Name, k.Host())
		}
		for _, c := range k.Cases() {
			pointerCases += strings.Count(c.String(), "pointer-arrays")
		}
	}
	if len(kernels) != 3 || pointerCases < 20 {
		t.Errorf("%d kernels have %d cases with pointer arrays", len(kernels), pointerCases)
	}
	check(t, kernels, (*gemmcheck.Kernel).Cases)
}

func TestOwnLogicForTheNewHost(t *testing.T) {
	for _, arch := range []string{"gfx942", "gfx950"} {
		files, err := filepath.Glob(filepath.Join("../../kernels/logic", arch, "*.yaml"))
		testenv.Must(t, err)
		rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		if !*full {
			files = files[:2]
		}
		logic := t.TempDir()
		for _, file := range files {
			text, err := os.ReadFile(file)
			testenv.Must(t, errors.Join(err, os.WriteFile(filepath.Join(logic, filepath.Base(file)), text, 0o666)))
		}
		kernels := kerneltest.BuildFor(t, arch, logic, "--host=hipblaslt-10.1")
		check(t, kernels, shareOfCases(kernels, 32))
	}
}

// The new host's limits count only the columns that a matrix has, so they admit strides that a whole tile could not span.
func TestNarrowMatricesAtTheNewHostsLimits(t *testing.T) {
	load := kerneltest.Loader(t)
	for _, k := range kerneltest.Open(t, buildFor(t, "hipblaslt-10.1")) {
		for _, size := range []large{{M: 3, N: 1, K: 1, GSU: 1}, {M: 3, N: 3, K: 3, GSU: 1}, {M: 33, N: 2, K: 70}} {
			for operand, name := range "ABCD" {
				with := func(leading int) gemmcheck.Case {
					call := size
					[]*strides{&call.A, &call.B, &call.C, &call.D}[operand].Leading = leading
					return k.LargeCase(call)
				}
				const least = 100
				last := least - 1 + sort.Search(1<<32-least, func(x int) bool { return k.Admits(with(least+x)) != nil })
				if name == 'D' && size.N == 1 && last != 0xfffff000/2-1 {
					t.Errorf("%s admits an ldd of %d for one column", k.Name, last)
				}
				if err := k.Run(load(k), with(last), gemmcheck.Options{Seed: *seed}).Err; err != nil {
					t.Errorf("%s, %+v, with a leading dimension of %d for %c: %.400v", k.Name, size, last, name, err)
				}
			}
		}
	}
}

// onlyAddKeys rewrites a folder for 7.2 so that 10.1 loads it, in the compressed and indexed form. The kernels stay as they were.
func onlyAddKeys(t *testing.T, dir string) {
	t.Helper()
	testenv.Must(t, os.Rename(filepath.Join(dir, "TensileLiteLibrary_lazy_Mapping.dat"), filepath.Join(dir, "TensileLiteLibrary_lazy_gfx942_Mapping.dat")))
	paths, err := filepath.Glob(filepath.Join(dir, "TensileLibrary_*.dat"))
	testenv.Must(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testenv.Must(t, err)
		var catalog kerneltest.Keys
		testenv.Must(t, msgpack.Unmarshal(data, &catalog))
		solutions, _ := catalog["solutions"].([]any)
		var index []any
		var blob []byte
		for _, s := range solutions {
			record, err := msgpack.Marshal(withNewKeys(s.(kerneltest.Keys)))
			testenv.Must(t, err)
			index, blob = append(index, s.(kerneltest.Keys)["index"], len(blob), len(record)), append(blob, record...)
		}
		delete(catalog, "solutions")
		catalog["format_version"], catalog["solutions_index"], catalog["solutions_blob"] = 2, index, blob
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		testenv.Must(t, msgpack.NewEncoder(w).Encode(catalog))
		testenv.Must(t, w.Close())
		testenv.Must(t, os.WriteFile(path+".zlib", packed.Bytes(), 0o666))
		testenv.Must(t, os.Remove(path))
	}
}

func withNewKeys(s kerneltest.Keys) kerneltest.Keys {
	problem, mapping := s["problemType"].(kerneltest.Keys), s["sizeMapping"].(kerneltest.Keys)
	problem["computeInputTypeA"], problem["computeInputTypeB"] = problem["computeInputType"], problem["computeInputType"]
	for key := range strings.FieldsSeq(`customMainLoopScheduling NonTemporalD UnrollLoopSwapGlobalReadOrder WaveGroup LocalSplitU
		WaveSeparateGlobalReadA WaveSeparateGlobalReadB DirectToVgprA DirectToVgprB DirectToLdsA DirectToLdsB
		NumLoadsCoalescedA NumLoadsCoalescedB VectorWidthA VectorWidthB`) {
		mapping[key] = 0
	}
	for _, p := range s["problemPredicate"].(kerneltest.Keys)["value"].([]any) {
		if p := p.(kerneltest.Keys); p["type"] == "TypesEqual" {
			p["value"] = append(p["value"].([]any), problem["computeInputType"])
		}
	}
	return s
}

// A folder that only has 10.1's keys loads, and most calls are right. The judge must find the rest.
func TestOldKernelsFailUnderTheNewHost(t *testing.T) {
	dir := buildFor(t, "hipblaslt-7.2")
	onlyAddKeys(t, dir)
	chosen := regexp.MustCompile(`^(quick|relu|gelu|silu|clamp|pointers|pointers-offsets|stream-k-grid-4)$`)
	cases := func(k *gemmcheck.Kernel) []gemmcheck.Case {
		return slices.DeleteFunc(k.Cases(), func(c gemmcheck.Case) bool { return !chosen.MatchString(c.Name) })
	}
	ran := map[string]bool{}
	for results := range gemmcheck.Sweep(kerneltest.Open(t, dir), cases, gemmcheck.Options{Seed: *seed}) {
		streamK := slices.ContainsFunc(results, func(r gemmcheck.Result) bool { return r.Case.Name == "stream-k-grid-4" })
		for _, r := range results {
			name := r.Case.Name
			ran[name] = true
			unchanged := !streamK && (name == "quick" || name == "relu" || name == "gelu")
			if r.Kernel.Host() != "hipblaslt-10.1" || unchanged != (r.Err == nil) {
				t.Errorf("%s for %s, %v: got %.300v", r.Kernel.Name, r.Kernel.Host(), r.Case, r.Err)
			}
		}
	}
	if len(ran) != 8 {
		t.Errorf("only these cases ran: %v", ran)
	}
}
