package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"
)

func TestFloat8Limits(t *testing.T) {
	// The largest and the smallest positive values in each format's definition.
	for f, want := range map[*Float8][2]float32{
		FP8FNUZ: {240, 0x1p-10}, BF8FNUZ: {57344, 0x1p-17}, FP8: {448, 0x1p-9}, BF8: {57344, 0x1p-16},
	} {
		if got := [2]float32{f.Values[f.largest], f.Values[1]}; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFloat8Rounding(t *testing.T) {
	for _, f := range []*Float8{FP8FNUZ, BF8FNUZ, FP8, BF8} {
		for low := range f.largest {
			a, b := f.Values[low], f.Values[low+1]
			tie := (a + b) / 2
			for _, c := range [][2]uint32{
				{f.Nearest(a, false), low},
				{f.Nearest(-b, false), (low + 1) | 0x80},
				{f.Nearest(tie, false), low + low&1},
				{f.Nearest(math.Nextafter32(tie, a), false), low},
				{f.Nearest(math.Nextafter32(tie, b), false), low + 1},
				{f.Stochastic(a, 1<<32-1, false), low},
				{f.Stochastic(tie, 1<<31-1, false), low},
				{f.Stochastic(tie, 1<<31, false), low + 1},
			} {
				if c[0] != c[1] {
					t.Fatalf("between %v and %v: got %#x, want %#x", a, b, c[0], c[1])
				}
			}
		}
		if over := float64(f.Values[f.Nearest(1e6, false)]); !math.IsNaN(over) && !math.IsInf(over, 1) || f.Nearest(1e6, true) != f.largest {
			t.Errorf("overflow gives %v, and %#x when saturating", over, f.Nearest(1e6, true))
		}
	}
}

func TestHalf(t *testing.T) {
	for bits := range uint32(1 << 16) {
		if got, want := FromHalf(bits|0xabcd0000), float16.Frombits(uint16(bits)).Float32(); math.Float32bits(got) != math.Float32bits(want) {
			t.Fatalf("%#x gives %v, want %v", bits, got, want)
		}
	}
	// Rounding this to float32 first would make a tie, and then round down.
	if got := DoubleToHalf(1 + 0x1p-11 + 0x1p-40); got != 0x3c01 {
		t.Errorf("got %#x", got)
	}
}

func TestFMARoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		// Short mantissas give products on ties, which a tiny addend must break.
		a, b := float32(4097+2*random.IntN(1000)), float32(4097+2*random.IntN(1000))
		c := float32(math.Ldexp(random.NormFloat64(), -random.IntN(60)))
		exact := new(big.Float).SetPrec(200).SetFloat64(float64(a) * float64(b))
		if want, _ := exact.Add(exact, big.NewFloat(float64(c))).Float32(); FMA(a, b, c) != want {
			t.Fatalf("%v * %v + %v = %v, want %v", a, b, c, FMA(a, b, c), want)
		}
	}
}
