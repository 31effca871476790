package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	testenv.Must(t, err)
	return string(text)
}

// Each file builds, with one warning at the place that is ignored. Under --strict that is an error.
func TestNothingIsIgnoredWithoutAWord(t *testing.T) {
	logic := func(head, problem, solution string) string {
		return fmt.Sprintf("ArchitectureName: gfx942\nProblemType: {DataType: S, %s}\nSolutions: [{DepthU: 16, %s}]\n%s\n", problem, solution, head)
	}
	const free, tile = "LibraryType: FreeSize", "MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1]"
	for want, text := range map[string]string{
		"5:26: warning: solution 0: MIWaveTile: [4,4] is ignored; the nine numbers of MatrixInstruction make it [1,1]": testdata(t, "wave_tile.yaml"),
		"5:36: warning: an earlier row gives [64,64,1,64] to solution 1":                                               testdata(t, "conflicting_rows.yaml"),
		"5:100: warning: solution 0: ISA [9,0,8] is ignored: it names gfx908, and the file is for gfx942":              testdata(t, "other_isa.yaml"),
		"3:94: warning: the host will not choose these solutions: hipblasLtMatmulAlgoGetHeuristic takes beta for 1":    testdata(t, "use_beta_false.yaml"),
		"3:134: warning: UseBias is built as 0: no epilogue has a bias gradient of A together with E":                  testdata(t, "gradient_e_bias_a.yaml"),

		"MIWaveGroup: [2,2] is ignored":                              logic(free, "", tile+", MIWaveGroup: [2, 2]"),
		"MIWaveTileA: 4 is ignored; MIWaveTile makes it 1":           logic(free, "", tile+", MIWaveTileA: 4"),
		"MatrixInstM: 32 is ignored":                                 logic(free, "", tile+", MatrixInstM: 32"),
		"LocalSplitU: 2 is ignored; WorkGroup makes it 1":            logic(free, "", tile+", LocalSplitU: 2, WorkGroup: [16, 4, 1]"),
		"NonTemporalA: 4 is ignored; NonTemporal makes it 1":         logic(free, "", tile+", NonTemporal: 1, NonTemporalA: 4"),
		"MIWaveTile is ignored without a MatrixInstruction":          logic(free, "", "MIWaveTile: [2, 2]"),
		"DirectToLdsA is ignored without DirectToLds":                logic(free, "", tile+", DirectToLdsA: true"),
		"StreamKAtomic is ignored without StreamK":                   logic(free, "", tile+", StreamKAtomic: true"),
		"2:49: warning: BiasSrc is ignored without Gradient":         logic(free, "UseBias: 1, BiasSrc: A", tile),
		"the host has no call for arrays of pointers":                logic(free, "StridedBatched: false", tile),
		"only requests without a bias: the host's bias runs along M": logic(free, "UseBias: 2", tile),
		"the host sums no bias gradient of D for a group":            logic(free, "UseBias: 1, Gradient: true, Activation: true, GroupedGemm: true", tile),
		"every epilogue with E has an activation":                    logic(free, "UseE: true", tile),
		"a gradient epilogue has an activation":                      logic(free, "Gradient: true, UseBias: 1", tile),
		"every request has ActivationNoGuard false":                  logic(free, "Gradient: true, Activation: true, ActivationNoGuard: true", tile),
		"the compute type xf32 takes only f32 matrices":              logic(free, "F32XdlMathOp: X, DestDataType: H, ComputeDataType: S", strings.Replace(tile, "4", "8", 1)),
		"every group asks for SupportUserArgs":                       logic(free, "GroupedGemm: true, SupportUserArgs: false", tile),
		"no compute type asks to multiply Half and Float as Float":   logic(free, "DataTypeA: H", tile),
		"5:14: warning: the row holds no size: its least N, 9,":      logic("LibraryType: Range\nExactLogic: [[[1, 8, 9, 8, 1, 1, 1, -1], 0]]", "", tile),
		"this ProblemType is ignored, and differs from the file's":   logic(free+"\nMinimumRequiredVersion: 5.0.0", "", tile+", ProblemType: {DataType: S, TransposeA: true}"),
		"1:124: warning: MIWaveTile: [2,2] is ignored":               "BenchmarkProblems: [[{DataType: S}, {ForkParameters: {MatrixInstruction: [[16, 16, 4, 1, 1, 1, 1, 1, 1]],     MIWaveTile: [[2, 2]]}}]]",
	} {
		dir := folder(t, "a.yaml", text)
		if output := kernelgen(t, 0, "check", dir); !strings.Contains(output, want) || strings.Count(output, "warning") != 1 {
			t.Errorf("got %q, want one warning with %q", output, want)
		}
		kernelgen(t, 1, "check", "--strict", dir)
	}
}

