package machine

import (
	"math/rand/v2"
	"testing"

	"rules_rocm/simulator/internal/simd"
)

// randomPairs returns three sources, in which edges and equal words are common.
func randomPairs(random *rand.Rand) (a, b, c simd.Pair) {
	edges := []uint32{0, 1, 31, 32, 0x7c00, 0x7c01, 0x7f800000, 0x7f800001, 0x477ff000, 0x33000000, 1<<31 - 1, 1 << 31, 1<<32 - 1}
	var v [6]vec
	for r := range v {
		for lane := range v[r] {
			x := random.Uint32()
			v[r][lane] = []uint32{x, x & 0x0f0f0f0f, edges[random.IntN(len(edges))], v[r%2][lane]}[random.IntN(4)]
		}
	}
	return simd.Pair{Low: &v[0], High: &v[1]}, simd.Pair{Low: &v[2], High: &v[3]}, simd.Pair{Low: &v[4], High: &v[5]}
}

// TestWholeWaves holds what computes all lanes at once to the tables, which compute one.
func TestWholeWaves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		a, b, c := randomPairs(random)
		for name, fast := range simd.Instructions {
			op, ok := integerOps[name]
			if !ok {
				op = floatOps[name]
			}
			got, want := *a.Low, vec{}
			fast(&got, &got, b.Low, c.Low)
			if op.do(&want, a.Low, b.Low, c.Low); got != want {
				t.Fatalf("%s of %x, %x and %x is\n%x, want\n%x", name, *a.Low, *b.Low, *c.Low, got, want)
			}
		}
		for name, whole := range wholeWideOps {
			var got, want [2]vec
			op, in := wideOps[name], [3]simd.Pair{a, b, c}
			for i, letter := range op.signature[1:] {
				if !valueType(letter).isWide() {
					in[i].High = &zeros
				}
			}
			mask := whole(simd.Pair{Low: &got[0], High: &got[1]}, in[0], in[1], in[2])
			if mask != op.byLane(simd.Pair{Low: &want[0], High: &want[1]}, in[0], in[1], in[2], 1<<64-1, 0) || got != want {
				t.Fatalf("%s differs", name)
			}
		}
		for _, name := range []string{"u32", "i32", "u64", "i64"} {
			x, y, accepted := a, b, ordering(random.IntN(16))
			if !comparisons[name].t.isWide() {
				x.High, y.High = &zeros, &zeros
			}
			var want uint64
			for lane := range 64 {
				want |= bit(comparisons[name].order(x.At(lane), y.At(lane))&accepted != 0) << lane
			}
			if got := compareIntegers(name, x, y, accepted); got != want {
				t.Fatalf("comparing %s for %04b gives %#x, want %#x", name, accepted, got, want)
			}
		}
	}
}

func TestModifiersOfWholeWaves(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), &wave{}
	for _, f := range []field{{}, lowHalf, highHalf, {0, 8}, {8, 8}, {16, 8}, {24, 8}} {
		for range 20 {
			a, _, _ := randomPairs(random)
			sign := uint32(1) << (15 + 16*random.IntN(2))
			s := &source{field: f, sext: random.IntN(2) == 0, clear: sign * random.Uint32N(2), flip: sign * random.Uint32N(2)}
			for lane, got := range w.modified(s, a.Low, &vec{}) {
				if want := s.modify(a.Low[lane], false); got != want {
					t.Fatalf("%+v makes %#x of %#x, want %#x", s, got, a.Low[lane], want)
				}
			}
		}
	}
}
