package amdgpu

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
)

// asWritten leaves in what nothing reads, so that a test need not use its results.
var asWritten = slices.Concat(checks, lowering)

// finish builds a kernel and returns its instructions, one a line.
func finish(t *testing.T, emit func(b *Builder, entry Entry)) []string {
	t.Helper()
	return finishOn(t, archs["gfx942"], emit)
}

func finishOn(t *testing.T, arch *Arch, emit func(b *Builder, entry Entry)) []string {
	t.Helper()
	b := NewBuilder(arch, 64, 0)
	emit(b, b.Entry)
	_, lines := finishBuilder(t, b)
	return lines
}

func finishBuilder(t *testing.T, b *Builder) (*Kernel, []string) {
	t.Helper()
	b.End()
	k, err := b.run(asWritten, Launch{Name: "k", ArgumentBytes: 8})
	if err != nil {
		t.Fatal(err)
	}
	return k, listing(k)
}

func listing(k *Kernel) []string {
	p := &printer{arch: k.arch, prefix: "L"}
	for i := range k.code {
		p.instruction(&k.code[i])
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(p.text), "\t", "")), "\n")
}

// padding lists the waits and no-ops, each with the mnemonic that it guards.
func padding(lines []string) []string {
	var found []string
	for i, line := range lines {
		if strings.HasPrefix(line, "s_waitcnt") || strings.HasPrefix(line, "s_nop") {
			found = append(found, line+" > "+strings.Fields(lines[i+1])[0])
		}
	}
	return found
}

func loadTwo(b *Builder, entry Entry) (first, second Operand, at BufferAddress) {
	at = BufferAddress{Descriptor: b.Descriptor(entry.Arguments, Int(64)), Lane: entry.Thread}
	first, second = b.Vectors(1), b.Vectors(1)
	b.Load(4, first, at)
	b.Load(4, second, at)
	return first, second, at
}

func TestWaitsAndNops(t *testing.T) {
	mfma, _ := archs["gfx942"].Matrix(element.F16, element.F16, 32, 8, 1)
	for name, test := range map[string]struct {
		emit func(b *Builder, entry Entry)
		want []string
	}{
		"a wait leaves younger loads in flight": {
			func(b *Builder, entry Entry) {
				first, second, _ := loadTwo(b, entry)
				b.Do(VAdd, first, first, first)
				b.Do(VXor, second, second, second)
			},
			[]string{"s_waitcnt vmcnt(1) > v_add_u32", "s_waitcnt vmcnt(0) > v_xor_b32"},
		},
		"Await makes one wait of two": {
			func(b *Builder, entry Entry) {
				first, second, _ := loadTwo(b, entry)
				b.Await(first)
				b.Await(second)
				b.Do(VAdd, first, first, first)
				b.Do(VXor, second, second, second)
			},
			[]string{"s_waitcnt vmcnt(0) > v_add_u32"},
		},
		"a loop waits for the previous pass's load only": {
			func(b *Builder, entry Entry) {
				first, second, at := loadTwo(b, entry)
				head := b.Here()
				for _, r := range []Operand{first, second} {
					b.WriteLDS(4, r, entry.Thread, 0)
					b.Load(4, r, at)
				}
				b.JumpIf(SEqual, entry.Workgroup, Int(0), head)
			},
			[]string{"s_waitcnt vmcnt(1) > ds_write_b32", "s_waitcnt vmcnt(1) > ds_write_b32"},
		},
		"a load on a skipped path does not count": {
			func(b *Builder, entry Entry) {
				first, second, at := loadTwo(b, entry)
				b.If(SEqual, entry.Workgroup, Int(0), func() { b.Load(4, second, at) })
				b.Do(VAdd, first, first, first)
			},
			[]string{"s_waitcnt vmcnt(1) > v_add_u32"},
		},
		"a scalar load makes the LDS count useless": {
			func(b *Builder, entry Entry) {
				first, second := b.Vectors(1), b.Vectors(1)
				b.ReadLDS(4, first, entry.Thread, 0)
				b.ReadLDS(4, second, entry.Thread, 4)
				b.ScalarLoad(b.Scalars(1), entry.Arguments, Int(0))
				b.Do(VAdd, first, first, first)
			},
			[]string{"s_waitcnt lgkmcnt(0) > v_add_u32"},
		},
		"a barrier waits for LDS but not for memory": {
			func(b *Builder, entry Entry) {
				loadTwo(b, entry)
				b.WriteLDS(4, entry.Thread, entry.Thread, 0)
				b.Barrier()
			},
			[]string{"s_waitcnt lgkmcnt(0) > s_barrier"},
		},
		"matrix hazards, with a chain that needs none": {
			func(b *Builder, _ Entry) {
				sum, in := b.Accumulators(16), b.Vectors(2)
				b.Declare(sum)
				b.Copy(in, Int(0))
				b.Multiply(mfma, sum, in, in)
				b.Multiply(mfma, sum, in, in)
				b.Copy(in.At(0), sum.At(3))
			},
			[]string{"s_nop 1 > v_mfma_f32_32x32x8_f16", "s_nop 7 > s_nop", "s_nop 2 > v_accvgpr_read_b32"},
		},
		"a hazard across a backward branch": {
			func(b *Builder, entry Entry) {
				at := BufferAddress{Descriptor: b.Descriptor(entry.Arguments, Int(64)), Wave: b.Value(SMov, Int(0))}
				head := b.Here()
				b.Store(4, entry.Thread, at)
				b.Do(VFirstLane, at.Wave, entry.Thread)
				b.JumpIf(SEqual, entry.Workgroup, Int(0), head)
			},
			[]string{"s_nop 2 > buffer_store_dword"},
		},
		"a transcendental result": {
			func(b *Builder, entry Entry) {
				b.Value(VAddF32, b.Value(VRecip, b.Value(VExp2, entry.Thread)), entry.Thread)
			},
			[]string{"s_nop 0 > v_add_f32"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			lines := finish(t, test.emit)
			if diff := cmp.Diff(test.want, padding(lines)); diff != "" {
				t.Errorf("(-want +got)\n%s\n%s", diff, strings.Join(lines, "\n"))
			}
		})
	}
}

