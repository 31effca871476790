package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
)

// buildBySteps does what the rule does, with empty shards and all, but assembles the readable sources.
func buildBySteps(t *testing.T, logicFile string) string {
	t.Helper()
	tools, err := codeobject.FindTools(testenv.LLVM(t))
	testenv.Must(t, err)
	work, id := t.TempDir(), target.ID{Arch: "gfx942"}
	in := func(format string, args ...any) string { return filepath.Join(work, fmt.Sprintf(format, args...)) }
	expand := []string{"expand", "--target=gfx942", "--records", in("records"), "--helpers", in("needs"), logicFile}
	helpers := []string{"helpers", "--target=gfx942", in("needs")}
	for i := range 4 {
		expand = append(expand, "--shard", in("shard%d", i))
	}
	for i := range 8 {
		helpers = append(helpers, "--out", in("helpers%d.hip", i))
	}
	kernelgen(t, 0, expand...)
	kernelgen(t, 0, helpers...)
	for stem, count := range map[string]int{"shard": 4, "helpers": 8} {
		var objects []string
		for i := range count {
			name := fmt.Sprint(stem, i)
			objects = append(objects, in("%s.o", name))
			if stem == "shard" {
				kernelgen(t, 0, "print", "--target=gfx942", "--out", in("%s.s", name), in("%s", name))
				testenv.Must(t, tools.Assemble(t.Context(), id, in("%s.s", name), objects[i]))
			} else {
				testenv.Must(t, tools.Compile(t.Context(), id, name, in("%s.hip", name), objects[i]))
			}
		}
		testenv.Must(t, tools.Link(t.Context(), objects, nil, in("%s.co", stem)))
	}
	kernelgen(t, 0, "catalog", "--out", in("library"), "--helpers=gfx942="+in("helpers.co"), in("records"), in("shard.co"))
	kernelgen(t, 0, "verify", in("library"))
	return in("library")
}

func TestLayoutsAndStepsGiveTheSameBytes(t *testing.T) {
	const positional = `[{"MinimumRequiredVersion": "4.33.0"}, "any", "gfx942", [], {"DataType": 0, "TransposeB": 0, "UseBias": 0},
[{"MatrixInstruction": [16, 16, 4, 1], "MIWaveTile": [1, 1], "MIWaveGroup": [1, 1]},
 {"MatrixInstruction": [16, 16, 4, 1], "MIWaveTile": [2, 1], "MIWaveGroup": [1, 1], "ExpandPointerSwap": 1},
 {"MatrixInstruction": [16, 16, 4, 1], "MIWaveTile": [2, 1], "MIWaveGroup": [1, 1], "WorkGroupMapping": 4.0}],
[2, 3, 0, 1], [[[16, 16, 1, 16], [0, 1.5]], [[64, 64, 1, 64], [1, 2.5]]], null, null, null, "Equality", {"DepthU": 16}]`
	out := t.TempDir()
	dir := folder(t, "sub/a.yaml", smallLogic, "other.yaml", strings.Replace(smallLogic, "gfx942", "gfx908", 1), "Experimental/bad.yaml", "[", ".hidden.yaml", "[")
	wantText(t, create(t, 0, dir, out, "--architecture=gfx942", "--merge-files", "--code-object-version=4", "--jobs", "3"), "3 solutions, 2 kernels")
	wantSame(t, digests(t, filepath.Join(out, "library")), digests(t, buildBySteps(t, filepath.Join(folder(t, "b.json", positional), "b.json"))))
}

func TestShardsHoldOnlyWhatShapesCode(t *testing.T) {
	shards := func(text string) map[string]string {
		dir, out := folder(t, "a.yaml", text), t.TempDir()
		kernelgen(t, 0, "expand", "--target=gfx942", "--records", filepath.Join(dir, "records"), "--helpers", filepath.Join(out, "helpers"),
			"--shard", filepath.Join(out, "0"), "--shard", filepath.Join(out, "1"), filepath.Join(dir, "a.yaml"))
		return digests(t, out)
	}
	wantSame(t, shards(smallLogic), shards("# a comment\n"+strings.NewReplacer("WorkGroupMapping: 4", "GlobalSplitUCoalesced: true, StaggerU: 0", "64, 64", "9, 9").Replace(smallLogic)))
}

