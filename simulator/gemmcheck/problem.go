package gemmcheck

// A Problem is the types and the layout of what a kernel multiplies, with the names that catalogs use.
type Problem struct {
	Input, Result, Compute string
	TransposeA, TransposeB bool
	HasBias, HasActivation bool
	HasAlphaVector         bool
	// IsPlain says that the inputs are multiplied as they are stored, and that there is one GEMM and no gradient.
	IsPlain bool
}

// Problem returns the kernel's, as its catalog gives it.
func (k *Kernel) Problem() Problem {
	t := &k.solutions[0].Type
	a, b := t.ComputeInput.Operands()
	return Problem{
		Input: string(t.ComputeInput), Result: string(t.D), Compute: string(t.Compute), TransposeA: t.TransA, TransposeB: t.TransB,
		HasBias: t.UseBias != 0, HasActivation: t.Activation != "" && t.Activation != "None", HasAlphaVector: t.UseAlphaVector != 0,
		IsPlain: t.A == a && t.B == b && !t.Grouped && !t.Gradient,
	}
}