func TestSourcesAreFittedToTheEncoding(t *testing.T) {
	got := finish(t, func(b *Builder, entry Entry) {
		x := entry.Thread
		b.Pooled(func() {
			b.Do(VAdd, x, x, Int(1000))
			b.Do(VAdd3, x, x, x, Int(1000))
			b.Do(VAdd3, x, x, entry.Workgroup, Int(1000))
		})
	})
	want := []string{
		"s_mov_b32 s0, 1000", "v_add_u32 v0, 1000, v0", "v_add3_u32 v0, v0, v0, s0",
		"v_mov_b32 v1, s2", "v_add3_u32 v0, v0, v1, s0", "s_endpgm",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The program is run on register numbers: every read must find the value that it named, on a loop's second pass too.
func TestAllocationKeepsEveryValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := NewBuilder(archs["gfx942"], 64, 0)
		entry := b.Entry
		runs := []Operand{entry.Thread}
		steps := func() {
			for range rapid.IntRange(1, 30).Draw(t, "steps") {
				source := rapid.SampledFrom(runs).Draw(t, "source")
				run := b.Vectors(rapid.IntRange(1, 5).Draw(t, "width"))
				b.add(newInstruction(VMov, run, source))
				runs = append(runs, run)
			}
		}
		steps()
		head, start := b.Here(), len(b.kernel.code)
		steps()
		b.JumpIf(SEqual, entry.Workgroup, Int(0), head)
		end := len(b.kernel.code)
		steps()
		b.End()
		if err := errors.Join(allocate(&b.kernel), verifyAllocation(&b.kernel)); err != nil {
			t.Fatal(err)
		}
		holder := map[int16]int32{}
		for _, part := range [][]instruction{b.kernel.code[:end], b.kernel.code[start:]} {
			for _, in := range part {
				for _, o := range in.reads() {
					for r := o.span().first; r < o.span().end; r++ {
						if holder[r] != o.virtual {
							t.Fatalf("register %d holds value %d, not %d", r, holder[r], o.virtual)
						}
					}
				}
				for _, o := range in.writes() {
					if o.count > 1 && o.value%2 != 0 {
						t.Fatalf("a run starts at the odd register %d", o.value)
					}
					for r := o.span().first; r < o.span().end; r++ {
						holder[r] = o.virtual
					}
				}
			}
		}
	})
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	for want, test := range map[string]struct {
		threads, lds int
		emit         func(b *Builder)
	}{
		"needs 257 vector registers":              {64, 0, func(b *Builder) { b.Declare(b.Vectors(257)) }},
		"has 128 for a workgroup of 1024 threads": {1024, 0, func(b *Builder) { b.Declare(b.Accumulators(128)) }},
		"needs 65540 bytes of LDS":                {64, 65540, func(*Builder) {}},
		"a loop of 20001 instructions": {64, 0, func(b *Builder) {
			head := b.Here()
			for range 20000 {
				b.AllLanes()
			}
			b.Jump(head)
		}},
	} {
		b := NewBuilder(archs["gfx942"], test.threads, 0)
		test.emit(b)
		if _, err := b.run(asWritten, Launch{LDSBytes: test.lds}); !refusal.IsDoesNotFit(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

// A row alone gives a target narrow lane masks, or a counter for each kind of access.
func TestTheRowDecidesMasksAndCounters(t *testing.T) {
	arch := *archs["gfx1030"]
	arch.counters = []counter{
		{bufferLoading, 62, "s_wait_loadcnt", " %d"}, {bufferStoring, 62, "s_wait_storecnt", " %d"},
		{ldsAccess, 62, "s_wait_dscnt", " %d"}, {scalarLoading, 30, "s_wait_kmcnt", " %d"},
	}
	got := finishOn(t, &arch, func(b *Builder, entry Entry) {
		first, second := b.Vectors(1), b.Vectors(1)
		x, y, at := loadTwo(b, entry)
		b.Store(4, entry.Thread, at)
		b.ReadLDS(4, first, entry.Thread, 0)
		b.ReadLDS(4, second, entry.Thread, 4)
		mask := b.Mask()
		b.Declare(mask)
		b.ScalarLoad(b.Scalars(1), entry.Arguments, Int(0))
		b.Do(VLess, mask, first, first)
		b.Drain()
		b.Do(MaskNot, mask, mask)
		b.Value(VAdd, x, y)
	})
	want := []string{"s_wait_dscnt 1", "v_cmp_lt_u32 s0, v0, v0", "s_wait_loadcnt 0", "s_wait_storecnt 0", "s_not_b32 s0, s0", "v_add_nc_u32 v0, v0, v0", "s_endpgm"}
	tail := regexp.MustCompile(`\b([sv])\d+\b`).ReplaceAllString(strings.Join(got[len(got)-len(want):], "\n"), "${1}0")
	if diff := cmp.Diff(want, strings.Split(tail, "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestANameCannotCarryDirectives(t *testing.T) {
	var out strings.Builder
	err := WriteModule(&out, target.ID{Arch: "gfx942"}, []*Kernel{{Launch: Launch{Name: "k\n.incbin \"x\""}}})
	if err == nil || out.Len() > 0 {
		t.Errorf("got error %v and text %q", err, out.String())
	}
}
