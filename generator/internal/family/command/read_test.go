package command_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"rules_rocm/generator/internal/abi/abitest"
	"rules_rocm/generator/internal/family/command"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
)

// output is all that a file gives.
type output struct {
	manifest *launch.Manifest
	assembly []string
}

// generate reads a text as the file k.yaml, and leaves the folder out of the messages.
func generate(t *testing.T, arch, text string) (out output, messages string) {
	t.Helper()
	dir := t.TempDir() + string(filepath.Separator)
	if err := os.WriteFile(dir+"k.yaml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	library, err := kernellib.Read([]string{dir + "k.yaml"}, target.ID{Arch: arch}, map[string]kernellib.Family{"commands": command.Family{ABI: abitest.Layout}.Read},
		kernellib.Format{Key: command.ShorthandKey, Family: command.Family{ABI: abitest.Layout}.Read})
	if err != nil {
		return out, strings.ReplaceAll(err.Error(), dir, "")
	}
	out.manifest = library.Manifest("k.co")
	if err := errors.Join(library.WriteSources([]string{dir + "k.s"}, nil), out.manifest.Validate()); err != nil {
		t.Fatalf("an accepted file gives a bad library: %v", err)
	}
	assembly, err := os.ReadFile(dir + "k.s")
	testenv.Must(t, err)
	out.assembly = []string{string(assembly)}
	return out, ""
}

func same(t *testing.T, texts ...string) {
	t.Helper()
	var first output
	for i, text := range texts {
		out, messages := generate(t, "gfx942", text)
		switch {
		case messages != "":
			t.Fatalf("%s\nfor\n%s", messages, text)
		case i == 0:
			first = out
		case !reflect.DeepEqual(out, first):
			t.Errorf("this gives another library than the first:\n%s", text)
		}
	}
}

const plain = `commands:
  - name: k
    tensors:
      A: {type: f16, sizes: [K, M]}
      B: {type: f16, sizes: [K, N]}
      bias: {type: f32, sizes: [M]}
      D: {type: f16, sizes: [M, N]}
    scalars: {alpha: f32}
    values:
      x: alpha * contract(A, B) + bias
    stores:
      D: f16(max(x, 0))
    parameters:
      tile: [64, 64, 32]
`

func TestSpellingsGiveOneLibrary(t *testing.T) {
	same(t, plain, "\ufeff"+strings.ReplaceAll(plain, "\n", " # a comment\r\n"), `
commands:
  parameters: {tile: ["64", 64.0, 0x20], prefetch: False, tailLoops: 1, streamK: none, unrollK: null, fuseLoops: yes, workgroupClusterSize: [1, 1, 1]}
  stores: {D: "f16( max(x, 0.0) )"}
  values:
    x: |
      alpha * product
        + bias
    product: contract(B, A)
  scalars: {alpha: F32}
  tensors:
    D: &half {type: f16, sizes: [M, N], strided: off}
    bias: {sizes: [M], type: f32}
    B: {<<: *half, sizes: ["K", "N"]}
    A: {<<: *half, sizes: [K, M]}
  name: "k"`)
}

