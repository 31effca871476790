package gemm

import (
	"slices"
	"testing"
)

func TestDirectToVgprKeepsAnOperandOutOfLDS(t *testing.T) {
	const halfNT, wideB = "DataType: H, ComputeDataType: S, TransposeB: true", ", GlobalReadVectorWidthB: 8, DirectToVgprA: true"
	for _, test := range []struct {
		problem, keys string
		loads, writes int
		isFollowed    bool
	}{
		// B takes two loads. A lane has four rows of A, and eight values of K in each.
		{halfTN, "GlobalReadVectorWidthA: 4", 8 + 2, 2, true},
		{halfNT, "GlobalReadVectorWidthA: 4, VectorWidthA: 4", 8 + 2, 2, true},
		{halfNT, "GlobalReadVectorWidthA: 2, VectorWidthA: 2", 16 + 2, 2, true},
		{halfNT, "GlobalReadVectorWidthA: 8, VectorWidthA: 4", 2 + 2, 2 + 2, false},
	} {
		r := recipe{"gfx942", test.problem, mediumTile + wideB + ", " + test.keys}
		l := r.build(t)
		if loads, writes := len(l.matching(`^buffer_load`)), len(l.matching(`^ds_write`)); loads != test.loads || writes != test.writes {
			t.Errorf("%v: the loop has %d loads and %d writes, want %d and %d", r, loads, writes, test.loads, test.writes)
		}
		if choice, _ := r.design(t); slices.Contains(choice.NotFollowed, "DirectToVgprA") == test.isFollowed {
			t.Errorf("%v: not followed: %q", r, choice.NotFollowed)
		}
	}
}

func TestWMMAOperandsTakeTheWayThatIsAskedFor(t *testing.T) {
	const tile = "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [1, 1], MIWaveGroup: [2, 2], DepthU: 32, GlobalReadVectorWidth: 8, "
	const halfNN = "DataType: H, ComputeDataType: S, TransposeB: false"
	for _, test := range []struct {
		arch, problem, keys  string
		loads, writes, reads int
		notFollowed          []string
	}{
		// Each lane of gfx11 takes all 32 values of its row, and each of gfx12 half of them.
		{"gfx1100", halfTN, "", 2, 2, 4 + 4, nil},
		{"gfx1201", halfTN, "", 2, 2, 2 + 2, nil},
		{"gfx1100", halfTN, "DirectToVgprB: true", 1 + 4, 1, 4, nil},
		{"gfx1201", halfTN, "DirectToVgprA: true, DirectToVgprB: true", 2 + 2, 0, 0, nil},
		{"gfx1201", halfNN, "", 2, 2, 16 + 2, nil},
		{"gfx1201", halfNN, "DirectToVgprA: true", 2, 2, 16 + 2, []string{"DirectToVgprA"}},
		{"gfx1201", halfNN, "TransposeLDS: 2", 2, 8 + 1, 2 + 2, nil},
	} {
		r := recipe{test.arch, test.problem, tile + test.keys}
		l := r.build(t)
		got := []int{len(l.matching(`^buffer_load`)), len(l.matching(`^ds_write`)), len(l.matching(`^ds_read`)), len(l.matching(`^v_perm`))}
		if want := []int{test.loads, test.writes, test.reads, 0}; !slices.Equal(got, want) {
			t.Errorf("%v: the loop has %v loads, writes, reads and permutes, want %v", r, got, want)
		}
		if choice, _ := r.design(t); !slices.Equal(choice.NotFollowed, test.notFollowed) {
			t.Errorf("%v: not followed: %q", r, choice.NotFollowed)
		}
	}
}
