package simd

import (
	"math/rand/v2"
	"testing"
)

// TestPortableTwins holds the host's vector code to the plain Go that other hosts run.
func TestPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var a, b, c Vector
		for i := range a {
			a[i], c[i] = random.Uint32(), random.Uint32()
			b[i] = []uint32{random.Uint32(), a[i], ^a[i], -a[i]}[random.IntN(4)]
		}
		mask, flip := random.Uint64(), []uint32{0, 1 << 31, 1<<32 - 1}[random.IntN(3)]
		var got, want struct {
			filled, chosen, sum  Vector
			left, right          [2]Vector
			carries, less, equal uint64
			least, greatest      uint32
		}
		Fill(&got.filled, a[0])
		fill(&want.filled, a[0])
		Select(&got.chosen, &a, &b, mask)
		choose(&want.chosen, &a, &b, mask)
		got.carries, want.carries = Add(&got.sum, &a, &b, mask, flip), add(&want.sum, &a, &b, mask, flip)
		got.less, got.equal = Order(&a, &b, flip)
		want.less, want.equal = order(&a, &b, flip)
		got.least, got.greatest = Bounds(&a)
		want.least, want.greatest = bounds(&a)
		ShiftLeft(Pair{&got.left[0], &got.left[1]}, Pair{&a, &b}, &c)
		shiftLeft(Pair{&want.left[0], &want.left[1]}, Pair{&a, &b}, &c)
		ShiftRight(Pair{&got.right[0], &got.right[1]}, Pair{&a, &b}, &c)
		shiftRight(Pair{&want.right[0], &want.right[1]}, Pair{&a, &b}, &c)
		if got != want {
			t.Fatalf("got  %+v\nwant %+v", got, want)
		}
	}
}
