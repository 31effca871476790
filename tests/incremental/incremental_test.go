// Package incremental_test edits a library step by step, and checks what Bazel does again.
package incremental_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/logictest"
	"rules_rocm/internal/testenv"
	"rules_rocm/tests/internal/workspace"
)

// The steps share one Bazel server, and each starts from a library that is up to date.
func TestEdits(t *testing.T) {
	w := workspace.New(t)
	w.WriteLibrary(t)
	first := w.Build(t, workspace.LibraryLabel)
	if len(first) != workspace.LibraryActions {
		t.Fatalf("the first build ran %v", first.Counts())
	}
	t.Run("no output holds a path", func(t *testing.T) { noOutputHoldsAPath(t, w) })
	t.Run("a second build gives the same outputs", func(t *testing.T) { buildAgain(t, w) })
	t.Run("a comment", func(t *testing.T) { editComment(t, w) })
	t.Run("one solution", func(t *testing.T) { editSolution(t, w, first.Outputs("RocmEmit")) })
	t.Run("a size table", func(t *testing.T) { editTable(t, w) })
	t.Run("the generator", func(t *testing.T) { editGenerator(t, w) })
	t.Run("a new problem type", func(t *testing.T) { addProblemType(t, w) })
	t.Run("the same bytes by every route", func(t *testing.T) { sameBytes(t, w) })
	t.Run("readable sources", func(t *testing.T) { readableSources(t, w) })
	t.Run("several targets", func(t *testing.T) { severalTargets(t, w) })
	t.Run("an overlay with a custom kernel", func(t *testing.T) { overlay(t, w) })
	t.Run("a fault", func(t *testing.T) { breakAndMend(t, w) })
	t.Run("file names that look like arguments", func(t *testing.T) { oddNames(t, w) })
	t.Run("stored digests", func(t *testing.T) { storedDigests(t, w) })
}

func wantNoLLVM(t *testing.T, actions workspace.Actions, expands int) {
	t.Helper()
	counts := actions.Counts()
	if counts["RocmExpand"] != expands || counts["RocmAssemble"]+counts["RocmCompile"]+counts["RocmLink"] != 0 {
		t.Errorf("ran %v, want %d RocmExpand and no LLVM tool", counts, expands)
	}
}

func noOutputHoldsAPath(t *testing.T, w *workspace.Workspace) {
	w.Build(t, "--output_groups=+report", workspace.LibraryLabel)
	llvm, err := filepath.EvalSymlinks(filepath.Join(testenv.LLVM(t), "bin", "clang"))
	testenv.Must(t, err)
	paths := []string{filepath.Dir(w.Dir), filepath.Dir(filepath.Dir(llvm)), "bazel-out", "execroot", "external/"}
	workspace.EachFile(t, w.Path("bazel-bin/lib"), func(name string, data []byte) {
		for _, path := range paths {
			if bytes.Contains(data, []byte(path)) && !strings.HasSuffix(name, ".params") {
				t.Errorf("%s holds %q", name, path)
			}
		}
	})
}

// An intermediate output that differs would keep the actions that read it from being shared through a cache.
func buildAgain(t *testing.T, w *workspace.Workspace) {
	before := workspace.Digests(t, w.Path("bazel-bin/lib"))
	w.Run(t, "clean")
	w.Build(t, "--output_groups=+report", workspace.LibraryLabel)
	if diff := cmp.Diff(before, workspace.Digests(t, w.Path("bazel-bin/lib"))); diff != "" {
		t.Errorf("outputs (-first +second):\n%s", diff)
	}
}

func editComment(t *testing.T, w *workspace.Workspace) {
	w.Write(t, "lib/a.yaml", "# Every line below has moved.\n"+w.Read(t, "lib/a.yaml"))
	actions := w.Build(t, workspace.LibraryLabel)
	wantNoLLVM(t, actions, 1)
	if emitted := actions.Outputs("RocmEmit"); len(emitted) > 0 {
		t.Errorf("generated %v", emitted)
	}
}

var kernelDirective = regexp.MustCompile(`\.amdhsa_kernel\s+(\S+)`)

// shardOfEachKernel tells from the assembly, and not from the log, where each kernel is.
func shardOfEachKernel(t *testing.T, w *workspace.Workspace, shards []string) map[string]string {
	found := map[string]string{}
	for _, shard := range shards {
		for _, match := range kernelDirective.FindAllStringSubmatch(w.Read(t, shard), -1) {
			found[match[1]] = shard
		}
	}
	return found
}

