package lds

import (
	"math/bits"
	"slices"
)

// A 16-byte read serves lanes that are not neighbours together. These are the lanes of its first
// phases, by the number of banks; the later ones repeat them 32 lanes on.
var widePhases = map[int][]uint64{
	32: {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000},
	64: {0x0ff0f00f, 0xf00f0ff0},
}

// BankCycles returns the cycles that an access takes, and how many of them are due to conflicts.
// Lanes are served in phases, as many at a time as could fill the four-byte banks. A phase takes
// one cycle for each distinct word in its busiest bank.
func (a *Access) BankCycles(banks int) (cycles, conflicts int) {
	serve := func(lanes uint64) {
		if lanes &= a.Lanes; lanes != 0 {
			n := a.busiestBank(lanes, uint32(banks))
			cycles, conflicts = cycles+n, conflicts+n-1
		}
	}
	if a.Size == 16 && !a.Write {
		for _, lanes := range widePhases[banks] {
			serve(lanes)
			serve(lanes << 32)
		}
		return cycles, conflicts
	}
	width := banks >> bits.Len32((a.Size-1)/4)
	for first := 0; first < 64; first += width {
		serve((1<<width - 1) << first)
	}
	return cycles, conflicts
}

func (a *Access) busiestBank(lanes uint64, banks uint32) int {
	words := make([]uint32, 0, 128)
	for ; lanes != 0; lanes &= lanes - 1 {
		addr := a.Addr[bits.TrailingZeros64(lanes)]
		for word := addr / 4; word <= (addr+a.Size-1)/4; word++ {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	var load [64]int
	for _, word := range slices.Compact(words) {
		load[word%banks]++
	}
	return slices.Max(load[:])
}
