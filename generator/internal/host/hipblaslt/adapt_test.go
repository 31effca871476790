package hipblaslt

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/internal/testenv"
)

func adapted(t *testing.T, problem, solution string) (*host.Entry, error) {
	t.Helper()
	file, err := logic.Parse("f", []byte(`{ArchitectureName: gfx942, LibraryType: FreeSize, ProblemType: {`+problem+`},
		Solutions: [{MatrixInstruction: [16, 16, 32, 1, 1, 1, 1, 2, 2], `+solution+`}]}`), logic.Options{})
	testenv.Must(t, err)
	testenv.Must(t, file.Diagnostics.Err())
	g := &file.Groups[0]
	e := host.NewEntry(&g.Problem, &g.Problem, &g.Solutions[0], gfx942)
	return e, release.Adapt(e)
}

const narrowing = "DataType: F8N, DataTypeA: H, DestDataType: H, ComputeDataType: S, UseScaleAB: Scalar"

func TestAdaptAvoidsTheHostsBrokenPaths(t *testing.T) {
	const half, single = "DataType: H, ComputeDataType: S", "GlobalSplitUAlgorithm: SingleBuffer"
	for _, c := range []struct {
		problem, solution string
		want              abi.Accumulation
		note              string
	}{
		{half, single, abi.AccumulateSingleBuffer, ""},
		{half + ", UseScaleAlphaVec: 1", single, abi.AccumulateMultipleBuffer, "SingleBuffer is built as MultipleBuffer, because the host would scale"},
		{"DataType: S", single, abi.AccumulateMultipleBuffer, "overwrite the sum in D"},
		{half + ", OutputAmaxD: true", "GlobalSplitU: 2", abi.AccumulateMultipleBuffer, "GlobalSplitU is built as 1"},
		{half + ", GroupedGemm: true", "GlobalSplitU: 2", abi.AccumulateSingleKernel, "a group whose arguments are on the device"},
		{half + ", GroupedGemm: true, Gradient: true, UseBias: 1, BiasSrc: B", "GlobalSplitU: 2", abi.AccumulateMultipleBuffer, "GlobalSplitU is built as 1"},
		{half, "StreamK: 1", abi.AccumulateStreamK, "StreamK is built as StreamK 3"},
		{"DataType: S", "StreamK: 2, StreamKAtomic: true", abi.AccumulateStreamK, "StreamKAtomic is built as StreamK 3"},
		{half + ", Gradient: true, UseBias: 1, Activation: true", "StreamK: 3", abi.AccumulateMultipleBuffer, "StreamK is built as StreamK 0"},
		{narrowing, "StreamK: 1", abi.AccumulateSingleKernel, "StreamK is built as StreamK 0"},
		{narrowing, "GlobalSplitU: 1", abi.AccumulateSingleKernel, "would scale an input twice"},
	} {
		e, err := adapted(t, c.problem, c.solution)
		if notes := strings.Join(e.Notes, ";"); err != nil || e.Accumulation != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s, %s: got %d, %q, %v", c.problem, c.solution, e.Accumulation, notes, err)
		}
	}
	if _, err := adapted(t, narrowing, "StreamK: 3"); !refusal.Is(err) || !strings.Contains(err.Error(), "narrowing load") {
		t.Errorf("Stream-K, whose parallel path ends in the conversion kernel: %v", err)
	}
}

func TestAdaptReplacesWhatTheHostCannotLaunch(t *testing.T) {
	e, err := adapted(t, "DataType: S", "StreamK: 4, GlobalSplitU: 0, WorkGroupMappingXCC: 6")
	s := e.Solution
	if got := fmt.Sprint(s.StreamK, s.WorkGroupMappingXCC, e.Slices, s.NotFollowed, err); got != "3 1 1 [StreamK WorkGroupMappingXCC] <nil>" {
		t.Error(got)
	}
}

func TestOnlyTheLaterReleaseGetsUseSFC(t *testing.T) {
	e, err := adapted(t, "DataType: S", "GlobalSplitU: 1")
	testenv.Must(t, err)
	for r, want := range map[*Release]bool{Release71: false, Release72: true} {
		encoded, err := r.Encode(e)
		if got := bytes.Contains(encoded.Entry, []byte("\xa6useSFC\xc2")); err != nil || got != want {
			t.Errorf("%s has the key: %t, %v", r.name, got, err)
		}
	}
}
