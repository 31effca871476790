// Package coherence checks that data passed through global memory within a launch would arrive.
//
// A store reaches another workgroup once it has been published (written through and waited for,
// or written back), a flag has been set after that and seen by the reader, and the reader's load
// bypasses its caches or follows their invalidation. A flag is an atomic, or one address that is
// both stored and loaded coherently. Within a workgroup, a barrier is enough, unless its
// waves sit behind different first-level caches: then the store must have finished before the
// barrier, and the load must bypass that cache or follow its invalidation.
package coherence

import "slices"

// An Access is one memory instruction of one wave.
type Access struct {
	Wave *Wave
	// Site identifies the instruction, and Ticket its place in the wave's wait counters.
	Site, Ticket uint64
	// Coherent accesses go past the caches that the device's workgroups do not share.
	Coherent bool
	// PastFirstLevel loads go at least past the compute unit's own cache.
	PastFirstLevel bool
	// Narrow stores and atomics name a scope smaller than the device, and so are no flag for another workgroup.
	Narrow bool
	Atomic bool
	// Returns is false for an atomic whose wave does not get the old value.
	Returns bool
	// Single accesses touch one word or pair, whatever the number of lanes.
	Single bool

	// id is the store that this access made, and checked the last one that it was judged against.
	id, checked uint32
}

type store struct {
	Site                                      uint64
	Coherent, Narrow, Atomic, Single, Returns bool
	group, barriers, number                   uint32
	// own and known are what was ordered before the store.
	own   frontier
	known knowledge
	// previous is the store that an atomic built on, or 0.
	previous uint32
	// readers holds, for each wave that has loaded it as a flag, how many barriers it had passed.
	readers map[uint32]uint32
}

// A Conflict is an access that meets an earlier store which is not safely ordered before it.
type Conflict struct {
	// Site is the store's, and Group the index of its workgroup.
	Site   uint64
	Group  int
	Reason string
	// Guess says that a plain access met an atomic.
	Guess bool
}

// A History is the stores of one launch.
type History struct{ stores []store }

// Read judges a load of size bytes.
func (h *History) Read(a *Access, s *Shadow, offset, size uint64) (conflict *Conflict) {
	for at, end := offset, offset+size; at < end; at = nextPage(at) {
		for _, id := range s.read(at, end) {
			if id == 0 || id == a.checked {
				continue
			}
			a.checked = id
			if c := h.judge(a, &h.stores[id-1], false); c != nil {
				conflict = c
			}
		}
	}
	return conflict
}

// Write judges and records a store or an atomic. changes says that the bytes now differ.
func (h *History) Write(a *Access, s *Shadow, offset, size uint64, changes bool) (conflict *Conflict) {
	if a.id == 0 {
		h.add(a)
	}
	for at, end := offset, offset+size; at < end; at = nextPage(at) {
		cells := s.write(at, end)
		for i, id := range cells {
			cells[i] = a.id
			if id == 0 || id == a.id || id == a.checked || !changes && !a.Atomic {
				continue
			}
			a.checked = id
			earlier := &h.stores[id-1]
			if c := h.judge(a, earlier, true); c != nil {
				conflict = c
			}
			if a.Atomic && a.Single {
				// Whoever sees a counter also comes after everyone who counted before.
				this := &h.stores[a.id-1]
				this.known, this.previous = this.known.with(earlier.known.with(earlier.own)...), id
			}
		}
	}
	return conflict
}

func (h *History) add(a *Access) {
	w := a.Wave
	number := w.own.issued + 1
	w.noteChange()
	w.waiting = append(w.waiting, operation{ticket: a.Ticket, store: number})
	if len(h.stores) == cap(h.stores) {
		h.stores = slices.Grow(h.stores, len(h.stores)) // append would copy a long history five times over.
	}
	h.stores = append(h.stores, store{
		Site: a.Site, Coherent: a.Coherent, Narrow: a.Narrow, Atomic: a.Atomic, Single: a.Single, Returns: a.Returns,
		group: w.groupIndex, barriers: w.nextBarrier(), number: number, own: w.own, known: w.known,
	})
	w.own.issued, a.id = number, uint32(len(h.stores))
}