func TestRebuildInspectAndFail(t *testing.T) {
	before, after := t.TempDir(), t.TempDir()
	library := filepath.Join(after, "library")
	create(t, 0, folder(t, "a.yaml", smallLogic), before)
	testenv.Must(t, os.CopyFS(after, os.DirFS(before)))
	testenv.Must(t, os.WriteFile(filepath.Join(library, "extop_gfx942.co"), nil, 0o666))
	kernelgen(t, 0, "diff", filepath.Join(before, "library"), library)

	edited := strings.NewReplacer("Equality", "GridBased", "WorkGroupMapping: 4", "WorkGroupMapping: 2").Replace(smallLogic)
	create(t, 0, folder(t, "a.yaml", edited), after)
	built := digests(t, library)
	if _, kept := built["extop_gfx942.co"]; !kept || len(built) != 6 {
		t.Errorf("the old catalogs must go and other files stay, but there are %v", built)
	}
	wantText(t, kernelgen(t, 1, "diff", filepath.Join(before, "library"), library),
		"gfx942 NN Float x Float -> Float in Float\n", "+ solution Cijk", "_WGM2_", "- solution Cijk", "_WGM4_", "- Equality [64 64 1 64]", "+ GridBased [64 64 1 64]")

	bySize := kernelgen(t, 0, "explain", after, "17x900x5")
	wantText(t, bySize, "a.yaml:6: solution 1\n", "the grid's row for this size is [64 64 1 64]", "not followed ExpandPointerSwap\n", "64 threads")
	name := regexp.MustCompile(`kernel +(\S+)`).FindStringSubmatch(bySize)[1]
	wantText(t, kernelgen(t, 0, "explain", after, name+".kd"), "a.yaml:6: solution 1\n", "a.yaml:7: solution 2\n")
	wantText(t, kernelgen(t, 0, "explain", after, "0"), "a.yaml:5: solution 0\n")
	wantText(t, kernelgen(t, 0, "explain", "--source", after, name), ".amdhsa_kernel "+name, "v_mfma_f32_16x16x4")
	wantText(t, kernelgen(t, 1, "explain", before, "17x900x5"), "has no solution for")

	wantText(t, create(t, 1, folder(t, "a.yaml", strings.Replace(smallLogic, "gfx942", "gfx908", 1)), after, "--architecture=gfx942"),
		"no logic file has a solution for target gfx942; the files are for gfx908")
	wantText(t, create(t, 1, folder(t, "a.yaml", strings.Replace(smallLogic, "DepthU: 16", "DepthU: 0", 1)), after), "a.yaml:5:64: solution 0")
	wantSame(t, built, digests(t, library))
	if _, err := os.Stat(filepath.Join(after, "build_tmp")); err == nil {
		t.Error("a failed build left its scratch folder")
	}
}

const handWritten = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.text
.protected Mine
.globl Mine
.type Mine,@function
.p2align 8
Mine:
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel Mine
  .amdhsa_next_free_vgpr 12
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 12
.end_amdhsa_kernel
.amdgpu_metadata
---
custom.config:
  InternalSupportParams: {KernArgsVersion: 0, SupportUserGSU: False}
  ProblemType: {DataType: s, TransposeB: False}
  DepthU: 8
amdhsa.version: [1, 1]
amdhsa.kernels:
  - {.name: Mine, .symbol: Mine.kd, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .kernarg_segment_align: 8,
     .kernarg_segment_size: 0, .max_flat_workgroup_size: 64, .sgpr_count: 8, .vgpr_count: 12, .wavefront_size: 64}
