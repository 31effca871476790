package numerics

import (
	"bytes"
	"compress/zlib"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
