package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/testenv"
)

// smallLogic needs no helper kernels but conversions, which keeps its builds short.
const smallLogic = `ArchitectureName: gfx942
LibraryType: Equality
ProblemType: {DataType: S, TransposeB: false}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 16}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 2, 1, 1, 1], DepthU: 16, ExpandPointerSwap: true}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 2, 1, 1, 1], DepthU: 16, WorkGroupMapping: 4}
ExactLogic:
  - [[64, 64, 1, 64], 1]
  - [[16, 16, 1, 16], 0]
`

// kernelgen runs a command line and returns all that it prints.
func kernelgen(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	var output strings.Builder
	if status := run(t.Context(), console{&output, &output}, args); status != wantStatus {
		t.Fatalf("kernelgen %s: status %d; want %d\n%s", strings.Join(args, " "), status, wantStatus, output.String())
	}
	return output.String()
}

// folder writes files, given as names and contents in turn.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		testenv.Must(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	return dir
}

func create(t *testing.T, wantStatus int, logicDir, out string, flags ...string) string {
	t.Helper()
	return kernelgen(t, wantStatus, append([]string{"create-library", logicDir, out, "HIP", "--llvm", testenv.LLVM(t)}, flags...)...)
}

func digests(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	testenv.Must(t, err)
	found := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		testenv.Must(t, err)
		found[entry.Name()] = fmt.Sprintf("%.8x", sha256.Sum256(data))
	}
	return found
}

func wantSame(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantText(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("no %q in\n%s", part, output)
		}
	}
}

func TestCommandLineMistakes(t *testing.T) {
	for line, want := range map[string]string{
		"":                                  "usage: kernelgen VERB",
		"chekc":                             "did you mean check?",
		"create-library in out":             "wrong number of operands",
		"create-library in out OCL":         "must be HIP",
		"create-library in out HIP --fast":  "not defined: -fast",
		"emit shard":                        "--target is required",
		"check --target=gfx906 in":          "the supported targets are",
		"create-library in out HIP -j many": "invalid value",
		"create-library in out HIP --architecture=gfx942;gfx908": "target gfx908 is not supported",
		"create-library in out HIP --no-lazy-library-loading":    "no-lazy-library-loading: not supported",
		"create-library in out HIP --library-format yaml":        "catalogs are always msgpack",
	} {
		wantText(t, kernelgen(t, 2, strings.Fields(line)...), want)
	}
}

func TestArgumentFile(t *testing.T) {
	dir := folder(t, "with space/a.yaml", smallLogic)
	arguments := folder(t, "list", "check\n"+filepath.Join(dir, "with space")+"\n")
	wantText(t, kernelgen(t, 0, "@"+filepath.Join(arguments, "list")), "3 solutions in 1 file: no errors")
}
