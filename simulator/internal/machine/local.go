package machine

import (
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/lds"
	"rules_rocm/simulator/internal/simd"
)

func (d *decoder) dataShare() func(*wave) {
	d.Unit, d.queue = isa.LDS, ldsQueue
	verb, rest, _ := strings.Cut(strings.TrimPrefix(d.name, "ds_"), "_")
	rest, transposes := strings.CutSuffix(rest, "_tr_b16")
	var parts []transfer
	var address isa.Span
	switch verb {
	case "nop":
		return func(*wave) {}
	case "bpermute", "permute", "swizzle":
		return d.permuteThroughLDS(verb)
	case "read", "read2", "read2st64":
		d.Traits |= isa.Loads
		t, dst := d.format(rest), d.next().Span
		dst.Skips = t.keptHalf()
		address, t.dst = d.reads(d.next().Span), d.writes(dst)
		parts = []transfer{t}
		if verb != "read" {
			parts[0].dst.Count /= 2
			t.dst = isa.Span{First: parts[0].dst.End(), Count: dst.Count / 2}
			parts = append(parts, t)
		}
	case "write", "write2", "write2st64":
		d.Traits |= isa.Stores
		address = d.reads(d.next().Span)
		for t := d.format(rest); len(d.Operands) > 0; parts = append(parts, t) {
			t.data = d.reads(t.stored(d.next().Span))
		}
	default:
		var t transfer
		t, address = d.ldsAtomic(verb, rest)
		parts = []transfer{t}
	}
	offsets := [2]uint32{uint32(d.Int("offset", 0))}
	if len(parts) == 2 {
		unit := parts[0].size << (6 * bit(strings.HasSuffix(verb, "st64")))
		offsets = [2]uint32{uint32(d.Int("offset0", 0)) * unit, uint32(d.Int("offset1", 0)) * unit}
	}
	var dst isa.Span
	if len(d.Writes) > 0 {
		dst = d.Writes[0]
	}
	return func(w *wave) {
		lanes, ticket := w.exec(), w.issue(ldsQueue, dst)
		w.requireDefined(address, lanes, "an address")
		base := &w.tmp[0]
		*base = *w.vector(address.First)
		for i := range parts {
			a := w.newAccess(ticket, lanes)
			simd.Fill(&a.Addr, offsets[i])
			addWords(&a.Addr, &a.Addr, base, &zeros)
			w.accessShared(&parts[i], a)
		}
		if transposes {
			w.transposeHalves(dst)
		}
		w.timeLoad(ticket, dst.Count > 0)
	}
}

func (w *wave) newAccess(t ticket, lanes uint64) *lds.Access {
	a := &w.access
	a.Wave, a.Site, a.Ticket, a.Lanes, a.Harmless = w.index, w.site, t, lanes, 0
	return a
}

// accessShared performs a transfer on LDS at the addresses in a.
func (w *wave) accessShared(t *transfer, a *lds.Access) {
	a.Size, a.Write = t.size, t.data.Count > 0
	w.dropOutsideLDS(t, a)
	w.accessLocal(&w.group.shared, t, a)
	w.noteShared(a)
}

// dropOutsideLDS does as the hardware does beyond the allocation: it ignores writes and reads zeros.
func (w *wave) dropOutsideLDS(t *transfer, a *lds.Access) {
	if _, last := simd.Bounds(&a.Addr); w.group.shared.Holds(last, a.Size) {
		return
	}
	for lane := range each(a.Lanes) {
		if w.group.shared.Holds(a.Addr[lane], a.Size) {
			continue
		}
		a.Lanes &^= 1 << lane
		w.report(Descriptor, "lane %d accesses LDS at %d, beyond the workgroup's %d bytes", lane, a.Addr[lane], len(w.group.shared.Data))
		if t.dst.Count > 0 {
			w.receive(t, w.vectors(t.dst), lane, nil)
			w.defineLoaded(t, 1<<lane)
		}
	}
}

// noteShared hands an access that has been performed to the checks and the counters.
func (w *wave) noteShared(a *lds.Access) {
	if w.Measure {
		w.measureBanks(a)
	}
	if !w.checked {
		return
	}
	for i := range w.inbound {
		if in := &w.inbound[i]; queueOf(a.Ticket) != vmQueue && !w.isFinished(in.Ticket) {
			if addr, overlaps := a.Overlap(in); overlaps {
				w.report(MissingWait, "LDS at %d is used before %s covers %s", addr, w.neededWait(in.Ticket), w.describe(in.Site))
			}
		}
	}
	if len(w.group.waves) > 1 {
		w.group.log.Add(a)
	}
}

