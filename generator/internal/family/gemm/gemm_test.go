package gemm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/abi/abitest"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// recipe is a problem type and a solution, as the insides of YAML mappings.
type recipe struct{ arch, problem, solution string }

const (
	halfTN     = "DataType: H, DestDataType: H, ComputeDataType: S, TransposeA: true, TransposeB: false"
	int8NN     = "DataType: I8, DestDataType: I, ComputeDataType: I, TransposeA: false, TransposeB: false"
	mediumTile = "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [4, 4], MIWaveGroup: [2, 2], DepthU: 32, LocalReadVectorWidth: 4"
	threadTile = "ThreadTile: [4, 4], WorkGroup: [8, 8, 1], DepthU: 16"
)

func medium(keys string) recipe { return recipe{"gfx942", halfTN, mediumTile + ", " + keys} }

func (r recipe) text() string {
	return fmt.Sprintf("ArchitectureName: %s\nLibraryType: FreeSize\nProblemType: {%s}\nSolutions: [{%s}]\n", r.arch, r.problem, r.solution)
}

func (r recipe) read(t *testing.T) (*logic.ProblemType, *logic.Solution) {
	t.Helper()
	f, err := logic.Parse("recipe.yaml", []byte(r.text()), logic.Options{})
	if err == nil {
		err = f.Diagnostics.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return &f.Groups[0].Problem, &f.Groups[0].Solutions[0]
}

func (r recipe) design(t *testing.T) (Choice, error) {
	t.Helper()
	p, s := r.read(t)
	return Design(request(p, s, r.arch))
}

func request(p *logic.ProblemType, s *logic.Solution, arch string) Request {
	return Request{Problem: p, Solution: s, Target: target.ID{Arch: arch}, ABI: abitest.Layout, Accumulation: abi.DeclaredAccumulation(s)}
}

type listing struct {
	*amdgpu.Kernel
	text string
	loop []string
}

func (r recipe) build(t *testing.T) listing {
	t.Helper()
	choice, err := r.design(t)
	if err != nil {
		t.Fatal(err)
	}
	return list(t, choice.Spec)
}

var product = regexp.MustCompile(`v_mfma|v_wmma|v_dot4|v_mad_i32_i24|v_fmac_f32`)

// clearing matches a product of zeros, which clears sums.
var clearing = regexp.MustCompile(`\tv_mfma.*, 0\n`)

func list(t *testing.T, spec Spec) listing {
	t.Helper()
	kernel, err := spec.Build()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := amdgpu.WriteModule(&out, target.ID{Arch: spec.Arch}, []*amdgpu.Kernel{kernel}); err != nil {
		t.Fatal(err)
	}
	text := clearing.ReplaceAllString(out.String(), "")
	first := product.FindStringIndex(text)[0]
	loop := text[strings.LastIndex(text[:first], ":\n")+2 : first+strings.Index(text[first:], "s_cbranch")]
	return listing{kernel, text, strings.Split(strings.ReplaceAll(loop, "\t", ""), "\n")}
}

func (l listing) matching(pattern string) []string {
	re := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(l.loop), func(line string) bool { return !re.MatchString(line) })
}

// shape spells the loop with a letter for each instruction that matters: a product, a load, a read, a write, a barrier.
func (l listing) shape() string {
	var letters []byte
	for _, line := range l.loop {
		for prefix, letter := range map[string]byte{"v_mfma": 'm', "buffer_load": 'L', "ds_read": 'r', "ds_write": 'W', "s_barrier": '|'} {
			if strings.HasPrefix(line, prefix) {
				letters = append(letters, letter)
			}
		}
	}
	return string(letters)
}

