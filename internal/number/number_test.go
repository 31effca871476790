package number

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"
)

func TestEveryNarrowCodeSurvivesARoundTrip(t *testing.T) {
	for typ, f := range formats {
		if f.Size > 2 {
			continue
		}
		greatest := 0.0
		for code := range 1 << (8 * f.Size) {
			var in, out [2]byte
			binary.LittleEndian.PutUint16(in[:], uint16(code))
			x := f.Get(in[:])
			if math.IsNaN(x) || x == 0 || math.IsInf(x, 0) && f.Size == 1 {
				continue
			}
			if f.Put(out[:], x); in != out {
				t.Fatalf("%s: %#x reads as %g, which is stored as %x", typ, code, x, out)
			}
			if !math.IsInf(x, 0) {
				greatest = max(greatest, x)
			}
		}
		if greatest != f.Max {
			t.Errorf("%s: the greatest value is %g, want %g", typ, greatest, f.Max)
		}
	}
}

func TestRoundAgreesWithOtherImplementations(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100000 {
		x := math.Ldexp(rng.NormFloat64(), rng.IntN(50)-30)
		var p [4]byte
		Float.Format().Put(p[:], x)
		if got := binary.LittleEndian.Uint32(p[:]); got != math.Float32bits(float32(x)) {
			t.Fatalf("%g as Float is %#x", x, got)
		}
		single := float32(x)
		if got, want := Half.Format().Round(float64(single)), float16.Fromfloat32(single).Float32(); got != float64(want) {
			t.Fatalf("%g as Half is %g, want %g", single, got, want)
		}
	}
}

func TestKnownCodes(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		x    float64
		want uint16
	}{
		{Float8FNUZ, 1, 0x40}, {Float8FNUZ, 1e9, 0x7f}, {Float8FNUZ, -0x1p-10, 0x81}, {Float8FNUZ, -0x1p-12, 0},
		{Float8FNUZ, 1.0625, 0x40}, {Float8FNUZ, 1.1875, 0x42}, {Float8FNUZ, math.NaN(), 0x80},
		{BFloat8FNUZ, 1, 0x40}, {BFloat8FNUZ, -1e9, 0xff}, {BFloat8FNUZ, 0x1p-17, 1},
		{Float8, 1, 0x38}, {Float8, 500, 0x7e}, {BFloat8, 1, 0x3c}, {BFloat8, 1e9, 0x7b},
		{BFloat16, 1 + 0x1p-8, 0x3f80}, {BFloat16, 1 + 0x3p-8, 0x3f82}, {Half, 65520, 0x7c00},
		{Int8, 2.5, 2}, {Int8, 300, 0x7f}, {Int8, -300, 0x80},
	} {
		var p [2]byte
		c.typ.Format().Put(p[:], c.x)
		if got := binary.LittleEndian.Uint16(p[:]); got != c.want {
			t.Errorf("%g as %s is %#x, want %#x", c.x, c.typ, got, c.want)
		}
	}
}
