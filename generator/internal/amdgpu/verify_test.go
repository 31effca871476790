package amdgpu

import (
	"errors"
	"strings"
	"testing"

	"rules_rocm/generator/internal/refusal"
)

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || refusal.Is(err) || !strings.HasPrefix(err.Error(), "internal error") || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an internal error with %q", err, want)
	}
}

func TestVerifyCatchesACallersFault(t *testing.T) {
	for name, test := range map[string]struct {
		emit func(b *Builder, s, v Operand)
		want string
	}{
		"a clobbered flag": {func(b *Builder, s, _ Operand) {
			less := b.Flag(SLess, s, Int(3))
			b.Select(less, b.Value(SAdd, s, Int(1)), s)
		}, "s_add_u32, uses a flag that holds another live value"},
		"a flag clobbered on one path": {func(b *Builder, s, _ Operand) {
			less, past := b.Flag(SLess, s, Int(3)), b.NewLabel()
			b.branch(opBranchIfSet, less, past)
			b.Value(SShiftL, s, Int(1))
			b.Mark(past)
			b.Select(less, s, Int(0))
		}, "s_lshl_b32, uses a flag"},
		"a flag clobbered by a loop's earlier pass": {func(b *Builder, s, _ Operand) {
			less := b.Flag(SLess, s, Int(3))
			head := b.Here()
			b.Select(less, s, Int(0))
			b.JumpIf(SEqual, s, Int(0), head)
		}, "s_cbranch_scc1, uses a flag"},
		"a flag that is not named":                  {func(b *Builder, s, _ Operand) { b.Value(SSelect, s, s) }, "has 3 operands and takes 4"},
		"a flag from an instruction that sets none": {func(b *Builder, s, _ Operand) { b.Select(b.Flag(SMul, s, s, s), s, s) }, "cannot take nothing as its flag"},
		"a vector in a scalar instruction":          {func(b *Builder, s, v Operand) { b.Value(SAdd, s, v) }, "s_add_u32, cannot take a vector as its source"},
		"a scalar as a store's data":                {func(b *Builder, s, v Operand) { b.WriteLDS(4, s, v, 0) }, "cannot take a scalar as its data"},
		"a constant result":                         {func(b *Builder, _, v Operand) { b.Do(VMov, Int(1), v) }, "cannot take a constant as its result"},
		"a short descriptor":                        {func(b *Builder, _, v Operand) { b.Load(4, v, BufferAddress{Descriptor: b.Entry.Arguments}) }, "has 2 registers as its descriptor and takes 4"},
		"half a lane mask":                          {func(b *Builder, s, v Operand) { b.Value(VSelect, v, v, s) }, "has 1 registers as its source and takes 2"},
		"a read of nothing":                         {func(b *Builder, _, v Operand) { b.Copy(v, b.Accumulators(1)) }, "reads a register that nothing wrote"},
		"a value written on one path": {func(b *Builder, s, v Operand) {
			x := b.Vectors(1)
			b.If(SEqual, s, Int(0), func() { b.Copy(x, v) })
			b.Copy(v, x)
		}, "reads a register that nothing wrote"},
		// The allocator's lifetimes miss that x must outlast the loop's end, and give its register to the last value.
		"a value left for a loop's next pass without a Declare": {func(b *Builder, s, v Operand) {
			x, head := b.Vectors(1), b.Here()
			b.If(SEqual, s, Int(0), func() { b.Copy(x, v) })
			b.Copy(v, x)
			b.Value(VMov, v)
			b.JumpIf(SEqual, s, Int(1), head)
		}, "v_mov_b32, uses a register that holds another live value"},
	} {
		t.Run(name, func(t *testing.T) {
			b := NewBuilder(archs["gfx942"], 64, 0)
			test.emit(b, b.Entry.Workgroup, b.Entry.Thread)
			b.End()
			_, err := b.run(asWritten, Launch{Name: "k"})
			wantFault(t, err, test.want)
		})
	}
}

func TestVerifyCatchesTwoLiveValuesInOneRegister(t *testing.T) {
	b := NewBuilder(archs["gfx942"], 64, 0)
	x, y := b.Value(VMov, Int(1)), b.Value(VMov, Int(2))
	b.Value(VAdd, x, y)
	b.End()
	k := &b.kernel
	if err := errors.Join(allocate(k), verifyAllocation(k)); err != nil {
		t.Fatal(err)
	}
	sources := k.code[len(k.code)-2].inRole(roleSource)
	sources[1].value = sources[0].value
	k.code[len(k.code)-3].writes()[0].value = sources[0].value
	wantFault(t, verifyAllocation(k), "uses a register that holds another live value")
}

func TestVerifyAcceptsWhatKeepsTheFlagOrIsSetUpUnderACondition(t *testing.T) {
	finish(t, func(b *Builder, entry Entry) {
		s, x := entry.Workgroup, Operand{}
		less := b.Flag(SLess, s, Int(3))
		b.Select(less, b.Select(less, b.Value(SMul, s, s), s), s)
		b.SetUpIf(SEqual, s, Int(0), func() { x = b.Value(VMov, s) })
		b.If(SEqual, s, Int(0), func() { b.Value(VMov, x) })
	})
}