func TestParametersShapeTheLoop(t *testing.T) {
	for _, test := range []struct {
		recipe  recipe
		pattern string
		count   int
	}{
		{medium("PrefetchGlobalRead: 2"), `^v_mfma_f32_16x16x16_f16`, 32},
		{medium("1LDSBuffer: 0"), `^s_barrier`, 1},
		{medium("1LDSBuffer: 1"), `^s_barrier`, 2},
		{medium("GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 8"), `^buffer_load_dword `, 8},
		{medium("GlobalReadVectorWidthA: 2, GlobalReadVectorWidthB: 8"), `^buffer_load_dwordx4`, 2},
		{medium("NonTemporalA: 4"), `^buffer_load.* nt$`, 2},
		{medium("NonTemporalB: 3"), `^buffer_load.* sc0 sc1$`, 2},
		// A's second tile is 32 rows of 64 bytes on, with a gap of 16 bytes after every two.
		{medium("VectorWidthA: 1, LdsPadA: 0"), `^ds_read_b64 .* offset:2048$`, 1},
		{medium("VectorWidthA: 1, LdsPadA: 8, LdsBlockSizePerPadA: 128"), `^ds_read_b64 .* offset:2304$`, 1},
		// The staggered order wraps round between two stretches of the loop, and costs a pass nothing.
		{medium("StaggerU: 8"), `^s_c(select|mp)`, 0},
		{recipe{"gfx942", halfTN, "MatrixInstruction: [32, 32, 8, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 1], DepthU: 32"}, `^s_barrier`, 0},
		{recipe{"gfx950", halfTN, mediumTile + ", DirectToLds: 1"}, `^buffer_load_dwordx4 .* lds$`, 4},
		{recipe{"gfx950", halfTN, mediumTile + ", DirectToLds: 1"}, `^ds_write`, 0},
		{recipe{"gfx950", "DataType: S, F32XdlMathOp: X", "MatrixInstruction: [16, 16, 32, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 1], DepthU: 32"}, `^v_mfma_f32_16x16x4_f32`, 8},
		{recipe{"gfx90a", halfTN, mediumTile}, `^v_mfma_f32_16x16x16f16`, 32},
		{recipe{"gfx1030", int8NN, threadTile + ", LocalDotLayout: 4"}, `^v_dot4c_i32_i8`, 64},
		{recipe{"gfx942", int8NN, threadTile}, `^v_mad_i32_i24`, 256},
		{recipe{"gfx942", halfTN, threadTile}, `^v_fmac_f32`, 256},
		{recipe{"gfx942", int8NN, threadTile + ", AggressivePerfMode: 0"}, `^s_setprio`, 0},
	} {
		if got := test.recipe.build(t).matching(test.pattern); len(got) != test.count {
			t.Errorf("%v: %d lines match %s, want %d", test.recipe, len(got), test.pattern, test.count)
		}
	}
}

func TestParametersShapeTheRest(t *testing.T) {
	const swapped = "VectorWidthA: 4, AssertFree0ElementMultiple: 8, SourceSwap: true, "
	for _, test := range []struct {
		recipe  recipe
		pattern string
		present bool
	}{
		{medium(swapped + "StoreVectorWidth: 4, NonTemporalD: 4"), `buffer_store_dwordx2 .* nt\n`, true},
		{medium(swapped + "StoreVectorWidth: 4"), `buffer_store_short`, false},
		{medium(swapped + "StoreVectorWidth: 1"), `buffer_store_dwordx`, false},
		{medium(swapped + "StoreVectorWidth: 4, NonTemporalC: 1"), `buffer_load_dwordx2 .* sc0\n`, true},
		// Without SourceSwap a lane holds four adjacent rows of each instruction, and with it one.
		{medium("VectorWidthA: 1, StoreVectorWidth: 4, SourceSwap: false"), `buffer_store_dwordx2`, true},
		{medium("VectorWidthA: 1, StoreVectorWidth: 4, SourceSwap: true"), `buffer_store_dwordx2`, false},
		// A relay through LDS gives it adjacent rows all the same.
		{medium("VectorWidthA: 1, VectorWidthB: 1, SourceSwap: true, StoreRemapVectorWidth: 8"), `buffer_store_dwordx4`, true},
		{medium("VectorWidthA: 1, VectorWidthB: 1, SourceSwap: true, StoreVectorWidth: 4, LocalSplitU: 2"), `buffer_store_dwordx2`, true},
		{medium("PreloadKernArgs: true"), `kernarg_preload_length 14\n`, true},
		{medium("PreloadKernArgs: false"), `kernarg_preload`, false},
		{medium("StaggerU: 0"), `private_segment_fixed_size: 0\n`, true},
	} {
		if got := regexp.MustCompile(test.pattern).MatchString(test.recipe.build(t).text); got != test.present {
			t.Errorf("%v: %q present is %v", test.recipe, test.pattern, got)
		}
	}
}

func TestOneBufferHalvesTheLDS(t *testing.T) {
	const unpadded = "LdsPadA: 0, LdsPadB: 0, 1LDSBuffer: "
	if one, two := medium(unpadded+"1").build(t).LDSBytes, medium(unpadded+"0").build(t).LDSBytes; one != 16384 || two != 32768 {
		t.Errorf("got %d and %d bytes", one, two)
	}
}

func TestPrefetchDepth(t *testing.T) {
	for prefetch, pattern := range []string{
		`^[mr]+L{4}\|W{4}\|r+$`,           // nothing overlaps the products
		`^([mr]*L){4}[mr]{8,}(W[mr]*){4}`, // products pass between the loads and their writes
		`^([mr]+WL){4}m+\|[mr]+$`,         // each register is reloaded as it is written out
	} {
		if shape := medium(fmt.Sprint("PrefetchGlobalRead: ", prefetch)).build(t).shape(); !regexp.MustCompile(pattern).MatchString(shape) {
			t.Errorf("PrefetchGlobalRead %d: the loop is %s", prefetch, shape)
		}
	}
}

func TestALoadIsWaitedForAWholeStepLater(t *testing.T) {
	l := medium("PrefetchGlobalRead: 2").build(t)
	if got := l.matching(`vmcnt`); !slices.Equal(got, slices.Repeat([]string{"s_waitcnt vmcnt(3)"}, 4)) {
		t.Errorf("with four loads a step, the waits are %q", got)
	}
}

