package command_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/simulator"
)

func gemm(t *testing.T, name, parameters string) command {
	t.Helper()
	return parse(t, fmt.Sprintf(`
name: %s
tensors: {A: {type: f16, sizes: [K, M]}, B: {type: f16, sizes: [K, N]}, D: {type: f32, sizes: [M, N]}}
stores: {D: "contract(A, B)"}
parameters: %s`, name, parameters))
}

// variant is a GEMM with some parameters, which has been found right.
type variant struct {
	*problem
	simulator.Figures
	kernel *simulator.Kernel
}

// variants builds one for each text of parameters, and checks it at the given sizes.
func variants(t *testing.T, sizes map[string]int, parameters ...string) []variant {
	t.Helper()
	commands := make([]command, len(parameters))
	for i, text := range parameters {
		commands[i] = gemm(t, fmt.Sprint("variant", i), text)
	}
	l := build(t, "gfx942", commands...)
	var all []variant
	for _, c := range commands {
		v := variant{problem: l.newProblem(t, c, sizes, uniform), kernel: l.module.Kernel(c.Name)}
		v.check(oneStep)
		var err error
		v.Figures, err = v.kernel.Figures()
		testenv.Must(t, err)
		all = append(all, v)
	}
	return all
}

func mnk(m, n, k int) map[string]int {
	return map[string]int{"M": m, "N": n, "K": k, "WGM": 2, "numWGs": 4}
}

func (v variant) invocation() launch.Invocation {
	invocations, err := v.Plan.Invocations(v.Args)
	testenv.Must(v.T, err)
	return invocations[0]
}

// measure runs the first workgroups of the launch, or all if that is 0.
func (v variant) measure(workgroups int) simulator.Counters {
	i := v.invocation()
	if workgroups == 0 {
		workgroups = i.Workgroups[0]
	}
	counters, err := v.Device.Measure(v.kernel, simulator.Dispatch{Grid: [3]int{workgroups * i.WorkgroupSize[0], 1, 1}, Block: i.WorkgroupSize, Args: i.Arguments})
	testenv.Must(v.T, err)
	return counters
}

func (v variant) count(pattern string) (n int) {
	instructions, err := v.kernel.Instructions()
	testenv.Must(v.T, err)
	matches := regexp.MustCompile(pattern).MatchString
	for _, in := range instructions {
		if matches(in.Text) {
			n++
		}
	}
	return n
}

func TestTilesWavesAndUnrolling(t *testing.T) {
	// An f16 tile takes 2 bytes for each element of A and B, and a thread loads 16 bytes at a time.
	type code struct {
		instruction                                 string
		multiplies, loads, lds, threads, workgroups int
	}
	const large, small = "v_mfma_f32_32x32x8_f16", "v_mfma_f32_16x16x16_f16"
	cases := map[string]code{
		"{}":                                   {large, 8, 4, 16384, 256, 6},
		"{tile: [128, 64, 32]}":                {large, 8, 3, 12288, 256, 4},
		"{tile: [64, 64, 32]}":                 {large, 4, 2, 8192, 256, 6},
		"{tile: [64, 64, 32], unrollK: 3}":     {large, 12, 6, 24576, 256, 6},
		"{matrixInstruction: [16, 16, 16, 1]}": {small, 16, 4, 16384, 256, 6},
		"{workgroupSize: [64, 2]}":             {large, 16, 8, 16384, 128, 6},
		"{workgroupSize: 64}":                  {large, 32, 16, 16384, 64, 6},
		"{wavefrontCounts: [2, 1]}":            {large, 16, 8, 16384, 128, 6},
		"{wavefrontCounts: [4, 2], workgroupSize: [512, 1, 1], matrixInstruction: [16, 16, 16]}": {small, 8, 2, 16384, 512, 6},
		"{waveTilesPerWavefront: [3, 1]}":                     {large, 24, 8, 32768, 256, 2},
		"{tile: [64, 64, 64], waveTilesPerWavefront: [2, 2]}": {large, 32, 16, 16384, 64, 6},
	}
	for i, v := range variants(t, mnk(130, 65, 100), sorted(cases)...) {
		launched, text := v.invocation(), sorted(cases)[i]
		got := code{v.Loop.MFMAOp, v.Loop.MFMA, v.Loop.GlobalLoads, v.LDSBytes, launched.WorkgroupSize[0], launched.Workgroups[0]}
		if got != cases[text] {
			t.Errorf("%s gives %+v, want %+v", text, got, cases[text])
		}
	}
}

