package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
)

// The rule's step that generates kernels sees no logic file, so the one that reads it must find this.
func TestExpandLocatesAKernelThatDoesNotFit(t *testing.T) {
	dir := folder(t, "a.yaml", strings.Replace(smallLogic, "[16, 16, 4, 1, 1, 1, 1, 1, 1]", "[32, 32, 2, 1, 1, 8, 4, 1, 1]", 1))
	output := kernelgen(t, 1, "expand", "--target=gfx942", "--records="+dir+"/r", "--helpers="+dir+"/h", "--shard="+dir+"/s", dir+"/a.yaml")
	if !strings.Contains(output, "a.yaml:5:5: solution 0: the kernel needs ") || !strings.Contains(output, "set a smaller MIWaveTile") {
		t.Error(output)
	}
}

func TestCheckLocatesEveryFault(t *testing.T) {
	dir := folder(t, "a.yaml", `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {DataType: S}
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: 4096}
  - {MatrixInstruction: [32, 32, 2, 1, 1, 8, 8, 1, 1], DepthU: 4}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], DepthU: many}
  - {MatrixInstruction: [16, 16, 4, 1, 1, 1, 1, 1, 1], CustomKernelName: Mine}
`)
	lines := strings.Split(strings.TrimSpace(kernelgen(t, 1, "check", dir)), "\n")
	patterns := []string{
		`a\.yaml:5:5: solution 0: .*\d{6}.*LDS.*65536`, `a\.yaml:6:5: solution 1: .*\d{3} vector registers.*256`,
		`a\.yaml:7:64: solution 2: DepthU must be`, `a\.yaml:8:5: solution 3: .*Mine\.s`,
	}
	if len(lines) != len(patterns) {
		t.Fatalf("got\n%s", strings.Join(lines, "\n"))
	}
	for i, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(lines[i]) {
			t.Errorf("%s does not match %s", lines[i], pattern)
		}
	}
}

func TestCheckRefusesTargetsByName(t *testing.T) {
	dir := folder(t, "a.yaml", strings.Replace(smallLogic, "gfx942", "gfx908", 1))
	wantText(t, kernelgen(t, 1, "check", dir), "a.yaml:1:19: target gfx908 is not supported; the supported targets are")
	wantText(t, kernelgen(t, 1, "check", "--target=gfx942", dir), "no logic file has a solution for target gfx942")
}

func TestCheckTakesKernelFiles(t *testing.T) {
	const fill = "commands: {name: fill, tensors: {x: {type: fp8, sizes: [n]}}, stores: {x: 1}}"
	dir := folder(t, "fill.yaml", fill, "dlrm.yaml", "dlrm: {types: f16, tiles: 16, lds: none, blocks: [[64, 1]]}",
		"gemm.yaml", "{mac_m: 64, types: {type_A: half, type_B: half, type_C: half, type_D: half, trans_A: N, trans_B: T}}")
	wantText(t, kernelgen(t, 0, "check", dir), "4 solutions in 3 files: no errors")
	wantText(t, kernelgen(t, 1, "check", "--target=gfx90a", dir), "fill.yaml:1:44: command fill: gfx90a has no fp8")
}

func TestCheckStrict(t *testing.T) {
	dir := folder(t, "a.yaml", strings.Replace(smallLogic, "WorkGroupMapping", "WorkgroupMapping", 1))
	wantText(t, kernelgen(t, 0, "check", dir), `warning: solution 2: unknown key "WorkgroupMapping"; did you mean WorkGroupMapping?`)
	wantText(t, kernelgen(t, 1, "check", "--strict", dir), `a.yaml:7:68: solution 2: unknown key`)
}

func TestSweepReportsItsRejections(t *testing.T) {
	const sweep = `BenchmarkProblems:
  - - {DataType: s, TransposeB: false}
    - ForkParameters:
        - MatrixInstruction: [[16, 16, 4, 1, 1, 1, 1, 1, 1], [16, 16, 4, 1, 1, 1, 1, 8, 8]]
        - DepthU: [16, 4096]
        - ExpandPointerSwap: [0, 1]
`
	output := kernelgen(t, 0, "check", folder(t, "sweep.yaml", sweep))
	wantText(t, output, "1 of 8 combinations are solutions for gfx942; 7 rejected", "     4  the workgroup has 4096 threads", "     1  it builds and launches as an earlier one does")
	wantText(t, kernelgen(t, 1, "check", folder(t, "sweep.yaml", strings.Replace(sweep, "16, 4096", "4096", 1))), "the sweep has no valid solution")
}

func TestNames(t *testing.T) {
	path := filepath.Join(folder(t, "a.yaml", smallLogic), "a.yaml")
	var kernels []string
	for line := range strings.Lines(kernelgen(t, 0, "names", "--json", path)) {
		var got map[string]any
		testenv.Must(t, json.Unmarshal([]byte(line), &got))
		wantSame(t, map[string]any{
			"file": path, "position": float64(len(kernels)), "kernelName": got["kernelName"],
			"conversionKernelNames": []any{"Cijk_SS_PostGSU16_VW1", "Cijk_SS_PostGSU16_VW2", "Cijk_SS_PostGSU16_VW4"},
			"betaOnlyKernelNames":   []any{}, "reductionKernelNames": []any{}, "activationEnumHeaderNames": []any{}, "activationFunctionNames": []any{},
		}, got)
		kernels = append(kernels, got["kernelName"].(string))
	}
	if len(kernels) != 3 || !strings.HasPrefix(kernels[0], "Cijk_Ailk_Bljk_S_B_UserArgs_MT16x16x16_MI16x16x1_") || kernels[1] != kernels[2] {
		t.Errorf("the kernels are %v; the last two differ only in what no code depends on", kernels)
	}
}
