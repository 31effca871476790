// Package lds is a workgroup's local data share: its bytes, which of them have been written,
// races between waves, and bank conflicts.
package lds

import (
	"encoding/binary"
	"math/bits"
)

// A bitmap has one bit for each byte of LDS. Its methods take runs of up to 16 bytes.
type bitmap []byte

func (b bitmap) reset(bytes int) bitmap { return append(b[:0], make([]byte, bytes/8+4)...) }

// from returns at least 16 bits, the first of them addr's.
func (b bitmap) from(addr uint32) uint32 {
	at := int(addr / 8)
	return binary.LittleEndian.Uint32(b[at:at+4]) >> (addr % 8)
}

func (b bitmap) get(addr, size uint32) uint32 { return b.from(addr) & (1<<(size%32) - 1) }

func (b bitmap) put(addr, size, bits uint32) {
	at := int(addr / 8)
	word := b[at : at+4]
	binary.LittleEndian.PutUint32(word, binary.LittleEndian.Uint32(word)&^((1<<(size%32)-1)<<(addr%8))|bits<<(addr%8))
}

// Memory is bytes that know whether they hold a defined value.
type Memory struct {
	Data    []byte
	defined bitmap
}

// Reset gives the memory size bytes of garbage, none defined.
func (m *Memory) Reset(size int) {
	m.Data = append(m.Data[:0], make([]byte, size)...)
	for filled := copy(m.Data, "\xff"); filled < size; {
		filled += copy(m.Data[filled:], m.Data[:filled])
	}
	m.defined = m.defined.reset(size)
}

// Holds reports whether the bytes are inside the memory.
func (m *Memory) Holds(addr, size uint32) bool {
	return uint64(addr)+uint64(size) <= uint64(len(m.Data))
}

// Undefined returns one bit for each undefined byte among size bytes, at most 16.
func (m *Memory) Undefined(addr, size uint32) uint32 {
	return m.defined.get(addr, size) ^ (1<<size - 1)
}

// UndefinedLanes returns those of the lanes that have an undefined byte among the size at their address.
func (m *Memory) UndefinedLanes(lanes uint64, addr *[64]uint32, size uint32) (undefined uint64) {
	defined, all := m.defined, uint32(1)<<size-1
	for ; lanes != 0; lanes &= lanes - 1 {
		if defined.from(addr[bits.TrailingZeros64(lanes)&63])&all != all {
			undefined |= lanes & -lanes
		}
	}
	return undefined
}

// SetUndefined is the inverse of Undefined.
func (m *Memory) SetUndefined(addr, size, bits uint32) { m.defined.put(addr, size, bits^(1<<size-1)) }
