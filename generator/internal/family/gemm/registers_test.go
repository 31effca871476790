package gemm

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

var largeTiles = flag.Int("large", 600, "how many random large tiles to design")

func randomLargeTile(rng *rand.Rand) recipe {
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[rng.IntN(len(all))]
	}
	types, instruction, _ := strings.Cut(pick(
		"H, DestDataType: H, ComputeDataType: S/16, 16, 16, 1|B, DestDataType: B, ComputeDataType: S/32, 32, 8, 1|S/16, 16, 4, 1|D/16, 16, 4, 1|"+
			"F8N, DestDataType: F8N, ComputeDataType: S/16, 16, 32, 1|I8, DestDataType: I, ComputeDataType: I/32, 32, 16, 1|"+
			"F8N, DataTypeA: H, DestDataType: H, ComputeDataType: S, StochasticRounding: true/16, 16, 32, 1|"+
			"H, DataTypeA: F8N, DestDataType: H, ComputeDataType: S/16, 16, 16, 1|S/|I8, DestDataType: I, ComputeDataType: I/"), "/")
	const tiles, widths = "1|2|3|4|5|6|7|8|12|16", "-1|-1|1|2|4"
	shape := fmt.Sprintf("MatrixInstruction: [%s], MIWaveTile: [%s, %s], MIWaveGroup: [%s]", instruction, pick(tiles), pick(tiles), pick("1, 1|2, 2|4, 1|2, 4|4, 4"))
	if instruction == "" {
		shape = fmt.Sprintf("ThreadTile: [%s, %s], WorkGroup: [%s, 1]", pick(tiles), pick(tiles), pick("8, 8|16, 16|32, 32"))
	}
	return recipe{
		"gfx942",
		fmt.Sprintf("DataType: %s, TransposeA: %s, TransposeB: %s%s", types, pick("0|1"), pick("0|1"), pick(
			"|, UseBias: 3, UseScaleAlphaVec: 3, Activation: true, UseScaleAB: Vector, UseScaleCD: true, UseE: true|, GroupedGemm: true|"+
				", SwizzleTensorA: true|, SwizzleTensorB: true|, Gradient: true, UseBias: 1, BiasSrc: A|, Gradient: true, UseBias: 1, BiasSrc: B|, OutputAmaxD: true")),
		fmt.Sprintf("%s, DepthU: %s, 1LDSBuffer: 1, PrefetchGlobalRead: %s, SourceSwap: %s, VectorWidthA: %s, VectorWidthB: %s, "+
			"GlobalReadVectorWidthA: %s, GlobalReadVectorWidthB: %s%s%s", shape, pick("16|32|64|128|256"), pick("0|1|2"), pick("0|1"),
			pick(widths), pick(widths), pick(widths), pick(widths), pick("||, StreamK: 3|, LocalSplitU: 2|, GlobalSplitUAlgorithm: MultipleBufferSingleKernel"),
			pick("|, MIArchVgpr: true")),
	}
}

// Only the step that reads a logic file knows its lines, and it generates no other kernels.
func TestDesignForeseesEveryKernelThatDoesNotFit(t *testing.T) {
	rng, refused, certain := rand.New(rand.NewPCG(9, 9)), 0, 0
	for range *largeTiles {
		r := randomLargeTile(rng)
		f, err := logic.Parse("recipe.yaml", []byte(r.text()), logic.Options{})
		if err != nil || f.Diagnostics.Err() != nil {
			continue
		}
		choice, err := Design(request(&f.Groups[0].Problem, &f.Groups[0].Solutions[0], r.arch))
		if err != nil {
			continue
		}
		switch _, err := choice.Spec.Build(); {
		case err != nil && (!choice.MayNotFit || !refusal.IsDoesNotFit(err)):
			t.Errorf("%v: %v", r, err)
		case err != nil:
			refused++
		case !choice.MayNotFit:
			certain++
		}
	}
	if min(refused, certain) < *largeTiles/20 {
		t.Errorf("%d kernels did not fit and %d were sure to, which tests too little", refused, certain)
	}
}