// accessLocal performs a transfer on LDS or scratch memory, which carry undefined values along.
func (w *wave) accessLocal(m *lds.Memory, t *transfer, a *lds.Access) {
	dst, data := w.vectors(t.dst), w.vectors(t.data)
	switch {
	case t.atomic != nil:
		a.Harmless = a.Lanes
		for lane := range each(a.Lanes) {
			addr := a.Addr[lane]
			wasUndefined := m.Undefined(addr, t.size)
			m.SetUndefined(addr, t.size, (1<<t.size-1)*uint32(bit(wasUndefined|w.undefinedSent(t, lane) != 0)))
			old, _ := w.update(t, lane, m.Data[addr:addr+t.size])
			w.receive(t, dst, lane, old[:])
			w.defineLoaded(t, 1<<lane)
			w.undefineLoaded(t, lane, wasUndefined)
		}
	case data != nil:
		undefinedLanes := w.undefinedLanes(t.data)
		for lane := range each(a.Lanes) {
			addr, undefined := a.Addr[lane], uint32(0)
			if undefinedLanes>>lane&1 != 0 {
				undefined = w.undefinedSent(t, lane)
			}
			a.Harmless |= bit(!w.send(t, data, lane, m.Data[addr:addr+t.size])) << lane
			m.SetUndefined(addr, t.size, undefined)
		}
	default:
		w.defineLoaded(t, a.Lanes)
		w.receiveAll(t, a.Lanes, m.Data, &a.Addr)
		for lane := range each(m.UndefinedLanes(a.Lanes, &a.Addr, t.size)) {
			w.undefineLoaded(t, lane, m.Undefined(a.Addr[lane], t.size))
		}
	}
}

// accessPrivate performs a transfer on scratch memory. a holds each lane's offset in its own part.
func (w *wave) accessPrivate(t *transfer, a *lds.Access) {
	size := uint32(w.kernel.ScratchBytes)
	for lane := range each(a.Lanes) {
		if uint64(a.Addr[lane])+uint64(t.size) > uint64(size) {
			w.stop(Descriptor, "lane %d accesses scratch memory at %d, beyond the kernel's %d bytes", lane, a.Addr[lane], size)
			return
		}
		a.Addr[lane] += uint32(lane) * size
	}
	w.accessLocal(&w.private, t, a)
}

// permuteThroughLDS decodes the instructions that use LDS's wiring but not its memory.
func (d *decoder) permuteThroughLDS(verb string) func(*wave) {
	dst := d.destination()
	var address isa.Span
	if verb != "swizzle" {
		address = d.reads(d.next().Span)
	}
	data, offset := d.reads(d.next().Span), int(d.encoding[0]&0xffff)
	d.Take("offset")
	const quadMode, otherModes = 0x8000, 0xc000
	if verb == "swizzle" && offset >= otherModes {
		return nil
	}
	partner := func(w *wave, lane int) int {
		switch {
		case verb != "swizzle":
			reach := w.target.PermuteLanes
			return lane&^(reach-1) + (int(w.vector(address.First)[lane])+offset)/4%reach
		case offset&quadMode != 0:
			return lane&^3 + offset>>(lane%4*2)&3
		}
		return lane&32 + (lane&offset|offset>>5^offset>>10)&31
	}
	return func(w *wave) {
		lanes, values := w.exec(), w.vector(data.First)
		w.issue(ldsQueue, dst)
		w.requireDefined(address, lanes, "an address")
		var undefined vec
		moved := &w.tmp[0]
		clear(moved[:])
		for lane := range each(lanes) {
			from, to := partner(w, lane), lane
			if verb == "permute" {
				from, to = to, from
			}
			if lanes>>from&1 != 0 {
				moved[to], undefined[to] = values[from], w.undefinedBytes(data.First, from)
			}
		}
		w.setLanes(dst.First, moved, lanes)
		for lane := range each(lanes) {
			w.setUndefinedBytes(dst.First, lane, undefined[lane])
		}
	}
}