func (h *History) judge(a *Access, s *store, writes bool) *Conflict {
	w := a.Wave
	flagLike := a.Coherent && s.Coherent && (a.Atomic || a.Single) && (s.Atomic || s.Single)
	if flagLike && (!a.Narrow && !s.Narrow || a.Atomic && s.Atomic && s.group == w.groupIndex) {
		return h.judgeFlag(a, s, writes)
	}
	var reason string
	switch {
	case s.own.wave == w.own.wave:
		return nil
	case s.group == w.groupIndex:
		if reason = judgeInGroup(a, s, writes); reason == "" {
			return nil
		}
	case w.known.covers(s):
		if a.Coherent || writes || w.fresh.covers(s) {
			return nil
		}
		reason = "this load may hit a stale cache line: it is not coherent, and no invalidation follows the flag"
	case flagLike && (a.Atomic || s.Atomic || !a.Narrow):
		reason = "no flag orders the two, and they do not both have the device's scope"
	case !s.Coherent:
		reason = "the store may still be in that workgroup's L2 cache: it has no sc1, and no buffer_wbl2 had finished before a flag that this wave has seen"
	case s.Single && !a.Coherent:
		reason = "this access is not coherent, and the store had not finished before a flag that this wave has seen"
	default:
		reason = "the store had not finished before a flag that this wave has seen"
	}
	return &Conflict{s.Site, int(s.group), reason, s.Atomic && !a.Coherent}
}

// judgeInGroup returns why a store by another wave of the workgroup may not have arrived, or "".
func judgeInGroup(a *Access, s *store, writes bool) string {
	switch w := a.Wave; {
	case s.barriers >= w.group.barriers:
		return "no barrier lies between the two waves"
	case !w.group.split:
		return ""
	case !w.known.covers(s):
		return "in WGP mode the store must be waited for before the barrier"
	case !writes && !a.PastFirstLevel && !w.freshInGroup.covers(s):
		return "in WGP mode this load may hit a stale line of its compute unit's cache, which was not invalidated after the barrier"
	}
	return ""
}

// judgeFlag handles two accesses that are each fit to be a flag's. They may race, except in two
// patterns in which the kernel relies on an order that it does not have.
func (h *History) judgeFlag(a *Access, s *store, writes bool) *Conflict {
	w := a.Wave
	if a.Returns && w.lastFlag != a.checked {
		w.lastFlag = a.checked
		w.waiting = append(w.waiting, operation{ticket: a.Ticket, brings: s.known.with(s.own)})
		if late := h.overtaken(w, s); late != nil {
			return &Conflict{Site: late.Site, Group: int(late.group), Reason: "it had not finished before the later flag that this wave has seen"}
		}
	}
	switch {
	case s.group == w.groupIndex:
	case !writes:
		if s.readers == nil {
			s.readers = map[uint32]uint32{}
		}
		s.readers[w.own.wave] = w.nextBarrier()
	case !a.Atomic:
		for i := range w.group.Waves {
			other := &w.group.Waves[i]
			if barriers, read := s.readers[other.own.wave]; read && other != w && barriers >= w.group.barriers {
				return &Conflict{Site: s.Site, Group: int(s.group), Reason: "another wave of this workgroup reads that flag, with no barrier before this store"}
			}
		}
	}
	return nil
}

// overtaken returns a part of the value in s that its wave sent before a flag that w has seen,
// without waiting for it.
func (h *History) overtaken(w *Wave, s *store) *store {
	// A counter that thousands poll has as long a chain, and a missing wait shows in its last links too.
	const links = 64
	for n := 0; n < links && !s.Returns; n++ {
		if s.group != w.groupIndex && w.known.of(s.own.wave).issued >= s.number && !w.known.covers(s) {
			return s
		}
		if s.previous == 0 {
			break
		}
		s = &h.stores[s.previous-1]
	}
	return nil
}