func TestFaultsAreLocated(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"name: k", "name: 'k; s_endpgm'", `2:11: commands entry 0: "k; s_endpgm" cannot be a name`},
		{"parameters:", "parameter:", `13:5: command k: unknown key "parameter"; did you mean parameters?`},
		{"f32, sizes: [M]", "f23, sizes: [M]", `6:20: command k: type must be one of bf16, bf8, f16, f32, f64, fp8, i32, i8, not "f23"`},
		{", sizes: [M]}", "}", "6:7: command k: sizes is missing"},
		{"[M, N]", "[M, M]", "7:33: command k: D has the size M twice"},
		{"[M, N]", "[M, N, P, Q]", "7:29: command k: D has 4 sizes, and the limit is 3"},
		{"{alpha: f32}", "{alpha: f32, bias: f32}", "8:27: command k: bias is already the name of a tensor"},
		{"{alpha: f32}", "{alpha: f32, numWGs: i32}", "8:27: command k: numWGs is already the name of a parameter of the launch"},
		{"{alpha: f32}", "{alpha: f32, beta: f32}", "8:27: command k: beta is a scalar that no store depends on"},
		{"{alpha: f32}", "{alpha: i32}", "10:16: command k: * cannot mix i32 and f32; convert one of them, as in f32(...)"},
		{"+ bias", "+ bais", "10:35: command k: bais is not declared; did you mean bias?"},
		{"+ bias", "+ bias + x", "10:42: command k: x depends on itself"},
		{"+ bias", "+ bias // 2", "10:40: command k: there is no operator //"},
		{"+ bias", "+ bias % 2", "10:40: command k: there is no operator %"},
		{"+ bias", "+ bias ^ 2", "10:40: command k: ^ does not apply to f32"},
		{"+ bias", "+ bias[0]", "10:35: command k: only numbers, names, operators and calls are allowed"},
		{"+ bias", "+ bias * 1e39", "10:42: command k: 1e+39 is not a value of f32"},
		{"+ bias", "+ bias * 010", "10:42: command k: 010 is not a plain, finite number"},
		{"+ bias", "+ bias * f32(K / 1.5)", "10:50: command k: 1.5 is not a value of i32"},
		{"+ bias", "+ bias + f32(index(K))", "10:52: command k: index takes one of the stored tensors' sizes, [M, N]"},
		{"+ bias", "+ bias + A", "10:42: command k: A has the sizes [K, M]; outside contract"},
		{"+ bias", "+ bias + contract(f32(A), f32(B))", "10:42: command k: a command has one contraction, and this is a second"},
		{"+ bias", "+ (bias", `10:40: command k: "alpha * contract(A, B) + (bias" is not an expression`},
		{"+ bias", strings.Repeat("+ bias", 600), "the command has more than 1024 terms"},
		{"(A, B)", "(A + 1, B)", "10:27: command k: contract takes tensors"},
		{"(A, B)", "(A, bf16(B))", "10:18: command k: contract cannot multiply f16 by bf16; convert one of them, as in f16(B)"},
		{"(A, B)", "(A, D)", "10:30: command k: D is stored, so it cannot be contracted"},
		{"[K, N]", "[L, N]", "10:18: command k: A [K, M] and B [L, N] share no size to sum over"},
		{"[K, N]", "[K, P]", "10:18: command k: B has the sizes [K, P], and a result of [M, N] needs [N, K] or [K, N]"},
		{"f16(max(x, 0))", "max(x, 0)", "12:10: command k: D holds f16, and this is f32; convert it with f16(...)"},
		{"max(x, 0)", "max(x)", "12:14: command k: max takes 2 operands, not 1"},
		{"max(x, 0)", "mx(x, 0)", "12:14: command k: there is no function mx; did you mean max?"},
		{"max(x, 0)", "choose(x, 1, 0)", "12:21: command k: the first operand of choose must be a condition, not f32"},
		{"D: f16(", "E: f16(", `12:7: command k: "E" is not a tensor`},
		{"0))\n", "0))\n      bias: x\n", "13:7: command k: bias has the sizes [M], and D has [M, N]"},
		{"[64, 64, 32]", "[96, 64, 32]", "14:13: command k: along M the tile has 96, but 2 waves with 1 instructions of 32 each cover 64"},
		{"[64, 64, 32]", "[64, 64]", "14:13: command k: tile must give an extent for each of [M, N, K]"},
		{"[64, 64, 32]", "[64, 64, 12]", "14:13: command k: along K the tile has 12, which is not a multiple of the instruction's 8"},
		{"[64, 64, 32]", "[256, 256, 128]", "14:13: command k: the 256 x 256 x 128 tile needs 131072 bytes of LDS"},
		{"[64, 64, 32]", "[512, 256, 16]", "14:13: command k: the kernel needs"},
		{"tile: [64, 64, 32]", "matrixInstruction: [16, 16, 8]", "14:26: command k: gfx942 has no MatrixInstruction [16, 16, 8, 1]"},
		{"tile: [64, 64, 32]", "{workgroupSize: 128, wavefrontCounts: [2, 2]}", "14:23: command k: workgroupSize is 128 x 1, and 2 x 2 waves need 128 x 2, or 256 x 1"},
		{"tile: [64, 64, 32]", "workgroupSize: 100", "14:22: command k: workgroupSize must be x by y threads, in whole waves of 64"},
		{"tile: [64, 64, 32]", "prefetchInFlight: 2", "14:25: command k: prefetchInFlight needs prefetch: true"},
		{"tile: [64, 64, 32]", "workgroupRemapXCC: true", "14:26: command k: workgroupRemapXCC must be the number of dies"},
		{"tile: [64, 64, 32]", "ldsPadding: {D: [0, 0]}", `14:20: command k: ldsPadding applies to A and B, not to "D"`},
		{"tile: [64, 64, 32]", "ldsPadding: {A: [100, 8]}", "14:23: command k: the padding [100, 8] does not suit A's tile, whose lines have 128 bytes; [128, 8] does"},
		{"tile: [64, 64, 32]", "unrolK: 2", `14:7: command k: unknown key "unrolK"; did you mean unrollK?`},
	} {
		_, got := generate(t, "gfx942", strings.Replace(plain, c.old, c.new, 1))
		if !strings.Contains(got, c.want) || !strings.HasPrefix(got, "k.yaml:") || strings.Contains(got, "\n") {
			t.Errorf("with %.40s:\n got %s\nwant %s", c.new, got, c.want)
		}
	}
}

