package simulator_test

import (
	"bytes"
	"cmp"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator"
)

// A wmmaShape is one WMMA. The types name D, A and B, and high is the half that a 16-bit D takes on gfx11.
type wmmaShape struct {
	d, a, b string
	high    int
	gfx12   bool
}

func wmmaShapes(target string) []wmmaShape {
	all := []wmmaShape{
		{d: "f32", a: "f16", b: "f16"}, {d: "f32", a: "bf16", b: "bf16"}, {d: "f16", a: "f16", b: "f16"}, {d: "bf16", a: "bf16", b: "bf16"},
		{d: "i32", a: "i8", b: "i8"}, {d: "i32", a: "u8", b: "i8"}, {d: "i32", a: "i8", b: "u8"},
	}
	if !strings.HasPrefix(target, "gfx12") {
		return append(all, wmmaShape{d: "f16", a: "f16", b: "f16", high: 1})
	}
	for _, inputs := range [][2]string{{"fp8", "fp8"}, {"fp8", "bf8"}, {"bf8", "fp8"}, {"bf8", "bf8"}} {
		all = append(all, wmmaShape{d: "f32", a: inputs[0], b: inputs[1]})
	}
	for i := range all {
		all[i].gfx12 = true
	}
	return all
}

// source is a kernel in which each lane has 128 bytes: A, B at 32, and C at 64, to which it adds the product twice.
func (s wmmaShape) source(name string) string {
	perLane, suffix := 16, "_w32"
	if s.gfx12 {
		perLane, suffix = 8, "_w32_gfx12"
	}
	elements := map[string]string{"f32": "float", "f16": "_Float16", "bf16": "short"}
	input, inputs, outputs, builtin, operands := cmp.Or(elements[s.a], "int"), perLane, 8, s.a, "a, b, c"
	switch s.d {
	case "i32":
		builtin, operands = "iu8", fmt.Sprintf("%t, a, %t, b, c, false", s.a == "i8", s.b == "i8")
	case "f16", "bf16":
		if outputs = perLane; !s.gfx12 {
			suffix, operands = "_tied_w32", fmt.Sprint("a, b, c, ", s.high)
		}
	}
	if input == "int" {
		inputs /= 4
	}
	if s.a == "fp8" || s.a == "bf8" {
		builtin += "_" + s.b
	}
	return fmt.Sprintf(`extern "C" __attribute__((global, amdgpu_flat_work_group_size(32, 32))) void %s(char *p) {
  typedef %s In __attribute__((ext_vector_type(%d)));
  typedef %s Out __attribute__((ext_vector_type(%d)));
  p += 128 * __builtin_amdgcn_workitem_id_x();
  In a = *(In *)p, b = *(In *)(p + 32);
  Out c = *(Out *)(p + 64);
  for (int i = 0; i < 2; i++)
    c = __builtin_amdgcn_wmma_%s_16x16x16_%s%s(%s);
  *(Out *)(p + 64) = c;
}
`, name, input, inputs, cmp.Or(elements[s.d], "int"), outputs, s.d, builtin, suffix, operands)
}

// factorPlaces returns the bytes that hold value k of row or column i. These and sumPlace are as AMD's Matrix Instruction Calculator gives them.
func (s wmmaShape) factorPlaces(i, k, size int) []int {
	switch {
	case !s.gfx12:
		return []int{128*i + k*size, 128*(i+16) + k*size}
	case size == 2:
		return []int{128*(i+k/4%2*16) + (k/8*4+k%4)*size}
	}
	return []int{128*(i+k/8*16) + k%8}
}

func (s wmmaShape) sumPlace(i, j int) int {
	if s.gfx12 {
		return 128*(i/8*16+j) + 64 + i%8*cmp.Or(inputBytes[s.d], 4)
	}
	return 128*(i%2*16+j) + 64 + i/2*4 + 2*s.high
}

// operands returns a kernel's buffer, before and after. The values are small enough that every sum is exact in bf16.
func (s wmmaShape) operands(target string, random *rand.Rand) (before, after []uint32) {
	data := make([]byte, bufferSize)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	var factors [2][16][16]int
	for n, format := range []string{s.a, s.b} {
		for at := range 256 {
			value := random.IntN(5) - 2
			if s.d == "i32" {
				value = random.IntN(256) - 128*strings.Count(format, "i")
			}
			factors[n][at/16][at%16] = value
			stored := strings.Replace(format, "u8", "i8", 1)
			for _, place := range s.factorPlaces(at/16, at%16, inputBytes[stored]) {
				encode(data[place+32*n:], stored, value, target)
			}
		}
	}
	want := append([]byte(nil), data...)
	put := func(to []byte, value int) {
		if s.d == "i32" {
			binary.LittleEndian.PutUint32(to, uint32(value))
		} else {
			encode(to, s.d, value, target)
		}
	}
	for at := range 256 {
		i, j, c, sum := at/16, at%16, random.IntN(100), 0
		for k := range 16 {
			sum += factors[0][i][k] * factors[1][j][k]
		}
		put(data[s.sumPlace(i, j):], c)
		put(want[s.sumPlace(i, j):], c+2*sum)
	}
	before, after = make([]uint32, bufferSize/4), make([]uint32, bufferSize/4)
	must(binary.Decode(data, binary.LittleEndian, before))
	must(binary.Decode(want, binary.LittleEndian, after))
	return before, after
}