func editSolution(t *testing.T, w *workspace.Workspace, shards []string) {
	// Three solutions, one at a time, so that some kernel is likely to change its shard.
	for range 3 {
		before := shardOfEachKernel(t, w, shards)
		w.Replace(t, "lib/a.yaml", "DepthU: 32", "DepthU: 64")
		actions := w.Build(t, workspace.LibraryLabel)
		after := shardOfEachKernel(t, w, shards)

		changed := maps.Clone(before)
		maps.Copy(changed, after)
		maps.DeleteFunc(changed, func(kernel, _ string) bool { return before[kernel] == after[kernel] })
		if len(after) != 14 || len(changed) != 2 {
			t.Fatalf("of %d kernels, these left or entered: %v; want 14, one out and one in", len(after), changed)
		}
		want := slices.Compact(slices.Sorted(maps.Values(changed)))
		if diff := cmp.Diff(want, actions.Outputs("RocmEmit")); diff != "" {
			t.Errorf("generated (-want +got):\n%s", diff)
		}
		wantCounts := map[string]int{
			"RocmExpand": 1, "RocmEmit": len(want), "RocmAssemble": 1, "RocmLink": 1, "RocmCatalog": 1, "RocmVerify": 1,
		}
		if diff := cmp.Diff(wantCounts, actions.Counts()); diff != "" {
			t.Errorf("actions (-want +got):\n%s", diff)
		}
	}
}

func editTable(t *testing.T, w *workspace.Workspace) {
	before := workspace.Digests(t, w.Path(workspace.LibraryFolder))
	w.Replace(t, "lib/a.yaml", "[[64, 64, 1, 64], 0]", "[[48, 64, 1, 64], 0]")
	wantNoLLVM(t, w.Build(t, workspace.LibraryLabel), 1)
	changed := workspace.Digests(t, w.Path(workspace.LibraryFolder))
	maps.DeleteFunc(changed, func(name, digest string) bool { return before[name] == digest })
	if names := slices.Collect(maps.Keys(changed)); len(names) != 1 || filepath.Ext(names[0]) != ".dat" {
		t.Errorf("these files changed: %v; want one catalog", names)
	}
}

func editGenerator(t *testing.T, w *workspace.Workspace) {
	const program = workspace.RulesDir + "/generator/cmd/kernelgen/prebuilt"
	old := w.Read(t, program)
	testenv.Must(t, os.Remove(w.Path(program))) // a worker is running it, so it cannot be written over
	w.Write(t, program, old+"another digest")
	actions := w.Build(t, workspace.LibraryLabel)
	wantNoLLVM(t, actions, 2)
	if emitted := actions.Outputs("RocmEmit"); len(emitted) != 8 {
		t.Errorf("generated %v, want all 8 shards", emitted)
	}
}

func addProblemType(t *testing.T, w *workspace.Workspace) {
	before := workspace.Digests(t, w.Path(workspace.LibraryFolder))
	w.Write(t, "lib/c.yaml", strings.Replace(logictest.File{Solutions: 1}.String(), "TransposeA:", "UseScaleAlphaVec: 1, TransposeA:", 1))
	counts := w.Build(t, workspace.LibraryLabel).Counts()
	if compiled := counts["RocmCompile"]; counts["RocmExpand"] != 1 || compiled < 1 || compiled > 3 {
		t.Errorf("ran %v, want 1 RocmExpand and 1 to 3 of the 8 helper compiles", counts)
	}
	after := workspace.Digests(t, w.Path(workspace.LibraryFolder))
	for name, digest := range before {
		if filepath.Ext(name) == ".co" && after[name] != digest {
			t.Errorf("%s changed, though its logic did not", name)
		}
	}
}

func sameBytes(t *testing.T, w *workspace.Workspace) {
	for name, reversed := range map[string]string{"a": "z", "b": "y", "c": "x"} {
		w.Copy(t, "elsewhere/"+reversed+".yaml", w.Path("lib/"+name+".yaml"))
	}
	w.Write(t, "elsewhere/BUILD.bazel", workspace.Load+`
tensile_library(name = "part", srcs = ["y.yaml", "z.yaml"], targets = ["gfx942"])
tensile_library(name = "whole", srcs = ["x.yaml"], deps = [":part"])
`)
	w.Build(t, "--jobs=1", "//elsewhere:whole")
	built := w.Path(workspace.LibraryFolder)
	workspace.SameFiles(t, built, w.Path("bazel-bin/elsewhere/whole"))
	for _, jobs := range []string{"--jobs=1", "--jobs=4"} {
		workspace.SameFiles(t, built, workspace.CreateLibrary(t, w.Path("lib"), "--architecture=gfx942", jobs))
	}
}

// The build assembles encoded instructions. The readable ones are written on request.
func readableSources(t *testing.T, w *workspace.Workspace) {
	actions := w.Build(t, "--output_groups=+sources", workspace.LibraryLabel)
	printed, text := actions.Outputs("RocmPrint"), ""
	for _, source := range printed {
		text += w.Read(t, source)
	}
	if len(printed) != 12 || len(actions) != 12 || !strings.Contains(text, "v_mfma_") || strings.Contains(text, ".ascii") {
		t.Errorf("ran %v, want only the 12 shards printed, with every instruction spelt out", actions.Counts())
	}
}

