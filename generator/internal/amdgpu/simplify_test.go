package amdgpu

import (
	"strings"
	"testing"
)

// simplified builds a kernel that keeps the scalar that emit returns, and gives its instructions up to that use.
func simplified(t *testing.T, emit func(b *Builder, x Operand) Operand) string {
	t.Helper()
	b := NewBuilder(archs["gfx942"], 64, 0)
	b.Do(SMov, M0, emit(b, b.Entry.Workgroup))
	b.End()
	k, err := b.Finish(Launch{Name: "k"})
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(strings.Join(listing(k), "; "), "; s_endpgm")
}

func TestSimplify(t *testing.T) {
	constant := func(b *Builder, n int) Operand { return b.Value(SMov, Int(n)) }
	for _, test := range []struct {
		name, want string
		emit       func(b *Builder, x Operand) Operand
	}{
		{"a built-in setting", "s_mov_b32 m0, 3", func(b *Builder, _ Operand) Operand {
			return b.Value(SAbs, b.Value(SExtend16, b.Field(constant(b, 0xfffd0), 4, 16)))
		}},
		{"identities", "s_mov_b32 m0, s2", func(b *Builder, x Operand) Operand {
			return b.Value(SMul, b.Value(SAdd, constant(b, 0), x), constant(b, 1))
		}},
		{"a known flag", "s_mov_b32 m0, s2", func(b *Builder, x Operand) Operand {
			return b.Choose(SLessSigned, constant(b, -1), Int(0), x, b.Scale(x, 3))
		}},
		{"a branch that is ruled out", "s_mov_b32 m0, 5", func(b *Builder, x Operand) Operand {
			y := constant(b, 5)
			b.If(SGreater, constant(b, 1), Int(1), func() { b.Copy(y, x) })
			return y
		}},
		{"adding a product with zero", "s_mov_b32 m0, s1", func(b *Builder, x Operand) Operand {
			b.Advance(b.Entry.Arguments, b.Product(constant(b, 0), x), 4)
			return b.Entry.Arguments.At(1)
		}},
		{"a carry out of constants", "s_add_u32 s0, s2, 1; s_mov_b32 m0, s0", func(b *Builder, x Operand) Operand {
			return b.Value(SAddCarry, x, Int(0), b.Flag(SAdd, b.Scalars(1), Int(-1), Int(1)))
		}},
		{"two literals", "s_mov_b32 s0, 200; s_cmp_eq_u32 s2, 0; s_cselect_b32 s1, 100, s0; s_mov_b32 m0, s1", func(b *Builder, x Operand) Operand {
			return b.Choose(SEqual, x, Int(0), constant(b, 100), constant(b, 200))
		}},
		{"a value from two paths", "s_mov_b32 s0, 5; s_cmp_eq_u32 s2, 0; s_cbranch_scc0 L0; s_mov_b32 s0, 6; L0:; s_mov_b32 m0, s0", func(b *Builder, x Operand) Operand {
			y := constant(b, 5)
			b.If(SEqual, x, Int(0), func() { b.Copy(y, Int(6)) })
			return y
		}},
		{"a copy of a value that changes", "s_mov_b32 s0, s2; s_add_u32 s2, s2, 1; s_sub_u32 s1, s2, s0; s_mov_b32 m0, s1", func(b *Builder, x Operand) Operand {
			before := b.Value(SMov, x)
			b.Do(SAdd, x, x, Int(1))
			return b.Value(SSub, x, before)
		}},
		{"a value that a loop leaves for its next pass", "s_mov_b32 s0, 0; L0:; s_mov_b32 m0, s0; s_mov_b32 s0, 7; s_sub_u32 s2, s2, 1; s_cbranch_scc0 L0; s_mov_b32 m0, 0", func(b *Builder, x Operand) Operand {
			y := constant(b, 0)
			again := b.Here()
			b.Do(SMov, M0, y)
			b.Copy(y, Int(7))
			b.JumpOnClear(b.Flag(SSub, x, x, Int(1)), again)
			return Int(0)
		}},
		{"a value that is only copied", "s_mul_i32 s0, s2, 3; s_mov_b32 s1, 0; s_cmp_eq_u64 s[0:1], 0; s_cselect_b32 s0, 1, 2; s_mov_b32 m0, s0", func(b *Builder, x Operand) Operand {
			y, pair := b.Scale(x, 3), b.Scalars(2)
			b.Copy(pair.At(0), y)
			b.Copy(pair.At(1), Int(0))
			return b.Choose(SEqual64, pair, Int(0), Int(1), Int(2))
		}},
		{"a copy into a place that is still read", "s_add_u32 s0, s2, 1; s_mul_i32 s1, s0, 3; s_mov_b32 m0, s0; s_mov_b32 s0, s1; s_cmp_eq_u32 s2, 0; s_cbranch_scc0 L0; s_mov_b32 s0, 6; L0:; s_mov_b32 m0, s0",
			func(b *Builder, x Operand) Operand {
				place := b.Value(SAdd, x, Int(1))
				y := b.Scale(place, 3)
				b.Do(SMov, M0, place)
				b.Copy(place, y)
				b.If(SEqual, x, Int(0), func() { b.Copy(place, Int(6)) })
				return place
			}},
		{"a flag that is set already", "s_and_b32 s0, s2, 7; s_cselect_b32 s0, 1, 2; s_mov_b32 m0, s0", func(b *Builder, x Operand) Operand {
			return b.Choose(SNotEqual, b.Value(SAnd, x, Int(7)), Int(0), Int(1), Int(2))
		}},
		{"a flag that is a carry", "s_add_u32 s0, s2, 7; s_cmp_lg_u32 s0, 0; s_cselect_b32 s0, 1, 2; s_mov_b32 m0, s0", func(b *Builder, x Operand) Operand {
			return b.Choose(SNotEqual, b.Value(SAdd, x, Int(7)), Int(0), Int(1), Int(2))
		}},
		{"two factors", "v_mul_u32_u24 v1, 12, v0; v_lshl_add_u32 v2, v0, 3, v1; s_nop 0; v_readfirstlane_b32 s0, v2; s_mov_b32 m0, s0", func(b *Builder, _ Operand) Operand {
			twice := b.LaneScaleAdd(b.Entry.Thread, 2, Operand{})
			return b.Value(VFirstLane, b.LaneScaleAdd(twice, 4, b.LaneScaleAdd(twice, 6, Operand{})))
		}},
		{"a factor of an index that changes", "v_mul_u32_u24 v1, 2, v0; v_add_u32 v0, 1, v0; v_lshl_add_u32 v2, v1, 2, v0; s_nop 0; v_readfirstlane_b32 s0, v2; s_mov_b32 m0, s0", func(b *Builder, _ Operand) Operand {
			twice := b.LaneScaleAdd(b.Entry.Thread, 2, Operand{})
			b.Do(VAdd, b.Entry.Thread, Int(1), b.Entry.Thread)
			return b.Value(VFirstLane, b.LaneScaleAdd(twice, 4, b.Entry.Thread))
		}},
		{"a body that each turn calls", "s_mov_b32 s3, 0; s_call_b64 s[0:1], L0; L2:; s_mov_b32 s3, 1; s_call_b64 s[0:1], L0; L3:; s_branch L1; " +
			"L0:; s_mov_b32 m0, s3; s_setpc_b64 s[0:1]; L1:; s_mov_b32 m0, s2", func(b *Builder, x Operand) Operand {
			y := b.Scalars(1)
			b.Repeat(2, func(turn int) { b.Copy(y, Int(turn)) }, func() { b.Do(SMov, M0, y) })
			return x
		}},
	} {
		if got := simplified(t, test.emit); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

// A reciprocal errs most at the end of the range, just below a multiple of the divisor.
func TestQuotientIsExactUpToItsBound(t *testing.T) {
	for divisor := 1; divisor <= 1100; divisor++ {
		for _, bound := range []int{1 << 32, 1<<32/48 + 1} {
			top := (bound - 1) / divisor * divisor
			for _, x := range []int{0, divisor - 1, divisor, top - 1, top, bound - 1} {
				got := simplified(t, func(b *Builder, _ Operand) Operand { return b.Quotient(Int(x), divisor, bound) })
				if want := simplified(t, func(*Builder, Operand) Operand { return Int(x / divisor) }); got != want {
					t.Fatalf("%d / %d, below %d: got %s, want %s", x, divisor, bound, got, want)
				}
			}
		}
	}
}
