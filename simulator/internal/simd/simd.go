// Package simd works on all 64 lanes of a register at once. Its functions start as plain Go, and are
// replaced by the host's vector code where there is some. A result may be one of the sources.
package simd

import "slices"

// A Vector is one register: a word for each lane.
type Vector = [64]uint32

// Instructions holds the vector instructions for which the host has code, by mnemonic without "v_".
var Instructions map[string]func(d, a, b, c *Vector)

var (
	// Fill sets every lane to x.
	Fill = fill
	// Select takes the lanes of the mask from b, and the others from a.
	Select = choose
	// Add sets d to a + (b ^ flip) + the lane's bit of carries, and returns the carries out.
	Add = add
	// Order returns the lanes in which a ^ flip is less than b ^ flip, and those in which they are equal.
	Order = order
	// Bounds returns the least and the greatest lane.
	Bounds = bounds
	// ShiftLeft shifts 64-bit values by the low six bits of amounts.
	ShiftLeft = shiftLeft
	// ShiftRight is ShiftLeft the other way, with zeros coming in.
	ShiftRight = shiftRight
)

// A Pair is a 64-bit value in each lane.
type Pair struct{ Low, High *Vector }

// At returns one lane's value.
func (p Pair) At(lane int) uint64 { return uint64(p.Low[lane]) | uint64(p.High[lane])<<32 }

// Set writes the low word last, so that it stays if the two are one register.
func (p Pair) Set(lane int, x uint64) { p.High[lane], p.Low[lane] = uint32(x>>32), uint32(x) }

func fill(d *Vector, x uint32) {
	for i := range d {
		d[i] = x
	}
}

func choose(d, a, b *Vector, mask uint64) {
	for i := range d {
		d[i] = a[i] ^ (a[i]^b[i])&-uint32(mask>>i&1)
	}
}

func add(d, a, b *Vector, carries uint64, flip uint32) (out uint64) {
	for i := range d {
		sum := uint64(a[i]) + uint64(b[i]^flip) + carries>>i&1
		d[i] = uint32(sum)
		out |= sum >> 32 << i
	}
	return out
}

func order(a, b *Vector, flip uint32) (less, equal uint64) {
	for i := range a {
		if a[i]^flip < b[i]^flip {
			less |= 1 << i
		} else if a[i] == b[i] {
			equal |= 1 << i
		}
	}
	return less, equal
}

func bounds(a *Vector) (least, greatest uint32) { return slices.Min(a[:]), slices.Max(a[:]) }

func shiftLeft(d, a Pair, amounts *Vector) {
	for i, amount := range amounts {
		d.Set(i, a.At(i)<<(amount&63))
	}
}

func shiftRight(d, a Pair, amounts *Vector) {
	for i, amount := range amounts {
		d.Set(i, a.At(i)>>(amount&63))
	}
}
