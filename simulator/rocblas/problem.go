package rocblas

import (
	"math"
	"slices"
	"strings"
)

// The values of rocblas_datatype.
const f16, f32, f64, c32, c64, i8, i32, bf16 = 150, 151, 152, 154, 155, 160, 162, 168

// dataTypes are those of the inputs, the outputs and the computation.
type dataTypes struct {
	name             string
	in, out, compute int64
}

var allTypes = []dataTypes{
	{"S", f32, f32, f32}, {"D", f64, f64, f64}, {"C", c32, c32, c32}, {"Z", c64, c64, c64}, {"H", f16, f16, f16},
	{"HHS", f16, f16, f32}, {"HSS", f16, f32, f32}, {"BBS", bf16, bf16, f32}, {"BSS", bf16, f32, f32}, {"I8II", i8, i32, i32},
}

// Types returns the names that Selection.Types takes.
func Types() (names []string) {
	for _, t := range allTypes {
		names = append(names, t.name)
	}
	return names
}

func (t dataTypes) isComplex() bool { return t.in == c32 || t.in == c64 }

// transposes lists what rocBLAS tells apart for A and B. To conjugate a real number does nothing.
func (t dataTypes) transposes() []string {
	if t.isComplex() {
		return []string{"NN", "NT", "NC", "TN", "TT", "TC", "CN", "CT", "CC"}
	}
	return []string{"NN", "NT", "TN", "TT"}
}

// A Problem is one of the 100 problem types for which rocBLAS asks a library.
type Problem struct {
	Types, Transposes string
	PointerArrays     bool
}

func (p Problem) String() string {
	if p.PointerArrays {
		return p.Types + " " + p.Transposes + " by pointers"
	}
	return p.Types + " " + p.Transposes
}

// Problems lists the problem types of the named data types, or of all if none is named.
func Problems(types []string) (problems []Problem) {
	for _, t := range allTypes {
		if len(types) == 0 || slices.Contains(types, t.name) {
			for _, transposes := range t.transposes() {
				problems = append(problems, Problem{t.name, transposes, false}, Problem{t.name, transposes, true})
			}
		}
	}
	return problems
}

// types returns false for a combination that rocBLAS only refuses.
func (r record) types() (dataTypes, bool) {
	return findTypes(r.number("a_type"), r.number("c_type"), r.number("compute_type"))
}

func findTypes(in, out, compute int64) (dataTypes, bool) {
	at := slices.IndexFunc(allTypes, func(t dataTypes) bool { return t.in == in && t.out == out && t.compute == compute })
	if at < 0 {
		return dataTypes{}, false
	}
	return allTypes[at], true
}

func isGEMM(function string) bool { return strings.HasPrefix(function, "gemm") }

// problem returns a GEMM's problem type. Of another function's, only the data types are known.
func (r record) problem() Problem {
	t, _ := r.types()
	function := r.text("function")
	if !isGEMM(function) {
		return Problem{Types: t.name}
	}
	transposes := strings.ToUpper(r.text("transA") + r.text("transB"))
	if !t.isComplex() {
		transposes = strings.ReplaceAll(transposes, "C", "T")
	}
	return Problem{t.name, transposes, strings.HasPrefix(function, "gemm_batched")}
}

// sizes returns those of the product that the call computes.
func (r record) sizes() (m, n, k, batch int64) {
	m, n, k, batch = r.number("M"), r.number("N"), r.number("K"), 1
	switch function := r.text("function"); {
	case strings.Contains(function, "batched"):
		batch = r.number("batch_count")
	case function == "syrk":
		m = n
	case !isGEMM(function) && r.text("side") == "L":
		k = m
	case !isGEMM(function):
		k = n
	}
	return m, n, k, batch
}

func (r record) work() int64 {
	m, n, k, batch := r.sizes()
	return m * n * k * batch
}

// extent bounds the elements that one of the matrices spans.
func (r record) extent() int64 {
	m, n, k, batch := r.sizes()
	leading := max(r.number("lda"), r.number("ldb"), r.number("ldc"), r.number("ldd"))
	return leading*max(m, n, k) + (batch-1)*max(r.number("stride_a"), r.number("stride_b"), r.number("stride_c"), r.number("stride_d"))
}

// stored returns the rows and columns of a GEMM's A or B in memory.
func (r record) stored(operand string) (rows, columns int64) {
	rows, columns = r.number("M"), r.number("K")
	if operand == "B" {
		rows, columns = columns, r.number("N")
	}
	if !strings.EqualFold(r.text("trans"+operand), "N") {
		return columns, rows
	}
	return rows, columns
}

// hasResult is false for empty and invalid sizes, which rocBLAS answers without a library.
func (r record) hasResult() bool {
	m, n, k, batch := r.sizes()
	if min(m, n, batch) <= 0 || k < 0 {
		return false
	}
	function := r.text("function")
	if !isGEMM(function) {
		return true
	}
	rowsA, _ := r.stored("A")
	rowsB, _ := r.stored("B")
	return r.number("lda") >= rowsA && r.number("ldb") >= rowsB && r.number("ldc") >= m &&
		(r.number("ldd") >= m || !strings.HasSuffix(function, "_ex"))
}

// isFullProduct is false where rocBLAS may use a kernel of its own, to scale C or to multiply by a vector.
func (r record) isFullProduct() bool {
	m, n, k, _ := r.sizes()
	return min(m, n, k) > 1 && math.Abs(r.real("alpha")) > 0 // The client sends NaN as zero.
}

// transposed returns a copy of a GEMM with other transposes, and with room for A and B in their new shapes.
func (r record) transposed(transposes string) record {
	r = r.clone()
	for at, operand := range []string{"A", "B"} {
		r.set("trans"+operand, int64(transposes[at]))
		leading, stride := "ld"+strings.ToLower(operand), "stride_"+strings.ToLower(operand)
		rows, columns := r.stored(operand)
		r.set(leading, max(r.number(leading), rows))
		if r.number(stride) != 0 {
			r.set(stride, max(r.number(stride), r.number(leading)*columns))
		}
	}
	return r
}