func TestElementwiseTile(t *testing.T) {
	for parameters, want := range map[string][3]int{ // threads, workgroups, 16-byte stores in the code, half of them for whole tiles
		"{}": {256, 3, 4},
		"{tile: [64, 16], workgroupSize: [16, 4]}": {64, 4, 8},
		"{tile: [64, 16], workgroupSize: [64, 2]}": {128, 4, 0},
	} {
		c := parse(t, "{name: twice, tensors: {x: &t {type: f32, sizes: [M, N]}, D: *t}, stores: {D: x + x}, parameters: "+parameters+"}")
		l := build(t, "gfx942", c)
		v := variant{problem: l.newProblem(t, c, mnk(100, 20, 0), uniform), kernel: l.module.Kernel(c.Name)}
		v.check(exact)
		if got := [3]int{v.invocation().WorkgroupSize[0], v.invocation().Workgroups[0], v.count("buffer_store_dwordx4")}; got != want {
			t.Errorf("%s gives %v, want %v", parameters, got, want)
		}
	}
}

func TestPrefetchMovesLoadsAheadOfTheirUse(t *testing.T) {
	var distances []float64
	// The difference between two depths leaves out the products that clear the sums while the first loads arrive.
	prefetches := []string{"{prefetch: false}", "{prefetch: true}", "{prefetch: true, prefetchInFlight: 2}"}
	shallow := variants(t, mnk(64, 64, 256), prefetches...)
	for i, v := range variants(t, mnk(64, 64, 512), prefetches...) {
		more, fewer := v.measure(0).GlobalLoads, shallow[i].measure(0).GlobalLoads
		distances = append(distances, float64(more.MFMAs-fewer.MFMAs)/float64(more.Loads-fewer.Loads))
	}
	if distances[0] != 0 || distances[1] < 1 || distances[2] < distances[1]+1 {
		t.Errorf("a load is awaited after %v multiplications; want none, some, and more", distances)
	}
}

func TestTailLoops(t *testing.T) {
	v := variants(t, mnk(64, 64, 128), "{tile: [64, 64, 32], unrollK: 2}", "{tile: [64, 64, 32], unrollK: 2, tailLoops: false}")
	const clearsBeyondK = "v_bfi_b32"
	if with, without := v[0].count(clearsBeyondK), v[1].count(clearsBeyondK); with == 0 || without != 0 {
		t.Errorf("%d instructions clear a tail with tailLoops, and %d without", with, without)
	}
	v[0].library.newProblem(t, v[0].command, mnk(64, 64, 96), uniform).check(oneStep)
	v[1].Args["K"] = 96
	if err := v[1].Plan.Check(v[1].Args); err == nil || !strings.Contains(err.Error(), "K must be a multiple of 64, as tailLoops is false (K = 96)") {
		t.Errorf("K = 96 gives %v", err)
	}
}

func TestLDSPadding(t *testing.T) {
	v := variants(t, mnk(64, 64, 128), "{}", "{ldsPadding: {A: [128, 16]}}", "{ldsPadding: {B: [256, 32]}}", "{ldsPadding: {A: [-1, -1], B: [-1, -1]}}")
	// A tile has 8192 bytes, and no gap follows its last run.
	for i, gaps := range []int{0, 63 * 16, 31 * 32} {
		if want := 2*8192 + gaps; v[i].LDSBytes != want {
			t.Errorf("%v takes %d bytes of LDS, want %d", v[i].command.Parameters, v[i].LDSBytes, want)
		}
	}
	if none, best := v[0].measure(0).LDSReads.Conflicts, v[3].measure(0).LDSReads.Conflicts; none == 0 || best != 0 {
		t.Errorf("LDS reads lose %d cycles to conflicts without padding, and %d with the best", none, best)
	}
}

// tilesWritten runs the first workgroups alone, and lists the tiles of D that they write, as row and column.
func (v variant) tilesWritten(workgroups, extent int) (tiles []string) {
	d := v.Tensors["D"]
	clear(d.Memory)
	v.measure(workgroups)
	for column := 0; column < v.Sizes["N"]; column += extent {
		for row := 0; row < v.Sizes["M"]; row += extent {
			if d.Get(column*v.Sizes["M"]+row) != 0 {
				tiles = append(tiles, fmt.Sprint(row/extent, ",", column/extent))
			}
		}
	}
	return tiles
}

const smallTile = "tile: [16, 16, 16], matrixInstruction: [16, 16, 16]"

func TestOrderOfTiles(t *testing.T) {
	// The first 6 workgroups on 4 x 4 tiles, with WGM = 2.
	cases := map[string]string{
		"":                       "0,0 1,0 2,0 3,0 0,1 1,1",
		"workgroupMappingDim: 0": "0,0 1,0 0,1 1,1 0,2 1,2",
		"workgroupMappingDim: 1": "0,0 1,0 2,0 0,1 1,1 2,1",
		"workgroupRemapXCC: 2":   "0,0 1,0 2,0 0,2 1,2 2,2",
		"workgroupRemapXCC: 8":   "0,0 2,0 0,1 2,1 0,2 2,2",
	}
	for key, want := range cases {
		v := variants(t, mnk(64, 64, 16), "{"+smallTile+", "+key+"}")[0]
		if got := strings.Join(v.tilesWritten(6, 16), " "); got != want {
			t.Errorf("with %q they write %s, want %s", key, got, want)
		}
	}
}

