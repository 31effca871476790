package machine

import (
	"math"
	"math/bits"
	"slices"

	"rules_rocm/simulator/internal/coherence"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/memory"
)

// A request is where the lanes of one instruction go in global memory.
type request struct {
	lanes uint64
	addr  [64]uint64
	// size is how many of a lane's bytes pass the buffer's range check.
	size [64]uint8
}

// A region is an allocation, and the launch's stores to it.
type region struct {
	*memory.Block
	shadow *coherence.Shadow
}

// locate returns size bytes of global memory and leaves their allocation in w.region. If there are
// none it stops the launch. Those of a paged allocation are a copy, which wrote puts back.
func (w *wave) locate(addr, size uint64) []byte {
	if !w.region.Holds(addr, size) && !w.enterRegion(addr, size) {
		return nil
	}
	r := w.region
	if r.Paged() {
		r.Read(addr, w.staged[:size])
		return w.staged[:size]
	}
	return r.Data[addr-r.Base:][:size]
}

func (w *wave) enterRegion(addr, size uint64) bool {
	block := w.memory.Find(addr, size)
	if block == nil {
		w.stop(OutOfBounds, "%s", w.memory.DescribeMiss(addr, size))
		return false
	}
	if w.region = w.regions[block]; w.region == nil {
		w.region = &region{Block: block}
		w.regions[block] = w.region
	}
	return true
}

func (w *wave) newOrderedAccess(t *transfer, ticket ticket, single bool) coherence.Access {
	return coherence.Access{
		Wave: w.order, Site: w.site, Ticket: ticket, Single: single && t.size <= 8,
		Coherent: t.coherent, PastFirstLevel: t.coherent || t.pastFirstLevel, Narrow: t.narrow, Atomic: t.atomic != nil, Returns: t.dst.Count > 0,
	}
}

// read returns bytes of global memory for a load, or nil if the launch has stopped.
func (w *wave) read(a *coherence.Access, addr, size uint64) []byte {
	bytes := w.locate(addr, size)
	if r := w.region; bytes != nil && r.shadow != nil {
		if c := w.stores.Read(a, r.shadow, addr-r.Base, size); c != nil && c.Guess {
			w.guesses = append(w.guesses, guess{w.site, addr, size, c})
		} else {
			w.reportConflict(c, w.site, addr)
		}
	}
	return bytes
}

// writable returns bytes of global memory for a store, or nil if the launch has stopped.
func (w *wave) writable(addr, size uint64) []byte {
	bytes := w.locate(addr, size)
	if bytes != nil && w.region.ReadOnly {
		w.stop(OutOfBounds, "%#x is read-only: it holds the code or the kernel's arguments", addr)
		return nil
	}
	return bytes
}

// wrote follows a store to the bytes that writable last returned.
func (w *wave) wrote(a *coherence.Access, addr, size uint64, changed bool) {
	r := w.region
	if r.Paged() {
		r.Write(addr, w.staged[:size])
	}
	w.progress += bit(changed)
	if !w.checked {
		return
	}
	if r.shadow == nil {
		r.shadow = coherence.NewShadow()
	}
	w.reportConflict(w.stores.Write(a, r.shadow, addr-r.Base, size, changed), w.site, addr)
}

// A guess is an unordered load of what an atomic wrote. A compare-and-swap loop may start with one,
// since a stale value only costs it a pass, so it is reported only if no such swap has followed
// when the wave ends.
type guess struct {
	site, addr, size uint64
	conflict         *coherence.Conflict
}

func (w *wave) confirmGuess(addr uint64) {
	w.guesses = slices.DeleteFunc(w.guesses, func(g guess) bool { return addr-g.addr < g.size })
}

func (w *wave) end() {
	w.state = ended
	for _, g := range w.guesses {
		w.reportConflict(g.conflict, g.site, g.addr)
	}
}

func (w *wave) reportConflict(c *coherence.Conflict, site, addr uint64) {
	if c != nil {
		w.reportAt(site, Visibility, "%#x was written by %s in workgroup %v, and %s", addr, w.describe(c.Site), w.groupID(c.Group), c.Reason)
	}
}

// isSingle reports whether all lanes that are in range use one address, and returns it.
func (r *request) isSingle() (addr uint64, single bool) {
	for lane := range each(r.lanes) {
		if r.size[lane] == 0 {
			continue
		}
		if single && r.addr[lane] != addr {
			return 0, false
		}
		addr, single = r.addr[lane], true
	}
	return addr, single
}

func (w *wave) accessGlobal(t *transfer, r *request, ticket ticket) {
	addr, single := r.isSingle()
	a := w.newOrderedAccess(t, ticket, single)
	if t.data.Count > 0 {
		w.storeGlobal(t, r, &a)
	} else if !w.loadGlobal(t, r, &a) {
		return
	}
	w.defineLoaded(t, r.lanes)
	if a.Single && a.Coherent && a.Returns {
		w.polled(addr)
	}
}

// loadGlobal reports whether the launch goes on.
func (w *wave) loadGlobal(t *transfer, r *request, a *coherence.Access) bool {
	dst := w.vectors(t.dst)
	for lanes := r.lanes; lanes != 0; {
		lane := bits.TrailingZeros64(lanes)
		lanes &= lanes - 1
		addr, size := r.addr[lane], uint64(r.size[lane])
		if size == 0 {
			w.receive(t, dst, lane, nil)
			continue
		}
		bytes := w.read(a, addr, size)
		if bytes == nil {
			return false
		}
		w.receive(t, dst, lane, bytes)
		if w.region.shadow == nil {
			lanes &^= w.loadNear(t, r, lanes, addr)
		}
	}
	return true
}