func TestAFileForNoRealGPUIsNamed(t *testing.T) {
	dir := folder(t, "a.yaml", smallLogic, "slip.yaml", strings.Replace(smallLogic, "gfx942", "gfx924", 1), "other.yaml", strings.Replace(smallLogic, "gfx942", "gfx908", 1))
	output := kernelgen(t, 0, "check", "--target=gfx942", dir)
	if !strings.Contains(output, "slip.yaml:1:19: warning: the file is passed over: no GPU is named gfx924") || strings.Contains(output, "other.yaml") {
		t.Error(output)
	}
	kernelgen(t, 1, "check", "--strict", "--target=gfx942", dir)
}

func TestWhatWouldBeWrongIsRefusedAtItsLine(t *testing.T) {
	const narrowed = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: F8N, DataTypeA: H, DestDataType: H, ComputeDataType: S, Gradient: true, UseBias: 1, BiasSrc: A}
Solutions: [{MatrixInstruction: [16, 16, 32, 1, 1, 1, 1, 1, 1]}]
`
	for want, text := range map[string]string{
		"a.yaml:3:64: StridedBatched: false with E is not supported":                                             testdata(t, "pointer_batch_e.yaml"),
		"a.yaml:4:13: solution 0: a bias gradient of A, which is converted on load from Half to Float8_fnuz, is": narrowed,
	} {
		wantText(t, kernelgen(t, 1, "check", folder(t, "a.yaml", text)), want)
	}
}

func build(t *testing.T, status int, logic string, flags ...string) (out, output string) {
	t.Helper()
	out = t.TempDir()
	return out, kernelgen(t, status, append([]string{"create-library", logic, out, "HIP", "--llvm=" + testenv.LLVM(t), "--shards=1"}, flags...)...)
}

func TestAHelperThatIsNeverLaunchedYieldsItsName(t *testing.T) {
	build(t, 0, "testdata/int8_splitk.yaml")
	const integers = "ArchitectureName: gfx942\nLibraryType: FreeSize\nSolutions: [{MatrixInstruction: [16, 16, 32, 1, 1, 1, 1, 1, 1]}]\nProblemType: {DataType: I8, DestDataType: I, ComputeDataType: "
	_, output := build(t, 1, folder(t, "a.yaml", integers+"I}", "b.yaml", integers+"S}"))
	if !regexp.MustCompile(`b\.yaml:3: .* helper Cijk_II_\w+ than .*a\.yaml:3 does, .* ComputeDataType`).MatchString(output) {
		t.Error(output)
	}
}

func TestABaseMustHaveTheOverlaysArchitecture(t *testing.T) {
	base, _ := build(t, 0, folder(t, "a.yaml", strings.Replace(smallLogic, "gfx942", "gfx90a", 1)))
	_, output := build(t, 1, folder(t, "a.yaml", smallLogic), "--base="+filepath.Join(base, "library"))
	wantText(t, output, "has nothing for gfx942")
}

func TestExplainFollowsTheHost(t *testing.T) {
	for _, logic := range []string{"testdata/grids/one", "testdata/grids/two"} {
		out, _ := build(t, 0, logic)
		wantText(t, kernelgen(t, 0, "explain", out, "64x64x64"), "the grid's row for this size is [256 256 1 64]")
	}
	// The nearest row refuses the size, and its own file has a farther row than the other file does.
	grid := func(rows string) string {
		return "{ArchitectureName: gfx942, LibraryType: GridBased, ProblemType: {DataType: S}, DefaultSolution: {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1]}, " +
			"Solutions: [{GlobalSplitU: 8}, {}], ExactLogic: " + rows + "}"
	}
	out, _ := build(t, 0, folder(t, "a.yaml", grid("[[[64, 64, 1, 64], 0], [[512, 512, 1, 64], 1]]"), "b.yaml", grid("[[[128, 128, 1, 64], 1]]")))
	wantText(t, kernelgen(t, 0, "explain", out, "64x64x64"), "is [512 512 1 64], as the nearest row refuses the size; one merged file would give row [128 128 1 64] of b.yaml")

	out, _ = build(t, 0, "testdata/use_beta_false.yaml")
	wantText(t, kernelgen(t, 0, "explain", out, "64x64x64"), "chosen       never: hipblasLtMatmulAlgoGetHeuristic takes beta for 1")
}