func TestAllFaultsComeInOneRun(t *testing.T) {
	text := strings.NewReplacer("alpha *", "alfa *", "max(x, 0)", "max(x, y)", "tile:", "tiles:").Replace(plain)
	if _, got := generate(t, "gfx942", text+"  - {name: other}\n"); strings.Count(got, "k.yaml:") != 5 {
		t.Errorf("want 5 faults, got\n%s", got)
	}
}

func TestOtherParametersAreRefusedByName(t *testing.T) {
	for _, setting := range []string{
		"workgroupClusterSize: [2, 1, 1]", "kernelDimension: 2", "splitStoreTileIntoWaveBlocks: false", "allowAmbiguousMemoryNodes: true",
		"enableLongDwordInstructions: false", "packMultipleElementsInto1VGPR: false", "transposeMemoryAccess: {A: true}", "fuseLoops: false",
		"prefetchLDSFactor: 2", "prefetchMixMemOps: true", "swizzleScale: true", "prefetchScale: true", "loopOverOutputTilesDimensions: [0]",
		"loopOverOutputTilesTopLoop: YLoop", "loopOverOutputTilesCoordSizes: [2]", "loopOverOutputTilesIteratedTiles: 2",
	} {
		key, _, _ := strings.Cut(setting, ":")
		if _, got := generate(t, "gfx942", plain+"      "+setting); !strings.Contains(got, key+" is not supported") {
			t.Errorf("%s gives %q", setting, got)
		}
	}
}

func TestALoopBeyondTheReachOfItsBranchIsRefused(t *testing.T) {
	text := strings.NewReplacer("+ bias", strings.Repeat("/ bias", 200), "[64, 64, 32]", "[128, 128, 32]").Replace(plain)
	if _, got := generate(t, "gfx942", text); !strings.Contains(got, "k.yaml:14:7: command k: the steps make a loop of") {
		t.Errorf("got %q", got)
	}
}

const copying = "{name: copy, tensors: {x: {type: fp8, sizes: [n]}, z: {type: fp8, sizes: [n]}}, stores: {z: x}"

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ arch, entry, want string }{
		{"gfx90a", copying + "}", "gfx90a has no fp8"},
		{"gfx1030", copying + "}", "gfx1030 has no fp8"},
		{"gfx942", copying + ", parameters: {unrollK: 2}}", "unrollK needs a contraction"},
		{"gfx942", copying + ", parameters: {tile: 100}}", "tile 100 x 1 is not a multiple of workgroupSize 256 x 1"},
		{"gfx942", copying + "}, " + copying + ", parameters: {tile: 256}}", "copy is already the name of something different"},
		{"gfx942", "{name: both, sequence: [" + copying + "}, {name: fill, tensors: {z: {type: f32, sizes: [n]}}, scalars: {x: f32}, stores: {z: x}}]}",
			"x is a scalar of f32 here, and a tensor of fp8 in an earlier command"},
		{"gfx942", "{name: both, sequence: [" + copying + "}, {name: fill, tensors: {z: {type: f32, sizes: [n]}}, stores: {z: 0}}]}",
			"z is a tensor of f32 here, and a tensor of fp8 in an earlier command"},
	} {
		if _, got := generate(t, c.arch, "commands: ["+c.entry+"]"); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.entry, got, c.want)
		}
	}
}

