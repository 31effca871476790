package simulator_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"rules_rocm/simulator"
)

// A shape is one matrix instruction. a and b name the input types.
type shape struct {
	builtin          string
	size, k, blocks  int
	a, b             string
	cbsz, abid, blgp int
}

func shapes(target string) []shape {
	var all []shape
	add := func(output, suffix, input string, sizes ...[3]int) {
		for _, s := range sizes {
			a, b, mixed := strings.Cut(input, "_")
			if !mixed {
				b = a
			}
			all = append(all, shape{builtin: fmt.Sprintf("%s_%dx%[2]dx%d%s", output, s[0], s[1], suffix), size: s[0], k: s[1], blocks: s[2], a: a, b: b})
		}
	}
	halves := [][3]int{{32, 4, 2}, {16, 4, 4}, {4, 4, 16}, {32, 8, 1}, {16, 16, 1}}
	add("f32", "f32", "f32", [3]int{32, 1, 2}, [3]int{16, 1, 4}, [3]int{4, 1, 16}, [3]int{32, 2, 1}, [3]int{16, 4, 1})
	add("f32", "f16", "f16", halves...)
	add("f32", "bf16_1k", "bf16", halves...)
	add("f64", "f64", "f64", [3]int{16, 4, 1}, [3]int{4, 4, 4})
	add("i32", "i8", "i8", halves[:3]...)
	if target == "gfx90a" {
		add("i32", "i8", "i8", halves[3:]...)
	} else {
		add("i32", "_i8", "i8", [3]int{32, 16, 1}, [3]int{16, 32, 1})
		for _, input := range []string{"fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"} {
			add("f32", "_"+input, input, [3]int{32, 16, 1}, [3]int{16, 32, 1})
		}
	}
	switch target {
	case "gfx942":
		add("f32", "_xf32", "xf32", [3]int{32, 4, 1}, [3]int{16, 8, 1})
	case "gfx950":
		add("f32", "_f16", "f16", [3]int{32, 16, 1}, [3]int{16, 32, 1})
		add("f32", "_bf16", "bf16", [3]int{32, 16, 1}, [3]int{16, 32, 1})
		add("i32", "_i8", "i8", [3]int{32, 32, 1}, [3]int{16, 64, 1})
		all = append(all,
			shape{builtin: "scale_f32_16x16x128_f8f6f4", size: 16, k: 128, blocks: 1, a: "fp8", b: "bf8"},
			shape{builtin: "scale_f32_32x32x64_f8f6f4", size: 32, k: 64, blocks: 1, a: "bf8", b: "fp8"})
	}
	for blgp := 1; blgp < 8; blgp++ {
		all = append(all, shape{"f32_16x16x4f16", 16, 4, 4, "f16", "f16", blgp % 3, blgp % (1 << (blgp % 3)), blgp})
	}
	return all
}

var inputBytes = map[string]int{"f64": 8, "f32": 4, "xf32": 4, "f16": 2, "bf16": 2, "i8": 1, "fp8": 1, "bf8": 1}

func (s shape) perLane() int  { return s.size * s.k * s.blocks / 64 }
func (s shape) elements() int { return s.size * s.size * s.blocks / 64 }

// source is a kernel in which each lane has 256 bytes: A, B at 32, and C at 64, to which it adds
// the product twice.
func (s shape) source(name string) string {
	vector := func(element string, count int) string {
		if count == 1 {
			return element
		}
		return fmt.Sprintf("%s __attribute__((ext_vector_type(%d)))", element, count)
	}
	size := s.perLane() * inputBytes[s.a]
	input := vector("int", size/4)
	switch {
	case s.a == "bf16" && size == 16:
		input = vector("__bf16", 8)
	case inputBytes[s.a] > 1:
		input = vector(map[string]string{"f64": "double", "f32": "float", "xf32": "float", "f16": "_Float16", "bf16": "short"}[s.a], s.perLane())
	case size == 8:
		input = "long"
	}
	output, modifiers := "float", fmt.Sprintf("%d, %d, %d", s.cbsz, s.abid, s.blgp)
	if element, ok := map[string]string{"f64": "double", "i8": "int"}[s.a]; ok {
		output = element
	} else if strings.HasPrefix(s.builtin, "scale") {
		formats := map[string]int{"fp8": 0, "bf8": 1}
		modifiers = fmt.Sprintf("%d, %d, 0, 0, 0, 0", formats[s.a], formats[s.b])
	}
	return fmt.Sprintf(`extern "C" __attribute__((global, amdgpu_flat_work_group_size(64, 64))) void %s(char *p) {
  typedef %s In;
  typedef %s Out;
  p += 256 * __builtin_amdgcn_workitem_id_x();
  In a = *(In *)p, b = *(In *)(p + 32);
  Out c;
  __builtin_memcpy(&c, p + 64, sizeof c);
  for (int i = 0; i < 2; i++)
    c = __builtin_amdgcn_mfma_%s(a, b, c, %s);
  c = c + 1;
  __builtin_memcpy(p + 64, &c, sizeof c);
}
`, name, input, vector(output, s.elements()), s.builtin, modifiers)
}