func TestWMMA(t *testing.T) {
	for _, target := range wmmaTargets {
		var source strings.Builder
		for i, s := range wmmaShapes(target) {
			source.WriteString(s.source(fmt.Sprint("k", i)))
		}
		m, random := load(t, link(t, target, "k.hip", source.String())), rand.New(rand.NewPCG(5, 6))
		for i, s := range wmmaShapes(target) {
			t.Run(fmt.Sprint(target, "/", s), func(t *testing.T) {
				before, want := s.operands(target, random)
				got, err := trial{target: target, items: 32, input: before}.run(m.Kernel(fmt.Sprint("k", i)))
				if err != nil {
					t.Fatal(err)
				}
				sameWords(t, got, want)
			})
		}
	}
}

func TestWMMAClamps(t *testing.T) {
	const body = "v_mov_b32 v8, -1; v_mov_b32 v24, 0x7fffffff; v_wmma_i32_16x16x16_iu8 v[32:39], v[8:9], v[8:9], v[24:31] clamp; global_store_b32 v1, v32, s[0:1]"
	if words, err := (trial{target: "gfx1201"}).run(assemble(t, "gfx1201", body)[0]); err != nil || words[0] != math.MaxInt32 {
		t.Errorf("got %#x and error %v", words[0], err)
	}
}

//go:embed testdata/wmma.hip
var wmmaSource string

// TestWMMAGEMM also has each device run the code of its generic target.
func TestWMMAGEMM(t *testing.T) {
	for code, devices := range map[string][]string{
		"gfx1100": {"gfx1100"}, "gfx1151": {"gfx1151"}, "gfx1201": {"gfx1201"},
		"gfx11-generic": {"gfx1100", "gfx1151", "gfx11-generic"}, "gfx12-generic": {"gfx1200"},
	} {
		k := load(t, link(t, code, "k.hip", wmmaSource)).Kernel("gemm")
		f := must(k.Figures())
		if l := f.Loop; l.MFMAOp != "v_wmma_f32_16x16x16_f16" || l.MFMA != 4 || l.GlobalLoads != 2 || l.LDSWrites != 2 || l.Barriers != 2 || l.Waits == 0 {
			t.Errorf("%s: the loop is %+v", code, l)
		}
		for _, device := range devices {
			p := newProduct(device, 128, 1)
			c, err := p.device.Measure(k, p.dispatch)
			const waves, steps = 32, 4
			if err != nil || c.MFMAs != 128*128*128/(16*16*16) || c.Executed[f.Loop.Offset] != waves*steps || c.GlobalLoads.Loads != 2*waves*steps {
				t.Errorf("%s on %s: %d WMMAs, %d passes, %d loads and error %v", code, device, c.MFMAs, c.Executed[f.Loop.Offset], c.GlobalLoads.Loads, err)
			}
			p.verify(t)
		}
	}
}

// TestWMMAGEMMNeedsItsWaits turns each wait and barrier of clang's main loop into a no-op.
func TestWMMAGEMMNeedsItsWaits(t *testing.T) {
	const noOp = 0xbf800000
	waitOrBarrier := regexp.MustCompile(`^s_(barrier|waitcnt |wait_\w+cnt)`)
	for _, target := range wmmaTargets {
		object := link(t, target, "k.hip", wmmaSource)
		k := load(t, object).Kernel("gemm")
		// The kernel is all of the code.
		loop, entry := must(k.Figures()).Loop, int(must(elf.NewFile(bytes.NewReader(object))).Section(".text").Offset)
		instructions := must(k.Instructions())
		first := slices.IndexFunc(instructions, func(in simulator.Instruction) bool { return in.Offset == loop.Offset })
		tried := 0
		for i, in := range instructions[first:][:loop.Total] {
			// Before a signal clang waits for its last global_inv, which no load of this kernel needs.
			spare := strings.HasPrefix(in.Text, "s_wait_loadcnt ") && strings.HasPrefix(instructions[first+i+1].Text, "s_barrier_signal")
			if spare || !waitOrBarrier.MatchString(in.Text) {
				continue
			}
			mutant, p := bytes.Clone(object), newProduct(target, 64, 1)
			binary.LittleEndian.PutUint32(mutant[entry+in.Offset:], noOp)
			if tried++; !errors.As(p.device.Launch(load(t, mutant).Kernel("gemm"), p.dispatch), new(simulator.Findings)) {
				t.Errorf("%s: no finding without %s at %#x", target, in.Text, in.Offset)
			}
		}
		if tried < 8 {
			t.Errorf("%s: the loop has only %d waits and barriers", target, tried)
		}
	}
}
