package amdgpu

import "slices"

// Cache holds the cache-policy bits of a buffer access, numbered as logic files number them.
type Cache uint8

// The cache-policy bits. With both scope bits an access is coherent across the device.
const (
	ScopeLow Cache = 1 << iota
	ScopeHigh
	NonTemporal
	Coherent = ScopeLow | ScopeHigh
)

// The sizes of a lane's register, and of its widest access.
const (
	WordBytes      = 4
	MaxAccessBytes = 16
)

// The largest constant offsets that an instruction can hold.
const (
	MaxBufferOffset = 1<<12 - 1
	MaxLDSOffset    = 1<<16 - 1
)

// BufferAddress is the sum of its offsets, in bytes from the descriptor's base.
// Each word that the sum puts past the descriptor's limit reads as zero and is not written.
// Without a Descriptor, Lane is a pair that holds a whole address, and there is no limit.
type BufferAddress struct {
	Descriptor Operand // four scalar registers
	Lane       Operand // vector register; optional
	Wave       Operand // scalar register; optional, and only with Lane
	Offset     int
	Cache      Cache
}

func bufferOp(name string, traits trait, data ...parameter) *Op {
	address := []parameter{{roleAddress, vectors | optional, 1}, {roleDescriptor, scalars, 4}, {roleOffset, scalars | constants, 1}}
	return newOp("buffer_"+name, unitBuffer, traits, append(data, address...)...)
}

// bySize makes a variant of an op for each size in bytes, which gives the end of its name and the width that it left open.
func bySize(op *Op, endings map[int]string) map[int]*Op {
	ops := make(map[int]*Op, len(endings))
	for bytes, ending := range endings {
		sized := *op
		sized.name, sized.parameters = op.name+ending, slices.Clone(op.parameters)
		if i := slices.IndexFunc(op.parameters, func(p parameter) bool { return p.width == anyWidth }); i >= 0 {
			sized.parameters[i].width = max(1, bytes/WordBytes)
		}
		ops[bytes] = &sized
	}
	return ops
}

var (
	loaded, stored       = parameter{roleResult, vectors, anyWidth}, parameter{roleData, vectors, anyWidth}
	wordResult, wordData = parameter{roleResult, vectors, 1}, parameter{roleData, vectors, 1}
	storedSums           = parameter{roleData, vectors | accumulators, anyWidth}
	ldsAddress           = parameter{roleAddress, vectors, 1}
	scalarAccess         = []parameter{{roleResult, scalars, anyWidth}, {roleAddress, scalars, 2}, {roleOffset, scalars | constants, 1}}

	scalarLoads      = bySize(newOp("s_load_", unitScalarMemory, 0, scalarAccess...), map[int]string{4: "dword", 8: "dwordx2", 16: "dwordx4", 32: "dwordx8"})
	bufferLoads      = bySize(bufferOp("load_", 0, loaded), map[int]string{1: "ubyte", 2: "ushort", 4: "dword", 8: "dwordx2", 16: "dwordx4"})
	bufferStores     = bySize(bufferOp("store_", stores, storedSums), map[int]string{1: "byte", 2: "short", 4: "dword", 8: "dwordx2", 16: "dwordx4"})
	bufferHighStores = bySize(bufferOp("store_", stores, stored), map[int]string{1: "byte_d16_hi", 2: "short_d16_hi"})
	directLoads      = bySize(bufferOp("load_", writesLDS).with(" lds"), map[int]string{4: "dword", 16: "dwordx4"})
	ldsReads         = bySize(newOp("ds_read_", unitLDS, 0, loaded, ldsAddress), map[int]string{1: "u8", 2: "u16", 4: "b32", 8: "b64", 16: "b128"})
	ldsWrites        = bySize(newOp("ds_write_", unitLDS, stores, ldsAddress, stored), map[int]string{1: "b8", 2: "b16", 4: "b32", 8: "b64", 16: "b128"})
	ldsHighReads     = bySize(newOp("ds_read_", unitLDS, partialWrite, loaded, ldsAddress), map[int]string{1: "u8_d16_hi", 2: "u16_d16_hi"})
	ldsHighWrites    = bySize(newOp("ds_write_", unitLDS, stores, ldsAddress, stored), map[int]string{1: "b8_d16_hi", 2: "b16_d16_hi"})
	opReadTransposed = newOp("ds_read_b64_tr_b16", unitLDS, 0, parameter{roleResult, vectors, 2}, ldsAddress)
	opLanePermute    = newOp("ds_bpermute_b32", unitLDS, 0, wordResult, ldsAddress, wordData)
)

// Atomic operations. Those with a result put the old value in their data register.
var (
	AtomicCount    = bufferOp("atomic_inc", stores|atomic|accumulates, wordResult) // adds one, or returns to zero once the data value is reached
	AtomicExchange = bufferOp("atomic_swap", stores|atomic|accumulates, wordResult)
	AtomicMax      = bufferOp("atomic_umax", stores|atomic, wordData)
	AtomicAddF32   = bufferOp("atomic_add_f32", stores|atomic, wordData)
	AtomicAddF64   = bufferOp("atomic_add_f64", stores|atomic, parameter{roleData, vectors, 2})
	AtomicAdd      = bufferOp("atomic_add", stores|atomic, wordData)
)

// ScalarLoad fills 1, 2, 4 or 8 scalar registers from base plus offset, a register or a constant.
func (b *Builder) ScalarLoad(to, base, offset Operand) {
	b.Do(scalarLoads[WordBytes*to.Len()], to, base, offset)
}

