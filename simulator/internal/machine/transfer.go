package machine

import (
	"cmp"
	"encoding/binary"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// A transfer is what a memory instruction does with each lane's bytes, wherever they are.
type transfer struct {
	// size is the bytes for each lane.
	size uint32
	// data is stored, and dst is loaded. An atomic may have both, and compare too.
	data, compare, dst isa.Span
	atomic             func(old, data, compare uint64) uint64
	// signed extends a short load. half confines it to 16 bits, high moves those up, and keeps
	// leaves the rest of the register alone.
	signed, half, high, keeps bool
	// coherent goes past the caches that workgroups do not share.
	coherent bool
	// pastFirstLevel and narrow are as in a coherence.Access.
	pastFirstLevel, narrow bool
}

// stored returns the part of a store's data register that it reads.
func (t *transfer) stored(data isa.Span) isa.Span {
	if t.high {
		data.Skips = isa.LowHalf
	} else if t.size < 4 {
		data.Skips = isa.HighHalf
	}
	return data
}

// keptHalf is the half of its register that a load leaves alone, if any.
func (t *transfer) keptHalf() isa.Halves {
	switch {
	case !t.keeps:
		return 0
	case t.high:
		return isa.LowHalf
	}
	return isa.HighHalf
}

var transferSizes = map[string]uint32{
	"byte": 1, "ubyte": 1, "sbyte": 1, "short": 2, "ushort": 2, "sshort": 2,
	"dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16, "dwordx8": 32, "dwordx16": 64,
	"b8": 1, "u8": 1, "i8": 1, "b16": 2, "u16": 2, "i16": 2, "b32": 4, "b64": 8, "b96": 12, "b128": 16, "b256": 32, "b512": 64,
}

// format reads the end of a load's or a store's mnemonic, such as ubyte_d16_hi.
func (d *decoder) format(name string) transfer {
	name, high := strings.CutSuffix(name, "_hi")
	name, half := strings.CutSuffix(name, "_d16")
	t := transfer{size: transferSizes[name], half: half, high: high, keeps: half && d.target.KeepsHalves}
	t.signed = name == "sbyte" || name == "sshort" || name == "i8" || name == "i16"
	if t.size == 0 {
		d.refuse(errUnknown)
	}
	return t
}

// receive puts loaded bytes in a lane. Words beyond them, which were out of range, become zero.
func (w *wave) receive(t *transfer, dst []vec, lane int, bytes []byte) {
	if t.size >= 4 {
		for i := range dst {
			var word uint32
			if len(bytes) >= 4 {
				word, bytes = binary.LittleEndian.Uint32(bytes), bytes[4:]
			}
			dst[i][lane&63] = word
		}
		return
	}
	var value uint32
	for i, b := range bytes {
		value |= uint32(b) << (8 * i)
	}
	if t.signed {
		value = uint32(extract(int64(value), 0, uint64(8*t.size)))
	}
	if t.half {
		shift := 16 * bit(t.high)
		value = value & 0xffff << shift
		if t.keeps {
			value |= dst[0][lane] &^ (0xffff << shift)
		}
	}
	dst[0][lane] = value
}

// receiveAll is receive for each of the lanes, from its offset in memory.
func (w *wave) receiveAll(t *transfer, lanes uint64, memory []byte, offsets *vec) {
	switch dst := w.vectors(t.dst); {
	case t.size == 16:
		v := (*[4]vec)(dst)
		for lane := range each(lanes) {
			b := (*[16]byte)(memory[offsets[lane]:])
			v[0][lane], v[1][lane] = binary.LittleEndian.Uint32(b[:]), binary.LittleEndian.Uint32(b[4:])
			v[2][lane], v[3][lane] = binary.LittleEndian.Uint32(b[8:]), binary.LittleEndian.Uint32(b[12:])
		}
	case t.size == 8:
		v := (*[2]vec)(dst)
		for lane := range each(lanes) {
			x := binary.LittleEndian.Uint64(memory[offsets[lane]:])
			v[0][lane], v[1][lane] = uint32(x), uint32(x>>32)
		}
	case t.size == 4:
		v := &dst[0]
		for lane := range each(lanes) {
			v[lane] = binary.LittleEndian.Uint32(memory[offsets[lane]:])
		}
	case t.size < 4 && !t.signed && !t.keeps:
		v, last, shift := &dst[0], int(t.size-1), 16*bit(t.half && t.high)
		for lane := range each(lanes) {
			at := int(offsets[lane])
			v[lane] = (uint32(memory[at]) | uint32(memory[at+last])<<(8*last&8)) << shift
		}
	default:
		for lane := range each(lanes) {
			w.receive(t, dst, lane, memory[offsets[lane]:][:t.size])
		}
	}
}

// defineLoaded marks what a load has written as defined.
func (w *wave) defineLoaded(t *transfer, lanes uint64) {
	if t.keeps && t.dst.Count > 0 {
		for lane := range each(lanes) {
			w.setUndefinedBytes(t.dst.First, lane, w.undefinedBytes(t.dst.First, lane)&^(3<<(2*bit(t.high))))
		}
		return
	}
	for r := t.dst.First; r < t.dst.End(); r++ {
		w.undefined[r] &^= lanes
	}
}

// undefineLoaded follows defineLoaded for a lane that loaded undefined bytes, one bit for each.
func (w *wave) undefineLoaded(t *transfer, lane int, bytes uint32) {
	if t.signed {
		bytes = allBytes >> (2 * bit(t.half))
	}
	bytes <<= 2 * bit(t.high)
	for r := t.dst.First; r < t.dst.End(); r++ {
		w.setUndefinedBytes(r, lane, w.undefinedBytes(r, lane)|bytes&allBytes)
		bytes >>= 4
	}
}

// send writes a lane's data over bytes, and reports whether that changed them.
func (w *wave) send(t *transfer, data []vec, lane int, bytes []byte) (changed bool) {
	if t.size < 4 {
		value := data[0][lane] >> (16 * bit(t.high))
		for i, old := range bytes {
			bytes[i] = byte(value >> (8 * i))
			changed = changed || bytes[i] != old
		}
		return changed
	}
	if len(bytes) == 16 {
		v, lane, le := (*[4]vec)(data), lane&63, binary.LittleEndian
		low, high := uint64(v[0][lane])|uint64(v[1][lane])<<32, uint64(v[2][lane])|uint64(v[3][lane])<<32
		changed = low^le.Uint64(bytes)|(high^le.Uint64(bytes[8:])) != 0
		le.PutUint64(bytes, low)
		le.PutUint64(bytes[8:], high)
		return changed
	}
	var difference uint32
	for i := 0; len(bytes) >= 4; i, bytes = i+1, bytes[4:] {
		word := data[i][lane&63]
		difference |= word ^ binary.LittleEndian.Uint32(bytes)
		binary.LittleEndian.PutUint32(bytes, word)
	}
	return difference != 0
}

// sendAll is send for the lanes from first on, side by side until bytes is full.
func (w *wave) sendAll(t *transfer, data []vec, first int, bytes []byte) (changed bool) {
	if t.size == 2 {
		var difference uint16
		shift := 16 * bit(t.high)
		for i, x := range data[0][first:][:len(bytes)/2] {
			value, at := uint16(x>>shift), bytes[2*i:2*i+2]
			difference |= value ^ binary.LittleEndian.Uint16(at)
			binary.LittleEndian.PutUint16(at, value)
		}
		return difference != 0
	}
	for lane := first; len(bytes) > 0; lane, bytes = lane+1, bytes[t.size:] {
		changed = w.send(t, data, lane, bytes[:t.size]) || changed
	}
	return changed
}

// undefinedSent returns a bit for each undefined byte that a lane stores.
func (w *wave) undefinedSent(t *transfer, lane int) (bytes uint32) {
	for i := range isa.Reg(t.data.Count) {
		bytes |= w.undefinedBytes(t.data.First+i, lane) << (4 * i)
	}
	return bytes >> (2 * bit(t.high)) & (1<<t.size - 1)
}

// laneValue returns a lane of one register or a pair, which may be scalar.
func (w *wave) laneValue(s isa.Span, lane int) (value uint64) {
	if !s.First.IsVector() {
		return w.scalar(scalar{Span: s})
	}
	for i, v := range w.vectors(s) {
		value |= uint64(v[lane]) << (32 * i)
	}
	return value
}

// update applies a lane's atomic to bytes, and returns what they held.
func (w *wave) update(t *transfer, lane int, bytes []byte) (old [8]byte, changed bool) {
	copy(old[:], bytes)
	var updated [8]byte
	binary.LittleEndian.PutUint64(updated[:], t.atomic(binary.LittleEndian.Uint64(old[:]), w.laneValue(t.data, lane), w.laneValue(t.compare, lane)))
	copy(bytes, updated[:])
	return old, string(bytes) != string(old[:len(bytes)])
}

// atomics are named as in global memory, without _x2. 32-bit values arrive zero-extended.
var atomics = map[string]func(old, data, compare uint64) uint64{
	"swap": func(_, data, _ uint64) uint64 { return data },
	"cmpswap": func(old, data, compare uint64) uint64 {
		if old == compare {
			return data
		}
		return old
	},
	"add":     func(old, data, _ uint64) uint64 { return old + data },
	"sub":     func(old, data, _ uint64) uint64 { return old - data },
	"and":     func(old, data, _ uint64) uint64 { return old & data },
	"or":      func(old, data, _ uint64) uint64 { return old | data },
	"xor":     func(old, data, _ uint64) uint64 { return old ^ data },
	"umin":    func(old, data, _ uint64) uint64 { return min(old, data) },
	"umax":    func(old, data, _ uint64) uint64 { return max(old, data) },
	"smin":    func(old, data, _ uint64) uint64 { return uint64(min(int32(old), int32(data))) },
	"smax":    func(old, data, _ uint64) uint64 { return uint64(max(int32(old), int32(data))) },
	"smin_x2": func(old, data, _ uint64) uint64 { return uint64(min(int64(old), int64(data))) },
	"smax_x2": func(old, data, _ uint64) uint64 { return uint64(max(int64(old), int64(data))) },
	"inc":     func(old, data, _ uint64) uint64 { return (old + 1) * bit(old < data) },
	"dec":     func(old, data, _ uint64) uint64 { return min(old-1, data) },
	"add_f32": func(old, data, _ uint64) uint64 { return uint64(b32(f32(uint32(old)) + f32(uint32(data)))) },
	"min_f32": func(old, data, _ uint64) uint64 { return uint64(b32(minimum(f32(uint32(old)), f32(uint32(data))))) },
	"max_f32": func(old, data, _ uint64) uint64 { return uint64(b32(maximum(f32(uint32(old)), f32(uint32(data))))) },
	"add_f64": func(old, data, _ uint64) uint64 { return b64(f64(old) + f64(data)) },
	"min_f64": func(old, data, _ uint64) uint64 { return b64(minimum(f64(old), f64(data))) },
	"max_f64": func(old, data, _ uint64) uint64 { return b64(maximum(f64(old), f64(data))) },

	"pk_add_f16":  addPairs(number.FromHalf, number.ToHalf),
	"pk_add_bf16": addPairs(number.FromBFloat, number.ToBFloat),
}

var rdnaAtomics = map[string]string{"fmin": "min_f32", "fmax": "max_f32", "fmin_x2": "min_f64", "fmax_x2": "max_f64"}

func addPairs(widen func(uint32) float32, narrow func(float32) uint32) func(old, data, _ uint64) uint64 {
	return func(old, data, _ uint64) uint64 {
		a, b := uint32(old), uint32(data)
		return uint64(narrow(widen(a)+widen(b)) | narrow(widen(a>>16)+widen(b>>16))<<16)
	}
}

// atomicTransfer reads the end of an atomic's mnemonic. operands is its data, which for cmpswap
// is followed by the value to compare with.
func (d *decoder) atomicTransfer(name string, operands isa.Span) transfer {
	d.Traits |= isa.Loads | isa.Stores
	name = cmp.Or(rdnaAtomics[name], name)
	if strings.Contains(name, "_f") || strings.Contains(name, "_bf") {
		d.Traits |= isa.FloatAtomic
	}
	t := transfer{atomic: atomics[name], data: d.reads(operands), coherent: true}
	if t.atomic == nil {
		t.atomic = atomics[strings.TrimSuffix(name, "_x2")]
	}
	if t.atomic == nil {
		d.refuse(errUnknown)
	}
	if strings.HasPrefix(name, "cmpswap") {
		t.data.Count /= 2
		t.compare = isa.Span{First: t.data.End(), Count: t.data.Count}
	}
	t.size = 4 * uint32(t.data.Count)
	return t
}
