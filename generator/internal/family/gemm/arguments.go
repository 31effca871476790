package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// arguments says where the record of this workgroup's GEMM is.
type arguments struct {
	record abi.Record
	base   value
	start  int
	isUser value // in a grouped kernel: whether the record is one that the caller filled
}

// launchWords reads from the launch's own arguments. The result must not be changed.
func (e *emitter) launchWords(offset, count int) value {
	if first := offset / wordBytes; first+count <= e.entry.Preloaded.Len() {
		return e.entry.Preloaded.Slice(first, count)
	}
	to := e.Scalars(count)
	e.ScalarLoad(to, e.entry.Arguments, number(offset))
	return to
}

func (e *emitter) hasArgument(a abi.Argument) bool { return e.args.record.Fields[a].Bytes > 0 }

// argument loads one field of the GEMM's record into new registers.
func (e *emitter) argument(a abi.Argument) value {
	field, userField := e.args.record.Fields[a], e.ABI.Group.User.Fields[a]
	to, offset := e.Scalars(field.Bytes/wordBytes), number(e.args.start+field.Offset)
	switch {
	case !e.args.isUser.Valid():
	case userField.Bytes == 0:
		e.Copy(to, number(0))
		e.If(amdgpu.SEqual, e.args.isUser, number(0), func() { e.ScalarLoad(to, e.args.base, offset) })
		return to
	case userField.Offset != field.Offset:
		offset = e.Choose(amdgpu.SEqual, e.args.isUser, number(0), offset, number(userField.Offset))
	}
	e.ScalarLoad(to, e.args.base, offset)
	return to
}

// headerField extracts a field from a word of the header.
func (e *emitter) headerField(word value, field abi.Bits) value {
	if field.First+field.Width == 8*wordBytes {
		return e.Value(amdgpu.SShiftR, word, number(field.First))
	}
	return e.Field(word, field.First, field.Width)
}

// ifGiven runs then if a pointer is not null.
func (e *emitter) ifGiven(pointer value, then func()) {
	e.If(amdgpu.SNotEqual64, pointer, number(0), then)
}

// selectBatch moves a pointer argument to one matrix of the batch.
func (e *emitter) selectBatch(pointer, batch, stride value, elementBytes int) {
	const pointerBytes = 8
	if e.problem.StridedBatched {
		e.Advance(pointer, e.Product(batch, stride), elementBytes)
		return
	}
	e.ifGiven(pointer, func() {
		e.ScalarLoad(pointer, e.Value(amdgpu.SMov64, pointer), e.Scale(batch, pointerBytes))
	})
}
