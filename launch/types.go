package launch

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"

	"rules_rocm/internal/expr"
)

// Type is the type of a parameter or of a kernel argument.
type Type string

// The types. An address in device memory is a Pointer, or a ConstPointer if it is only read through.
const (
	Pointer      Type = "pointer"
	ConstPointer Type = "constPointer"
	I32          Type = "i32"
	U32          Type = "u32"
	I64          Type = "i64"
	F32          Type = "f32"
	F64          Type = "f64"
)

var types = map[Type]struct {
	size            int
	kind            expr.Kind
	least, greatest int64
}{
	Pointer:      {8, expr.Integer, 0, math.MaxInt64},
	ConstPointer: {8, expr.Integer, 0, math.MaxInt64},
	I32:          {4, expr.Integer, math.MinInt32, math.MaxInt32},
	U32:          {4, expr.Integer, 0, math.MaxUint32},
	I64:          {8, expr.Integer, math.MinInt64, math.MaxInt64},
	F32:          {4, expr.Real, 0, 0},
	F64:          {8, expr.Real, 0, 0},
}

// Size is the number of bytes that a value takes in the argument buffer, or 0 if t is no type.
func (t Type) Size() int { return types[t].size }

func (t Type) holds(n int64) bool { return n >= types[t].least && n <= types[t].greatest }

// put writes a value at the start of buffer.
func (t Type) put(buffer []byte, value expr.Value) error {
	bits := uint64(value.Integer)
	switch {
	case t == F32:
		bits = uint64(math.Float32bits(float32(value.Real)))
	case t == F64:
		bits = math.Float64bits(value.Real)
	case !t.holds(value.Integer):
		return fmt.Errorf("%d does not fit in %s", value.Integer, t)
	}
	copy(buffer[:t.Size()], binary.LittleEndian.AppendUint64(nil, bits))
	return nil
}

// Args holds the values of parameters by name. Pointers and integers may be of any Go integer type,
// and F32 and F64 of any integer or floating-point type. Values that are not needed are ignored.
type Args map[string]any

func (args Args) value(p Parameter) (expr.Value, error) {
	given, ok := args[p.Name]
	if !ok {
		return expr.Value{}, fmt.Errorf("parameter %s is missing", p.Name)
	}
	v := reflect.ValueOf(given)
	switch {
	case p.Type == F32 && (v.CanFloat() || v.CanInt() || v.CanUint()):
		return expr.Value{Real: v.Convert(reflect.TypeFor[float32]()).Float()}, nil
	case p.Type == F64 && (v.CanFloat() || v.CanInt() || v.CanUint()):
		return expr.Value{Real: v.Convert(reflect.TypeFor[float64]()).Float()}, nil
	case v.CanInt() && p.Type.holds(v.Int()):
		return expr.Value{Integer: v.Int()}, nil
	case v.CanUint() && v.Uint() <= math.MaxInt64 && p.Type.holds(int64(v.Uint())):
		return expr.Value{Integer: int64(v.Uint())}, nil
	}
	return expr.Value{}, fmt.Errorf("parameter %s has type %s, which cannot hold %v (%T)", p.Name, p.Type, given, given)
}
