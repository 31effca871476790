package coherence

import "slices"

// A Group is the ordering state of one workgroup.
type Group struct {
	Waves []Wave
	// barriers counts those passed, and changed says that there is something to share at the next.
	barriers uint32
	changed  bool
}

// Reset prepares the group for the workgroup with the given index.
func (g *Group) Reset(index, waves int) {
	*g = Group{Waves: slices.Grow(g.Waves[:0], waves)[:waves]}
	for i := range g.Waves {
		g.Waves[i] = Wave{group: g, groupIndex: uint32(index), own: frontier{wave: uint32(index*waves + i)}, waiting: g.Waves[i].waiting[:0]}
	}
}

// Barrier makes what any wave knows known to all.
func (g *Group) Barrier() {
	g.barriers++
	if !g.changed {
		return
	}
	g.changed = false
	var known, fresh, own knowledge
	for i := range g.Waves {
		w := &g.Waves[i]
		known, fresh, own = known.with(w.known...), fresh.with(w.fresh...), append(own, w.own)
		w.storesAtBarrier = w.own.issued
	}
	known = known.with(own...)
	for i := range g.Waves {
		g.Waves[i].known, g.Waves[i].fresh = known, fresh
	}
}

// A Wave is the ordering state of one wave.
type Wave struct {
	group      *Group
	groupIndex uint32

	storesAtBarrier uint32
	own             frontier
	// known is ordered before now. fresh is what was known at the last cache invalidation, and so
	// is safe for a load that goes through the caches.
	known, fresh knowledge
	waiting      []operation
	// lastFlag is the store last read as a flag, from which polling again learns nothing.
	lastFlag uint32
}

// An operation is a memory instruction that has not been waited for.
type operation struct {
	ticket uint64
	// store is its number, or 0. brings becomes known when it finishes.
	store  uint32
	brings knowledge
}

// WriteBack records a write-back of the L2 cache. It takes along this wave's stores, and those
// that the other waves issued before the last barrier.
func (w *Wave) WriteBack(ticket uint64) {
	var flushed knowledge
	for i := range w.group.Waves {
		other := &w.group.Waves[i]
		f := frontier{wave: other.own.wave, flushed: other.storesAtBarrier}
		if other == w {
			f.flushed = w.own.issued
		}
		flushed = append(flushed, f)
	}
	w.waiting = append(w.waiting, operation{ticket: ticket, brings: flushed})
}

// Invalidate records that the caches in front of the device's memory were emptied.
func (w *Wave) Invalidate() { w.fresh, w.group.changed = w.known, true }

// Settle takes note of the operations that a wait has finished.
func (w *Wave) Settle(finished func(ticket uint64) bool) {
	if len(w.waiting) == 0 {
		return
	}
	w.group.changed, w.own.finished = true, w.own.issued
	w.waiting = slices.DeleteFunc(w.waiting, func(op operation) bool {
		if finished(op.ticket) {
			w.known = w.known.with(op.brings...)
			return true
		}
		if op.store != 0 {
			w.own.finished = min(w.own.finished, op.store-1)
		}
		return false
	})
}
