package gemm

import (
	"cmp"
	"slices"
)

// prepareLead is how many slots before its use a fragment is gathered, which hides the hazard between the two.
const prepareLead = 2

// schedule spreads one step's memory and scalar work between its matrix instructions.
// Slot i comes just before the i-th of them, and one more slot follows the last.
type schedule struct {
	pipeline  *pipeline
	spec      *Spec
	layout    *layout
	ring      int
	early     int            // slots before a step's first at which its fragments may be gathered
	products  [][2]*fragment // A's and B's input to each instruction
	fragments []*fragment
	slots     [][]action
	latency   int // of LDS, in slots

	reads     []*read // of this tile's later chunks, in order of need
	nextReads []*read // of the next tile's first chunk
}

// multiplyOrder keeps the operand with fewer prepared registers in the inner loop, where they all stay live.
// A streamed operand goes in the outer loop, which leaves the most time to load each unit again.
func (l *layout) multiplyOrder() (inner, outer *operand) {
	a, b := l.operands[0], l.operands[1]
	if a.isStreamed() || !b.isStreamed() && b.preparedWords()*b.side.Tiles < a.preparedWords()*a.side.Tiles {
		return b, a
	}
	return a, b
}

func (p *pipeline) newSchedule() *schedule {
	s := &schedule{pipeline: p, spec: p.spec, layout: p.layout, ring: p.emitter.economy.ring, latency: ceilDiv(p.layout.arch.Latency.LDS, p.layout.productCycles())}
	if p.emitter.economy.gathersAhead {
		s.early = prepareLead
	}
	s.orderProducts()
	s.slots = make([][]action, len(s.products)+1)
	s.findNeeds()
	perSlot := max(1, p.layout.productCycles()/p.layout.arch.Latency.BetweenReads, ceilDiv(2*(len(s.reads)+len(s.nextReads)), len(s.products)))
	lastRead := s.placeReads(perSlot)
	s.placeHandover(lastRead, perSlot)
	s.placeFragments()
	s.placeReloads()
	return s
}

// action is one piece of a slot's work.
type action struct {
	emit func()
	lead int // it serves the step that comes this many after its own
}

func (s *schedule) add(slot, lead int, emit func()) {
	s.slots[slot] = append(s.slots[slot], action{emit, lead})
}
func (s *schedule) at(slot int, emit func())      { s.add(slot, 0, emit) }
func (s *schedule) forNext(slot int, emit func()) { s.add(slot, 1, emit) }

// run emits a slot of a step that at most a given number of steps follow.
func (s *schedule) run(slot, following int) {
	for _, a := range s.slots[slot] {
		if a.lead <= following {
			a.emit()
		}
	}
}

// start does for the first step what each step does for the next.
func (s *schedule) start() {
	for _, r := range s.nextReads {
		r.emit()
	}
	for _, f := range s.fragments {
		if slot, _ := s.needs(f); slot < 0 {
			s.ready(f, slot)
		}
	}
}

func (s *schedule) orderProducts() {
	inner, outer := s.layout.multiplyOrder()
	for chunk := range s.layout.chunks() {
		for step := range s.layout.stepsPerChunk() {
			inputs := [2][]*fragment{make([]*fragment, s.spec.Sides[0].Tiles), make([]*fragment, s.spec.Sides[1].Tiles)}
			use := func(o *operand, tile int) *fragment {
				f := inputs[o.index][tile]
				if f == nil {
					f = &fragment{reader: s.pipeline.readers[o.index], chunk: chunk, step: step, tile: tile, firstUse: len(s.products)}
					inputs[o.index][tile], s.fragments = f, append(s.fragments, f)
					f.gatherBy = inputs[o.index][tile-tile%o.gatheredTogether()].firstUse
				}
				f.lastUse = len(s.products)
				return f
			}
			for j := range outer.side.Tiles {
				for i := range inner.side.Tiles {
					var product [2]*fragment
					product[outer.index], product[inner.index] = use(outer, j), use(inner, i)
					s.products = append(s.products, product)
				}
			}
		}
	}
}

// needs gives the first and last slots that touch the registers which a fragment was read into.
func (s *schedule) needs(f *fragment) (first, last int) {
	if f.reader.o.preparedWords() == 0 {
		return f.firstUse, f.lastUse
	}
	// A chunk cannot be read until the products of the chunk that had its place in the ring are done.
	ringFree := max(0, f.chunk-s.ring+1) * len(s.products) / s.layout.chunks()
	// With few products, gathering early would only bring the wait for LDS forward.
	lead := min(prepareLead, s.spec.Sides[0].Tiles*s.spec.Sides[1].Tiles/2)
	if f.chunk == 0 {
		ringFree = -s.early
	}
	slot := max(f.gatherBy-lead, ringFree)
	return slot, slot
}

func (s *schedule) findNeeds() {
	for _, f := range s.fragments {
		first, last := s.needs(f)
		for _, r := range f.sources() {
			r.firstNeed, r.lastNeed = min(r.firstNeed, first), max(r.lastNeed, last)
		}
	}
	for _, o := range s.layout.inLDS() {
		r := s.pipeline.readers[o.index]
		s.nextReads = append(s.nextReads, r.reads[0]...)
		s.reads = append(s.reads, slices.Concat(r.reads[1:]...)...)
	}
	byNeed := func(a, b *read) int { return cmp.Compare(a.firstNeed, b.firstNeed) }
	slices.SortStableFunc(s.reads, byNeed)
	slices.SortStableFunc(s.nextReads, byNeed)
}

