package classic

import (
	"fmt"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/launch"
)

type predicates []launch.Predicate

func (all *predicates) add(holds, reason string, args ...any) {
	*all = append(*all, launch.Predicate{Holds: launch.Expression(fmt.Sprintf(holds, args...)), Reason: fmt.Sprintf(reason, args...)})
}

// predicates lists what the solution asserts, and then what its kernels need.
func (b *builder) predicates() []launch.Predicate {
	p, s := b.p, b.s
	var all predicates
	for i, multiple := range []int{s.AssertFree0ElementMultiple, s.AssertFree1ElementMultiple, s.AssertSummationElementMultiple} {
		if multiple > 1 {
			all.add("%s %% %d == 0", "%s must be a multiple of %d", "mnk"[i:i+1], multiple)
		}
	}
	if s.AssertAIGreaterThanEqual > 0 {
		all.add(b.intensity(">="), "the GEMM must do at least %g operations per byte", s.AssertAIGreaterThanEqual)
	}
	if s.AssertAILessThanEqual > 0 {
		all.add(b.intensity("<="), "the GEMM must do at most %g operations per byte", s.AssertAILessThanEqual)
	}
	if !p.UseBeta {
		all.add("beta == 0", "beta must be 0")
	}
	for i, least := range b.design.LeastFreeSize {
		if least > 1 {
			all.add("%[1]s == 0 || %[1]s >= %[2]d", "%s must be 0 or at least %d", "mn"[i:i+1], least)
		}
	}
	all.addInput("lda", "m", p.TransposeA, s.MacroTile0, s.DepthU, p.DataTypeA)
	all.addInput("ldb", "n", !p.TransposeB, s.MacroTile1, s.DepthU, p.DataTypeB)
	all.add("beta == 0 || ldc >= m", "ldc must be at least m")
	all.add("ldd >= m", "ldd must be at least m")
	for _, leading := range []string{"ldc", "ldd"} {
		all.addLimit(leading, s.MacroTile1, p.DestDataType.Bytes())
	}
	if s.GlobalSplitU > 1 {
		all.addLimit("m", s.MacroTile1, b.scalar().Size())
	}
	if s.GlobalSplitU > 1 || s.StreamKAtomic {
		all.add(elements+" < 1 << 31", "D must have fewer than 2^31 elements")
	}
	if s.StreamK != 0 {
		all.add("%s >= 1", "%s must be at least 1", computeUnits)
		all.add("%[1]s <= %[2]d", "%s must be at most %d", computeUnits, maxOffset/b.slotBytes())
		all = append(all, launch.Predicate{
			Holds: launch.Expression(b.tiles() + " * " + b.stepsPerTile() + " < 1 << 31"), Reason: "the tiles must have fewer than 2^31 steps in all",
		})
	}
	return all
}

func (all *predicates) addInput(leading, free string, contiguousK bool, tile, depth int, t logic.DataType) {
	contiguous, lines := free, depth
	if contiguousK {
		contiguous, lines = "k", tile
	}
	all.add("%s >= %s", "%s must be at least %s", leading, contiguous)
	all.addLimit(leading, lines, t.Bytes())
}

// maxOffset is the greatest offset from the start of a buffer.
const maxOffset = 1<<32 - 1

// addLimit keeps a tile of some lines within one buffer. One more line leaves room for the lanes beyond an edge.
func (all *predicates) addLimit(leading string, lines, elementBytes int) {
	all.add("%s <= %d", "%s must be at most %d, for 32-bit offsets within a tile", leading, maxOffset/elementBytes/(lines+1))
}

// intensity is the format of a comparison of operations per byte with a bound. A non-zero beta adds to both.
func (b *builder) intensity(comparison string) string {
	return fmt.Sprintf("2.0 * m * n * (k + choose(beta == 0, 0, 1)) %s %%g * (%d.0 * m * k + %d.0 * n * k + %d.0 * m * n * choose(beta == 0, 1, 2))",
		comparison, b.p.DataTypeA.Bytes(), b.p.DataTypeB.Bytes(), b.p.DestDataType.Bytes())
}