const (
	solution = `architecture: {ArchString: gfx942, Xnack: false, Sramecc: false}
mac_m: 128
mac_n: 64
mac_k: 32
wave_m: 16
wave_n: 16
wave_k: 16
wave_b: 1
workgroup_size_x: 256
workgroup_size_y: 1
workgroupRemapXCC: true
workgroupRemapXCCValue: -1
prefetch: true
prefetchInFlight: 2
prefetchLDSFactor: 0
betaInFma: true
scheduler: Priority
types: {trans_A: T, trans_B: N, type_A: bf16, type_B: bf16, type_C: float, type_D: half, type_acc: float, scale_A: None, scaleBlockSize: 0}
`
	earlierForm = solution + "workgroupMapping: [1, 4]\nunroll_x: 0\nloadLDS_A: true\ndirect2LDS_B: false\nstoreLDS_D: true\nstreamK: true\nstreamKTwoTile: true\n"
	laterForm   = solution + "workgroupMappingDim: 1\nload_A: BufferToLDSViaVGPR\npadLDS_B: [0, 0]\ntailLoops: true\nstreamK: TwoTile\nM: 512\nrnorm: 1e-7\n"
)

func TestShorthandIsACommand(t *testing.T) {
	same(t, earlierForm, laterForm, "commands:\n- name: k\n  "+strings.ReplaceAll(laterForm, "\n", "\n  "), `
commands:
  - name: k
    tensors:
      A: {type: bf16, sizes: [K, M], strided: true}
      B: {type: bf16, sizes: [K, N], strided: true}
      C: {type: f32, sizes: [M, N], strided: true}
      D: {type: f16, sizes: [M, N], strided: true}
    scalars: {alpha: f32, beta: f32}
    stores:
      D: f16(fma(beta, C, alpha * contract(A, B)))
    parameters:
      {tile: [128, 64, 32], matrixInstruction: [16, 16, 16], wavefrontCounts: [4, 1], prefetch: true, prefetchInFlight: 2,
       streamK: TwoTile, workgroupMappingDim: 1, workgroupRemapXCC: 8}`)
}

func TestShorthandFaults(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"gfx942", "gfx950", `k.yaml:1:28: the solution is for "gfx950", and the target is gfx942`},
		{"mac_n: 64", "mac_n: wide", `k.yaml:3:8: mac_n must be a whole number, not "wide"`},
		{"mac_n", "mac_N", `k.yaml:3:1: unknown key "mac_N"; did you mean mac_n?`},
		{"mac_m: 128", "mac_m: 96", "k.yaml:2:8: command k: along M the tile has 96"},
		{"scale_A: None", "scale_A: Separate", "k.yaml:18:116: scale_A is not supported with this value: there is no block scaling"},
		{"type_A: bf16", "type_A: fp4", `k.yaml:18:41: type_A must be one of`},
		{"type_A: bf16", "type_A: half", "k.yaml:18:41: command k: contract cannot multiply f16 by bf16"},
		{"type_acc: float", "type_acc: half", "type_acc is f16, and products of bf16 are summed in f32"},
		{"BufferToLDSViaVGPR", "BufferToLDS", "k.yaml:20:9: load_A is not supported"},
		{"prefetchLDSFactor: 0", "prefetchLDSFactor: 2", "k.yaml:15:20: command k: prefetchLDSFactor is not supported"},
		{"M: 512", "types: {}", `duplicate key "types"`},
		{"M: 512", "type_D: float", "type_D is also among the types"},
	} {
		if _, got := generate(t, "gfx942", strings.Replace(laterForm, c.old, c.new, 1)); !strings.Contains(got, c.want) {
			t.Errorf("with %s:\n got %s\nwant %s", c.new, got, c.want)
		}
	}
}

// Any file gives a valid library, or messages that name it.
func FuzzRead(f *testing.F) {
	for _, text := range []string{plain, earlierForm, laterForm, "commands: {name: s, sequence: [" + copying + "}]}"} {
		f.Add(text)
	}
	f.Add(strings.Replace(plain, "max(x, 0)", "choose(!(x < 1/3) || index(M) != random(K), fp8(x, 1), exp(-f32(f64(x) / 3)))", 1))
	f.Fuzz(func(t *testing.T, text string) {
		if _, messages := generate(t, "gfx942", text); messages != "" && (!strings.HasPrefix(messages, "k.yaml") || strings.Contains(messages, "internal error")) {
			t.Error(messages)
		}
	})
}
