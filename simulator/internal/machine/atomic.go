package machine

import (
	"cmp"
	"encoding/binary"
	"strings"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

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

// update applies a lane's atomic to bytes, and returns what they held.
func (w *wave) update(t *transfer, lane int, bytes []byte) (old [8]byte, changed bool) {
	copy(old[:], bytes)
	var updated [8]byte
	binary.LittleEndian.PutUint64(updated[:], t.atomic(binary.LittleEndian.Uint64(old[:]), w.laneValue(t.data, lane), w.laneValue(t.compare, lane)))
	copy(bytes, updated[:])
	return old, string(bytes) != string(old[:len(bytes)])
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

// ldsAtomicNames maps an operation and the letter of its type to its name in global memory.
var ldsAtomicNames = map[string]string{"minu": "umin", "maxu": "umax", "mini": "smin", "maxi": "smax", "wrxchgb": "swap", "cmpstb": "cmpswap", "cmpstoreb": "cmpswap"}

func (d *decoder) ldsAtomic(verb, rest string) (t transfer, address isa.Span) {
	var dst isa.Span
	if strings.Contains(rest, "rtn_") {
		dst, rest = d.destination(), strings.Replace(rest, "rtn_", "", 1)
	}
	name := verb
	if rest == "" || verb == "pk" || rest[0] == 'f' {
		name += "_" + rest
	} else if renamed, ok := ldsAtomicNames[verb+rest[:1]]; ok {
		name = renamed
	}
	if rest == "i64" {
		name += "_x2"
	}
	address = d.reads(d.next().Span)
	first := d.next().Span
	t = d.atomicTransfer(name, first)
	if name == "cmpswap" {
		t.compare, t.data, t.size = first, d.reads(d.next().Span), 4*uint32(first.Count)
		if verb == "cmpstore" {
			t.compare, t.data = t.data, t.compare
		}
	}
	t.dst = dst
	return t, address
}