// encode writes an integer between -7 and 7, which every format holds exactly.
func encode(to []byte, format string, value int, target string) {
	f := float32(value)
	bits := uint64(math.Float32bits(f))
	switch format {
	case "f64":
		bits = math.Float64bits(float64(f))
	case "xf32":
		bits |= 0x1fff * uint64(value&1) // These bits must be dropped.
	case "f16":
		bits = uint64(float16.Fromfloat32(f).Bits())
	case "bf16":
		bits >>= 16
	case "i8":
		bits = uint64(value)
	case "fp8", "bf8":
		mantissa, bias := 3, uint64(8)
		if format == "bf8" {
			mantissa, bias = 2, 16
		}
		if target != "gfx942" {
			bias--
		}
		if value != 0 {
			bits = bits>>31<<7 | (bits&0x7fffffff-(127-bias)<<23)>>(23-mantissa)
		}
	}
	copy(to[:inputBytes[format]], binary.LittleEndian.AppendUint64(nil, bits))
}

// place returns the lane and the element that hold row i and column j of a block of C or D.
func (s shape) place(block, i, j int) (lane, element int) {
	switch {
	case s.a == "f64" && s.size == 4:
		return 16*i + 4*block + j, 0
	case s.a == "f64":
		return 16*(i%4) + j, i / 4
	case s.size == 4:
		return 4*block + j, i
	case s.size == 16:
		return 16*(i/4) + j, 4*block + i%4
	}
	return 32*(i/4%2) + j, 16*block + 4*(i/8) + i%4
}

// operands returns a kernel's buffer, before and after.
func (s shape) operands(target string, random *rand.Rand) (before, after []uint32) {
	var a, b [64][32]int
	data := make([]byte, bufferSize)
	for lane := range 64 {
		for e := range s.perLane() {
			a[lane][e], b[lane][e] = random.IntN(15)-7, random.IntN(15)-7
			encode(data[256*lane+e*inputBytes[s.a]:], s.a, a[lane][e], target)
			encode(data[256*lane+32+e*inputBytes[s.b]:], s.b, b[lane][e], target)
		}
	}
	want := append([]byte(nil), data...)
	put := func(to []byte, lane, element, value int) {
		switch at := to[256*lane+64:]; s.a {
		case "f64":
			binary.LittleEndian.PutUint64(at[8*element:], math.Float64bits(float64(value)))
		case "i8":
			binary.LittleEndian.PutUint32(at[4*element:], uint32(value))
		default:
			binary.LittleEndian.PutUint32(at[4*element:], math.Float32bits(float32(value)))
		}
	}
	for n := range s.blocks * s.size * s.size {
		block, i, j, sum := n/s.size/s.size, n/s.size%s.size, n%s.size, 0
		for k := range s.k {
			first, e := k/s.perLane()*s.size*s.blocks, k%s.perLane()
			l := first + block*s.size + j
			laneOfB := []int{l, l % 32, l%32 + 32, (l + 16) % 64, l % 16, l%16 + 16, l%16 + 32, l%16 + 48}[s.blgp]
			sum += a[first+(block&^(1<<s.cbsz-1)+s.abid)*s.size+i][e] * b[laneOfB][e]
		}
		lane, element := s.place(block, i, j)
		c := random.IntN(100)
		put(data, lane, element, c)
		put(want, lane, element, c+2*sum+1)
	}
	before, after = make([]uint32, bufferSize/4), make([]uint32, bufferSize/4)
	must(binary.Decode(data, binary.LittleEndian, before))
	must(binary.Decode(want, binary.LittleEndian, after))
	return before, after
}

// TestMatrixInstructions runs every dense MFMA as clang emits it. It then takes one wait state from
// each no-op that clang put after one, which must be a finding: so the simulator asks for neither
// more nor less than LLVM does.
func TestMatrixInstructions(t *testing.T) {
	for _, target := range targets[:3] {
		var source strings.Builder
		for i, s := range shapes(target) {
			source.WriteString(s.source(fmt.Sprint("k", i)))
		}
		// Without XNACK the compiler adds no no-ops to break up clauses.
		object := link(t, target+":xnack-", "k.hip", source.String())
		m := load(t, object)
		shortened := load(t, shortenNoOps(object, m))
		random := rand.New(rand.NewPCG(3, 4))
		for i, s := range shapes(target) {
			t.Run(fmt.Sprint(target, "/", s.builtin), func(t *testing.T) {
				before, want := s.operands(target, random)
				tr := trial{target: target, input: before}
				got, err := tr.run(m.Kernel(fmt.Sprint("k", i)))
				if err != nil {
					t.Fatal(err)
				}
				sameWords(t, got, want)
				if _, err := tr.run(shortened.Kernel(fmt.Sprint("k", i))); !breaks(err, "wait-states") {
					t.Errorf("with a wait state fewer: got %v, want a finding", err)
				}
			})
		}
	}
}

// shortenNoOps returns a code object in which each kernel's last s_nop of several states has one fewer.
func shortenNoOps(object []byte, m *simulator.Module) []byte {
	file := must(elf.NewFile(bytes.NewReader(object)))
	text, patched := file.Section(".text"), bytes.Clone(object)
	for _, symbol := range must(file.DynamicSymbols()) {
		k := m.Kernel(symbol.Name)
		if k == nil {
			continue
		}
		for _, in := range slices.Backward(must(k.Instructions())) {
			if strings.HasPrefix(in.Text, "s_nop") && in.Text != "s_nop 0" {
				patched[symbol.Value-text.Addr+text.Offset+uint64(in.Offset)]--
				break
			}
		}
	}
	return patched
}
