package dlrm_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"rules_rocm/generator/internal/family/dlrm"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

func read(t *testing.T, texts ...string) (*kernellib.Library, error) {
	t.Helper()
	var paths []string
	for _, text := range texts {
		path := filepath.Join(t.TempDir(), "k.yaml")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return kernellib.Read(paths, target.ID{Arch: "gfx942"}, map[string]kernellib.Family{"dlrm": dlrm.Read})
}

const clean = `dlrm:
  - types: [f16, f32]
    tiles: [32]
    lds: [row-major]
    blocks: [[128, 1], [256, 4]]
`

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"[128, 1]", "[32, 1]", "k.yaml:5:14: dlrm entry 0: block [32, 1] cannot run: x must be whole waves of 64 threads"},
		{"[128, 1]", "[512, 4]", "it has 2048 threads, and the limit is 1024"},
		{"[128, 1]", "[512, 2]", "needs 81920 bytes of LDS for f32 tiles of 32, and gfx942 has 65536"},
		{"[128, 1]", "[128, 0]", "must be from 1 to 1024"},
		{"[[128, 1], [256, 4]]", "[128, 1]", "as in blocks: [[128, 1]]"},
		{"[32]", "[8]", `k.yaml:3:13: dlrm entry 0: each of tiles must be 16 or 32, not "8"`},
		{"[32]", "[]", "tiles is empty"},
		{"f32", "f64", "must be one of bf16, f16, f32"},
		{"tiles", "tile", "did you mean tiles?"},
		{"    blocks: [[128, 1], [256, 4]]\n", "", "blocks is missing"},
		{"dlrm", "dlmr", "did you mean dlrm?"},
		{clean, "{}", "declares no kernels"},
		{clean, "dlrm:", "dlrm is empty"},
		{clean, "dlrm: [[]]", "must be a mapping"},
	} {
		if _, err := read(t, strings.Replace(clean, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: got %v, want %q", c[1], err, c[2])
		}
	}
}

func TestSpellingAndOrderChangeNothing(t *testing.T) {
	want, err := read(t, clean)
	if err != nil {
		t.Fatal(err)
	}
	if m := want.Manifest("k.co"); len(m.Solutions) != 8 || len(m.Kernels) != 10 || m.Validate() != nil {
		t.Fatalf("got %d solutions and %d kernels: %v", len(m.Solutions), len(m.Kernels), m.Validate())
	}
	for _, texts := range [][]string{
		{"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")},
		{`{"dlrm": {"blocks": [["256", 4.0], [128, 1], [128, 1]], "lds": "Row-Major", "tiles": "32", "types": ["F32", "f16"]}}`},
		{"dlrm:\n- &a {types: f32, tiles: 32, lds: row-major, blocks: [[128, 1], [256, 4]]}\n- {<<: *a, types: f16}"},
		{strings.Replace(clean, "f16, ", "", 1), clean},
	} {
		got, err := read(t, texts...)
		if err != nil || !reflect.DeepEqual(got.Manifest("k.co"), want.Manifest("k.co")) || source(t, got) != source(t, want) {
			t.Errorf("%q gives another library: %v", texts, err)
		}
	}
}

func source(t *testing.T, library *kernellib.Library) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "k.hip")
	testenv.Must(t, library.WriteSources(nil, []string{path}))
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(text)
}
