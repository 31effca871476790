package rocblas_test

import (
	"fmt"
	"strings"
	"testing"
)

// tiles has three solutions for f32, whose tiles are 16, 32 and 48 rows high.
const tiles = `ArchitectureName: gfx942
LibraryType: %s
ProblemType: {DataType: S, TransposeB: false}
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [1, 1], DepthU: 16}
Solutions: [{MIWaveTile: [1, 1]}, {MIWaveTile: [2, 1]}, {MIWaveTile: [3, 1], AssertSummationElementMultiple: 2}]
ExactLogic: %s`

// fallback has source kernels for int8, which multiply and add one value at a time.
const fallback = `[{MinimumRequiredVersion: 4.6.0}, hip, fallback, [], {DataType: 8, DestDataType: 6, ComputeDataType: 6, TransposeB: false},
[{KernelLanguage: Source, WorkGroup: [8, 8, 1], ThreadTile: [2, 2], DepthU: 8},
 {KernelLanguage: Source, WorkGroup: [8, 8, 1], ThreadTile: [4, 2], DepthU: 8}],
[2, 3, 0, 1], [[[8, 8, 1, 8], [0, 1.0]], [[8, 8, 1, 8], [1, 2.0]]], null]`

// wantKernels runs each call, which must be exact and launch a kernel with the given text in its name.
func wantKernels(t *testing.T, target, library string, byCall map[string]string) {
	t.Helper()
	shared := simulated(t, target, library)
	for call, kernel := range byCall {
		t.Run(call, func(t *testing.T) {
			host := shared
			watch(t, &host, kernel)
			bench(t, host, call)
		})
	}
}

func TestTablesChooseAsTheManualSays(t *testing.T) {
	library := createLibrary(t, fallback,
		fmt.Sprintf(tiles, "Equality", "[[[40, 40, 1, 40], 1]]"),
		fmt.Sprintf(tiles, "Range", "[[[50, 60, 1, -1, 1, 1, 1, -1], 1]]"),
		fmt.Sprintf(tiles, "Euclidean", "[[[30, 30, 1, 30], 0], [[90, 90, 1, 90], 2], [[90, 90, 2, 90], 1]]"))
	wantKernels(t, "gfx942", library, map[string]string{
		"-f gemm -r s -m 40 -n 40 -k 40":                                 "_S_B_MT32x16",
		"-f gemm -r s -m 41 -n 40 -k 40":                                 "_S_B_MT16x16",
		"-f gemm -r s -m 55 -n 9 -k 9":                                   "_S_B_MT32x16",
		"-f gemm -r s -m 80 -n 80 -k 80":                                 "_S_B_MT48x16",
		"-f gemm -r s -m 80 -n 80 -k 81":                                 "_S_B_MT32x16",
		"-f gemm_strided_batched -r s -m 90 -n 90 -k 90 --batch_count 2": "_S_B_MT32x16",
		"-f gemm_ex --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r -m 37 -n 9 -k 21 --beta 2": "_I8II_BH_MT32x16x8_TT",
	})
}

func TestAnOverlayLeavesOtherSizesToAMD(t *testing.T) {
	base := simulated(t, "gfx942", "").Library
	library := createWith(t, []string{"--base=" + base}, fmt.Sprintf(tiles, "Euclidean", "[[[40, 40, 1, 40], 2]]"))
	wantKernels(t, "gfx942", library, map[string]string{
		"-f gemm -r s -m 40 -n 40 -k 40": "_S_B_MT48x16",
		"-f gemm -r s -m 41 -n 40 -k 40": "_SB_MT",
	})
}

const altLogic = `ArchitectureName: gfx90a
LibraryType: FreeSize
ProblemType: {DataType: H, ComputeDataType: S, TransposeB: false, Fp16AltImpl: [false, true], Fp16AltImplRound: [false, true]}
Solutions: [{MatrixInstruction: [16, 16, 16, 1, 1, 1, 1, 1, 1], DepthU: 32}]`

// The stand-in is no APU, and by their names the files would come in the order given.
func TestFilesForAKindOfDeviceComeFirst(t *testing.T) {
	file := func(architecture string, solution int) string {
		return strings.Replace(fmt.Sprintf(tiles, "Euclidean", fmt.Sprintf("[[[40, 40, 1, 40], %d]]", solution)), "gfx942", architecture, 1)
	}
	library := createLibrary(t, file("{Architecture: gfx942, IsAPU: 1}", 0), file("gfx942", 1), file("{Architecture: gfx942, IsAPU: 0}", 2))
	wantKernels(t, "gfx942", library, map[string]string{"-f gemm -r s -m 40 -n 40 -k 40": "_S_B_MT48x16"})
}

// The flags take effect only on gfx90a. There the bench scans f16 matrices with a kernel of rocBLAS, whose workgroups
// race to set its flags, so each matrix here fits one of them.
func TestFp16AltImplGetsItsOwnKernels(t *testing.T) {
	library := createWith(t, nil, altLogic)
	const call = "-f gemm_ex --a_type f16_r --b_type f16_r --c_type f16_r --d_type f16_r --compute_type f32_r -m 12 -n 12 -k 16 --flags "
	wantKernels(t, "gfx90a", library, map[string]string{call + "0": "_BH_MT", call + "4": "_BHR_MT", call + "20": "_BHRZ_MT"})
}

func TestASourceKernelsSplitTakesAnyK(t *testing.T) {
	library := createLibrary(t, strings.ReplaceAll(fallback, "DepthU: 8", "DepthU: 8, GlobalSplitU: 3"))
	wantKernels(t, "gfx942", library, map[string]string{
		"-f gemm_ex --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r -m 9 -n 9 -k 1 --beta 2": "_PostGSU",
	})
	passAllCases(t, library, 2)
}

func TestASourceKernelTakesTheTargetsWaveSize(t *testing.T) {
	logic := strings.ReplaceAll(fallback, "DepthU: 8", "DepthU: 8, WavefrontSize: 64")
	passAllCases(t, createWith(t, []string{"--architecture=gfx1030"}, logic), 2)
}
