package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// sweepWith is a sweep of one tile, with more keys in its problem type and more forks.
func sweepWith(problemKeys string, forks ...string) string {
	return `BenchmarkProblems:
  - - {DataType: h, ComputeDataType: s, TransposeA: true, TransposeB: false` + problemKeys + `}
    - ForkParameters:
        - MatrixInstruction: [[16, 16, 16, 1, 1, 1, 1, 2, 2]]
` + strings.Join(append([]string{""}, forks...), "\n        - ")[min(len(forks), 1):] + "\n"
}

func sweepFile(t *testing.T, text string) string {
	t.Helper()
	return filepath.Join(folder(t, "sweep.yaml", text), "sweep.yaml")
}

func upTo(n int) string {
	var values []string
	for i := range n {
		values = append(values, fmt.Sprint(i+1))
	}
	return "[" + strings.Join(values, ", ") + "]"
}

func TestSweepsThatMeanTheSame(t *testing.T) {
	kernelsOf := func(text string) (kernels []string) {
		for line := range strings.Lines(kernelgen(t, 0, "names", sweepFile(t, text))) {
			kernels = append(kernels, strings.Split(line, "\t")[2])
		}
		return kernels
	}
	want := kernelsOf(sweepWith("", "DepthU: [64]"))
	for name, text := range map[string]string{
		"a repeated fork":        sweepWith("", "DepthU: [16, 32]", "StaggerU: [32]", "DepthU: [64]"),
		"a repeated problem key": strings.Replace(sweepWith(", TransposeA: true", "DepthU: [64]"), "TransposeA: true", "TransposeA: false", 1),
		"GlobalSplitU: 0":        sweepWith("", "DepthU: [64]", "GlobalSplitU: [0]"),
		"stray keys":             sweepWith(", ActivationFuncCall: true", "DepthU: [64]", "TunningSkip: [false]", "ClusterLocalReadPack: [1]"),
	} {
		t.Run(name, func(t *testing.T) {
			wantSame(t, want, kernelsOf(text))
			if !strings.Contains(name, "repeated") {
				kernelgen(t, 0, "check", "--strict", sweepFile(t, text))
			}
		})
	}
}

func TestARepeatedKeyWarnsInASweepAndFailsInLogic(t *testing.T) {
	wantText(t, kernelgen(t, 0, "check", sweepFile(t, sweepWith("", "DepthU: [32]", "DepthU: [64]"))),
		`sweep.yaml:6:11: warning: "DepthU" is set again; the value on line 5 is ignored`)
	wantText(t, kernelgen(t, 1, "check", sweepFile(t, strings.Replace(smallLogic, "DepthU: 16", "DepthU: 16, DepthU: 32", 1))), `duplicate key "DepthU"`)
}

func TestAMillionCombinationsMayBeFewSolutions(t *testing.T) {
	text := sweepWith("", "DepthU: [32, 64]", "StaggerU: [0, 3, 5, 6, 7]", "MaxOccupancy: "+upTo(100), "StoreSyncOpt: "+upTo(100), "ExtraLatencyForLR: "+upTo(10))
	output := kernelgen(t, 0, "check", sweepFile(t, text))
	wantText(t, output, "50% of 1000000 combinations tried; solutions so far: 1\n")
	wantText(t, output, "2 of 1000000 combinations are solutions for gfx942; 999998 rejected\n")
	wantText(t, output, "200000  StaggerU must be 0 or a power of two, not 3\n")
	wantText(t, output, "199998  it builds and launches as an earlier one does\n")
}

func TestCheckTriesASweepOnEachTarget(t *testing.T) {
	onlyNewest := sweepFile(t, strings.Replace(sweepWith(""), "16, 16, 16", "16, 16, 32", 1))
	wantText(t, kernelgen(t, 0, "check", onlyNewest), "1 of 1 combinations are solutions for gfx950")
	wantText(t, kernelgen(t, 1, "check", "--target=gfx942", onlyNewest), "the sweep has no valid solution")
	wantText(t, kernelgen(t, 1, "check", sweepFile(t, sweepWith("", "StaggerU: [3]"))), "solutions for gfx942", "the sweep has no valid solution")
}
