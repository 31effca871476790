// Package tiling emits the start of a tiled kernel: it reads the launch's arguments, and finds the workgroup's tile.
package tiling

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// Arguments reads a launch's header, and the record of this workgroup's GEMM.
type Arguments struct {
	ABI     *abi.Layout
	BuiltIn abi.Settings // in place of a header

	b       *amdgpu.Builder
	strided bool // the matrices of a batch lie at a stride; otherwise a pointer argument points at their pointers
	record  abi.Record
	base    value // with start, where the record is
	start   int
	isUser  value // in a grouped kernel: whether the record is one that the caller filled
}

// NewArguments reads a record that follows the header.
func NewArguments(b *amdgpu.Builder, layout *abi.Layout, record abi.Record, strided bool) *Arguments {
	return &Arguments{ABI: layout, b: b, strided: strided, record: record, base: b.Entry.Arguments, start: layout.Header.Bytes}
}

// Header reads the words that start the launch.
func (a *Arguments) Header() value {
	if a.ABI.Header.Bytes > 0 {
		return a.launchWords(0, a.ABI.Header.Bytes/amdgpu.WordBytes)
	}
	header := a.b.Scalars(3)
	for i, word := range []int{0, a.BuiltIn.Tuning, a.BuiltIn.Order} {
		a.b.Copy(header.At(i), number(word))
	}
	return header
}

// StreamGrid is the number of a Stream-K launch's workgroups.
func (a *Arguments) StreamGrid(header value) value {
	if a.ABI.Header.Bytes > 0 {
		return header.At(3)
	}
	return a.Load(abi.ArgStreamGrid)
}

// SizeWords counts M, N, the number of batches and K.
const SizeWords = 4

// Sizes reads the sizes of a launch that is not grouped.
func (a *Arguments) Sizes() value {
	return a.launchWords(a.start+a.record.Fields[abi.ArgSizes].Offset, SizeWords)
}

// launchWords is Words, unless they are preloaded. So its result must not be changed.
func (a *Arguments) launchWords(offset, count int) value {
	if first := offset / amdgpu.WordBytes; first+count <= a.b.Entry.Preloaded.Len() {
		return a.b.Entry.Preloaded.Slice(first, count)
	}
	return a.Words(offset, count)
}

// Words loads words of the launch's own arguments into new registers.
func (a *Arguments) Words(offset, count int) value {
	to := a.b.Scalars(count)
	a.b.ScalarLoad(to, a.b.Entry.Arguments, number(offset))
	return to
}

// Has reports whether the record has a field.
func (a *Arguments) Has(name abi.Argument) bool { return a.record.Fields[name].Bytes > 0 }

// Load loads one field of the GEMM's record into new registers.
func (a *Arguments) Load(name abi.Argument) value {
	field, userField := a.record.Fields[name], a.ABI.Group.User.Fields[name]
	to, offset := a.b.Scalars(field.Bytes/amdgpu.WordBytes), number(a.start+field.Offset)
	switch {
	case !a.isUser.Valid():
	case userField.Bytes == 0:
		a.b.Copy(to, number(0))
		a.b.If(amdgpu.SEqual, a.isUser, number(0), func() { a.b.ScalarLoad(to, a.base, offset) })
		return to
	case userField.Offset != field.Offset:
		offset = a.b.Choose(amdgpu.SEqual, a.isUser, number(0), offset, number(userField.Offset))
	}
	a.b.ScalarLoad(to, a.base, offset)
	if a.record.HalfScalars && (name == abi.ArgAlpha || name == abi.ArgBeta) {
		return a.b.Value(amdgpu.VFirstLane, a.b.Value(amdgpu.VF32FromF16[0], to))
	}
	return to
}

// LoadBoth is Load for two fields of one size. It takes one instruction if they lie side by side.
func (a *Arguments) LoadBoth(first, second abi.Argument) (x, y value) {
	field, next := a.record.Fields[first], a.record.Fields[second]
	if a.isUser.Valid() || a.record.HalfScalars || next.Offset != field.Offset+field.Bytes {
		return a.Load(first), a.Load(second)
	}
	words := field.Bytes / amdgpu.WordBytes
	both := a.b.Scalars(2 * words)
	a.b.ScalarLoad(both, a.base, number(a.start+field.Offset))
	return both.Slice(0, words), both.Slice(words, words)
}

// headerField extracts a field from a word of the header.
func (a *Arguments) headerField(word value, field abi.Bits) value {
	if field.First+field.Width == 8*amdgpu.WordBytes {
		return a.b.Value(amdgpu.SShiftR, word, number(field.First))
	}
	return a.b.Field(word, field.First, field.Width)
}

// Matrix is the loaded, but not yet awaited, pointer and strides of a matrix.
type Matrix struct {
	Pointer, Strides value
	Name             abi.Argument // of the pointer, if the record has it
}

// Matrix loads a matrix's two fields.
func (a *Arguments) Matrix(pointer, strides abi.Argument) Matrix {
	return Matrix{a.Load(pointer), a.Load(strides), pointer}
}

var offsets = map[abi.Argument]abi.Argument{
	abi.ArgA: abi.ArgOffsetA, abi.ArgB: abi.ArgOffsetB, abi.ArgC: abi.ArgOffsetC, abi.ArgD: abi.ArgOffsetD, abi.ArgFinalD: abi.ArgOffsetD,
}

// Element gives the address of an element in one matrix of the batch. offset counts from the matrix's first, in a scalar pair that becomes the result.
func (a *Arguments) Element(m Matrix, batch, offset value, elementBytes int) value {
	byStride := func() { a.b.Add64(offset, a.b.Product(batch, m.Strides.At(1))) }
	shift, isShifted := offsets[m.Name]
	isShifted = isShifted && a.Has(shift)
	fromArray := func() {
		a.b.IfGiven(m.Pointer, func() {
			a.follow(m.Pointer, batch)
			if isShifted && a.ABI.OffsetsInElements {
				a.b.Add64(offset, a.Load(shift))
			} else if isShifted {
				a.b.Add64(m.Pointer, a.Load(shift))
			}
		})
	}
	switch {
	case !a.strided:
		fromArray()
	case isShifted: // the launch says whether the pointer is an array
		kind := a.headerField(a.launchWords(0, 1), a.ABI.Header.ArgumentKind)
		a.b.IfElse(amdgpu.SEqual, kind, number(a.ABI.ArraysKind), fromArray, byStride)
	default:
		byStride()
	}
	a.b.ToBytes(offset, elementBytes)
	a.b.Add64(offset, m.Pointer)
	return offset
}

// SelectBatch moves a pointer argument to one matrix of the batch.
func (a *Arguments) SelectBatch(pointer, batch, stride value, elementBytes int) {
	if a.strided {
		a.b.Advance(pointer, a.b.Product(batch, stride), elementBytes)
		return
	}
	a.b.IfGiven(pointer, func() { a.follow(pointer, batch) })
}

// follow replaces the address of an array of pointers by one of them.
func (a *Arguments) follow(array, index value) {
	const pointerBytes = 8
	a.b.ScalarLoad(array, a.b.Value(amdgpu.SMov64, array), a.b.Scale(index, pointerBytes))
}
