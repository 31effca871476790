package host

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
)

// A recording is one call to the real hipBLASLt with the launches that it made.
type recording struct {
	Device struct {
		ComputeUnits int `json:"compute_units"`
	}
	Problem struct {
		M, N, K, Batch int
		Alpha, Beta    float64
		LD             map[string]int
		Stride         map[string]int `json:"batch_stride"`
		Epilogue       string
		AlphaVector    bool       `json:"alpha_vector"`
		SplitK         int        `json:"user_split_k"`
		ActivationArgs [2]float64 `json:"activation_args"`
		BiasType       string     `json:"bias_type"`
	}
	Solution       map[string]any
	WorkspaceBytes int `json:"workspace_bytes"`
	Launches       []struct {
		Kernel     string
		Workgroups [3]int `json:"grid_workgroups"`
		Block      [3]int
		Args       string `json:"kernarg_hex"`
		Fields     []struct {
			Offset  int
			Pointer string
		}
	}
}

// addressOf gives each named buffer an address of its own.
func addressOf(name string) uint64 {
	var addr [8]byte
	copy(addr[:], strings.ToLower(name))
	return binary.LittleEndian.Uint64(addr[:])
}

func (r *recording) call(s *Solution) *Call {
	p := r.Problem
	matrix := func(name string) Matrix { return Matrix{Addr: addressOf(name), LD: p.LD[name], Stride: p.Stride[name]} }
	g := GEMM{
		Size: Size{p.M, p.N, p.K, p.Batch}, Alpha: p.Alpha, Beta: p.Beta, ActivationArgs: p.ActivationArgs,
		A: matrix("A"), B: matrix("B"), C: matrix("C"), D: matrix("D"), E: Matrix{Addr: addressOf("E"), LD: p.LD["D"], Stride: p.Stride["D"]},
		BiasType: map[string]number.Type{"f16": number.Half, "bf16": number.BFloat16, "f32": number.Float}[p.BiasType],
	}
	function, _, _ := strings.Cut(p.Epilogue, "_")
	g.Activation = map[string]Activation{"RELU": "Relu", "GELU": "Gelu", "DGELU": "Dgelu", "CLAMP": "Clamp"}[function]
	if g.BiasType != "" {
		g.Bias = addressOf("bias")
	}
	if p.AlphaVector {
		g.AlphaVector = addressOf("scaleAlphaVec")
	}
	c := &Call{
		GEMMs: []GEMM{g}, Settings: s.Mapping.Settings, ComputeUnits: r.Device.ComputeUnits,
		Workspace: addressOf("workspace"), Synchronizer: addressOf("synchronizer"),
	}
	if p.SplitK != 0 {
		c.Settings.GSU = p.SplitK
	}
	return c
}

// decodeRecord reads a solution as if it came from a catalog.
func decodeRecord(t *testing.T, record map[string]any) *Solution {
	t.Helper()
	var packed bytes.Buffer
	enc := msgpack.NewEncoder(&packed)
	enc.UseCompactFloats(true) // JSON's numbers are all floats.
	if err := enc.Encode(record); err != nil {
		t.Fatal(err)
	}
	var s Solution
	if err := msgpack.Unmarshal(packed.Bytes(), &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func TestPlanMatchesRecordedLaunches(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "expected/launches"), "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d recordings: %v", len(paths), err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var r recording
			if err := json.Unmarshal(data, &r); err != nil {
				t.Fatal(err)
			}
			s := decodeRecord(t, r.Solution)
			s.KernelName = r.Launches[0].Kernel
			c := r.call(s)
			if got := s.WorkspaceSize(c); got != r.WorkspaceBytes {
				t.Errorf("workspace is %d bytes, want %d", got, r.WorkspaceBytes)
			}
			launches := s.Plan(c).Launches
			if len(launches) != len(r.Launches) {
				t.Fatalf("%d launches, want %d", len(launches), len(r.Launches))
			}
			for i, want := range r.Launches {
				args, err := hex.DecodeString(want.Args)
				if err != nil {
					t.Fatal(err)
				}
				for _, field := range want.Fields {
					if field.Pointer != "" {
						binary.LittleEndian.PutUint64(args[field.Offset:], addressOf(field.Pointer))
					}
				}
				got := launches[i]
				if got.Kernel != want.Kernel || got.Workgroups != want.Workgroups || got.Threads != want.Block[0] {
					t.Errorf("launched %s on %v x %d, want %s on %v x %d", got.Kernel, got.Workgroups, got.Threads, want.Kernel, want.Workgroups, want.Block[0])
				}
				if !bytes.Equal(got.Args, args) {
					t.Errorf("arguments of launch %d:\n got %x\nwant %x", i, got.Args, args)
				}
			}
		})
	}
}

