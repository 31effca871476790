package coherence

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestShadowAgreesWithACellForEachByte(t *testing.T) {
	const size = 3 * pageSize
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		shadow, plain := NewShadow(), make([]uint32, size)
		run := func(unit uint64) (at, end uint64) {
			at = rng.Uint64N(size/unit) * unit
			return at, min(size, at+unit*(1+rng.Uint64N(4)))
		}
		for id := uint32(1); id < 100; id++ {
			// The stores grow finer, so that pages are split when they hold something.
			at, end := run(32 >> (id / 17))
			for i := at; i < end; i++ {
				plain[i] = id
			}
			for ; at < end; at = nextPage(at) {
				cells := shadow.write(at, end)
				for i := range cells {
					cells[i] = id
				}
			}
			at, end = run(1 << rng.IntN(8))
			var got []uint32
			for from := at; from < end; from = nextPage(from) {
				got = append(got, shadow.read(from, end)...)
			}
			if got, want := stores(got), stores(plain[at:end]); !slices.Equal(got, want) {
				t.Fatalf("bytes %d to %d were stored by %v, want %v", at, end, got, want)
			}
		}
	}
}

func stores(cells []uint32) []uint32 {
	return slices.Compact(slices.DeleteFunc(slices.Clone(cells), func(id uint32) bool { return id == 0 }))
}