// freeAt is the first slot at which a read's registers no longer hold an earlier chunk of this step.
func (s *schedule) freeAt(r *read) int {
	earlier := r.chunk - s.ring
	if r.chunk == 0 {
		earlier += s.layout.chunks()
	}
	if earlier < 0 {
		return 0
	}
	return r.reader.reads[earlier][slices.Index(r.reader.reads[r.chunk], r)].lastNeed + 1
}

// placeReads issues this tile's reads at a steady rate, and sooner where that would be too late.
func (s *schedule) placeReads(perSlot int) (last int) {
	next := 0 // counted in reads
	for _, r := range s.reads {
		r.issue = max(s.freeAt(r), min(next/perSlot, r.firstNeed-s.latency))
		next = max(next, r.issue*perSlot) + 1
		last = max(last, r.issue)
		s.at(r.issue, r.emit)
	}
	return last
}

// placeHandover makes the next tile visible in LDS, and then reads its first chunk.
func (s *schedule) placeHandover(lastRead, perSlot int) {
	end := len(s.products)
	firstFree := end
	for _, r := range s.nextReads {
		firstFree = min(firstFree, s.freeAt(r))
	}
	handover := max(lastRead, firstFree, end/2, end-ceilDiv(len(s.nextReads), perSlot)-s.latency-s.early)
	if s.spec.Prefetch == 0 {
		handover = end
	}
	s.placeTransfers(lastRead, handover)
	if len(s.pipeline.fetchers) == 0 {
		return
	}
	if !s.spec.SingleBuffer {
		s.forNext(handover, s.pipeline.swapBuffers)
	}
	s.forNext(handover, s.pipeline.b.AwaitEarlierLoadsToLDS)
	s.forNext(handover, s.pipeline.b.Sync)
	for i, r := range s.nextReads {
		slot := min(end, max(s.freeAt(r), handover+i/perSlot))
		s.forNext(slot, r.emit)
		r.issue = slot - end
	}
	slices.SortStableFunc(s.nextReads, func(a, b *read) int { return cmp.Compare(a.issue, b.issue) })
}

// placeTransfers spreads the next tile's loads and LDS writes over the slots up to handover.
func (s *schedule) placeTransfers(lastRead, handover int) {
	p := s.pipeline
	advance := len(p.fetchers) + 2 // slots
	overwrites := s.spec.SingleBuffer || s.layout.loadsDirectly()
	firstWrite := min(advance, handover/4)
	if overwrites {
		firstWrite = lastRead + min(s.latency, (handover-lastRead)/3)
	}
	// With a prefetch of 2, each register is reloaded as soon as it is written out. With
	// less, the loads come first, and the writes as late as they can.
	firstLoad := firstWrite
	switch s.spec.Prefetch {
	case 0:
		firstLoad, firstWrite = handover, handover
	case 1:
		firstLoad, firstWrite = min(advance, handover/8), max(firstWrite, handover*3/4, handover-s.latency/2-len(p.transfers))
		if len(p.streamers) > 0 {
			firstLoad = 0 // loads complete in order, so waiting for these would also wait for any streamed ones before them
		}
	}
	for _, stream := range p.streamers {
		s.forNext(0, stream.step)
	}
	for i, f := range p.fetchers {
		s.add(min(i, firstLoad), s.spec.loadLead(), f.step)
	}
	slotOf := func(i, first, last int) int { return first + i*(last-first+1)/len(p.transfers) }
	if s.spec.Prefetch < 2 {
		for i, t := range p.transfers {
			s.forNext(slotOf(i, firstLoad, max(firstLoad, min(handover/4, firstLoad+len(p.transfers)-1))), t.load)
		}
	}
	if overwrites && len(p.fetchers) > 0 {
		s.forNext(firstWrite, p.b.Sync)
	}
	writeSlot := func(i int) int { return slotOf(i, firstWrite, handover-min(s.latency, (handover-firstWrite)/4)) }
	previous := 0
	for i, t := range p.transfers {
		slot := writeSlot(i)
		s.add(max(slot-1, previous), s.spec.loadLead(), t.aimLoad)
		// The slot's first write waits for the loads of all its writes, so that the others need no wait.
		last := i
		for last+1 < len(p.transfers) && writeSlot(last+1) == slot {
			last++
		}
		s.forNext(slot, func() {
			p.transfers[last].await()
			p.transfers[i].write()
		})
		if s.spec.Prefetch == 2 {
			s.add(slot, s.spec.loadLead(), func() { p.reloads[i].load() })
		}
		previous = slot
	}
}

// placeFragments readies each fragment. One whose slot is negative is gathered at the end of the step before.
func (s *schedule) placeFragments() {
	end := len(s.products)
	for _, f := range s.fragments {
		slot, _ := s.needs(f)
		ready := func() { s.ready(f, slot) }
		if f.isCarried = slot < 0; !f.isCarried {
			s.at(slot, ready)
			continue
		}
		at := slot
		for _, r := range f.sources() {
			at = max(at, r.issue)
		}
		s.forNext(at+end, ready)
	}
}

// ready prepares a fragment. To save waits, the wait for its reads also covers
// the chunk's other reads that should have arrived by then and are needed soon.
func (s *schedule) ready(f *fragment, slot int) {
	for _, needed := range f.sources() {
		if f.reader.o.isStreamed() {
			s.pipeline.b.Await(needed.to)
		} else if !needed.awaited {
			s.awaitChunk(f.chunk, max(needed.issue, slot-s.latency), slot+s.latency)
		}
	}
	f.prepare()
}

func (s *schedule) awaitChunk(chunk, issuedBy, neededBy int) {
	for _, f := range s.pipeline.fetchers {
		for _, r := range s.pipeline.readers[f.o.index].reads[chunk] {
			if !r.awaited && r.issue <= issuedBy && r.firstNeed <= neededBy {
				r.awaited = true
				s.pipeline.b.Await(r.to)
			}
		}
	}
}
