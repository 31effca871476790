package gemm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/refusal"
)

func (r recipe) fit(t *testing.T) (Choice, error) {
	t.Helper()
	p, s := r.read(t)
	return new(Fitter).Fit(request(p, s, r.arch))
}

func fourWaves(tilesM, tilesN int, keys string) recipe {
	return recipe{"gfx942", halfTN, fmt.Sprintf("MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [%d, %d], MIWaveGroup: [2, 2], 1LDSBuffer: 1, %s", tilesM, tilesN, keys)}
}

func TestSumsPastTheAccumulatorsCostTheLoopNothing(t *testing.T) {
	for _, keys := range []string{"DepthU: 32", "DepthU: 32, PrefetchGlobalRead: 2, SourceSwap: true", "DepthU: 32, PrefetchGlobalRead: 2, LocalReadVectorWidth: 4"} {
		square, wide := fourWaves(8, 8, keys).build(t), fourWaves(8, 10, keys).build(t)
		if moves := wide.matching(`^v_(mov|accvgpr|pk_mov|swap)`); len(moves) > 0 {
			t.Errorf("%s: the loop moves registers: %q", keys, moves)
		}
		if inAccumulators, inVectors := len(wide.matching(`^v_mfma\S* a`)), len(wide.matching(`^v_mfma\S* v`)); inAccumulators != 128 || inVectors != 32 {
			t.Errorf("%s: %d products add to accumulators and %d to vector registers", keys, inAccumulators, inVectors)
		}
		perProduct := func(l listing) float64 { return float64(len(l.loop)) / float64(len(l.matching(`^v_mfma`))) }
		if perProduct(wide) > perProduct(square) {
			t.Errorf("%s: %.3f instructions a product at 256 x 320, and %.3f at 256 x 256", keys, perProduct(wide), perProduct(square))
		}
	}
}

func TestMIArchVgprLeavesTheAccumulatorsUnused(t *testing.T) {
	if with, without := medium("MIArchVgpr: true").build(t), medium("MIArchVgpr: false").build(t); with.Registers.Accumulator != 0 || without.Registers.Accumulator != 64 {
		t.Errorf("the registers are %+v with it and %+v without", with.Registers, without.Registers)
	}
}

func TestReliefIsReportedAndNamesTheKernel(t *testing.T) {
	const single = "DataType: S, TransposeA: true, TransposeB: false"
	for _, test := range []struct {
		key          string
		asked, built recipe
	}{
		{"MIArchVgpr", fourWaves(8, 8, "DepthU: 32, MIArchVgpr: true"), fourWaves(8, 8, "DepthU: 32")},
		{
			"LocalReadVectorWidth",
			recipe{"gfx1030", single, "ThreadTile: [8, 16], WorkGroup: [16, 8, 1], DepthU: 16, LocalReadVectorWidth: 4"},
			recipe{"gfx1030", single, "ThreadTile: [8, 16], WorkGroup: [16, 8, 1], DepthU: 16, LocalReadVectorWidth: 2"},
		},
	} {
		asked, err := test.asked.fit(t)
		if err != nil {
			t.Fatal(err)
		}
		built, err := test.built.design(t)
		if err != nil || asked.Spec.Name() != built.Spec.Name() || !slices.Contains(asked.NotFollowed, test.key) {
			t.Errorf("%s: built %s, want %s; not followed: %q; %v", test.key, asked.Spec.Name(), built.Spec.Name(), asked.NotFollowed, err)
		}
	}
}

func TestShortLookAheadIsNoted(t *testing.T) {
	choice, err := recipe{"gfx950", halfTN, fourWaves(8, 10, "DepthU: 64, LocalReadVectorWidth: 8").solution}.fit(t)
	if want := "the look-ahead of LDS reads is cut from 1 to 0" + forLackOfRegisters; err != nil || !slices.Contains(choice.Notes, want) {
		t.Errorf("the notes are %q; %v", choice.Notes, err)
	}
}

func TestATileBeyondTheRegisterFileGetsAdvice(t *testing.T) {
	if _, err := fourWaves(8, 16, "DepthU: 32").fit(t); !refusal.IsDoesNotFit(err) || !strings.HasSuffix(err.Error(), "set a smaller MIWaveTile or DepthU") {
		t.Error(err)
	}
}

// rocBLAS's logic for gfx1100 has this tile, whose gathered fragments would not fit beside its 128 sums.
func TestALargeWMMATileReadsBIntoHalves(t *testing.T) {
	p, s := recipe{"gfx1100", "DataType: H, ComputeDataType: S, TransposeB: true", "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [4, 4], MIWaveGroup: [2, 2], " +
		"DepthU: 16, VectorWidthA: 4, VectorWidthB: 4, GlobalReadVectorWidth: 4, SourceSwap: true"}.read(t)
	choice, err := new(Fitter).Fit(request(p, s, "gfx1100"))
	if err != nil || !slices.Contains(choice.NotFollowed, "VectorWidthB") || choice.Spec.Sides[0].Interleave != 4 {
		t.Errorf("not followed: %q, %v", choice.NotFollowed, err)
	}
}