// Load reads 1, 2, 4, 8 or 16 bytes a lane. Less than a word is extended with zeros.
func (b *Builder) Load(bytes int, to Operand, at BufferAddress) { b.buffer(bufferLoads[bytes], at, to) }

// LoadToLDS loads 4 or 16 bytes a lane straight into LDS, where the lanes' data follow each other from the address in M0.
// The address's constant offset must be 0.
func (b *Builder) LoadToLDS(bytes int, at BufferAddress) { b.buffer(directLoads[bytes], at) }

// AwaitEarlierLoadsToLDS waits for the loads to LDS that came before its previous use, and leaves later ones in flight.
func (b *Builder) AwaitEarlierLoadsToLDS() { b.add(instruction{op: opAwaitDirect}) }

// Store writes the first 1, 2, 4, 8 or 16 bytes of from, which may be accumulators.
func (b *Builder) Store(bytes int, from Operand, at BufferAddress) {
	b.buffer(bufferStores[bytes], at, from)
}

// StoreHigh writes 1 or 2 bytes from the upper half of a register.
func (b *Builder) StoreHigh(bytes int, from Operand, at BufferAddress) {
	b.buffer(bufferHighStores[bytes], at, from)
}

// Atomic applies an atomic operation that the whole device sees.
func (b *Builder) Atomic(op *Op, data Operand, at BufferAddress) {
	at.Cache = 0
	b.buffer(op, at, data)
}

func (b *Builder) buffer(op *Op, at BufferAddress, data ...Operand) {
	if !at.Descriptor.Valid() {
		b.global(op, at, data[0])
		return
	}
	if at.Wave.Valid() && !b.kernel.arch.Has(scalarOffsetChecked) {
		at.Lane, at.Wave = b.Value(VAdd, at.Wave, at.Lane), Operand{}
	}
	if !at.Wave.Valid() {
		at.Wave = b.kernel.arch.noScalarOffset
	}
	if excess := at.Offset &^ MaxBufferOffset; excess != 0 {
		if at.Lane.Valid() {
			at.Lane = b.Value(VAdd, Int(excess), at.Lane)
		} else {
			at.Lane = b.Value(VMov, Int(excess))
		}
	}
	in := newInstruction(op, slices.Concat(data, []Operand{at.Lane, at.Descriptor, at.Wave})...)
	in.number, in.cache = int32(at.Offset&MaxBufferOffset), at.Cache
	b.add(in)
}

// ReadLDS reads 1, 2, 4, 8 or 16 bytes a lane. Less than a word is extended with zeros.
func (b *Builder) ReadLDS(bytes int, to, address Operand, offset int) {
	b.lds(ldsReads[bytes], to, b.reachLDS(address, offset), offset)
}

// ReadLDSHigh reads 1 or 2 bytes into the upper half of a register. It needs HalfAccess.
func (b *Builder) ReadLDSHigh(bytes int, to, address Operand, offset int) {
	b.lds(ldsHighReads[bytes], to, b.reachLDS(address, offset), offset)
}

// The block of 16-bit elements that TransposedLength lanes transpose together.
const (
	TransposedLines  = 4
	TransposedLength = 16
)

// ReadLDSTransposed has the lanes of each block read its lines in order, 8 aligned bytes a lane, and gives
// the i-th of them the i-th element of every line. It needs TransposingRead, and every lane on.
func (b *Builder) ReadLDSTransposed(to, address Operand, offset int) {
	b.lds(opReadTransposed, to, b.reachLDS(address, offset), offset)
}

// WriteLDS writes the first 1, 2, 4, 8 or 16 bytes of from.
func (b *Builder) WriteLDS(bytes int, from, address Operand, offset int) {
	b.lds(ldsWrites[bytes], b.reachLDS(address, offset), from, offset)
}

// WriteLDSHigh writes 1 or 2 bytes from the upper half of a register.
func (b *Builder) WriteLDSHigh(bytes int, from, address Operand, offset int) {
	b.lds(ldsHighWrites[bytes], b.reachLDS(address, offset), from, offset)
}

func (b *Builder) lds(op *Op, first, second Operand, offset int) {
	in := newInstruction(op, first, second)
	in.number = int32(offset & MaxLDSOffset)
	b.add(in)
}

func (b *Builder) reachLDS(address Operand, offset int) Operand {
	if excess := offset &^ MaxLDSOffset; excess != 0 {
		return b.Value(VAdd, Int(excess), address)
	}
	return address
}

// FromLane gives each lane the value held by the lane whose number, times four, is in address.
func (b *Builder) FromLane(address, value Operand) Operand {
	return b.Value(opLanePermute, address, value)
}

// Descriptor makes a buffer descriptor for the bytes from base, a register pair, up to limit.
func (b *Builder) Descriptor(base, limit Operand) Operand {
	d := b.Scalars(4)
	b.Do(SMov64, DescriptorBase(d), base)
	b.Do(SMov, DescriptorLimit(d), limit)
	b.Do(SMov, d.At(3), Int(b.kernel.arch.bufferFormat))
	return d
}

// DescriptorBase is the address in a descriptor.
func DescriptorBase(d Operand) Operand { return d.Slice(0, 2) }

// DescriptorLimit is the length in bytes in a descriptor.
func DescriptorLimit(d Operand) Operand { return d.At(2) }