// A Fitter that is not thorough stops most trials once the registers are allocated.
func TestAShortTrialChoosesAsAWholeOneDoes(t *testing.T) {
	rng, tried := rand.New(rand.NewPCG(10, 10)), 0
	for range *largeTiles / 2 {
		r := randomLargeTile(rng)
		f, err := logic.Parse("recipe.yaml", []byte(r.text()), logic.Options{})
		if err != nil || f.Diagnostics.Err() != nil {
			continue
		}
		asked := request(&f.Groups[0].Problem, &f.Groups[0].Solutions[0], r.arch)
		if choice, err := Design(asked); err != nil || !choice.MayNotFit {
			continue
		}
		outcome := func(f *Fitter) string {
			choice, err := f.Fit(asked)
			if err != nil {
				return err.Error()
			}
			return fmt.Sprint(choice.Spec.Name(), choice.Notes, choice.NotFollowed)
		}
		if short, whole := outcome(&Fitter{}), outcome(&Fitter{Thorough: true}); short != whole {
			t.Errorf("%v:\n short %s\n whole %s", r, short, whole)
		}
		tried++
	}
	if tried < *largeTiles/20 {
		t.Errorf("%d kernels were in doubt, which tests too little", tried)
	}
}

// trialFusion emits the same code at each attempt to build a kernel, and counts the attempts.
type trialFusion struct {
	emit     func(b *amdgpu.Builder)
	attempts int
}

func (f *trialFusion) ArgumentBytes() int { return 0 }
func (f *trialFusion) Run()               {}

func (f *trialFusion) SetUp(p *epilogue.Patch) {
	f.attempts++
	f.emit(p.B)
}

func TestOnlyAShortageIsTriedAgain(t *testing.T) {
	choice, err := medium("GlobalSplitU: 1").design(t)
	if err != nil {
		t.Fatal(err)
	}
	greedy := &trialFusion{emit: func(b *amdgpu.Builder) { b.Declare(b.Scalars(200)) }}
	if _, err := choice.Spec.BuildFused("k", greedy); !refusal.IsDoesNotFit(err) || greedy.attempts < 2 {
		t.Errorf("a shortage: %v after %d attempts", err, greedy.attempts)
	}
	faulty := &trialFusion{emit: func(b *amdgpu.Builder) { b.Value(amdgpu.SMov, b.Entry.Thread) }}
	if _, err := choice.Spec.BuildFused("k", faulty); err == nil || refusal.Is(err) || faulty.attempts != 1 {
		t.Errorf("a fault: %v after %d attempts", err, faulty.attempts)
	}
}

// Stream-K's state, a long epilogue and a patch of many columns all take scalar registers, and no estimate foresees a shortage of those.
func TestScalarRegistersAlwaysSuffice(t *testing.T) {
	rng, built := rand.New(rand.NewPCG(9, 10)), 0
	pick := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range *largeTiles / 3 {
		r := recipe{
			"gfx942",
			"DataType: H, ComputeDataType: S, DestDataType: " + pick("H", "S") + ", TransposeA: " + pick("0", "1") + ", TransposeB: " + pick("0", "1") +
				pick("", ", UseE: true") + ", Activation: true" + pick("", ", UseBias: 3, UseScaleAlphaVec: 3, UseScaleAB: Vector, UseScaleCD: true"),
			fmt.Sprintf("MatrixInstruction: [%s], MIWaveTile: [%s, %s], MIWaveGroup: [%s], DepthU: %s, SourceSwap: %s, GlobalReadVectorWidth: %s, "+
				"1LDSBuffer: 1, PreloadKernArgs: %s, StreamK: %s, StreamKXCCMapping: 8", pick("16, 16, 16, 1", "32, 32, 8, 1", "16, 16, 4, 4"),
				pick("1", "2", "3"), pick("1", "3", "4"), pick("1, 1", "2, 1"), pick("16", "32"), pick("0", "1"), pick("1", "2", "4"), pick("0", "1"), pick("1", "2", "3")),
		}
		if choice, err := r.design(t); err == nil {
			if _, err := choice.Spec.Build(); err != nil {
				t.Errorf("%v: %v", r, err)
			}
			built++
		}
	}
	if built < *largeTiles/6 {
		t.Errorf("only %d kernels were designed", built)
	}
}
