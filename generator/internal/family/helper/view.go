package helper

import (
	"fmt"
	"slices"

	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/logic"
)

// view is what the templates see.
type view struct {
	*Kernel
	Math logic.DataType
}

// arithmetic is the type in which values of type t are worked on: 16-bit floats are widened.
func arithmetic(t logic.DataType) logic.DataType {
	if t == logic.Half || t == logic.BFloat16 {
		return logic.Float
	}
	return t
}

// Lanes is how many elements are converted at once. It is less than Width where Width need not divide M.
func (v view) Lanes() int {
	if v.Accumulator == logic.Double && v.Width == 4 {
		return 1
	}
	return v.Width
}

// Start spells the address of batch b's first element in one of the matrices d, c and e, or in the bias.
func (v view) Start(field string) string {
	if v.PointerArrays && !v.BatchMode && slices.Contains(v.Arguments, Argument(field+"Offset")) {
		return fmt.Sprintf("a.%s[b] + a.%[1]sOffset", field)
	}
	if v.PointerArrays {
		return "a." + field + "[b]"
	}
	strided := "a." + field + " + u64(b) * a." + field + "Stride"
	if v.BatchMode && (field == "c" || field == "d") {
		return fmt.Sprintf("(a.batchMode ? fromArray(a.%s, b, a.%[1]sOffset) : %s)", field, strided)
	}
	return strided
}

// TypeOf spells the type of an argument, ready for its name to follow.
func (v view) TypeOf(a Argument) (string, error) {
	const value, pointer = "%s ", "GLOBAL %s *"
	perBatch := pointer
	if v.PointerArrays {
		perBatch += "GLOBAL *"
	}
	form, t := value, v.Compute
	switch a {
	case "c", "d":
		if form, t = perBatch, v.Dest; a == "d" && v.ToWorkspace {
			form, t = pointer, v.Math
		}
	case "e":
		form, t = perBatch, v.EType
	case "bias":
		form, t = perBatch, v.BiasType
	case "workspace":
		form, t = pointer, v.Accumulator
	case "matrix":
		form, t = pointer, v.Math
	case "scaleA", "scaleB", "scaleC", "scaleD", "alphaVector":
		form = pointer
	case "p", "q":
		if t = v.ActivationType; t == logic.BFloat16 {
			t = logic.Float
		}
	case "alpha", "beta":
	case "cOffset", "dOffset":
		return "alignas(8) u64 ", nil
	case "activation":
		return v.Enum() + " ", nil
	default: // a size or a stride
		return "u32 ", nil
	}
	name, err := hip.TypeName(t)
	return fmt.Sprintf(form, name), err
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
