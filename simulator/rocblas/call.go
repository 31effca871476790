package rocblas

import (
	"cmp"
	"slices"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/internal/remote"
)

// Values of rocblas_operation, rocblas_gemm_algo, rocblas_gemm_flags and rocblas_math_mode.
const (
	noTranspose, transpose, conjugateTranspose = 111, 112, 113
	standardAlgorithm, indexedAlgorithm        = 0, 1
	altHalf, onlyCheckIndex, altRounds         = 4, 8, 16
	defaultMath, xf32Math                      = 0, 1
)

var typeCodes = map[number.Type]int64{
	number.Half: f16, number.Float: f32, number.Double: f64, number.ComplexFloat: c32, number.ComplexDouble: c64,
	number.Int8: i8, number.Int32: i32, number.BFloat16: bf16,
}

func typesOf(t *hostcheck.ProblemType) (dataTypes, bool) {
	types, ok := findTypes(typeCodes[t.A], typeCodes[t.D], typeCodes[t.Compute])
	return types, ok && t.B == t.A && t.C == t.D
}

type workspace struct {
	addr uint64
	size int
}

// leastWorkspace is too little for any use. With none at all, rocBLAS would allocate its own.
const leastWorkspace = 1

// unlimited is for calls that launch nothing, so it need not exist.
var unlimited = workspace{addr: 1 << 44, size: 1 << 44}

// A call is a request in the terms of gemm_strided_batched_ex, or of gemm_batched_ex.
type call struct {
	*process
	function string
	// arguments end with the compute type.
	arguments []any
	flags     int
}

// An operand is one of a GEMM's matrices.
type operand struct {
	*hostcheck.Matrix
	typ number.Type
}

func operandsOf(t *hostcheck.ProblemType, g *hostcheck.GEMM) []operand {
	return []operand{{&g.A, t.A}, {&g.B, t.B}, {&g.C, t.C}, {&g.D, t.D}}
}

func operation(transposed, conjugated bool) int {
	switch {
	case conjugated:
		return conjugateTranspose
	case transposed:
		return transpose
	}
	return noTranspose
}

// describe sets the handle up for a request.
func (p *process) describe(r hostcheck.Request, w workspace) *call {
	t, g := &r.Type, &r.GEMMs[0]
	k, math := &call{process: p, function: "rocblas_gemm_strided_batched_ex"}, defaultMath
	if !t.StridedBatched {
		k.function = "rocblas_gemm_batched_ex"
	}
	if t.AltHalf {
		k.flags |= altHalf
	}
	if t.AltRounds {
		k.flags |= altRounds
	}
	if t.F32MathOp == number.XFloat32 {
		math = xf32Math
	}
	if r.NoWorkspace {
		w.size = leastWorkspace
	}
	p.Queue("rocblas_set_math_mode", p.handle, math)
	p.Queue("rocblas_set_workspace", p.handle, w.addr, w.size)

	scalar := func(x complex128) []any {
		part := t.Compute.Part().Format()
		value := p.Alloc(2 * part.Size)
		part.Put(value.Bytes, real(x))
		part.Put(value.Bytes[part.Size:], imag(x))
		return []any{value}
	}
	var matrices [4][]any
	for i, m := range operandsOf(t, g) {
		matrices[i] = []any{m.Addr, int(typeCodes[m.typ]), m.LD}
		if t.StridedBatched {
			matrices[i] = append(matrices[i], m.Stride)
		}
	}
	k.arguments = slices.Concat([]any{p.handle, operation(t.TransA, t.ConjugateA), operation(t.TransB, t.ConjugateB), g.M, g.N, g.K},
		scalar(g.ComplexAlpha()), matrices[0], matrices[1], scalar(g.ComplexBeta()), matrices[2], matrices[3], []any{g.Batch, int(typeCodes[t.Compute])})
	return k
}

func (k *call) gemm(algorithm, solution, flags int) (status int) {
	return k.Call(k.function, slices.Concat(k.arguments, []any{algorithm, solution, k.flags | flags})...)
}

// listSolutions fills a list of count numbers or, with a list of 0, sets count. A request that the host rejects has none.
func (k *call) listSolutions(list any, count remote.Buffer) {
	k.Call(k.function+"_get_solutions", slices.Concat(k.arguments, []any{indexedAlgorithm, k.flags, list, count})...)
}

// end frees the call's memory. It returns the process's error if there is one, and else the outcome.
func (k *call) end(outcome error) error {
	k.Release()
	return cmp.Or(k.Err(), outcome)
}