func TestStreamK(t *testing.T) {
	// 4 workgroups share 10 tiles of 2 steps. Only where the streamed steps part at a tile's edge can the first two run alone.
	cases := map[string]string{
		"streamK: Standard":       "0,0 1,0 2,0 3,0 4,0",
		"streamK: TwoTile":        "0,0 1,0 2,0 6,0 7,0",
		"streamK: TwoTileDPFirst": "0,0 1,0 4,0 5,0 6,0",
	}
	for key, want := range cases {
		v := variants(t, mnk(160, 16, 32), "{"+smallTile+", "+key+"}")[0]
		scratch, err := v.Plan.Scratch(v.Args)
		testenv.Must(t, err)
		if grid := v.invocation().Workgroups[0]; grid != 4 || scratch != (launch.Scratch{Bytes: 4 * 16 * 16 * 4, ZeroedBytes: 4 * 4}) {
			t.Errorf("%s launches %d workgroups with %+v", key, grid, scratch)
		}
		if got := strings.Join(v.tilesWritten(2, 16), " "); got != want {
			t.Errorf("with %s two workgroups write %s, want %s", key, got, want)
		}
	}
	v := variants(t, mnk(128, 16, 32), "{"+smallTile+", streamK: Standard, workgroupRemapXCC: 2}", "{"+smallTile+"}")
	if got, want := v[0].tilesWritten(2, 16), []string{"0,0", "1,0", "4,0", "5,0"}; !slices.Equal(got, want) {
		t.Errorf("on two dies they write %v, want %v", got, want)
	}
	const passesPartialTiles = "buffer_store.* sc1"
	if with, without := v[0].count(passesPartialTiles), v[1].count(passesPartialTiles); with == 0 || without != 0 {
		t.Errorf("%d stores pass the caches with streamK, and %d without", with, without)
	}
}

func TestMainLoopIsAsShortAsLogics(t *testing.T) {
	l, _ := shipped(t)
	for name, c := range map[string]struct{ problem, solution string }{
		"linear_relu_f16":           {"DataType: H, TransposeA: true, TransposeB: false", "[16, 16, 16, 1], MIWaveTile: [4, 4], DepthU: 32"},
		"linear_gelu_residual_bf16": {"DataType: B, TransposeB: false", "[16, 16, 16, 1], MIWaveTile: [4, 4], DepthU: 32"},
		"scaled_fp8":                {"DataType: F8B8N, DestDataType: H, TransposeA: true, TransposeB: false", "[16, 16, 32, 1], MIWaveTile: [4, 4], DepthU: 64"},
		"stream_k_f32":              {"DataType: S", "[16, 16, 4, 1], MIWaveTile: [2, 2], DepthU: 16, StreamK: 2"},
		"gemm_nt_f16":               {"DataType: H", "[32, 32, 8, 1], MIWaveTile: [2, 1], DepthU: 32"},
	} {
		dir := kernelgen(t, fmt.Appendf(nil, `
ArchitectureName: gfx942
LibraryType: FreeSize
ProblemType: {%s, ComputeDataType: S}
Solutions: [{MatrixInstruction: %s, MIWaveGroup: [2, 2], PrefetchGlobalRead: 2, 1LDSBuffer: -1}]`, c.problem, c.solution),
			[]string{"expand", "--target=gfx942", "--records=records", "--helpers=helpers", "--shard=shard", "in.yaml"},
			[]string{"emit", "--target=gfx942", "--out=k.s", "shard"})
		code, err := launch.Assemble(testenv.LLVM(t), "gfx942", read(t, dir, "k.s"))
		testenv.Must(t, err)
		module, err := simulator.Load(testenv.LLVM(t), code)
		testenv.Must(t, err)
		fromLogic, err := module.Kernels()[0].Figures()
		testenv.Must(t, err)
		fromCommand, err := l.module.Kernel(name).Figures()
		testenv.Must(t, err)
		got, want := fromCommand.Loop, fromLogic.Loop
		t.Logf("%s: %d instructions for %d multiplications, and %d from logic", name, got.Total, got.MFMA, want.Total)
		if got.MFMA == 0 || got.MFMA != want.MFMA || got.Total > want.Total {
			t.Errorf("%s has the loop %+v, and logic gives %+v", name, got, want)
		}
	}
}
