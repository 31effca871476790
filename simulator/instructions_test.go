package simulator_test

import (
	"cmp"
	"testing"

	"rules_rocm/simulator"
)

// TestInstructions covers what the compiler does not emit from plain code. The buffer starts with
// the bytes 0x80, 0x81, ..., 0x8f, and each body leaves its answer in lane 0 of v2.
func TestInstructions(t *testing.T) {
	const wait = "; s_waitcnt vmcnt(0) lgkmcnt(0);"
	const saturate = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1;"
	const fromS8 = "; s_nop 1; v_mov_b32 v2, s8"
	cases := []struct {
		name, target, body string
		want               uint32
	}{
		{"unaligned load", "", "buffer_load_dword v2, off, s[4:7], 0 offset:3", 0x86858483},
		{"a word that straddles the end", "", "s_mov_b32 s6, 7; buffer_load_dword v2, off, s[4:7], 4", 0},
		{"words in range of a wide load", "", "s_mov_b32 s6, 14; buffer_load_dwordx4 v[12:15], off, s[4:7], 0" + wait + "v_add_u32 v2, v14, v15", 0x8b8a8988},
		{"offsets do not wrap", "", "v_mov_b32 v3, -4; buffer_load_dword v2, v3, s[4:7], 0 offen offset:8", 0},
		{"a store out of range", "", "s_mov_b32 s6, 0; buffer_store_dword v8, off, s[4:7], 0; global_load_dword v2, v1, s[0:1]", 0x83828180},
		{"indexed buffer", "", "s_or_b32 s5, s5, 0x40000; v_mov_b32 v3, 3; buffer_load_dword v2, v3, s[4:7], 0 idxen", 0x8f8e8d8c},
		{"d16 clears", "", "v_mov_b32 v2, -1; buffer_load_sbyte_d16_hi v2, off, s[4:7], 1", 0xff810000},
		{"d16 keeps", "gfx1030", "v_mov_b32 v2, -1; buffer_load_ubyte_d16 v2, off, s[4:7], 1", 0xffff0081},
		{"high half to LDS", "", "ds_write_b16_d16_hi v1, v8; ds_read_i8 v2, v1", 0xffffff80},
		{"strided LDS pair", "", "ds_write2st64_b32 v1, v0, v8 offset0:1 offset1:2; ds_read_b32 v2, v1 offset:512", 0x3f800000},
		{"wrapping counter", "", "v_mov_b32 v2, 9; v_mov_b32 v3, 0; buffer_atomic_inc v2, off, s[4:7], 64; buffer_load_dword v2, off, s[4:7], 64", 64 % 10},
		{"load into LDS", "gfx950", "s_mov_b32 m0, 32; v_mov_b32 v3, 0; buffer_load_dwordx4 v3, s[4:7], 0 offen lds" + wait + "ds_read_b32 v2, v3 offset:56", 0x8b8a8988},
		{"load into LDS out of range", "", "s_mov_b32 m0, 0; s_mov_b32 s6, 0; buffer_load_dword v1, s[4:7], 0 offen lds" + wait + "ds_read_b32 v2, v1", 0},
		{"forward permute", "", "v_add_u32 v3, 8, v1; ds_permute_b32 v2, v3, v0", 62},
		{"half swap", "gfx950", "v_mov_b32 v2, v0; v_mov_b32 v3, v0; s_nop 1; v_permlane32_swap_b32 v3, v2", 32},
		{"wave rotation", "", "v_mov_b32_dpp v2, v0 wave_ror:1", 63},
		{"quad permutation", "", "v_add_u32_dpp v2, v0, v0 quad_perm:[3,2,1,0]", 3},
		{"fields", "", "v_mov_b32 v2, -1; v_add_u32_sdwa v2, sext(v8), v8 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:BYTE_3", 0xffffbfff},
		{"16 bits clear the rest", "", "v_mov_b32 v2, -1; v_cvt_f16_f32 v2, v8", 0x3c00},
		{"16 bits keep the rest", "gfx1030", "v_mov_b32 v2, -1; v_cvt_f16_f32 v2, v8", 0xffff3c00},
		{"flushed denormal", "", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_mul_f32 v2, 5, v8", 0},
		{"kept denormal", "", "v_mul_f32 v2, 5, v8", 5},
		{"dot4", "", "v_mov_b32 v3, 0x807f80ff; v_mov_b32 v2, 1; v_dot4c_i32_i8 v2, v3, v3; s_nop 2", 2*128*128 + 127*127 + 2},
		{"dot4 of RDNA", "gfx1030", "v_mov_b32 v3, 0x807f80ff; v_dot4_i32_i8 v2, v3, 0x01010101, 7", 1<<32 - 123},
		{"carry in a wave of 32", "gfx1030", "v_add_co_u32 v2, s8, -1, 1" + fromS8, 0xffffffff},
		{"call", "", "s_mov_b32 s8, 1; s_call_b64 s[10:11], 1f; s_mulk_i32 s8, 5; s_branch 2f; 1: s_addk_i32 s8, -3; s_setpc_b64 s[10:11]; 2:" + fromS8, 1<<32 - 10},
		{"fp8 pair", "", "v_mov_b32 v2, 0; v_mov_b32 v3, -240.0; v_cvt_pk_fp8_f32 v2, v8, v3 op_sel:[0,0,1]; s_nop 0", 0xff400000},
		{"fp8 overflow", "", "v_mov_b32 v2, 0; v_mov_b32 v3, 248.0; v_cvt_pk_fp8_f32 v2, v3, v8", 0x4080},
		{"fp8 saturation", "", saturate + "v_mov_b32 v2, 0; v_mov_b32 v3, 248.0; v_cvt_pk_fp8_f32 v2, v3, v8", 0x407f},
		{"OCP bf8", "gfx950", "v_mov_b32 v2, 0; v_mov_b32 v3, -70000.0; v_cvt_pk_bf8_f32 v2, v8, v3", 0xfc3c},
		{"stochastic, up", "", "v_mov_b32 v2, 0; v_mov_b32 v3, 1.03125; v_mov_b32 v4, 0xc0000000; v_cvt_sr_fp8_f32 v2, v3, v4 op_sel:[0,0,0,1]; s_nop 0", 0x410000},
		{"stochastic, down", "", "v_mov_b32 v2, 0; v_mov_b32 v3, 1.03125; v_mov_b32 v4, 0xbfffffff; v_cvt_sr_fp8_f32 v2, v3, v4 op_sel:[0,0,1,0]; s_nop 0", 0x4000},
		{"from fp8", "", "v_mov_b32 v3, 0x7f0000; v_cvt_f32_fp8_sdwa v2, v3 src0_sel:BYTE_2", 0x43700000},
		{"from a bf8 pair", "", "v_mov_b32 v3, 0xc4400000; v_cvt_pk_f32_bf8_sdwa v[12:13], v3 src0_sel:WORD_1; v_mov_b32 v2, v13", 0xc0000000},
	}
	input := []uint32{0x83828180, 0x87868584, 0x8b8a8988, 0x8f8e8d8c}
	for _, target := range targets {
		var chosen []int
		var bodies []string
		for i, c := range cases {
			if cmp.Or(c.target, "gfx942") == target {
				chosen, bodies = append(chosen, i), append(bodies, c.body+wait+"global_store_dword v1, v2, s[0:1] offset:1024")
			}
		}
		for n, k := range assemble(t, target, bodies...) {
			c := cases[chosen[n]]
			if words, err := (trial{target: target, input: input, items: waveSize(target)}).run(k); err != nil {
				t.Errorf("%s: %v", c.name, err)
			} else if words[256] != c.want {
				t.Errorf("%s: got %#x, want %#x", c.name, words[256], c.want)
			}
		}
	}
}

func TestCounters(t *testing.T) {
	const mfma = "v_mfma_f32_16x16x16_f16 v[12:15], v[8:9], v[10:11], 0;"
	kernels := assemble(t, "gfx942",
		"ds_read_b32 v2, v1",
		"v_mov_b32 v3, 0; ds_read_b32 v2, v3",
		"v_lshlrev_b32 v3, 4, v0; ds_read_b32 v2, v3",
		"v_lshlrev_b32 v3, 3, v0; ds_read_b64 v[4:5], v3",
		"v_lshlrev_b32 v3, 4, v0; ds_read_b128 v[4:7], v3",
		"v_lshlrev_b32 v3, 6, v0; ds_read_b128 v[4:7], v3",
		loadV2+mfma+loadV3+"s_waitcnt vmcnt(1);"+mfma+mfma+"s_waitcnt vmcnt(0)",
		"v_mov_b32 v3, 0; buffer_load_dword v2, v3, s[4:7], 0 offen offset:126",
		"v_lshlrev_b32 v3, 9, v0; buffer_store_dword v0, v3, s[4:7], 0 offen; buffer_store_dword v0, v3, s[4:7], 0 offen")
	measure := func(k *simulator.Kernel) simulator.Counters {
		d, dispatch, _ := trial{target: "gfx942"}.prepare()
		return must(d.Measure(k, dispatch))
	}
	for i, want := range []simulator.Banking{{Cycles: 2}, {Cycles: 2}, {Cycles: 8, Conflicts: 6}, {Cycles: 4}, {Cycles: 8}, {Cycles: 32, Conflicts: 24}} {
		if got := measure(kernels[i]).LDSReads; got != want {
			t.Errorf("kernel %d: got %+v, want %+v", i, got, want)
		}
	}
	if got, want := measure(kernels[6]).GlobalLoads, (simulator.Distances{Loads: 2, Instructions: 2 + 3, MFMAs: 1 + 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	// One word lies across two lines, and half the lanes of each store are out of range.
	if got, want := [2]int64{measure(kernels[7]).CacheLines, measure(kernels[8]).CacheLines}, [2]int64{2, 2 * 32}; got != want {
		t.Errorf("got %v cache lines, want %v", got, want)
	}
}

// LDS holds a 16 x 16 matrix whose elements are their own indices. Each 16 lanes read four of its rows, and get the columns.
func TestTransposingLDSRead(t *testing.T) {
	const fill = "v_lshlrev_b32 v3, 3, v0; buffer_load_dwordx2 v[4:5], v3, s[4:7], 0 offen; s_waitcnt vmcnt(0); ds_write_b64 v3, v[4:5] offset:64;"
	const read = "ds_read_b64_tr_b16 v[6:7], v3 offset:64; s_waitcnt lgkmcnt(0); buffer_store_dwordx2 v[6:7], v3, s[4:7], 0 offen"
	kernels := assemble(t, "gfx950", fill+read, fill+"s_mov_b64 exec, 15;"+read)
	tr := trial{target: "gfx950"}
	for i := range uint32(128) {
		tr.input = append(tr.input, (2*i+1)<<16|2*i)
	}
	words := must(tr.run(kernels[0]))
	for i := range 256 {
		lane, n := i/4, i%4
		row, column := lane/16*4+n, lane%16
		if got := int(words[i/2] >> (i % 2 * 16) & 0xffff); got != 16*row+column {
			t.Fatalf("element %d of lane %d is from row %d and column %d, want %d and %d", n, lane, got/16, got%16, row, column)
		}
	}
	if _, err := tr.run(kernels[1]); !breaks(err, "whole-wave") {
		t.Errorf("with four lanes on: got %v, want a whole-wave finding", err)
	}
}
