package helper

import (
	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// view is what the templates see.
type view struct {
	Helper
	Math logic.DataType
}

func (h Helper) view() view { return view{h, arithmetic(h.Compute)} }

// Start spells the address of batch b's first element in one of the matrices d, c and e, or in the bias.
func (v view) Start(field string) string {
	if v.PointerArrays {
		return "a." + field + "[b]"
	}
	return "a." + field + " + u64(b) * a." + field + "Stride"
}

// Pointer spells the type of an argument that has a part for each batch.
func (v view) Pointer(t logic.DataType) (string, error) {
	name, err := hip.TypeName(t)
	return "GLOBAL " + name + " *" + when(v.PointerArrays, "GLOBAL *"), err
}

// Along spells the values that a vector gives to the elements of D from row i down, in column j.
func (v view) Along(axis Axis, vector string) string {
	rows, column := "load<T, N>("+vector+" + i)", "V(load<T, 1>("+vector+" + j)[0])"
	switch axis {
	case AlongN:
		return column
	case AlongEither:
		return "a.factorDim ? " + column + " : " + rows
	}
	return rows
}
