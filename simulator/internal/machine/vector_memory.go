package machine

import (
	"errors"
	"math"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

// A memoryInst is a buffer, global, flat or scratch instruction.
type memoryInst struct {
	transfer
	queue queue
	toLDS bool

	// The parts of the address. base is a buffer descriptor, a 64-bit address or nothing.
	address, base isa.Span
	scalarOffset  scalar
	offset        int64
	// indexed and offsetted say what a buffer instruction's address registers hold.
	indexed, offsetted bool
}

func (d *decoder) vectorMemory(family string) func(*wave) {
	d.Unit = isa.VMEM
	verb, rest, _ := strings.Cut(strings.TrimPrefix(d.name, family+"_"), "_")
	policy := d.policy()
	if family == "buffer" {
		d.Traits |= isa.Buffer
	}
	if verb != "load" && verb != "store" && verb != "atomic" {
		return d.cacheControl(policy.scope)
	}
	rest, transposes := strings.CutPrefix(rest, "tr_")
	m := &memoryInst{queue: vmQueue, offset: int64(d.Int("offset", 0)), indexed: d.Flag("idxen"), offsetted: d.Flag("offen")}
	rest, m.toLDS = strings.CutPrefix(rest, "lds_")
	m.toLDS = d.Flag("lds") || m.toLDS
	returns := verb == "load" && !m.toLDS || verb == "atomic" && policy.returns

	var data, dst isa.Span
	if family == "buffer" {
		if !m.toLDS {
			data = d.next().Span
		}
		dst, m.address, m.base, m.scalarOffset = data, d.reads(d.next().Span), d.reads(d.next().Span), d.scalarSource(word)
	} else {
		if returns {
			dst = d.next().Span
		}
		m.address = d.reads(d.next().Span)
		if verb != "load" {
			data = d.next().Span
		}
		if family != "flat" {
			m.base = d.reads(d.next().Span)
		}
	}

	switch verb {
	case "load":
		d.Traits |= isa.Loads
		m.transfer = d.format(rest)
	case "store":
		d.Traits |= isa.Stores
		m.transfer = d.format(rest)
		m.data = d.reads(m.stored(data))
	default:
		m.transfer = d.atomicTransfer(rest, data)
	}
	d.applyPolicy(&m.transfer, policy)
	if returns {
		m.dst = d.writes(isa.Span{First: dst.First, Count: uint16(m.size+3) / 4, Skips: m.keptHalf()})
	} else if c := d.target.Counters; c.Stores != c.Loads && !m.toLDS {
		m.queue = storeQueue
	}
	if verb != "load" && data.Count > 2 {
		d.LateData = data
	}
	if m.scalarOffset.Count > 0 {
		d.Traits |= isa.ScalarOffset
	}
	if m.toLDS {
		d.Traits |= isa.ReadsM0Early
		d.reads(isa.One(isa.M0))
	}
	d.queue = m.queue
	switch family {
	case "buffer":
		return m.runBuffer
	case "scratch":
		return m.runScratch
	case "flat":
		return m.runFlat
	}
	if transposes && d.target.Lanes != 32 {
		return nil
	} else if transposes {
		return m.runTransposing
	}
	return m.runGlobal
}

// begin checks the address registers, and returns the request to fill in.
func (m *memoryInst) begin(w *wave) *request {
	r := &w.request
	if r.lanes = w.exec(); r.lanes != 0 {
		w.requireDefined(m.address, r.lanes, "an address")
		w.requireDefined(m.base, 0, "an address")
		w.requireDefined(m.scalarOffset.Span, 0, "an address")
	}
	return r
}

func (m *memoryInst) finish(w *wave, r *request) {
	ticket := w.issue(m.queue, m.dst)
	if w.Measure {
		w.measureLines(r)
	}
	if m.toLDS {
		w.loadIntoLDS(&m.transfer, r, ticket, uint32(m.offset))
	} else {
		w.accessGlobal(&m.transfer, r, ticket)
	}
	w.timeLoad(ticket, m.data.Count == 0)
}

// A buffer is a parsed buffer descriptor.
type buffer struct{ base, stride, records uint64 }

func (w *wave) buffer(r isa.Reg) buffer {
	return buffer{base: w.pair(r) & (1<<48 - 1), stride: uint64(w.s[r+1] >> 16 & 0x3fff), records: uint64(w.s[r+2])}
}

// bufferLimits returns what an index and an offset must stay below, for the descriptor in the registers from r.
func (w *wave) bufferLimits(b buffer, r isa.Reg, scalarOffset uint64) (index, offset uint64) {
	const structured, indexOnly, unlessEmpty, raw = 0, 1, 2, 3
	const none = math.MaxUint64
	mode := uint32(raw)
	if w.target.RangeModes {
		mode = w.s[r+3] >> 28 & 3
	} else if b.stride != 0 {
		mode = indexOnly
	}
	switch mode {
	case structured:
		return b.records, scalarOffset + b.stride
	case indexOnly:
		return b.records, none
	case unlessEmpty:
		return none * bit(b.records != 0), none
	}
	return none, b.records
}

// inRange returns how many of size bytes at offset lie below limit. The check is made word by word.
func inRange(offset, size, limit uint64) uint64 {
	if offset+size <= limit {
		return size
	}
	return (limit - min(offset, limit)) &^ 3
}

func (m *memoryInst) runBuffer(w *wave) {
	const addsLane = 1 << 23
	r, b, swizzled := m.begin(w), w.buffer(m.base.First), w.target.SwizzleBits
	indices, offsets := &zeros, &zeros
	if m.indexed {
		indices = w.vector(m.address.First)
	}
	if m.offsetted {
		offsets = w.vector(m.address.End() - 1)
	}
	switch second, last := w.s[m.base.First+1], w.s[m.base.First+3]; {
	case r.lanes == 0:
	case b.base == scratchBase && second&swizzled != 0:
		// The scalar offset counts the bytes of all lanes.
		m.finishScratch(w, offsets, uint32(w.scalar(m.scalarOffset))/uint32(w.target.Lanes))
		return
	case second&swizzled != 0 || last&addsLane != 0 || b.stride != 0 && !m.indexed:
		w.fail(errors.New("the simulator supports only raw buffers, and indexed ones without swizzling"))
		return
	case b.records != 0 && last&w.target.FormatBits == 0:
		w.report(OutOfBounds, "the buffer descriptor has no data format, so the hardware takes every access as out of range")
	}
	common, size := w.scalar(m.scalarOffset)+uint64(m.offset), uint64(m.size)
	indexLimit, limit := w.bufferLimits(b, m.base.First, w.scalar(m.scalarOffset))
	for lane := range each(r.lanes) {
		offset, index := uint64(offsets[lane])+common, uint64(indices[lane])
		r.addr[lane] = b.base + index*b.stride + offset
		r.size[lane] = uint8(inRange(offset, size, limit) * bit(index < indexLimit))
		if m.atomic != nil && uint64(r.size[lane]) < size {
			r.size[lane] = 0
		}
	}
	m.finish(w, r)
}

// zeros is never written.
var zeros vec

func (m *memoryInst) flatRequest(w *wave) *request {
	r, common := m.begin(w), w.scalar(scalar{Span: m.base})+uint64(m.offset)
	low, high := w.vector(m.address.First), &zeros
	if m.address.Count == 2 {
		high = w.vector(m.address.First + 1)
	}
	for lane := range each(r.lanes) {
		r.addr[lane], r.size[lane] = uint64(high[lane])<<32+uint64(low[lane])+common, uint8(m.size)
	}
	return r
}

func (m *memoryInst) runGlobal(w *wave) { m.finish(w, m.flatRequest(w)) }

func (m *memoryInst) runFlat(w *wave) {
	r := m.flatRequest(w)
	var shared, private uint64
	var offsets vec
	for lane := range each(r.lanes) {
		aperture := r.addr[lane] &^ (1<<32 - 1)
		shared |= bit(aperture == isa.SharedAperture) << lane
		private |= bit(aperture == isa.PrivateAperture) << lane
		offsets[lane] = uint32(r.addr[lane])
	}
	if r.lanes &^= shared | private; shared == 0 || r.lanes|private != 0 {
		m.finish(w, r)
	}
	if private != 0 {
		a := w.newAccess(0, private)
		a.Addr = offsets
		w.accessPrivate(&m.transfer, a)
	}
	if shared != 0 {
		// It returns out of order with other LDS instructions.
		a := w.newAccess(w.issue(flatQueue, m.dst), shared)
		a.Addr = offsets
		w.accessShared(&m.transfer, a)
	}
}

func (m *memoryInst) runScratch(w *wave) {
	m.begin(w)
	offsets := &zeros
	if m.address.Count > 0 {
		offsets = w.vector(m.address.First)
	}
	m.finishScratch(w, offsets, uint32(w.scalar(scalar{Span: m.base})))
}

func (m *memoryInst) finishScratch(w *wave, offsets *vec, common uint32) {
	if m.toLDS {
		w.fail(errUnknown)
		return
	}
	a := w.newAccess(w.issue(m.queue, m.dst), w.exec())
	if m.data.Count > 0 {
		w.scratchStore = a.Ticket
	}
	for lane, offset := range offsets {
		a.Addr[lane] = offset + common + uint32(m.offset)
	}
	w.accessPrivate(&m.transfer, a)
}
