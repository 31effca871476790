// Package shapes reads the GEMM calls of a program from logs and tables.
package shapes

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// Call is one GEMM as a program asks for it.
type Call struct {
	Size logic.Size // of the first GEMM, in a group
	Type
	Options
}

// Type is what a solution must match exactly.
type Type struct {
	A, B, D, Compute logic.DataType
	Input            logic.DataType // what the multiplier takes
	XFloat32         bool

	TransposeA, TransposeB bool
	ConjugateA, ConjugateB bool
	SwizzleA, SwizzleB     bool
	Grouped, Pointers      bool

	UseE, Gradient, Amax bool
	E                    logic.DataType // only with UseE
	BiasSource           string         // whose gradient the bias receives, if it is A's or B's
}

// Options are what a solution may offer without the call using it.
type Options struct {
	Bias        bool
	BiasType    logic.DataType // only with Bias
	Activation  abi.Activation // empty for none
	ScaleAB     string         // as in logic.ProblemType
	ScaleCD     bool
	AlphaVector bool
}

// Shape is a distinct call, with the place where it first stands.
type Shape struct {
	Call
	Count int
	File  string
	Line  int
}

// Place is the shape's file and line.
func (s *Shape) Place() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// On gives the call with the 8-bit floats of an architecture. Logs spell both encodings alike.
func (c Call) On(arch *amdgpu.Arch) Call {
	for _, t := range []*logic.DataType{&c.A, &c.B, &c.D, &c.Input, &c.E, &c.BiasType} {
		if !arch.Converts(t.Format()) && arch.Converts(t.OtherFloat8().Format()) {
			*t = t.OtherFloat8()
		}
	}
	return c
}

// TypeOf is the type of the calls that a problem type may serve.
func TypeOf(p *logic.ProblemType) Type {
	t := Type{
		A: p.DataTypeA, B: p.DataTypeB, D: p.DestDataType, Compute: p.ComputeDataType, Input: p.DataType, XFloat32: p.F32XdlMathOp == logic.XFloat32,
		TransposeA: p.TransposeA, TransposeB: p.TransposeB, ConjugateA: p.ComplexConjugateA, ConjugateB: p.ComplexConjugateB,
		SwizzleA: p.SwizzleTensorA, SwizzleB: p.SwizzleTensorB, Grouped: p.GroupedGemm, Pointers: !p.StridedBatched,
		UseE: p.UseE, Gradient: p.Gradient, Amax: p.OutputAmaxD,
	}
	if p.UseE {
		t.E = p.DataTypeE
	}
	if p.UseBias != 0 && p.BiasSrc != "D" {
		t.BiasSource = p.BiasSrc
	}
	return t
}

// String describes the call, such as "4096x16x1x4096 TN bf16, f32 bias".
func (c Call) String() string {
	return c.Size.Text() + " " + c.Type.String() + marks([]mark{
		{c.Bias && c.BiasSource == "", typeName(c.BiasType) + " bias"}, {c.Activation != "", strings.ToLower(string(c.Activation))},
		{c.ScaleAB == logic.ScaleScalar, "scales"}, {c.ScaleAB == logic.ScaleVector, "row scales"}, {c.ScaleCD, "C and D scales"}, {c.AlphaVector, "alpha vector"},
	})
}

// String gives the transposes, the types and any rarer property.
func (t Type) String() string {
	transpose := func(is, conjugates bool) string {
		return map[[2]bool]string{{false, false}: "N", {true, false}: "T", {true, true}: "C", {false, true}: "R"}[[2]bool{is, conjugates}]
	}
	types := typeName(t.A)
	if t.B != t.A || t.D != t.A {
		types += "*" + typeName(t.B) + "=" + typeName(t.D)
	}
	return transpose(t.TransposeA, t.ConjugateA) + transpose(t.TransposeB, t.ConjugateB) + " " + types + marks([]mark{
		{t.Input != usualInput(t.A, t.B), "as " + typeName(t.Input)}, {t.XFloat32, "as xf32"}, {t.Compute != usualCompute(t.A), "in " + typeName(t.Compute)},
		{t.SwizzleA, "swizzled A"}, {t.SwizzleB, "swizzled B"}, {t.Grouped, "grouped"}, {t.Pointers, "by pointers"},
		{t.UseE, typeName(t.E) + " E"}, {t.Gradient, strings.TrimSpace("gradient " + t.BiasSource)}, {t.Amax, "amax"},
	})
}

type mark struct {
	applies bool
	text    string
}

func marks(all []mark) (text string) {
	for _, m := range all {
		if m.applies {
			text += ", " + m.text
		}
	}
	return text
}

func typeName(t logic.DataType) string {
	if a, b := t.Split(); a != b {
		return typeName(a) + "*" + typeName(b)
	}
	return t.Format().String()
}

// usualInput is what hosts multiply in unless they are told: the narrower of the stored types.
func usualInput(a, b logic.DataType) logic.DataType {
	if pair, ok := logic.Join(a, b); ok {
		return pair
	}
	if b.Bytes() < a.Bytes() {
		return b
	}
	return a
}

func usualCompute(input logic.DataType) logic.DataType {
	switch {
	case input.IsInteger():
		return logic.Int32
	case input.Bytes() < 4:
		return logic.Float
	}
	return input
}
