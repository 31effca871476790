package amdgpu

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
type BufferAddress struct {
	Descriptor Operand // four scalar registers
	Lane       Operand // vector register; optional
	Wave       Operand // scalar register; optional, and only with Lane
	Offset     int
	Cache      Cache
}

// memoryOp makes the instruction of some name that moves a number of registers.
type memoryOp func(name string, words int) *Op

func bufferOp(name string, traits trait, data ...parameter) *Op {
	address := []parameter{{roleAddress, vectors | optional, 1}, {roleDescriptor, scalars, 4}, {roleOffset, scalars | constants, 1}}
	return newOp("buffer_"+name, unitBuffer, traits, append(data, address...)...)
}

func bufferLoad(name string, words int) *Op {
	return bufferOp(name, 0, parameter{roleResult, vectors, words})
}
func bufferStore(name string, words int) *Op {
	return bufferOp(name, stores, parameter{roleData, vectors, words})
}
func directLoad(name string, _ int) *Op { return bufferOp(name, writesLDS).with(" lds") }

func scalarLoad(name string, words int) *Op {
	return newOp(name, unitScalarMemory, 0, parameter{roleResult, scalars, words}, parameter{roleAddress, scalars, 2}, parameter{roleOffset, scalars | constants, 1})
}

var ldsAddress = parameter{roleAddress, vectors, 1}

func ldsRead(name string, words int) *Op {
	return newOp(name, unitLDS, 0, parameter{roleResult, vectors, words}, ldsAddress)
}
func ldsWrite(name string, words int) *Op {
	return newOp(name, unitLDS, stores, ldsAddress, parameter{roleData, vectors, words})
}

func opsBySize(makeOp memoryOp, prefix string, suffixes map[int]string) map[int]*Op {
	ops := make(map[int]*Op, len(suffixes))
	for bytes, suffix := range suffixes {
		ops[bytes] = makeOp(prefix+suffix, max(1, bytes/WordBytes))
	}
	return ops
}

var (
	scalarLoads      = opsBySize(scalarLoad, "s_load_", map[int]string{4: "dword", 8: "dwordx2", 16: "dwordx4", 32: "dwordx8"})
	bufferLoads      = opsBySize(bufferLoad, "load_", map[int]string{1: "ubyte", 2: "ushort", 4: "dword", 8: "dwordx2", 16: "dwordx4"})
	bufferStores     = opsBySize(bufferStore, "store_", map[int]string{1: "byte", 2: "short", 4: "dword", 8: "dwordx2", 16: "dwordx4"})
	bufferHighStores = opsBySize(bufferStore, "store_", map[int]string{1: "byte_d16_hi", 2: "short_d16_hi"})
	ldsReads         = opsBySize(ldsRead, "ds_read_", map[int]string{1: "u8", 2: "u16", 4: "b32", 8: "b64", 16: "b128"})
	ldsWrites        = opsBySize(ldsWrite, "ds_write_", map[int]string{1: "b8", 2: "b16", 4: "b32", 8: "b64", 16: "b128"})
	directLoads      = opsBySize(directLoad, "load_", map[int]string{4: "dword", 16: "dwordx4"})
	opLanePermute    = newOp("ds_bpermute_b32", unitLDS, 0, parameter{roleResult, vectors, 1}, ldsAddress, parameter{roleData, vectors, 1})
)

func atomicOp(name string) *Op {
	return bufferOp("atomic_"+name, stores|accumulates, parameter{roleResult, vectors, 1})
}

// Atomic operations. Those with a result put the old value in their data register.
var (
	AtomicCount    = atomicOp("inc") // adds one, or returns to zero once the data value is reached
	AtomicExchange = atomicOp("swap")
	AtomicMax      = bufferStore("atomic_umax", 1)
	AtomicAddF32   = bufferStore("atomic_add_f32", 1)
	AtomicAddF64   = bufferStore("atomic_add_f64", 2)
	AtomicAdd      = bufferStore("atomic_add", 1)
)

// ScalarLoad fills 1, 2, 4 or 8 scalar registers from base plus offset, a register or a constant.
func (b *Builder) ScalarLoad(to, base, offset Operand) {
	b.add(newInstruction(scalarLoads[4*to.Len()], to, base, offset))
}

// Load reads 1, 2, 4, 8 or 16 bytes a lane. Less than a word is extended with zeros.
func (b *Builder) Load(bytes int, to Operand, at BufferAddress) { b.buffer(bufferLoads[bytes], to, at) }

// LoadToLDS loads 4 or 16 bytes a lane straight into LDS, where the lanes' data follow each other from the address in M0.
// The address's constant offset must be 0.
func (b *Builder) LoadToLDS(bytes int, at BufferAddress) { b.buffer(directLoads[bytes], Operand{}, at) }

// AwaitEarlierLoadsToLDS waits for the loads to LDS that came before its previous use, and leaves later ones in flight.
func (b *Builder) AwaitEarlierLoadsToLDS() { b.add(instruction{op: opAwaitDirect}) }

// Store writes the first 1, 2, 4, 8 or 16 bytes of from.
func (b *Builder) Store(bytes int, from Operand, at BufferAddress) {
	b.buffer(bufferStores[bytes], from, at)
}

// StoreHigh writes 1 or 2 bytes from the upper half of a register.
func (b *Builder) StoreHigh(bytes int, from Operand, at BufferAddress) {
	b.buffer(bufferHighStores[bytes], from, at)
}

// Atomic applies an atomic operation that the whole device sees.
func (b *Builder) Atomic(op *Op, data Operand, at BufferAddress) {
	at.Cache = 0
	if op.hasResult() {
		at.Cache = ScopeLow // on an atomic, this bit asks for the old value
	}
	b.buffer(op, data, at)
}

func (b *Builder) buffer(op *Op, data Operand, at BufferAddress) {
	if at.Wave.Valid() && !b.kernel.arch.Has(scalarOffsetChecked) {
		at.Lane, at.Wave = b.Value(VAdd, at.Wave, at.Lane), Operand{}
	}
	if !at.Wave.Valid() {
		at.Wave = Int(0)
	}
	if excess := at.Offset &^ MaxBufferOffset; excess != 0 {
		if at.Lane.Valid() {
			at.Lane = b.Value(VAdd, Int(excess), at.Lane)
		} else {
			at.Lane = b.Value(VMov, Int(excess))
		}
	}
	in := newInstruction(op, data, at.Lane, at.Descriptor, at.Wave)
	if op.has(writesLDS) {
		in = newInstruction(op, at.Lane, at.Descriptor, at.Wave)
	}
	in.number, in.cache = int32(at.Offset&MaxBufferOffset), at.Cache
	b.add(in)
}

// ReadLDS reads 1, 2, 4, 8 or 16 bytes a lane. Less than a word is extended with zeros.
func (b *Builder) ReadLDS(bytes int, to, address Operand, offset int) {
	in := newInstruction(ldsReads[bytes], to, b.reachLDS(address, offset))
	in.number = int32(offset & MaxLDSOffset)
	b.add(in)
}

// WriteLDS writes the first 1, 2, 4, 8 or 16 bytes of from.
func (b *Builder) WriteLDS(bytes int, from, address Operand, offset int) {
	in := newInstruction(ldsWrites[bytes], b.reachLDS(address, offset), from)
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
	to := b.Vectors(1)
	b.add(newInstruction(opLanePermute, to, address, value))
	return to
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
