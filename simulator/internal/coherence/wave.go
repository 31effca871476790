package coherence

import "slices"

// A Group is the ordering state of one workgroup.
type Group struct {
	Waves []Wave
	// barriers counts those passed, and changed says that there is something to share at the next.
	barriers uint32
	changed  bool
	// changedLate says that there is something to share at the barrier after the next.
	changedLate bool
	// split says that the waves may sit behind different first-level caches.
	split bool
}

// Reset prepares the group for the workgroup with the given index.
func (g *Group) Reset(index, waves int, split bool) {
	*g = Group{Waves: slices.Grow(g.Waves[:0], waves)[:waves], split: split}
	for i := range g.Waves {
		g.Waves[i] = Wave{group: g, groupIndex: uint32(index), progress: progress{own: frontier{wave: uint32(index*waves + i)}}, waiting: g.Waves[i].waiting[:0]}
	}
}

// Barrier makes what any wave knew when it arrived known to all.
func (g *Group) Barrier() {
	g.barriers++
	var all progress
	var own knowledge
	for i := range g.Waves {
		w := &g.Waves[i]
		arrived := &w.progress
		if w.signalled {
			arrived, w.signalled = &w.atSignal, false
		}
		if g.changed {
			all.learn(arrived, true)
			own, w.storesAtBarrier = append(own, arrived.own), arrived.own.issued
		}
	}
	if !g.changed {
		return
	}
	all.known = all.known.with(own...)
	// What a wave did after its signal is for the next barrier to share.
	g.changed, g.changedLate = g.changedLate, false
	for i := range g.Waves {
		g.Waves[i].learn(&all, !g.split)
	}
}

// A Wave is the ordering state of one wave.
type Wave struct {
	group      *Group
	groupIndex uint32

	progress
	// atSignal is what the wave brings to a barrier that it has signalled but not yet waited for.
	atSignal        progress
	signalled       bool
	storesAtBarrier uint32
	// freshInGroup is what was known when the wave last emptied its first-level cache.
	freshInGroup knowledge
	waiting      []operation
	// lastFlag is the store last read as a flag, from which polling again learns nothing.
	lastFlag uint32
}

// progress is what a barrier passes from one wave to the others.
type progress struct {
	own frontier
	// known is ordered before now. freshBehind is what was known when the caches behind the first
	// level were last emptied, and fresh is safe for a load that goes through them all.
	known, freshBehind, fresh knowledge
}

func (p *progress) learn(from *progress, sameFirstLevel bool) {
	p.known, p.freshBehind = p.known.with(from.known...), p.freshBehind.with(from.freshBehind...)
	if sameFirstLevel {
		p.fresh = p.fresh.with(from.fresh...)
	}
}

// Signal records that the wave arrives at the next barrier now, and will wait for it later.
func (w *Wave) Signal() { w.atSignal, w.signalled = w.progress, true }

// nextBarrier is the number of the first barrier that orders what the wave does now.
func (w *Wave) nextBarrier() uint32 {
	if w.signalled {
		return w.group.barriers + 1
	}
	return w.group.barriers
}

func (w *Wave) noteChange() {
	w.group.changed, w.group.changedLate = true, w.group.changedLate || w.signalled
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

// InvalidateBehind records that the caches between the first level and the device's memory were emptied.
func (w *Wave) InvalidateBehind() {
	w.freshBehind = w.known
	w.noteChange()
}

// InvalidateFirstLevel records that the compute unit's cache was emptied. It refills from those behind it.
func (w *Wave) InvalidateFirstLevel() {
	w.fresh, w.freshInGroup = w.freshBehind, w.known
	w.noteChange()
}

// Settle takes note of the operations that a wait has finished.
func (w *Wave) Settle(finished func(ticket uint64) bool) {
	if len(w.waiting) == 0 {
		return
	}
	w.noteChange()
	w.own.finished = w.own.issued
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
