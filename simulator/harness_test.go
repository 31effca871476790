package simulator_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/internal/isa"
)

var (
	targets = []string{"gfx90a", "gfx942", "gfx950", "gfx1030"}
	// wmmaTargets are RDNA 3, 3.5 and 4.
	wmmaTargets = []string{"gfx1100", "gfx1151", "gfx1201"}
	allTargets  = slices.Concat(targets, wmmaTargets)
)

func waveSize(target string) int { return must(isa.Lookup(target)).Lanes }

// link builds a code object from one source file, HIP or assembly by its name.
func link(tb testing.TB, target, name, source string, flags ...string) []byte {
	tb.Helper()
	dir, bin := tb.TempDir(), filepath.Join(testenv.LLVM(tb), "bin")
	if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
		tb.Fatal(err)
	}
	if strings.HasSuffix(name, ".hip") {
		flags = append(flags, "-x", "hip", "-std=c++20", "-O2", "--offload-arch="+target, "--offload-device-only",
			"--no-gpu-bundle-output", "-nogpuinc", "-nogpulib")
	} else {
		flags = append(flags, "--target=amdgcn-amd-amdhsa", "-mcpu="+target, "-nogpulib")
		if row, err := isa.Lookup(target); err == nil && row.True16 {
			flags = append(flags, "-Xclangas", "-target-feature", "-Xclangas", "+real-true16")
		}
	}
	compile := exec.Command(filepath.Join(bin, "clang"), append(flags, "-c", filepath.Join(dir, name), "-o", filepath.Join(dir, "k.o"))...)
	steps := []*exec.Cmd{compile}
	result := filepath.Join(dir, "k.o")
	if strings.HasSuffix(name, ".s") { // The HIP driver links by itself.
		result = filepath.Join(dir, "k.co")
		steps = append(steps, exec.Command(filepath.Join(bin, "ld.lld"), "-shared", filepath.Join(dir, "k.o"), "-o", result))
	}
	for _, step := range steps {
		if output, err := step.CombinedOutput(); err != nil {
			tb.Fatalf("%v: %v\n%s", step, err, output)
		}
	}
	return must(os.ReadFile(result))
}

