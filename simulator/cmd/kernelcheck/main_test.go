package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

type record = map[string]any

func solution(i int) record {
	return record{
		"index": i, "kernelName": fmt.Sprint("k", i), "problemPredicate": record{"type": "TruePred"},
		"problemType": record{"aType": "Half", "bType": "Half", "cType": "Half", "dType": "Half", "computeInputType": "Half", "computeType": "Float"},
		"sizeMapping": record{"workGroup": []int{64, 1, 1}, "macroTile": []int{16, 16, 1}, "depthU": 16, "globalSplitU": 1},
	}
}

// writeLibrary writes catalogs for kernels named k0, k1..., and no code object.
func writeLibrary(t *testing.T, kernels int) string {
	t.Helper()
	var solutions []record
	for i := range kernels {
		solutions = append(solutions, solution(i))
	}
	dir := t.TempDir()
	writeCatalogs(t, dir, map[string]record{
		"TensileLibrary_lazy_gfx942.dat": {"library": record{"type": "Placeholder", "value": "part"}},
		"part.dat":                       {"solutions": solutions},
	})
	return dir
}

func writeCatalogs(t *testing.T, dir string, catalogs map[string]record) {
	t.Helper()
	for name, catalog := range catalogs {
		data, err := msgpack.Marshal(catalog)
		if err := errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func kernelcheck(args ...string) (string, error) {
	var out strings.Builder
	err := run(append([]string{"-llvm", "unused"}, args...), &out)
	return out.String(), err
}

func TestBazelShardsShareOutTheKernels(t *testing.T) {
	dir, status := writeLibrary(t, 5), filepath.Join(t.TempDir(), "status")
	t.Setenv("TEST_SHARD_STATUS_FILE", status)
	t.Setenv("TEST_TOTAL_SHARDS", "7")
	var names []string
	for shard := range 7 {
		t.Setenv("TEST_SHARD_INDEX", fmt.Sprint(shard))
		out, err := kernelcheck("-list", "-quick", dir)
		if err != nil {
			t.Fatal(err)
		}
		if name, _, ok := strings.Cut(out, "\n"); ok {
			names = append(names, name)
		}
	}
	if want := []string{"k0", "k1", "k2", "k3", "k4"}; !slices.Equal(names, want) {
		t.Errorf("the shards have %q, want %q", names, want)
	}
	if _, err := os.Stat(status); err != nil {
		t.Error(err)
	}
}

func TestMissingCodeObjectFailsItsKernels(t *testing.T) {
	out, err := kernelcheck("-max-failures", "2", writeLibrary(t, 40))
	if !errors.Is(err, errFailed) {
		t.Errorf("got %v, want a failure", err)
	}
	for _, want := range []string{"part.co", "38 kernels not run", "0 of 2 kernels"} {
		if !strings.Contains(out, want) {
			t.Errorf("the report lacks %q:\n%s", want, out)
		}
	}
}

func TestOverlayIsCheckedWithoutItsBase(t *testing.T) {
	dir := writeLibrary(t, 2)
	placeholders := func(prefixes ...string) (nodes []record) {
		for _, prefix := range prefixes {
			nodes = append(nodes, record{"type": "Placeholder", "value": prefix})
		}
		return nodes
	}
	writeCatalogs(t, dir, map[string]record{
		"TensileLibrary_lazy_gfx942.dat":  {"library": placeholders("tuned", "part"), "overlayCatalogs": []string{"tuned"}},
		"TensileLibrary_lazy_gfx1100.dat": {"library": placeholders("absent")},
		"tuned.dat":                       {"solutions": []record{solution(7)}},
	})
	for flag, want := range map[string][]string{"-with-base=false": {"not checked: 2 of", "k7"}, "-with-base": {"not checked: 1 of", "k0", "k1", "k7"}} {
		out, err := kernelcheck("-list", "-quick", flag, dir)
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(out), "\n"), func(line string) bool { return strings.HasPrefix(line, " ") })
		if err != nil || !slices.EqualFunc(lines, want, strings.HasPrefix) {
			t.Errorf("%s: got %q and error %v, want %q", flag, lines, err, want)
		}
	}
}

func TestManifestThatIsNoGEMMIsAnError(t *testing.T) {
	dir := writeLibrary(t, 1)
	const manifest = `{"version": 1, "target": "gfx942", "codeObject": "k.co", "solutions": [{"name": "s", "kernels": ["k"]}],
		"kernels": [{"name": "k", "workgroupSize": [1, 1, 1], "workgroups": ["1", "1", "1"]}]}`
	if err := os.WriteFile(filepath.Join(dir, "TensileLibrary_x.json"), []byte(manifest), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := kernelcheck(dir); err == nil || !strings.Contains(err.Error(), "TensileLibrary_x.json: cannot check solution s") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	dir, cut := writeLibrary(t, 1), writeLibrary(t, 1)
	if err := os.Truncate(filepath.Join(cut, "part.dat"), 50); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"give one library folder":           {dir, "-quick"},
		"has no TensileLibrary_lazy_":       {t.TempDir()},
		"part.dat: not a hipBLASLt catalog": {cut},
		"none of the 1 kernels matches":     {"-case", "no-such-case", dir},
		"want MxNxK":                        {"-size", "0x4x4", dir},
		"2^26 elements":                     {"-size", "99999x99999x4", dir},
		"0 <= i < n":                        {"-shard", "2/2", dir},
		"-corners needs -size":              {"-corners", dir},
		"needs -size":                       {"-gsu", "2", dir},
	} {
		if _, err := kernelcheck(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
