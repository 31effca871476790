package simulator_test

import (
	"fmt"
	"strings"
	"testing"
)

// TestWaitStates tries each rule with exactly the wait states that it needs, and with one fewer.
func TestWaitStates(t *testing.T) {
	const (
		compare     = "v_cmp_eq_u32 vcc, v0, v0"
		setExec     = "v_cmpx_eq_u32 vcc, v0, v0"
		move        = "v_mov_b32 v8, v0"
		dot         = "v_dot4_i32_i8 v8, v9, v10, v11"
		dpp         = "v_mov_b32_dpp v9, v8 row_mirror"
		floatAtomic = "buffer_atomic_fmax v8, v1, s[4:7], 0 offen;"
		// Each writes v[12:...] and adds v[16:...].
		half    = "v_mfma_f32_16x16x16f16 v[12:15], v[8:9], v[10:11], v[16:19]"
		single  = "v_mfma_f32_16x16x4f32 v[12:15], v8, v10, v[16:19]"
		small   = "v_mfma_f32_4x4x4f16 v[12:15], v[8:9], v[10:11], v[12:15]"
		double  = "v_mfma_f64_16x16x4f64 v[12:19], v[8:9], v[10:11], v[12:19]"
		use     = "v_mov_b32 v2, v12"
		overlap = "v_mfma_f32_16x16x16f16 v[32:35], v[8:9], v[10:11], v[14:17]"
	)
	rules := []struct {
		first, second string
		// needed is for gfx90a, gfx942 and gfx950.
		needed [3]int
	}{
		{"v_readfirstlane_b32 s8, v0", "buffer_load_dword v2, v1, s[4:7], s8 offen", [3]int{5, 5, 5}},
		{"v_readfirstlane_b32 s8, v0", "v_readlane_b32 s9, v0, s8", [3]int{4, 4, 4}},
		{"v_readfirstlane_b32 s8, v0", "v_mov_b32 v2, s8", [3]int{0, 2, 2}},
		{"v_readfirstlane_b32 s8, v0", "s_mov_b32 s9, s8", [3]int{}},
		{compare, "v_mov_b32 v2, vcc_lo", [3]int{0, 2, 2}},
		{compare, "v_addc_co_u32 v2, vcc, v8, v9, vcc", [3]int{}},
		{compare, "v_cndmask_b32 v2, v8, v9, vcc", [3]int{}},
		{compare, "v_div_fmas_f32 v2, v8, v9, v10", [3]int{4, 4, 4}},
		{setExec, dpp, [3]int{5, 5, 5}},
		{setExec, "v_readfirstlane_b32 s8, v0", [3]int{0, 4, 4}},
		{setExec, half, [3]int{4, 4, 4}},
		{move, dpp, [3]int{2, 2, 2}},
		{move, "v_readfirstlane_b32 s8, v8", [3]int{0, 1, 1}},
		{move, half, [3]int{2, 2, 2}},
		{"v_rcp_f32 v8, v9", "v_add_f32 v2, v8, v8", [3]int{0, 1, 1}},
		{"v_rcp_f32 v8, v9", "v_exp_f32 v2, v8", [3]int{}},
		{"v_mov_b32_sdwa v8, v9 dst_sel:WORD_1", "v_mov_b32 v2, v8", [3]int{0, 1, 1}},
		{"v_fma_mixhi_f16 v8, v9, v9, v9", "v_mov_b32 v2, v8", [3]int{0, 1, 1}},
		{"buffer_store_dwordx4 v[8:11], off, s[4:7], 0", move, [3]int{1, 2, 2}},
		{"buffer_store_dwordx4 v[8:11], off, s[4:7], s2", move, [3]int{0, 1, 1}},
		{"buffer_store_dwordx3 v[8:10], off, s[4:7], s2", move, [3]int{0, 1, 1}},
		{"buffer_store_dwordx4 v[12:15], off, s[4:7], s2", move, [3]int{}},
		{"buffer_store_dwordx2 v[8:9], off, s[4:7], s2", move, [3]int{}},
		{"buffer_store_dwordx2 v[8:9], off, s[4:7], 0", move, [3]int{}},
		{"s_mov_b32 m0, 0", "buffer_load_dword v1, s[4:7], 0 offen lds", [3]int{1, 1, 1}},
		{"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1", "s_getreg_b32 s8, hwreg(HW_REG_MODE)", [3]int{2, 2, 2}},
		{dot, "v_mov_b32 v2, v8", [3]int{3, 3, 3}},
		{dot, "v_dot4_i32_i8 v2, v8, v10, v11", [3]int{3, 3, 3}},
		{dot, "v_dot4_i32_i8 v8, v9, v10, v8", [3]int{}},
		{half, use, [3]int{11, 7, 8}},
		{half, "ds_write_b32 v1, v12", [3]int{11, 7, 8}},
		{half, "v_mov_b32 v12, 0", [3]int{11, 7, 8}},
		{half, "v_mov_b32 v16, 0", [3]int{7, 3, 3}},
		{half, move, [3]int{}},
		{half, "v_mfma_f32_16x16x16f16 v[32:35], v[12:13], v[10:11], 0", [3]int{11, 7, 8}},
		{half, "v_mfma_f32_16x16x16f16 v[12:15], v[8:9], v[10:11], v[12:15]", [3]int{}},
		{half, overlap, [3]int{8, 5, 6}},
		{single, use, [3]int{11, 10, 10}},
		{single, overlap, [3]int{8, 8, 8}},
		{small, small, [3]int{0, 2, 2}},
		{small, use, [3]int{5, 5, 5}},
		{double, use, [3]int{11, 11, 19}},
		{double, "ds_write_b32 v1, v12", [3]int{18, 18, 18}},
		{double, "v_mul_f64 v[2:3], v[8:9], v[8:9]", [3]int{}},
		{"v_mov_b32 v2, 0;" + double, "ds_write_b32 v1, v2", [3]int{1, 0, 0}},
		{"v_mov_b32 v2, 0;" + half, storeV2, [3]int{}},
		{double, "v_fma_f64 v[2:3], v[8:9], v[8:9], v[8:9]", [3]int{2, 2, 2}},
	}
	var cases []ruleCase
	for column, target := range targets[:3] {
		var free []string
		for _, r := range rules {
			n := r.needed[column]
			if n == 0 {
				free = append(free, r.first+";"+r.second)
				continue
			}
			body := r.first + strings.Repeat("; s_nop 0", n-1) + "; {s_nop 0|};" + r.second
			cases = append(cases, ruleCase{name: fmt.Sprint(r.first, " then ", r.second), target: target, body: body})
		}
		for i, k := range assemble(t, target, free...) {
			if _, err := (trial{target: target}).run(k); err != nil {
				t.Errorf("%s: %s needs no wait state, but: %v", target, free[i], err)
			}
		}
	}
	testRule(t, "wait-states", append(cases,
		ruleCase{name: "one no-op of several states", body: half + "; s_nop {6|5};" + use},
		ruleCase{name: "only on the path taken", body: half + "; s_cmp_eq_u32 s2, {1|0}; s_cbranch_scc1 1f; s_nop 7; 1:" + use},
		ruleCase{name: "only on the second pass", body: "s_mov_b32 s8, 1; 1:" + use + "; s_sub_u32 s8, s8, 1;" + half + "; s_nop {5|4}; s_cbranch_scc0 1b"},
		ruleCase{name: "across an f64 MFMA", target: "gfx90a", body: "v_mov_b32 v2, 0;" + double + "; {s_nop 0|};" + storeV2},
		ruleCase{name: "float atomic", target: "gfx1030", body: floatAtomic + "s_nop {2|1}; s_denorm_mode 15"},
		ruleCase{name: "float atomic and a vector instruction", target: "gfx1030", body: floatAtomic + "{v_mov_b32 v2, 0|s_mov_b32 s8, 0}; s_denorm_mode 15"},
		ruleCase{name: "float atomic and a wait", target: "gfx1030", body: floatAtomic + "{s_waitcnt_vscnt null, 1|s_nop 0}; s_denorm_mode 15"},
		ruleCase{name: "integer atomic", target: "gfx1030", body: "buffer_atomic_{smax|fmax} v8, v1, s[4:7], 0 offen; s_denorm_mode 15"},
		ruleCase{name: "lane swap", target: "gfx950", body: move + "; s_nop {1|0}; v_permlane32_swap_b32 v8, v9"},
	))
}

func TestReplay(t *testing.T) {
	const overAddress = "buffer_load_dword v1, v1, s[4:7], 0 offen"
	kernels := assemble(t, "gfx942", loadV2+"s_nop 0;"+overAddress, loadV2+overAddress)
	for i, k := range kernels {
		if _, err := (trial{target: "gfx942:xnack-"}).run(k); err != nil {
			t.Errorf("kernel %d without XNACK: %v", i, err)
		}
		if _, err := (trial{target: "gfx942:xnack+"}).run(k); breaks(err, "wait-states") != (i == 1) {
			t.Errorf("kernel %d with XNACK: got %v", i, err)
		}
	}
}