func TestMagicDivisor(t *testing.T) {
	const add = 1 << 31
	// The table of unsigned magic numbers in Hacker's Delight.
	for d, want := range map[uint32][2]uint32{1: {0, add}, 2: {0x80000000, 0}, 3: {0xaaaaaaab, 1}, 7: {0x24924925, add | 3}, 625: {0xd1b71759, 9}} {
		if m, s := magicDivisor(d); [2]uint32{m, s} != want {
			t.Errorf("magicDivisor(%d) = %#x, %#x, want %#x", d, m, s, want)
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for d := uint32(1); d < 3000; d++ {
		m, s := magicDivisor(d)
		for _, n := range []uint32{0, d - 1, d, rng.Uint32(), math.MaxUint32} {
			if got := (uint64(n)*uint64(m)>>32 + uint64(n)*uint64(s>>31)) >> (s &^ add); got != uint64(n/d) {
				t.Fatalf("%d / %d gives %d", n, d, got)
			}
		}
	}
}

func TestUserArgumentsLayout(t *testing.T) {
	s := &Solution{Type: ProblemType{Compute: number.Float}}
	g := GEMM{
		Size: Size{K: 1}, D: Matrix{Addr: 1, LD: 2, Stride: 0}, Alpha: 3, Beta: 4, ScaleA: 5, AlphaVector: 6, Bias: 7,
		BiasType: number.Half, E: Matrix{Addr: 8, LD: 9, Stride: 0}, ActivationArgs: [2]float64{10, 11}, Activation: "Clamp",
	}
	record := s.UserArguments([]GEMM{g})
	if len(record) != 196 {
		t.Fatalf("a record has %d bytes, want 196", len(record))
	}
	f := math.Float32bits
	for offset, want := range map[int]uint32{12: 1, 16: 1, 48: 2, 80: f(3), 96: f(4), 112: 5, 144: 6, 152: 7, 160: 4, 168: 8, 176: 9, 184: f(10), 188: f(11), 192: 12} {
		if got := binary.LittleEndian.Uint32(record[offset:]); got != want {
			t.Errorf("offset %d holds %#x, want %#x", offset, got, want)
		}
	}
}

// The offsets are those from which AMD's hand-written grouped kernels load.
func TestGroupWithoutUniversalArguments(t *testing.T) {
	s := &Solution{Type: ProblemType{Grouped: true, Compute: number.Float, ActivationCompute: number.Float}}
	s.Mapping.MacroTile, s.Mapping.WorkGroup = [3]int{16, 16, 1}, [3]int{64, 1, 1}
	g := GEMM{Size: Size{M: 40, N: 16, K: 8, Batch: 1}}
	args := s.Plan(&Call{GEMMs: []GEMM{g, g}, Settings: Settings{GSU: 1}, UserArguments: 7, Workspace: 8, Synchronizer: 9}).Launches[0].Args
	for offset, want := range map[int]uint32{0: 2, 4: 7, 12: 8, 20: 6, 24: 1, 28: 9} {
		if got := binary.LittleEndian.Uint32(args[offset:]); got != want {
			t.Errorf("byte %d holds %d, want %d", offset, got, want)
		}
	}
}
