package machine

import (
	"encoding/binary"
	"strings"

	"rules_rocm/simulator/internal/isa"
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