func TestMemoryInstructionsAreSpread(t *testing.T) {
	large := recipe{"gfx942", halfTN, "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [8, 7], MIWaveGroup: [2, 2], DepthU: 64, 1LDSBuffer: 1, PrefetchGlobalRead: 2"}
	if shape := large.build(t).shape(); regexp.MustCompile(`[LrW]{3}`).MatchString(shape) {
		t.Errorf("three memory instructions in a row in %s", shape)
	}
}

func TestPriorityIsRaisedAroundEachBlock(t *testing.T) {
	l := recipe{"gfx942", int8NN, threadTile + ", LocalDotLayout: 4"}.build(t)
	got := strings.Join(l.matching(`^s_setprio|^v_dot4`), "\n") + "\n"
	if !regexp.MustCompile(`^(v_dot4.*\ns_setprio 1\n(v_dot4.*\n)+s_setprio 0\n)+$`).MatchString(got) {
		t.Error(got)
	}
}

func TestMultiplierChoice(t *testing.T) {
	p, s := recipe{"gfx942", int8NN, threadTile + ", LocalDotLayout: 4"}.read(t)
	for features, want := range map[amdgpu.Feature]string{amdgpu.Dot4 | amdgpu.Dot4InPlace: "dot4c", amdgpu.Dot4: "dot4"} {
		if m, err := chooseMultiplier(multipliers, &amdgpu.Arch{Features: features}, p, s); err != nil || m.name != want {
			t.Errorf("got %q, %v; want %q", m.name, err, want)
		}
	}
	if _, err := chooseMultiplier(multipliers, &amdgpu.Arch{}, p, s); err == nil || !strings.Contains(err.Error(), "no way to multiply Int8 with LocalDotLayout 4") {
		t.Errorf("no match: %v", err)
	}
	twice := slices.Concat(multipliers, multipliers)
	if _, err := chooseMultiplier(twice, &amdgpu.Arch{Features: amdgpu.Dot4}, p, s); err == nil || !strings.Contains(err.Error(), "more than one way: dot4 and dot4") {
		t.Errorf("two matches: %v", err)
	}
}

func TestNames(t *testing.T) {
	name := func(keys string) string {
		p, s := medium(keys).read(t)
		return Name(request(p, s, "gfx942"))
	}
	base := name("GlobalSplitU: 1")
	if !regexp.MustCompile(`^Cijk_Alik_Bljk_HHS_\w+_MT128x128x32_MI16x16x1_[0-9a-f]{12}$`).MatchString(base) {
		t.Errorf("the name is %s", base)
	}
	if got := name("GlobalSplitU: 4, WorkGroupMapping: 2, StaggerU: 4"); got != base {
		t.Errorf("values passed at launch changed the name to %s", got)
	}
	if name("NonTemporalA: 4") == base {
		t.Error("different code has the same name")
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	const huge = "MatrixInstruction: [16, 16, 16, 1], MIWaveTile: [8, 8], MIWaveGroup: [2, 2], LdsPadA: 0, LdsPadB: 0, DepthU: 64"
	for want, r := range map[string]recipe{
		"needs 131072 bytes of LDS in buffers of 65536, and gfx942 has 65536":             {"gfx942", halfTN, huge},
		"gfx942 has no MatrixInstruction [16, 16, 32, 1] for f16; it has [16, 16, 16, 1]": {"gfx942", halfTN, "MatrixInstruction: [16, 16, 32, 1], MIWaveTile: [1, 1], MIWaveGroup: [1, 1]"},
		"the type Float8 on gfx942 is not supported":                                      {"gfx942", halfTN + ", DataTypeA: F8", mediumTile},
		"so write F8N for F8":                     {"gfx942", halfTN + ", DataTypeA: F8", mediumTile},
		"so write B8 for B8N":                     {"gfx950", halfTN + ", DataTypeB: B8N", mediumTile},
		"has 65536; set 1LDSBuffer: 1":            {"gfx942", halfTN, huge},
		"has 65536; set a smaller DepthU":         {"gfx942", halfTN, huge + "0"},
		"StreamKAtomic with a D other than Float": medium("StreamK: 1, StreamKAtomic: 1"),
	} {
		if _, err := r.design(t); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChoicesAreReported(t *testing.T) {
	choice, err := medium("TransposeLDS: 0").design(t)
	if err != nil || !slices.Contains(choice.NotFollowed, "TransposeLDS") {
		t.Errorf("not followed: %q, %v", choice.NotFollowed, err)
	}
}

func TestTheLayoutIsPartOfTheName(t *testing.T) {
	p, s := medium("GlobalSplitU: 1").read(t)
	first := request(p, s, "gfx942")
	second, other := first, *first.ABI
	other.ID, second.ABI = "other", &other
	if Name(first) == Name(second) {
		t.Errorf("two layouts share the name %s", Name(first))
	}
}