...
.end_amdgpu_metadata
`

func TestCustomKernels(t *testing.T) {
	dir := folder(t, "a.yaml", strings.NewReplacer("ExpandPointerSwap: true", "CustomKernelName: Absent", "WorkGroupMapping: 4", "CustomKernelName: Mine").Replace(smallLogic))
	custom, out := "--custom-kernel="+folder(t, "Mine.s", handWritten, "Unused.s", strings.ReplaceAll(handWritten, "Mine", "Unused")), t.TempDir()
	wantText(t, create(t, 1, dir, out, custom), "a.yaml:6:5: solution 1: the custom kernel is missing: supply Absent.s")
	wantText(t, create(t, 0, dir, out, custom, "--omit-missing-custom-kernels", "--architecture=gfx942:xnack-"), "a.yaml:6:1: solution 1: left out: no Absent.s", "2 solutions, 2 kernels, 1 left out")
	wantText(t, kernelgen(t, 0, "explain", out, "Mine"), "Mine.s, hand-written", "12 VGPRs")

	c := onlyCatalog(t, out)
	wantSame(t, "[{Equality [[16 16 1 16]] [0] 4} {FreeSize [] [1] 0}]", fmt.Sprint(c.Tables))
	wantText(t, strings.Join(c.Solutions[0].Changes(c.Solutions[1]), "\n"), "depthU: 16 -> 8", "version: 2 -> 0", "gsu: true -> false", "CustomKernelName:  -> Mine")
	variants, err := filepath.Glob(filepath.Join(out, "library", "*-xnack-.co"))
	testenv.Must(t, err)
	code, err := codeobject.Open(variants[0])
	testenv.Must(t, err)
	defer code.Close()
	if code.HasKernel("Unused") {
		t.Error("a custom kernel that no solution names was linked")
	}

	wantText(t, create(t, 0, dir, t.TempDir(), custom, "--skip-unsupported", "--host=hipblaslt-10.1"), "1  the host cannot use its custom kernel")

	mismatched := "--custom-kernel=" + folder(t, "Mine.s", strings.Replace(handWritten, "DataType: s", "DataType: d", 1))
	wantText(t, kernelgen(t, 1, "check", mismatched, dir), "Mine.s:20:16: ProblemType differs from the logic file's: DataType is Double here and Float there")
}

func TestRangeTable(t *testing.T) {
	ranged := strings.NewReplacer("Equality", "Range", "64, 64, 1, 64", "9, -1, -1, 4, -1, -1, 1, 99", "16, 16, 1, 16", "1, 8, -1, -1, 1, 1, -1, -1").Replace(smallLogic)
	out := t.TempDir()
	create(t, 0, folder(t, "a.yaml", ranged), out)
	wantSame(t, "[{Range [[1 8 -1 -1 1 1 -1 -1] [9 -1 -1 4 -1 -1 1 99]] [0 1] 8} {FreeSize [] [2] 0}]", fmt.Sprint(onlyCatalog(t, out).Tables))
	wantText(t, kernelgen(t, 0, "explain", out, "900x4x99"), "solution 1")
	kernelgen(t, 1, "explain", out, "900x5x99")
}

func onlyCatalog(t *testing.T, out string) *catalog.Catalog {
	t.Helper()
	library := filepath.Join(out, "library")
	placeholders, err := catalog.Placeholders(library)
	testenv.Must(t, err)
	c, err := catalog.Format72.Read(filepath.Join(library, placeholders[0].Prefix+".dat"))
	testenv.Must(t, err)
	return c
}

func TestOverlayCarriesItsOwnHelpers(t *testing.T) {
	base, out := t.TempDir(), t.TempDir()
	create(t, 0, folder(t, "a.yaml", smallLogic), base)
	doubles := strings.NewReplacer("DataType: S", "DataType: D", "Equality", "GridBased").Replace(smallLogic)
	create(t, 0, folder(t, "tuned.yaml", doubles), out, "--base", filepath.Join(base, "library"))
	overlaid := digests(t, filepath.Join(out, "library"))
	for name, digest := range digests(t, filepath.Join(base, "library")) {
		if changed := overlaid[name] != digest; changed != strings.Contains(name, "_lazy_") {
			t.Errorf("%s: changed is %t", name, changed)
		}
	}
	wantText(t, kernelgen(t, 0, "explain", out, "64x64x64"), "tuned.yaml:6: solution 1", "index 101")
	kernelgen(t, 1, "explain", out, "63x64x64")
}
