package manifest

import (
	"fmt"

	"rules_rocm/launch"
)

type predicates []launch.Predicate

func (all *predicates) add(holds, reason string, args ...any) {
	*all = append(*all, launch.Predicate{Holds: launch.Expression(fmt.Sprintf(holds, args...)), Reason: fmt.Sprintf(reason, args...)})
}

// predicates lists what the solution asserts, and then what its kernels need.
func (q *sequence) predicates() []launch.Predicate {
	p, s := q.entry.Problem, q.entry.Solution
	var all predicates
	for i, multiple := range []int{s.AssertFree0ElementMultiple, s.AssertFree1ElementMultiple, s.AssertSummationElementMultiple} {
		if multiple > 1 {
			all.add("%s %% %d == 0", "%s must be a multiple of %d", "mnk"[i:i+1], multiple)
		}
	}
	if s.AssertAIGreaterThanEqual > 0 {
		all.add(q.intensity(">="), "the GEMM must do at least %g operations per byte", s.AssertAIGreaterThanEqual)
	}
	if s.AssertAILessThanEqual > 0 {
		all.add(q.intensity("<="), "the GEMM must do at most %g operations per byte", s.AssertAILessThanEqual)
	}
	if !p.UseBeta {
		all.add(q.betaIsZero(), "beta must be 0")
	}
	for i, least := range q.entry.LeastFreeSize {
		if least > 1 {
			all.add("%[1]s == 0 || %[1]s >= %[2]d", "%s must be 0 or at least %d", "mn"[i:i+1], least)
		}
	}
	all.add("lda >= %s", "lda must be at least %s", map[bool]string{false: "m", true: "k"}[p.TransposeA])
	all.add("ldb >= %s", "ldb must be at least %s", map[bool]string{false: "k", true: "n"}[p.TransposeB])
	all.add(q.betaIsZero()+" || ldc >= m", "ldc must be at least m")
	all.add("ldd >= m", "ldd must be at least m")
	if q.call.StreamK {
		all.add("%s >= 1", "%s must be at least 1", q.call.Grid)
	}
	return append(all, q.call.Predicates()...)
}

func (q *sequence) betaIsZero() string {
	if q.call.BetaImag != "" {
		return "beta == 0 && betaImag == 0"
	}
	return "beta == 0"
}

// intensity is the format of a comparison of operations per byte with a bound. A non-zero beta adds to both.
func (q *sequence) intensity(comparison string) string {
	p := q.entry.Problem
	return fmt.Sprintf("2.0 * m * n * (k + choose(%s, 0, 1)) %s %%g * (%d.0 * m * k + %d.0 * n * k + %d.0 * m * n * choose(%[1]s, 1, 2))",
		q.betaIsZero(), comparison, p.DataTypeA.Bytes(), p.DataTypeB.Bytes(), p.DestDataType.Bytes())
}
