package amdgpu

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/element"
)

var cdnaNames = [3]string{"gfx90a", "gfx942", "gfx950"}

// hazardKit is registers whose values are old enough to hold nothing up.
type hazardKit struct {
	*Builder
	word, pair, otherPair, quad Operand
	at                          BufferAddress
	multiplyF64                 func()
}

func TestWaitStatesOnEachTarget(t *testing.T) {
	for name, test := range map[string]struct {
		emit func(k hazardKit)
		want [3]string // the no-op before the last instruction, for each of cdnaNames
	}{
		"a wide store's data": {
			func(k hazardKit) { k.Store(16, k.quad, k.at); k.Copy(k.quad.At(1), Int(0)) },
			[3]string{"s_nop 0", "s_nop 1", "s_nop 1"},
		},
		"a wide store's data, with a scalar offset": {
			func(k hazardKit) {
				k.at.Wave = k.Entry.Workgroup
				k.Store(16, k.quad, k.at)
				k.Copy(k.quad.At(1), Int(0))
			},
			[3]string{"", "s_nop 0", "s_nop 0"},
		},
		"a narrow store's data": {
			func(k hazardKit) { k.Store(8, k.pair, k.at); k.Copy(k.pair.At(1), Int(0)) },
			[3]string{},
		},
		"a store of a result from before an f64 matrix instruction": {
			func(k hazardKit) { k.Copy(k.word, Int(0)); k.multiplyF64(); k.Store(4, k.word, k.at) },
			[3]string{"s_nop 0", "", ""},
		},
		"an LDS address from before an f64 matrix instruction": {
			func(k hazardKit) { k.Copy(k.word, Int(0)); k.multiplyF64(); k.ReadLDS(4, k.quad.At(0), k.word, 0) },
			[3]string{"s_nop 0", "", ""},
		},
		"a store of a result from after it": {
			func(k hazardKit) { k.multiplyF64(); k.Copy(k.word, Int(0)); k.Store(4, k.word, k.at) },
			[3]string{},
		},
		"a store of another register": {
			func(k hazardKit) { k.Copy(k.word, Int(0)); k.multiplyF64(); k.Store(8, k.pair, k.at) },
			[3]string{},
		},
		"an f64 multiply-add after an f64 matrix instruction": {
			func(k hazardKit) { k.multiplyF64(); k.Do(VFmaF64, k.pair, k.pair, k.pair, k.pair) },
			[3]string{"s_nop 1", "s_nop 1", "s_nop 1"},
		},
		"an f64 product after it": {
			func(k hazardKit) { k.multiplyF64(); k.Do(VMulF64, k.pair, k.pair, k.pair) },
			[3]string{},
		},
		"a dot product that adds to another": {
			func(k hazardKit) {
				k.Do(VDot4, k.word, k.pair.At(0), k.pair.At(1), k.word)
				k.Do(VDot4, k.word, k.pair.At(0), k.pair.At(1), k.word)
			},
			[3]string{},
		},
		"a dot product that multiplies another": {
			func(k hazardKit) {
				k.Do(VDot4InPlace, k.word, k.pair.At(0), k.pair.At(1))
				k.Do(VDot4InPlace, k.quad.At(0), k.pair.At(0), k.word)
			},
			[3]string{"s_nop 2", "s_nop 2", "s_nop 2"},
		},
	} {
		for i, arch := range cdnaNames {
			lines := finishOn(t, archs[arch], func(b *Builder, entry Entry) {
				mfma, _ := archs[arch].Matrix(element.F64, element.F64, 16, 4, 1)
				k := hazardKit{Builder: b, word: b.Vectors(1), pair: b.Vectors(2), otherPair: b.Vectors(2), quad: b.Vectors(4)}
				sum := b.Accumulators(8)
				for _, o := range []Operand{k.word, k.pair, k.otherPair, k.quad, sum} {
					b.Declare(o)
				}
				k.at = BufferAddress{Descriptor: b.Descriptor(entry.Arguments, Int(64)), Lane: entry.Thread}
				k.multiplyF64 = func() { b.Multiply(mfma, sum, k.otherPair, k.otherPair) }
				test.emit(k)
				// This keeps the registers apart, and emits nothing.
				for _, o := range []Operand{k.word, k.pair, k.otherPair, k.quad, entry.Thread} {
					b.Declare(o)
				}
			})
			last := lines[len(lines)-3]
			if !strings.HasPrefix(last, "s_nop") {
				last = ""
			}
			if last != test.want[i] {
				t.Errorf("%s on %s: got %q, want %q, in\n%s", name, arch, last, test.want[i], strings.Join(lines, "\n"))
			}
		}
	}
}

func TestShiftAmountIsNotTheLastRegister(t *testing.T) {
	for _, c := range []struct {
		arch          string
		words, amount int // of a run that starts at v2, and is all that the kernel has but v0
		inPlace       bool
		want          []string
		registers     int
	}{
		{"gfx90a", 6, 5, false, []string{"v_mov_b32 v2, v7", "v_lshlrev_b64 v[2:3], v2, -1"}, 8},
		{"gfx90a", 6, 5, true, []string{"v_lshlrev_b64 v[2:3], v7, v[2:3]"}, 9},
		{"gfx90a", 6, 4, false, []string{"v_lshlrev_b64 v[2:3], v6, -1"}, 8},
		{"gfx90a", 7, 5, false, []string{"v_lshlrev_b64 v[2:3], v7, -1"}, 9},
		{"gfx90a", 5, 4, false, []string{"v_lshlrev_b64 v[2:3], v6, -1"}, 7},
		{"gfx942", 6, 5, false, []string{"v_lshlrev_b64 v[2:3], v7, -1"}, 8},
	} {
		b := NewBuilder(archs[c.arch], 64, 0)
		run, shifted := b.Vectors(c.words), Int(-1)
		b.Declare(run)
		if c.inPlace {
			shifted = run.Slice(0, 2)
		}
		b.Do(VShiftL64, run.Slice(0, 2), run.At(c.amount), shifted)
		b.Await(b.Entry.Thread)
		k, lines := finishBuilder(t, b)
		if got := lines[:len(lines)-1]; !slices.Equal(got, c.want) || k.Registers.Vector != c.registers {
			t.Errorf("%+v: got %q with %d registers", c, got, k.Registers.Vector)
		}
	}
}
