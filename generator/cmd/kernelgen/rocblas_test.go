package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// fallbackLogic is classic logic of source kernels, for every target. Its second row is the faster.
const fallbackLogic = `[{MinimumRequiredVersion: 4.6.0}, hip, fallback, [], {DataType: 0, TransposeB: false},
[{KernelLanguage: Source, WorkGroup: [8, 8, 1], ThreadTile: [2, 2], DepthU: 4},
 {KernelLanguage: Source, WorkGroup: [8, 8, 1], ThreadTile: [4, 2], DepthU: 4},
 {KernelLanguage: Source, WorkGroup: [8, 8, 1], ThreadTile: [2, 2], DepthU: 4, GlobalSplitU: 3}],
[2, 3, 0, 1], [[[8, 8, 1, 8], [0, 1.0]], [[8, 8, 1, 8], [1, 2.0]], [[8, 8, 1, 900], [2, 1.0]]], null]`

func TestRocBLASLibraryAndItsVerbs(t *testing.T) {
	out, overlay := t.TempDir(), t.TempDir()
	library := filepath.Join(out, "library")
	dir := folder(t, "tuned.yaml", smallLogic, "any.yaml", fallbackLogic)
	wantText(t, kernelgen(t, 1, "check", dir), "fallback logic is not supported")
	wantText(t, create(t, 0, dir, out, "--host=rocblas", "--architecture=gfx942"), "6 solutions")
	kernelgen(t, 0, "verify", library)
	wantText(t, kernelgen(t, 0, "explain", out, "64x64x64"), "tuned.yaml:6: solution 1")
	wantText(t, kernelgen(t, 0, "explain", out, "9x9x9"), "any.yaml:3: solution 1", "the nearest row is [8 8 1 8]")
	wantText(t, kernelgen(t, 0, "explain", out, "9x9x800"), "any.yaml:4: solution 2", "is built as MultipleBuffer")

	better := folder(t, "better.yaml", strings.ReplaceAll(smallLogic, "DepthU: 16", "DepthU: 32"))
	create(t, 0, better, overlay, "--host=rocblas", "--base="+library)
	wantText(t, kernelgen(t, 0, "explain", overlay, "64x64x64"), "index 16777217")
	changes := kernelgen(t, 1, "diff", library, filepath.Join(overlay, "library"))
	if wantText(t, changes, "+ solution Cijk_Ailk_Bljk_S_B_MT32x16x32"); strings.Contains(changes, "- solution") {
		t.Errorf("the overlay lost a solution:\n%s", changes)
	}
	wantText(t, create(t, 1, better, t.TempDir(), "--base="+library), "not the library of a supported hipBLASLt")

	testenv.Must(t, os.Remove(filepath.Join(library, "Kernels.so-000-gfx942.hsaco")))
	wantText(t, kernelgen(t, 1, "verify", library), "Kernels.so-000-gfx942.hsaco")
}

func TestRocBLASRefusesByName(t *testing.T) {
	for keys, want := range map[string]string{
		"DataType: S, GroupedGemm: true":                     "GroupedGemm is not supported for rocBLAS",
		"DataType: I8, DestDataType: I8, ComputeDataType: I": "Int8 x Int8 to Int8, computed in Int32, is not supported for rocBLAS",
	} {
		wantText(t, kernelgen(t, 1, "check", "--host=rocblas", folder(t, "a.yaml", strings.Replace(smallLogic, "DataType: S", keys, 1))), "a.yaml:3:", want)
	}
}