// loadNear follows a load from addr, in an allocation that has no stores to be judged against. It serves
// the next lanes for as long as they lie in the same piece of it, and returns those.
func (w *wave) loadNear(t *transfer, r *request, lanes, addr uint64) (served uint64) {
	base, piece := w.region.Around(addr)
	offsets, size := &w.tmp[0], uint64(t.size)
	if uint64(len(piece)) < size {
		return 0
	}
	last := min(uint64(len(piece))-size, math.MaxUint32)
	for lane := range each(lanes) {
		offset := r.addr[lane] - base
		if offset > last || uint64(r.size[lane]) != size {
			break
		}
		offsets[lane], served = uint32(offset), served|1<<lane
	}
	w.receiveAll(t, served, piece, offsets)
	return served
}

// adjacent returns how many lanes, from first on, each access all of their size right after the one before.
func (r *request) adjacent(first int, size uint64) int {
	lane, end := first, first+bits.TrailingZeros64(^(r.lanes>>first))
	for next := r.addr[first]; lane < end && r.addr[lane] == next && uint64(r.size[lane]) == size; next += size {
		lane++
	}
	return lane - first
}

// isUntouched reports whether the bytes lie in one allocation, with no earlier store of the launch to be judged against.
func (w *wave) isUntouched(addr, size uint64) bool {
	r := w.region
	if !r.Holds(addr, size) {
		block := w.memory.Find(addr, size)
		if r = w.regions[block]; r == nil {
			return block != nil
		}
	}
	return r.shadow == nil || r.shadow.Unwritten(addr-r.Base, size)
}

// storeRuns stores each run of adjacent lanes as one access, up to the first that could raise a finding.
// It returns the lanes that are left.
func (w *wave) storeRuns(t *transfer, r *request, a *coherence.Access) uint64 {
	lanes := r.lanes
	for lanes != 0 {
		first := bits.TrailingZeros64(lanes)
		count := r.adjacent(first, uint64(t.size))
		addr, size := r.addr[first], uint64(count)*uint64(t.size)
		if count < 2 || !w.isUntouched(addr, size) {
			break
		}
		bytes := w.writable(addr, size)
		if bytes == nil {
			return 0
		}
		w.wrote(a, addr, size, w.sendAll(t, w.vectors(t.data), first, bytes))
		lanes &^= 1<<(first+count) - 1
	}
	return lanes
}

func (w *wave) storeGlobal(t *transfer, r *request, a *coherence.Access) {
	data, dst := w.vectors(t.data), w.vectors(t.dst)
	for lane := range each(r.lanes & (w.undefinedLanes(t.data) | w.undefinedLanes(t.compare))) {
		if undefined := w.undefinedSent(t, lane) & (1<<r.size[lane] - 1); undefined != 0 {
			w.requireDefined(isa.One(t.data.First+isa.Reg(bits.TrailingZeros32(undefined)/4)), 1<<lane, "global memory")
		}
		w.requireDefined(t.compare, 1<<lane, "global memory")
	}
	lanes := r.lanes
	if t.atomic == nil {
		lanes = w.storeRuns(t, r, a)
	}
	for lane := range each(lanes) {
		var old [8]byte
		if addr, size := r.addr[lane], uint64(r.size[lane]); size != 0 {
			bytes, changed := w.writable(addr, size), false
			if bytes == nil {
				return
			} else if t.atomic != nil {
				old, changed = w.update(t, lane, bytes)
				if t.compare.Count > 0 {
					w.confirmGuess(addr)
				}
			} else {
				changed = w.send(t, data, lane, bytes)
			}
			w.wrote(a, addr, size, changed)
		}
		if dst != nil {
			w.receive(t, dst, lane, old[:])
		}
	}
}

// loadIntoLDS is a load whose lanes land side by side in LDS, from the address in M0.
func (w *wave) loadIntoLDS(t *transfer, r *request, ticket ticket, offset uint32) {
	ordered, a := w.newOrderedAccess(t, ticket, false), w.newAccess(ticket, r.lanes)
	w.requireDefined(isa.One(isa.M0), 0, "an address")
	a.Size, a.Write = max(t.size, 4), true
	stride := uint32(4)
	if t.size > 4 {
		stride = 16
	}
	for lane := range a.Addr {
		a.Addr[lane] = w.s[isa.M0]&(1<<18-1) + offset + uint32(lane)*stride
	}
	w.dropOutsideLDS(t, a)
	shared := &w.group.shared
	for lane := range each(a.Lanes) {
		var loaded [16]byte
		if size := r.size[lane]; size != 0 {
			copy(loaded[:], w.read(&ordered, r.addr[lane], uint64(size)))
		}
		bytes := shared.Data[a.Addr[lane]:][:a.Size]
		a.Harmless |= bit(string(bytes) == string(loaded[:a.Size])) << lane
		copy(bytes, loaded[:])
		shared.SetUndefined(a.Addr[lane], a.Size, 0)
	}
	w.noteShared(a)
	if w.checked {
		w.inbound = append(w.inbound, *a)
	}
}
