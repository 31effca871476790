package simulator_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestMemory(t *testing.T) {
	d := must(simulator.NewDevice("gfx942:xnack-", simulator.Options{}))
	addr, got := d.Alloc(10), make([]byte, 3)
	check(d.Write(addr+8, []byte{1, 2}))
	if check(d.Read(addr+7, got)); !bytes.Equal(got, []byte{0xff, 1, 2}) {
		t.Errorf("read %v", got)
	}
	wantError(t, d.Read(addr+8, got), "3 bytes at offset 8 are outside the 10-byte allocation")
	wantError(t, d.Write(addr-1, got), "offset -1")
	wantError(t, d.Map(addr+9, got), "overlap")
	wantError(t, d.Map(addr-2, got), "overlap")
	wantError(t, d.Free(addr+1), "no allocation starts")
	check(d.Free(addr))
	wantError(t, d.Read(addr, got), "near no allocation")
	check(d.Map(0x1000, got))
	if check(d.Write(0x1001, []byte{9})); got[1] != 9 {
		t.Errorf("mapped memory holds %v", got)
	}
	_, err := simulator.NewDevice("gfx1010", simulator.Options{})
	wantError(t, err, "gfx90a, gfx942, gfx950, gfx1030")
}

func TestRefusals(t *testing.T) {
	kernels := assemble(t, "gfx942", "",
		"s_sendmsg sendmsg(MSG_INTERRUPT)", "v_add_f32 v2, v8, v9 mul:2", ".long 0xfffffffe", "s_mov_b32 s8, src_vccz",
		"s_branch 1f; .long 0xfffffffe, 0; 1: s_nop 0")
	for i, want := range []string{"s_sendmsg", `"mul"`, ".long 0xfffffffe", `"src_vccz"`} {
		_, err := trial{target: "gfx942"}.run(kernels[i+1])
		if wantError(t, err, want); errors.As(err, new(simulator.Findings)) {
			t.Errorf("%v is no hardware rule", err)
		}
	}
	if _, err := (trial{target: "gfx942"}).run(kernels[5]); err != nil {
		t.Errorf("data that is jumped over: %v", err)
	}

	_, err := trial{target: "gfx90a"}.run(kernels[0])
	wantError(t, err, "built for gfx942, and the device is a gfx90a")
	_, err = trial{target: "gfx90a", options: simulator.Options{OtherTargets: true}}.run(kernels[0])
	check(err)
	_, err = trial{target: "gfx942", items: 257}.run(kernels[0])
	wantError(t, err, "limit of 256")
	d, dispatch, _ := trial{target: "gfx942"}.prepare()
	dispatch.DynamicLDS = 61441
	wantError(t, d.Launch(kernels[0], dispatch), "65537 bytes of LDS")
}

func TestFindingNamesItsPlace(t *testing.T) {
	k := assemble(t, "gfx942", loadV2+"v_add_f32 v4, v2, v2;"+storeV2)[0]
	_, err := trial{target: "gfx942"}.run(k)
	var findings simulator.Findings
	if !errors.As(err, &findings) || len(findings) != 1 {
		t.Fatalf("got %v, want one finding", err)
	}
	f := findings[0]
	if !slices.Contains(must(k.Instructions()), simulator.Instruction{Offset: int(f.Offset), Size: 4, Text: f.Instruction}) {
		t.Errorf("%q is not at offset %d", f.Instruction, f.Offset)
	}
	wantError(t, err, "k0+0x90: v_add_f32_e32 v4, v2, v2: missing-wait: v2 is read before vmcnt(0) covers `buffer_load_dword v2")
	_, err = trial{target: "gfx942", options: simulator.Options{Unchecked: true}}.run(k)
	check(err)

	d, dispatch, _ := trial{target: "gfx942"}.prepare()
	dispatch.Args = dispatch.Args[:7]
	if err := d.Launch(k, dispatch); !breaks(err, "uninitialized") {
		t.Errorf("with an argument cut short: got %v", err)
	}
}

func TestSeedOrdersWorkgroups(t *testing.T) {
	// Each workgroup draws a number.
	k := assemble(t, "gfx942", "s_mov_b32 s8, 1; s_atomic_add s8, s[0:1], 4000 glc; s_waitcnt lgkmcnt(0);"+
		"s_lshl_b32 s9, s2, 2; v_mov_b32 v2, s8; buffer_store_dword v2, off, s[4:7], s9")[0]
	order := func(seed uint64) []uint32 {
		return must(trial{target: "gfx942", groups: 16, options: simulator.Options{Seed: seed}}.run(k))[:16]
	}
	if !slices.Equal(order(1), order(1)) || slices.Equal(order(1), order(2)) {
		t.Errorf("seed 1 gives %v, then %v; seed 2 gives %v", order(1), order(1), order(2))
	}
}

// TestDamagedObjects changes bytes outside the code. Any error will do, but a panic will not.
func TestDamagedObjects(t *testing.T) {
	object := link(t, "gfx942", "k.s", assembly("gfx942", []string{"ds_write_b32 v1, v8"}))
	_, err := simulator.Load(testenv.LLVM(t), []byte("CCOB"))
	wantError(t, err, "not an ELF code object")
	text := must(elf.NewFile(bytes.NewReader(object))).Section(".text")
	random, refused := rand.New(rand.NewPCG(5, 6)), 0
	for range 400 {
		damaged := bytes.Clone(object)
		for range 3 {
			if at := random.Uint64N(uint64(len(object))); at-text.Offset >= text.Size {
				damaged[at] ^= 1 << random.IntN(8)
			}
		}
		m, err := simulator.Load(testenv.LLVM(t), damaged)
		if err == nil && m.Kernel("k0") != nil {
			_, err = trial{target: "gfx942", options: simulator.Options{MaxInstructions: 1000}}.run(m.Kernel("k0"))
		}
		if err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
