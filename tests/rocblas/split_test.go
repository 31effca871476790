package rocblas_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator/hipruntime"
	"rules_rocm/simulator/rocblas"
)

const splitLogic = `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType:
  DataType: S
  TransposeA: [false, true]
  TransposeB: [false, true]
  StridedBatched: [true, false]
Solutions:
  - {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [2, 2], MIWaveTile: [1, 1], DepthU: 8,
     GlobalReadVectorWidthA: 1, GlobalReadVectorWidthB: 1, %s}
`

// watch makes the host note whether it launches a kernel with this in its name, and fails the test at its end if not.
func watch(t *testing.T, host *rocblas.Host, helper string) {
	t.Helper()
	launched := false
	host.Options.Trace = func(l hipruntime.Launch) { launched = launched || strings.Contains(l.Kernel, helper) }
	t.Cleanup(func() {
		if !launched {
			t.Errorf("no kernel with %s in its name was launched", helper)
		}
	})
}

func TestStreamKPasses(t *testing.T) {
	for _, mode := range []string{"StreamK: 2", "StreamK: 3"} {
		t.Run(mode, func(t *testing.T) {
			host := simulated(t, "gfx942", createLibrary(t, fmt.Sprintf(splitLogic, mode)))
			host.Options.ComputeUnits = 7 // The grid is then smaller than some cases' count of tiles.
			watch(t, &host, "WSFlags")
			selection := rocblas.Selection{Functions: []string{"gemm_ex", "gemm_batched_ex"}, Types: []string{"S"}, MaxWork: smallWork, Sample: 4}
			conform(t, host, selection, 8)
		})
	}
}

// A split is offered only where each slice has a K of 32, which few of the quick cases have.
func TestSplitsOfKAreExact(t *testing.T) {
	for _, test := range []struct {
		slices            int
		algorithm, helper string
	}{
		{3, "MultipleBuffer", "_PostGSU3"},
		{4, "SingleBuffer", "_PostGSU4"},
		{17, "MultipleBuffer", "_PostGSU1_mod16"},
		{128, "MultipleBuffer", "_R4"},
	} {
		library := createLibrary(t, fmt.Sprintf(splitLogic, fmt.Sprintf("GlobalSplitU: %d, GlobalSplitUAlgorithm: %s", test.slices, test.algorithm)))
		for _, function := range []string{"gemm_strided_batched", "gemm_batched"} {
			t.Run(fmt.Sprint(function, " in ", test.slices), func(t *testing.T) {
				host := simulated(t, "gfx942", library)
				watch(t, &host, test.helper)
				bench(t, host, fmt.Sprintf("-f %s -r s -m 21 -n 9 -k %d --batch_count 2 --alpha 2 --beta 3", function, 32*test.slices+5))
			})
		}
	}
}

// Every way of splitting that logic can name, for f32 with strides and for complex f32 by pointers.
func TestEverySplitPassesBothJudges(t *testing.T) {
	ways := []string{
		"GlobalSplitU: 2, GlobalSplitUAlgorithm: SingleBuffer", "GlobalSplitU: 3, GlobalSplitUAlgorithm: MultipleBuffer",
		"GlobalSplitU: 4, GlobalSplitUAlgorithm: MultipleBufferSingleKernel", "GlobalSplitU: -1",
		"GlobalSplitU: 5, GlobalSplitUCoalesced: true, GlobalSplitUWorkGroupMappingRoundRobin: true", "WorkGroup: [16, 4, 2]",
		"StreamK: 1", "StreamK: 2", "StreamK: 3", "StreamK: 4", "StreamK: 5", "StreamK: 2, StreamKAtomic: true",
	}
	library := createLibrary(t, `ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: [{DataType: S}, {DataType: C, StridedBatched: false}]
DefaultSolution: {MatrixInstruction: [16, 16, 4, 1], MIWaveGroup: [1, 1], MIWaveTile: [1, 1], DepthU: 8}
Solutions: [{`+strings.Join(ways, "}, {")+"}]")
	shared := 0
	for _, o := range passCheck(t, "gfx942", library, 2*len(ways)) {
		if slices.Contains(o.Used, "Stream-K with whole and partial tiles, with a helper kernel") {
			shared++
		}
	}
	if shared != 12 {
		t.Errorf("%d solutions shared out partial tiles, want 12", shared)
	}
	passAllCases(t, library, 16) // The Stream-K modes other than 2 are one kernel.
}
