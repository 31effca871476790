package lds

import (
	"math"
	"math/bits"

	"rules_rocm/simulator/internal/simd"
)

// An Access is one LDS instruction of one wave.
type Access struct {
	Wave int
	// Site identifies the instruction, and Ticket its place in the wave's wait counters.
	Site, Ticket uint64
	Lanes        uint64
	// Harmless are the lanes of a write whose order among writes does not matter: they stored
	// the value that was already there, or were atomic.
	Harmless uint64
	Size     uint32
	Write    bool
	// Carried means that it was issued before the last barrier but not waited for.
	Carried bool
	Addr    [64]uint32
}

// Overlap returns an address that both accesses touch.
func (a *Access) Overlap(b *Access) (uint32, bool) {
	if !a.mayTouch(b.extent()) {
		return 0, false
	}
	for i := a.Lanes; i != 0; i &= i - 1 {
		x := a.Addr[bits.TrailingZeros64(i)]
		for j := b.Lanes; j != 0; j &= j - 1 {
			if y := b.Addr[bits.TrailingZeros64(j)]; x < y+b.Size && y < x+a.Size {
				return max(x, y), true
			}
		}
	}
	return 0, false
}

// extent returns a range that holds all that the access touches. Idle lanes may widen it.
func (a *Access) extent() (start, end uint64) {
	first, last := simd.Bounds(&a.Addr)
	return uint64(first), uint64(last) + uint64(a.Size)
}

// mayTouch is false if the access lies wholly outside a range.
func (a *Access) mayTouch(start, end uint64) bool {
	ownStart, ownEnd := a.extent()
	return ownStart < end && start < ownEnd
}

// A Race is two accesses by different waves that nothing orders.
type Race struct {
	Access, Write *Access
	Addr          uint32
}

// A Log holds the accesses that may happen between two barriers. Judging them all together makes
// the result independent of the order in which the waves ran.
type Log struct {
	accesses []Access
	// own[w] is what wave w wrote, some what any wave wrote, and several what more than one did.
	own           [32]bitmap
	some, several bitmap
	// All writes lie between start and end.
	start, end uint64
}

// Reset empties the log.
func (l *Log) Reset() { l.accesses = l.accesses[:0] }

// Add records an access.
func (l *Log) Add(a *Access) { l.accesses = append(l.accesses, *a) }

// Barrier reports the races among the accesses, then keeps those that have not finished, since
// they may yet take effect after the barrier. size is the LDS's and waves the workgroup's.
func (l *Log) Barrier(size, waves int, finished func(*Access) bool, report func(Race)) {
	if l.markWrites(size, waves, report) {
		for i := range l.accesses {
			if a := &l.accesses[i]; !a.Write && l.meetsOthers(a) {
				l.explain(a, report)
			}
		}
	}
	kept := 0
	for i := range l.accesses {
		if a := &l.accesses[i]; !finished(a) {
			a.Carried = true
			l.accesses[kept] = *a
			kept++
		}
	}
	l.accesses = l.accesses[:kept]
}

func (l *Log) markWrites(size, waves int, report func(Race)) (found bool) {
	for i := range l.accesses {
		a := &l.accesses[i]
		if !a.Write {
			continue
		}
		if !found {
			found, l.start, l.end = true, math.MaxUint64, 0
			l.some, l.several = l.some.reset(size), l.several.reset(size)
			for w := range waves {
				l.own[w] = l.own[w].reset(size)
			}
		}
		start, end := a.extent()
		l.start, l.end = min(l.start, start), max(l.end, end)
		own, all, clash := l.own[a.Wave], uint32(1)<<a.Size-1, false
		for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
			lane := bits.TrailingZeros64(lanes)
			addr := a.Addr[lane]
			if others := l.others(own, addr, a.Size); others != 0 {
				l.several.put(addr, a.Size, others)
				clash = clash || a.Harmless>>lane&1 == 0
			}
			own.put(addr, a.Size, all)
			l.some.put(addr, a.Size, all)
		}
		if clash {
			l.explain(a, report)
		}
	}
	return found
}

// others returns which of the bytes were written by a wave other than the one that wrote own.
func (l *Log) others(own bitmap, addr, size uint32) uint32 {
	some := l.some.get(addr, size)
	if some == 0 {
		return 0
	}
	return some&^own.get(addr, size) | l.several.get(addr, size)
}

func (l *Log) meetsOthers(a *Access) bool {
	if !a.mayTouch(l.start, l.end) {
		return false
	}
	own := l.own[a.Wave]
	for lanes := a.Lanes; lanes != 0; lanes &= lanes - 1 {
		if l.others(own, a.Addr[bits.TrailingZeros64(lanes)], a.Size) != 0 {
			return true
		}
	}
	return false
}

func (l *Log) explain(a *Access, report func(Race)) {
	for i := range l.accesses {
		if b := &l.accesses[i]; b.Write && b.Wave != a.Wave {
			if addr, ok := a.Overlap(b); ok {
				report(Race{a, b, addr})
				return
			}
		}
	}
}