func severalTargets(t *testing.T, w *workspace.Workspace) {
	w.Write(t, "fleet/old.yaml", logictest.File{Architecture: "gfx90a", Solutions: 1}.String())
	w.Write(t, "fleet/new.yaml", logictest.File{Solutions: 1}.String())
	w.Write(t, "fleet/BUILD.bazel", workspace.Load+`
tensile_library(name = "gfx90a", srcs = ["old.yaml"], shards = 1, targets = ["gfx90a"])
tensile_library(name = "all_gpus", deps = [":gfx90a", "//lib:gfx942"])
tensile_library(name = "variants", srcs = ["new.yaml", "old.yaml"], shards = 1, targets = ["gfx942:xnack+", "gfx942:xnack-"])
`)
	for _, action := range w.Build(t, "--@rules_rocm//rules:targets=gfx942", "//fleet:all_gpus") {
		if command := strings.Join(action.CommandArgs, " "); strings.Contains(command, "gfx90a") {
			t.Errorf("a build for gfx942 ran %s", command)
		}
	}
	workspace.SameFiles(t, w.Path("bazel-bin/fleet/all_gpus"), workspace.CreateLibrary(t, w.Path("lib"), "--architecture=gfx942"))

	// The attribute wins over the flag.
	if counts := w.Build(t, "--@rules_rocm//rules:targets=gfx942", "//fleet:variants").Counts(); counts["RocmVerify"] != 1 {
		t.Errorf("the library was not verified: %v", counts)
	}
	workspace.SameFiles(t, w.Path("bazel-bin/fleet/variants"),
		workspace.CreateLibrary(t, w.Path("fleet"), "--architecture=gfx942:xnack-,gfx942:xnack+", "--shards=1"))
}

func overlay(t *testing.T, w *workspace.Workspace) {
	w.Copy(t, "tuned", "testdata")
	const build = workspace.Load + `
tensile_library(name = "tuned", srcs = ["tuned.yaml"], base = "//lib:gfx942", custom_kernels = ["Mine.s"], targets = ["gfx942"])
`
	w.Write(t, "tuned/BUILD.bazel", build)
	w.Fail(t, []string{"build", "//tuned"}, "tuned.yaml:7:", "Absent.s")

	w.Write(t, "tuned/BUILD.bazel", strings.Replace(build, "targets", "omit_missing_custom_kernels = True, targets", 1))
	w.Build(t, "//tuned", workspace.LibraryLabel)
	workspace.SameFiles(t, w.Path("bazel-bin/tuned/tuned"), workspace.CreateLibrary(t, w.Path("tuned"), "--architecture=gfx942",
		"--base="+w.Path(workspace.LibraryFolder), "--custom-kernel="+w.Path("tuned/Mine.s"), "--omit-missing-custom-kernels"))
	skipping := strings.Replace(build, `targets = ["gfx942"]`, `skip_unsupported = True, targets = ["gfx942", "gfx1250"]`, 1)
	w.Write(t, "tuned/BUILD.bazel", skipping)
	wantNoLLVM(t, w.Build(t, "//tuned", "--output_groups=+report"), 1)
	for _, want := range []string{`"target":"gfx1250"`, `"kernel":"Absent","cause":`} {
		if !strings.Contains(w.Read(t, "bazel-bin/tuned/tuned.report.json"), want) {
			t.Errorf("the report lacks %s", want)
		}
	}
}

// Only in the top package does a file's name start its path.
func oddNames(t *testing.T, w *workspace.Workspace) {
	for _, name := range []string{"@a.yaml", "-a.yaml", "é 日本.yaml"} {
		w.Write(t, name, logictest.File{Solutions: 1}.String())
		w.Write(t, "BUILD.bazel", workspace.Load+`tensile_library(name = "odd", srcs = [":`+name+`"], shards = 1, targets = ["gfx942"])`)
		w.Run(t, "build", "//:odd")
		w.Replace(t, name, "DepthU: 32", "DepthU: deep")
		w.Fail(t, []string{"build", "//:odd"}, "\n"+name+":5:")
	}
}

func breakAndMend(t *testing.T, w *workspace.Workspace) {
	w.Build(t, workspace.LibraryLabel)
	sound := w.Read(t, "lib/b.yaml")
	w.Replace(t, "lib/b.yaml", "DepthU: 32", "DepthU: deep")
	w.Fail(t, []string{"build", workspace.LibraryLabel}, "lib/b.yaml:5:", "solution 0", "DepthU")
	w.Write(t, "lib/b.yaml", sound)
	wantNoLLVM(t, w.Build(t, workspace.LibraryLabel), 1)
}

func TestBazel7GivesTheSameBytes(t *testing.T) {
	w := workspace.New(t)
	w.BazelVersion = "7.7.1"
	w.WriteLibrary(t)
	want := workspace.CreateLibrary(t, w.Path("lib"), "--architecture=gfx942")
	w.Build(t, workspace.LibraryLabel)
	workspace.SameFiles(t, want, w.Path(workspace.LibraryFolder))
	t.Run("stored digests", func(t *testing.T) { storedDigests(t, w) })
}
