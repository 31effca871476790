package amdgpu

import (
	"slices"
	"strings"
)

// maxGlobalOffset is the largest constant offset that a global access can hold on every target.
const maxGlobalOffset = 1<<11 - 1

// vMad64 multiplies two words and adds a pair. Its second result is the carry.
var vMad64 = newOp("v_mad_u64_u32", unitVector, 0,
	parameter{roleResult, vectors, 2}, parameter{roleResult, scalars, laneMask},
	parameter{roleSource, vectors | scalars | constants, 1}, parameter{roleSource, vectors | scalars | constants, 1}, parameter{roleSource, vectors | scalars, 2})

// LaneAddress gives base + x times y for each lane, in 64 bits. It overwrites VCC.
func (b *Builder) LaneAddress(base, x, y Operand) Operand {
	address := b.Vectors(2)
	b.Do(vMad64, address, VCC, x, y, base)
	return address
}

// globalTwins gives, for each plain buffer load and store, the instruction that takes a whole address for each lane.
var globalTwins = func() map[*Op]*Op {
	twins, address := map[*Op]*Op{}, parameter{roleAddress, vectors, 2}
	for _, sizes := range []map[int]*Op{bufferLoads, bufferStores, bufferHighStores} {
		for _, op := range sizes {
			parameters := []parameter{op.parameters[0], address}
			if op.has(stores) {
				slices.Reverse(parameters)
			}
			// The last operand would be a scalar base.
			twins[op] = newOp(strings.Replace(op.name, "buffer", "global", 1), unitBuffer, op.traits, append(parameters, parameter{roleOffset, optional, 2})...)
		}
	}
	return twins
}()

func (b *Builder) global(op *Op, at BufferAddress, data Operand) {
	if at.Offset > maxGlobalOffset {
		at.Lane, at.Offset = b.LaneAddress(at.Lane, Int(at.Offset), Int(1)), 0
	}
	in := newInstruction(globalTwins[op], data, at.Lane, Operand{})
	if op.has(stores) {
		in = newInstruction(globalTwins[op], at.Lane, data, Operand{})
	}
	in.number, in.cache = int32(at.Offset), at.Cache
	b.add(in)
}
