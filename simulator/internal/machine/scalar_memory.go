package machine

import (
	"encoding/binary"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

type scalarMemoryInst struct {
	transfer
	// base is an address, or a buffer descriptor.
	base      isa.Span
	offset    scalar
	immediate uint64
}

func (d *decoder) scalarMemory(name string) func(*wave) {
	verb, rest, _ := strings.Cut(strings.TrimPrefix(name, "buffer_"), "_")
	m := &scalarMemoryInst{}
	switch verb {
	case "dcache", "gl1":
		d.Unit = isa.SMEM
		return func(w *wave) { w.issue(scalarQueue, isa.Span{}) }
	case "load":
		d.Traits |= isa.Loads
		m.transfer = d.format(rest)
		p := d.policy()
		m.dst, m.coherent = d.destination(), p.returns || p.scope == deviceScope
	case "store":
		d.Traits |= isa.Stores
		m.transfer = d.format(rest)
		m.data, m.coherent = d.reads(d.next().Span), d.Flag("glc")
	case "atomic":
		m.transfer = d.atomicTransfer(rest, d.next().Span)
		if d.Flag("glc") {
			m.dst = d.writes(m.data)
		}
	default:
		return nil
	}
	d.Unit = isa.SMEM
	m.base, m.offset, m.immediate = d.reads(d.next().Span), d.scalarSource(signed), uint64(d.Int("offset", 0))
	return m.run
}

func (m *scalarMemoryInst) run(w *wave) {
	w.requireDefined(m.base, 0, "an address")
	w.requireDefined(m.offset.Span, 0, "an address")
	offset, size := w.scalar(m.offset)+m.immediate, uint64(m.size)
	addr, ignored := w.pair(m.base.First)+offset, min(size, 4)-1
	if m.base.Count == 4 {
		b := w.buffer(m.base.First)
		addr, size = b.base+offset, inRange(offset&^ignored, size, b.records*max(b.stride, 1))
	}
	addr &^= ignored // The hardware ignores the low bits.
	a := w.newOrderedAccess(&m.transfer, w.issue(scalarQueue, m.dst), true)
	var loaded [64]byte
	switch {
	case size == 0:
	case m.data.Count == 0:
		copy(loaded[:], w.read(&a, addr, size))
	default:
		w.requireDefined(m.data, 0, "global memory")
		bytes := w.writable(addr, size)
		if bytes == nil {
			return
		}
		copy(loaded[:], bytes)
		if m.atomic != nil {
			w.update(&m.transfer, 0, bytes)
		} else {
			for i := range isa.Reg(size / 4) {
				binary.LittleEndian.PutUint32(bytes[4*i:], w.s[m.data.First+i])
			}
		}
		w.wrote(&a, addr, size, string(bytes) != string(loaded[:size]))
	}
	for i := range isa.Reg(m.dst.Count) {
		w.s[m.dst.First+i] = binary.LittleEndian.Uint32(loaded[4*i:])
		w.undefined[m.dst.First+i] = w.undefinedArgumentBits(addr+4*uint64(i)) & (1<<(8*min(m.size, 4)) - 1)
	}
	if m.signed {
		w.s[m.dst.First] = uint32(extract(int64(w.s[m.dst.First]), 0, uint64(8*m.size)))
	}
	if a.Single && a.Coherent && a.Returns {
		w.polled(addr)
	}
}
