package amdgpu

import (
	"fmt"
	"io"
	"regexp"

	"rules_rocm/generator/internal/target"
)

var symbolSyntax = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Notation is how an assembly file spells its instructions. Both assemble to the same bytes.
type Notation int

// The notations.
const (
	Readable Notation = iota
	// Encoded gives the common instructions as bytes, which assemble many times faster. Such files may also be joined:
	// their labels differ, and their code ends aligned, so one object links to the same bytes as theirs would.
	Encoded
)

// WriteModule writes kernels as one readable assembly file.
func WriteModule(w io.Writer, t target.ID, kernels []*Kernel) error {
	return Readable.WriteModule(w, t, kernels)
}

// WriteModule writes kernels as one assembly file.
func (n Notation) WriteModule(w io.Writer, t target.ID, kernels []*Kernel) error {
	p := &printer{notation: n}
	p.printf(".amdgcn_target \"amdgcn-amd-amdhsa--%s\"\n", t)
	for i, k := range kernels {
		if !symbolSyntax.MatchString(k.Name) {
			return fmt.Errorf("kernel name %q is not a plain identifier", k.Name)
		}
		p.arch, p.prefix = k.arch, n.labelPrefix(k, i)
		p.function(k)
		p.descriptor(k)
		if _, err := w.Write(p.text); err != nil {
			return err
		}
		p.text = p.text[:0]
	}
	if len(kernels) > 0 {
		p.printf(".text\n%s\n.p2align 8\n", p.arch.padding)
		p.metadata(t, kernels)
	}
	_, err := w.Write(p.text)
	return err
}

func (n Notation) labelPrefix(k *Kernel, place int) string {
	if n == Encoded {
		return ".L" + k.Name + "_"
	}
	return fmt.Sprintf(".L%d_", place)
}

func (p *printer) printf(format string, args ...any) { p.text = fmt.Appendf(p.text, format, args...) }

func (p *printer) function(k *Kernel) {
	p.printf("\n.text\n.protected %[1]s\n.globl %[1]s\n.p2align 8\n.type %[1]s,@function\n%[1]s:\n", k.Name)
	if k.preloaded > 0 {
		p.preloadHeader(k.preloaded)
	}
	for code := k.code; len(code) > 0; {
		if code = p.encodedRun(code); len(code) > 0 {
			p.instruction(&code[0])
			code = code[1:]
		}
	}
	p.printf(".size %[1]s, .-%[1]s\n", k.Name)
}

// preloadHeader is run only by firmware that cannot preload arguments; the rest starts 256 bytes on.
func (p *printer) preloadHeader(words int) {
	const firstRegister = 2
	for done := 0; done < words; {
		count := 8
		for count > words-done || (firstRegister+done)%min(count, 4) != 0 {
			count /= 2
		}
		to := Operand{kind: kindScalar, count: int16(count), value: int32(firstRegister + done)}
		load := newInstruction(scalarLoads[4*count], to, Operand{kind: kindScalar, count: 2}, Int(4*done))
		p.instruction(&load)
		done += count
	}
	w := noWaits
	q, _ := p.arch.queueOf(scalarLoading)
	w[q.counter] = 0
	p.wait(w)
	p.printf("\ts_branch %[1]sentry\n.p2align 8\n%[1]sentry:\n", p.prefix)
}

func (p *printer) descriptor(k *Kernel) {
	p.printf(".rodata\n.p2align 6\n.amdhsa_kernel %s\n", k.Name)
	set := func(name string, value int) { p.printf("\t.amdhsa_%s %d\n", name, value) }
	set("group_segment_fixed_size", k.LDSBytes)
	set("kernarg_size", k.ArgumentBytes)
	set("user_sgpr_kernarg_segment_ptr", 1)
	if k.preloaded > 0 {
		set("user_sgpr_kernarg_preload_length", k.preloaded)
	}
	if k.arch.userScalars > 0 {
		set("user_sgpr_count", k.arch.userScalars)
	}
	if k.hasOuterAxes {
		set("system_sgpr_workgroup_id_y", 1)
		set("system_sgpr_workgroup_id_z", 1)
	}
	set("next_free_vgpr", k.Registers.PerLane())
	set("next_free_sgpr", k.Registers.Scalar)
	if k.arch.Has(accumulatorFile) {
		set("accum_offset", k.Registers.accumulatorOffset())
	}
	if k.arch.WavefrontSize == 32 {
		set("wavefront_size32", 1)
	}
	set("float_denorm_mode_32", 3) // keep subnormal numbers
	p.word(".end_amdhsa_kernel\n")
}

// reservedScalars counts VCC, the XNACK mask and the flat scratch base.
const reservedScalars = 6

// metadata describes the arguments as one block, because callers pass them packed.
func (p *printer) metadata(t target.ID, kernels []*Kernel) {
	p.printf("\n.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.target: 'amdgcn-amd-amdhsa--%s'\namdhsa.kernels:\n", t)
	for _, k := range kernels {
		p.printf("- .name: !str %[1]s\n  .symbol: %[1]s.kd\n", k.Name)
		p.printf("  .args: [{.name: arguments, .offset: 0, .size: %d, .value_kind: by_value}]\n", k.ArgumentBytes)
		set := func(name string, value int) { p.printf("  .%s: %d\n", name, value) }
		set("kernarg_segment_size", k.ArgumentBytes)
		set("kernarg_segment_align", 8)
		set("group_segment_fixed_size", k.LDSBytes)
		set("private_segment_fixed_size", 0)
		set("max_flat_workgroup_size", k.Threads)
		set("wavefront_size", k.arch.WavefrontSize)
		set("sgpr_count", k.Registers.Scalar+reservedScalars)
		set("vgpr_count", k.Registers.PerLane())
		set("agpr_count", k.Registers.Accumulator)
	}
	p.word(".end_amdgpu_metadata\n")
}