func load(tb testing.TB, object []byte) *simulator.Module {
	tb.Helper()
	m := must(simulator.Load(testenv.LLVM(tb), object))
	check(m.Decode(m.Kernels()...))
	return m
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// bufferSize is the size of the one allocation that an assembly kernel gets.
const bufferSize = 16384

// prologue leaves the buffer's address in s[0:1] and its descriptor in s[4:7], the workgroup's id
// in s2, the work-item's id in v0, four times that in v1, and 1.0 in v[8:31]. On gfx12, s31 has what s2 started with.
const prologue = `
	s_load_dwordx2 s[0:1], s[0:1], 0
	%s
	s_mov_b64 s[4:5], s[0:1]
	s_mov_b32 s6, 16384
	s_mov_b32 s7, %#x
	v_lshlrev_b32 v1, 2, v0
	.irp r, 8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	v_mov_b32 v\r, 1.0
	.endr
	s_nop 7
`

// assembly returns a file with a kernel k<i> for each body. Each has 64 vector registers, as many
// accumulation registers, and 4096 bytes of LDS.
func assembly(target string, bodies []string) string {
	format, registers := 0x20000, ".amdhsa_next_free_vgpr 128\n.amdhsa_accum_offset 64"
	row, start := must(isa.Lookup(target)), "s_waitcnt lgkmcnt(0)"
	if row.CDNA == 0 {
		format, registers = 0x31014000, ".amdhsa_next_free_vgpr 64\n.amdhsa_wavefront_size32 1"
	}
	if row.Generation >= 11 {
		registers += "\n.amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size 4"
	}
	switch row.Generation {
	case 11:
		start, registers = start+"\ns_mov_b32 s2, s15", registers+"\n.amdhsa_user_sgpr_count 15"
	case 12:
		start = "s_wait_kmcnt 0\ns_mov_b32 s31, s2\ns_mov_b32 s2, ttmp9"
	}
	var code, metadata strings.Builder
	for i, body := range bodies {
		fmt.Fprintf(&code, `.text
.globl k%[1]d
.protected k%[1]d
.p2align 8
.type k%[1]d,@function
k%[1]d:
%[2]s
%[3]s
s_endpgm
.size k%[1]d, .-k%[1]d
.rodata
.p2align 6
.amdhsa_kernel k%[1]d
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_kernarg_size 8
.amdhsa_group_segment_fixed_size 4096
.amdhsa_float_denorm_mode_32 3
.amdhsa_next_free_sgpr 32
%[4]s
.end_amdhsa_kernel
`, i, fmt.Sprintf(prologue, start, format), strings.ReplaceAll(body, ";", "\n"), registers)
		fmt.Fprintf(&metadata, `  - {.name: k%[1]d, .symbol: k%[1]d.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 4096, .private_segment_fixed_size: 0, .wavefront_size: %[2]d,
     .sgpr_count: 32, .vgpr_count: 64, .max_flat_workgroup_size: 256}
`, i, waveSize(target))
	}
	return code.String() + ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n" + metadata.String() + "...\n.end_amdgpu_metadata\n"
}

// assemble returns a kernel for each body, in which a semicolon ends a line.
func assemble(tb testing.TB, target string, bodies ...string) []*simulator.Kernel {
	tb.Helper()
	return variant{}.assemble(tb, target, bodies...)
}

// A variant is how an RDNA kernel differs from the usual waves of 32 in WGP mode.
type variant struct{ wide, oneUnit bool }

func (v variant) assemble(tb testing.TB, target string, bodies ...string) []*simulator.Kernel {
	tb.Helper()
	if len(bodies) == 0 {
		return nil
	}
	source := assembly(target, bodies)
	var flags []string
	if v.wide {
		source, flags = strings.ReplaceAll(source, "size32 1", "size32 0"), append(flags, "-mwavefrontsize64")
	}
	if v.oneUnit {
		flags = append(flags, "-mcumode")
	}
	m := load(tb, link(tb, target, "k.s", source, flags...))
	kernels := make([]*simulator.Kernel, len(bodies))
	for i := range kernels {
		kernels[i] = m.Kernel(fmt.Sprint("k", i))
	}
	return kernels
}

// A trial is a launch whose one argument is a buffer.
type trial struct {
	target        string
	options       simulator.Options
	groups, items int
	// input is the start of the buffer. The rest, up to bufferSize, is zero.
	input []uint32
}

func (tr trial) prepare() (*simulator.Device, simulator.Dispatch, []byte) {
	d := must(simulator.NewDevice(tr.target, tr.options))
	data := make([]byte, max(bufferSize, 4*len(tr.input)))
	must(binary.Encode(data, binary.LittleEndian, tr.input))
	addr := d.Alloc(len(data))
	check(d.Write(addr, data))
	items := tr.items
	if items == 0 {
		items = 64
	}
	return d, simulator.Dispatch{
		Grid: [3]int{max(tr.groups, 1) * items}, Block: [3]int{items}, Args: binary.LittleEndian.AppendUint64(nil, addr),
	}, must(d.Bytes(addr, len(data)))
}

// run returns the buffer's words afterwards.
func (tr trial) run(k *simulator.Kernel) ([]uint32, error) {
	d, dispatch, data := tr.prepare()
	err := d.Launch(k, dispatch)
	words := make([]uint32, len(data)/4)
	must(binary.Decode(data, binary.LittleEndian, words))
	return words, err
}

// breaks reports whether err holds a finding under the rule.
func breaks(err error, rule string) bool {
	var findings simulator.Findings
	return errors.As(err, &findings) && slices.ContainsFunc(findings, func(f simulator.Finding) bool { return f.Rule == rule })
}
