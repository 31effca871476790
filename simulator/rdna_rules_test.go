package simulator_test

import (
	"slices"
	"strings"
	"testing"
)

// on returns a copy of the cases for each target.
func on(targets []string, cases ...ruleCase) (all []ruleCase) {
	for _, target := range targets {
		for _, c := range cases {
			c.target = target
			all = append(all, c)
		}
	}
	return all
}

var gfx1100, gfx11, gfx12 = wmmaTargets[:1], wmmaTargets[:2], wmmaTargets[2:]

// The tests of RDNA 3 and 4 use global memory, whose instructions are spelled alike on both.
const (
	globalLoadV2  = "global_load_b32 v2, v1, s[0:1];"
	globalLoadV3  = "global_load_b32 v3, v1, s[0:1];"
	globalStoreV2 = "global_store_b32 v1, v2, s[0:1];"
	globalStoreV8 = "global_store_b32 v1, v8, s[0:1];"
	loadLowHalf   = "global_load_d16_b16 v2, v1, s[0:1];"
	loadHighHalf  = "global_load_d16_hi_b16 v2, v1, s[0:1];"
	useV2         = "; v_mov_b32 v4, v2"
	splitBarrier  = "s_barrier_signal -1; s_barrier_wait -1;"
	wmma11        = "v_wmma_f32_16x16x16_f16 v[32:39], v[8:15], v[16:23], v[24:31];"
	wmma12        = "v_wmma_f32_16x16x16_f16 v[32:39], v[8:11], v[16:19], v[24:31];"
	release       = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS);"
)

func TestRDNAWaits(t *testing.T) {
	const fromLDS = "s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v2, v1; v_mov_b32 v3, s9; flat_load_b32 v2, v[2:3];"
	testRule(t, "missing-wait", slices.Concat(
		on(gfx11,
			ruleCase{name: "loads return in order", body: globalLoadV2 + globalLoadV3 + "s_waitcnt vmcnt({1|2})" + useV2},
			ruleCase{name: "stores count apart", body: globalLoadV2 + globalStoreV8 + "s_waitcnt vmcnt({0|1})" + useV2},
			ruleCase{name: "LDS", body: "ds_load_b32 v2, v1; s_waitcnt {lgkmcnt(0)|vmcnt(0)}" + useV2},
			ruleCase{name: "a load over a load", body: globalLoadV2 + "{" + globalLoadV2 + "|ds_load_b32 v2, v1}"},
			ruleCase{name: "reading the half that has come", body: loadLowHalf + loadHighHalf + "s_waitcnt vmcnt(1); ds_store_b16{|_d16_hi} v1, v2"},
			ruleCase{name: "reading the earlier half", body: loadLowHalf + loadHighHalf + "s_waitcnt vmcnt({1|2}); v_cvt_f32_f16 v4, v2.l"},
			ruleCase{name: "writing the other half", body: loadLowHalf + "{s_waitcnt vmcnt(0)|}; v_mov_b16 v2.h, 0"},
			ruleCase{name: "a WMMA's factor", body: "ds_load_b32 v15, v1; {s_waitcnt lgkmcnt(0)|};" + wmma11},
			ruleCase{name: "releasing scratch memory", body: "scratch_store_b32 off, v8, off; {s_waitcnt_vscnt null, 0|}; s_nop 0;" + release},
		),
		on(gfx12,
			ruleCase{name: "loads return in order", body: globalLoadV2 + globalLoadV3 + "s_wait_loadcnt {1|2}" + useV2},
			ruleCase{name: "stores count apart", body: globalLoadV2 + globalStoreV8 + "s_wait_{loadcnt|storecnt} 0" + useV2},
			ruleCase{name: "LDS returns in order", body: "ds_load_b32 v2, v1; ds_store_b32 v1, v8; s_wait_dscnt {1|2}" + useV2},
			ruleCase{name: "scalar loads count apart", body: "s_load_b32 s8, s[0:1], 0; s_wait_{kmcnt|dscnt} 0; s_mov_b32 s9, s8"},
			ruleCase{name: "scalar loads return in any order", body: "s_load_b32 s8, s[0:1], 0; s_load_b32 s9, s[0:1], 0; s_wait_kmcnt {0|1}; s_mov_b32 s10, s8"},
			ruleCase{name: "the first of two counts", body: globalLoadV2 + globalLoadV3 + "s_wait_loadcnt_dscnt {0x102|0x201}" + useV2},
			ruleCase{name: "the second of two counts", body: "ds_load_b32 v2, v1; s_wait_storecnt_dscnt {0x100|0x001}" + useV2},
			ruleCase{name: "an invalidation counts as a load", body: globalLoadV2 + "global_inv scope:SCOPE_DEV; s_wait_loadcnt {1|2}" + useV2},
			ruleCase{name: "flat load from LDS", body: fromLDS + "s_wait_loadcnt 0; s_wait_{dscnt|kmcnt} 0" + useV2},
			ruleCase{name: "waiting for everything", body: globalLoadV2 + "{s_wait_idle|s_wait_alu 0}" + useV2},
			ruleCase{name: "a load over a load", body: globalLoadV2 + "{s_wait_loadcnt 0|};" + globalLoadV2},
			ruleCase{name: "a load into the other half", body: loadLowHalf + loadHighHalf + "s_wait_loadcnt {1|2};" + loadLowHalf},
			ruleCase{name: "two signals", body: "s_barrier_signal -1; {s_barrier_wait -1|};" + splitBarrier},
		),
		on(wmmaTargets, ruleCase{name: "the second of a dual pair", body: "ds_load_b32 v2, v1; v_dual_mov_b32 v4, v9 :: v_dual_mov_b32 v5, {v10|v2}"}),
	))
}

func TestExpertScheduling(t *testing.T) {
	const (
		expert = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2;"
		normal = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 0;"
		write  = "v_mov_b32 v2, 0;"
		share  = "ds_store_b32 v1, v8;"
	)
	testRule(t, "missing-wait", on(gfx12,
		ruleCase{name: "storing a result", body: expert + write + "v_mov_b32 v3, 0; s_wait_alu depctr_va_vdst({1|2});" + globalStoreV2},
		ruleCase{name: "results of two pipelines", body: expert + "v_rcp_f32 v2, v8; v_mov_b32 v3, 0; s_wait_alu depctr_va_vdst({0|1});" + globalStoreV2},
		ruleCase{name: "loading over a result", body: expert + write + "{s_wait_alu depctr_va_vdst(0)|};" + globalLoadV2},
		ruleCase{name: "overwriting a source", body: expert + share + "{s_wait_alu depctr_vm_vsrc(0)|}; v_mov_b32 v8, 0"},
		ruleCase{name: "loading over a source", body: expert + share + "{s_wait_dscnt 0|}; global_load_b32 v8, v1, s[0:1]"},
		ruleCase{name: "back in the normal mode", body: expert + "{" + normal + "|}" + write + globalStoreV2},
	))
}

func TestRDNAHazards(t *testing.T) {
	const (
		reciprocal = "v_rcp_f32 v2, v8;"
		swapLanes  = "v_permlane16_b32 v2, v8, 0, 0"
		// These leave s8, s9 and VCC read by the vector unit, and settled.
		readS8, readVCC = "s_mov_b64 s[8:9], 0; v_mov_b32 v2, s8;", "s_mov_b32 vcc_lo, 0; v_cndmask_b32 v2, v8, v9, vcc_lo;"
		writeS9, useS9  = "s_mov_b32 s9, 1;", "; s_mov_b32 s10, s9"
		compareToS8     = "v_cmp_eq_u32 s8, v8, v9;"
	)
	testRule(t, "wait-states", slices.Concat(
		on(gfx1100,
			ruleCase{name: "transcendental", body: reciprocal + "s_waitcnt_depctr depctr_va_vdst({0|1})" + useV2},
			ruleCase{name: "vector instructions between", body: reciprocal + ".rept {6|5}; v_mov_b32 v5, 0; .endr; s_nop 15" + useV2},
			ruleCase{name: "transcendentals between", body: reciprocal + ".rept {2|1}; v_exp_f32 v5, v8; .endr" + useV2},
			ruleCase{name: "memory between", body: reciprocal + "{ds_store_b32 v1, v8|s_delay_alu instid0(TRANS32_DEP_1)}" + useV2},
			ruleCase{name: "the other half", body: "v_rcp_f16 v2.l, v8.l; v_mov_b16 v2.h, 0; v_cvt_f32_f16 v4, {v2.h|v2.l}"},
		),
		on(gfx11, ruleCase{name: "WMMA of a WMMA", body: wmma11 + "{v_nop|s_nop 15}; v_wmma_f32_16x16x16_f16 v[40:47], v[8:15], v[32:39], 0"}),
		on(gfx12,
			ruleCase{name: "WMMA of a WMMA", body: wmma12 + "v_wmma_f32_16x16x16_f16 v[40:47], {v[8:11]|v[36:39]}, v[8:11], v[32:39]"},
			ruleCase{name: "scalar write", body: readS8 + writeS9 + "{s_wait_alu depctr_sa_sdst(0)|s_nop 15}" + useS9},
			ruleCase{name: "scalar write for the vector unit", body: readS8 + writeS9 + "s_wait_alu {depctr_sa_sdst|depctr_va_sdst}(0); v_mov_b32 v2, s9"},
			ruleCase{name: "a return address", body: readS8 + "s_getpc_b64 s[12:13]; s_add_co_u32 s12, s12, 8; {s_swappc_b64 s[8:9], s[12:13]|s_mov_b32 s9, 1}" + useS9},
			ruleCase{name: "a pair that was never read", body: "s_mov_b64 s[8:9], 0; v_mov_b32 v2, {s4|s8};" + writeS9 + useS9},
			ruleCase{name: "a buffer load between", body: readS8 + writeS9 + "{buffer_load_b32 v3, v1, s[4:7], null offen;|" + globalLoadV3 + "}" + useS9},
			ruleCase{name: "a scalar load between", body: readS8 + writeS9 + "{s_load_b32 s12, s[0:1], 0|ds_load_b32 v3, v1}" + useS9},
			ruleCase{name: "forgetting the reads", body: readS8 + ".rept {4|3}; ds_nop; .endr;" + writeS9 + useS9},
			ruleCase{name: "vector write", body: readS8 + compareToS8 + "s_wait_alu {depctr_va_sdst|depctr_va_vcc}(0); v_mov_b32 v2, s8"},
			ruleCase{name: "a scalar read between", body: readS8 + compareToS8 + "s_mov_b32 s10, {s4|0}; v_mov_b32 v2, s8"},
			ruleCase{name: "vector write of VCC", body: readVCC + "v_cmp_eq_u32 vcc_lo, v8, v9; s_wait_alu {depctr_va_vcc|depctr_va_sdst}(0);" +
				"v_cndmask_b32 v2, v8, v9, vcc_lo"},
			ruleCase{name: "a branch on VCC", body: readVCC + "s_mov_b32 vcc_lo, 1; {s_wait_alu depctr_sa_sdst(0)|}; s_cbranch_vccz 1f; 1:"},
		),
		on(wmmaTargets,
			ruleCase{name: "lane swap", body: "v_cmpx_eq_u32 v0, v0; {v_mov_b32 v8, v8|v_nop};" + swapLanes},
			ruleCase{name: "release", body: globalStoreV8 + "{s_nop 0|};" + release},
			ruleCase{name: "after a release", body: "s_nop 0;" + release + "{s_mov_b32 s8|v_mov_b32 v8}, 0"},
		),
	))
	for _, target := range wmmaTargets[1:] {
		const free = reciprocal + useV2 + "; v_mad_u64_u32 v[8:9], null, v8, v9, v[8:9]"
		if _, err := (trial{target: target}).run(assemble(t, target, free)[0]); err != nil {
			t.Errorf("%s has neither fault of gfx1100, but: %v", target, err)
		}
	}
}

func TestHazardsOfWavesOf64(t *testing.T) {
	const (
		maskInS8 = "s_mov_b64 s[8:9], 1; v_cndmask_b32 v2, v8, v9, s[8:9];"
		rewrite  = "s_mov_b32 s9, 2;"
		across   = "v_mov_b32 v2, 0; s_mov_b64 exec, -1;"
		useBoth  = "; v_add_f32 v4, v2, v3"
	)
	testRule(t, "wait-states", on(gfx11,
		ruleCase{name: "mask", variant: variant{wide: true}, body: maskInS8 + rewrite + "{s_waitcnt_depctr depctr_sa_sdst(0)|}; s_mov_b32 s10, s9"},
		ruleCase{name: "another scalar between", variant: variant{wide: true}, body: maskInS8 + "v_mov_b32 v3, {s4|v8};" + rewrite + "s_mov_b32 s10, s9"},
		ruleCase{name: "forwarding", variant: variant{wide: true}, body: across + "v_mov_b32 v3, 0; {s_waitcnt_depctr depctr_va_vdst(0)|}" + useBoth},
		ruleCase{name: "results far apart", variant: variant{wide: true}, body: across + ".rept {3|2}; v_nop; .endr; v_mov_b32 v3, 0" + useBoth},
		ruleCase{name: "results long ago", variant: variant{wide: true}, body: across + "v_mov_b32 v3, 0; .rept {5|4}; v_nop; .endr" + useBoth},
	))
}

func TestRDNABugs(t *testing.T) {
	testRule(t, "hardware-bug", on(gfx1100,
		ruleCase{name: "over a factor", body: "v_mad_u64_u32 {v[2:3]|v[8:9]}, null, v9, v10, 0"},
		ruleCase{name: "over the addend", body: "v_mad_i64_i32 {v[2:3]|v[12:13]}, null, v9, v10, v[12:13]"},
	))
	testRule(t, "uninitialized", on(gfx1100,
		ruleCase{name: "over the addend's high word", body: "v_mad_u64_u32 v[13:14], null, v9, v10, v[12:13]; global_store_b32 v1, {v13|v14}, s[0:1]"}))
	for target, want := range map[string]bool{"gfx1100": true, "gfx1101": false, "gfx1102": true, "gfx1151": false, "gfx11-generic": true} {
		// One user register fewer, and the workgroup's id one earlier.
		source := strings.NewReplacer("count 15", "count 14", "s15", "s14").Replace(assembly(target, []string{""}))
		_, err := trial{target: target}.run(load(t, link(t, target, "k.s", source)).Kernel("k0"))
		if breaks(err, "hardware-bug") != want || !want && err != nil {
			t.Errorf("%s with 15 initial scalar registers: got %v", target, err)
		}
	}
}

func TestSplitBarriers(t *testing.T) {
	const (
		across, write, read = "v_xor_b32 v2, 128, v1;", "ds_store_b32 v1, v0;", "ds_load_b32 v3, v2;"
		signal, await, wait = "s_barrier_signal -1;", "s_barrier_wait -1;", "s_wait_dscnt 0;"
	)
	testRule(t, "lds-race", slices.Concat(
		on(gfx11, ruleCase{name: "write still in flight", body: across + write + "{s_waitcnt lgkmcnt(0)|}; s_barrier;" + read}),
		on(gfx12,
			ruleCase{name: "no barrier", body: across + write + wait + "{" + splitBarrier + "|}" + read},
			ruleCase{name: "no wait for the barrier", body: across + write + wait + signal + "{" + await + "|}" + read},
			ruleCase{name: "finished after the signal", body: across + write + "{" + wait + signal + "|" + signal + wait + "}" + await + read},
			ruleCase{name: "read before the wait", body: across + write + wait + signal + "{" + await + read + "|" + read + await + "}"},
			ruleCase{name: "write after the signal", body: across + signal + write + wait + await + "{" + splitBarrier + "|}" + read},
		),
	))
	testRule(t, "deadlock", on(gfx12, ruleCase{name: "no signal", body: "{" + signal + "|}" + await}))
}

func TestRDNAVisibility(t *testing.T) {
	// Workgroup 1 publishes and sets a flag with the scope set. Workgroup 0 polls with the scope see, and consumes.
	passing := func(set, see, publish, consume string) string {
		const flag = "s[0:1] offset:4000 "
		return "v_mov_b32 v4, 0; s_cmp_eq_u32 s2, 0; s_cbranch_scc1 1f;" + publish + "; global_store_b32 v4, v8, " + flag + set + "; s_endpgm;" +
			"1: global_load_b32 v2, v4, " + flag + see + "; s_waitcnt vmcnt(0); v_cmp_eq_u32 vcc_lo, 0, v2; s_cbranch_vccnz 1b;" + consume
	}
	const (
		load, other    = "global_load_b32 v3, v1, s[0:1] ", "; v_xor_b32 v1, 128, v1;"
		stored, device = globalStoreV8 + "s_waitcnt_vscnt null, 0;", "scope:SCOPE_DEV"
		stored12       = globalStoreV8 + "s_wait_storecnt 0;"
	)
	between := func(name, body string) ruleCase { return ruleCase{name: name, body: body, groups: 2, items: 32} }
	testRule(t, "visibility", slices.Concat(
		on(gfx11,
			between("wait before the flag", passing("", "glc", globalStoreV8+"{s_waitcnt_vscnt null, 0|s_waitcnt vmcnt(0)}", load+"glc")),
			between("load scope", passing("", "glc", stored, load+"{glc|dlc}")),
			between("both caches", passing("", "glc", stored, "buffer_gl1_inv; {buffer_gl0_inv|};"+load)),
			between("from the outside in", passing("", "glc", stored, "{buffer_gl1_inv; buffer_gl0_inv|buffer_gl0_inv; buffer_gl1_inv};"+load)),
			ruleCase{name: "wait in WGP mode", body: "{" + stored + "|" + globalStoreV8 + "} s_barrier; buffer_gl0_inv" + other + load},
			ruleCase{name: "invalidation in WGP mode", body: stored + "{s_barrier; buffer_gl0_inv|buffer_gl0_inv; s_barrier}" + other + load},
			ruleCase{name: "load scope in WGP mode", body: stored + "s_barrier" + other + load + "{glc|}"},
			ruleCase{name: "CU mode", variant: variant{oneUnit: true}, body: globalStoreV8 + "{s_barrier|}" + other + load},
			ruleCase{name: "each wave's own cache", groups: 2, body: passing("", "glc", stored+"s_barrier",
				"buffer_gl1_inv; v_cmp_gt_u32 vcc_lo, 32, v0; {|s_cbranch_vccz 2f}; buffer_gl0_inv; 2: s_barrier;"+load)},
		),
		on(gfx12,
			between("wait before the flag", passing(device, device, globalStoreV8+"s_wait_{storecnt|loadcnt} 0", load+device)),
			between("load scope", passing(device, device, stored12, load+"scope:SCOPE_{DEV|SE}")),
			between("flag scope", passing("scope:SCOPE_{SYS|SE}", device, stored12, load+device)),
			between("invalidation", passing(device, device, stored12, "global_inv scope:SCOPE_{DEV|SE};"+load)),
			between("atomic scope", "global_atomic_add_u32 v1, v8, s[0:1] {"+device+"|}"),
			ruleCase{name: "wait in WGP mode", body: "{" + stored12 + "|" + globalStoreV8 + "}" + splitBarrier + other + load + "scope:SCOPE_SE"},
			ruleCase{name: "wait before the signal", body: globalStoreV8 + "{s_wait_storecnt 0|}; s_barrier_signal -1; s_wait_storecnt 0; s_barrier_wait -1" +
				other + load + device},
			ruleCase{name: "invalidation in WGP mode", body: stored12 + splitBarrier + "global_inv {scope:SCOPE_SE|}" + other + load},
			ruleCase{name: "store after the signal", variant: variant{oneUnit: true}, body: "s_barrier_signal -1;" + stored12 + "s_barrier_wait -1; {" + splitBarrier + "|}" + other + load},
			ruleCase{name: "the next barrier passes it on", body: "s_barrier_signal -1;" + stored12 + "s_barrier_wait -1; {" + splitBarrier + "|}" + other + load + device},
		),
	))
}

func TestWholeWave(t *testing.T) {
	testRule(t, "whole-wave", slices.Concat(
		on(gfx11,
			ruleCase{name: "A", body: "v_and_b32 v15, {15|31}, v0;" + wmma11},
			ruleCase{name: "B", body: "v_writelane_b32 v16, {1.0|0}, 20;" + wmma11}),
		on(gfx12, ruleCase{name: "transposing load", body: "s_mov_b32 exec_lo, {-1|0xffff}; global_load_tr_b64 v[2:3], v1, s[0:1]"}),
	))
}

func TestRDNAUninitialized(t *testing.T) {
	// With lane 17 of A undefined, so is row 1 of the product.
	const undefinedRow = "s_mov_b32 exec_lo, 1 << 17; v_mov_b32 v8, v50; s_mov_b32 exec_lo, -1;"
	testRule(t, "uninitialized", slices.Concat(
		on(gfx11, ruleCase{name: "a row of A", body: undefinedRow + wmma11 + "global_store_b32 v1, {v33|v32}, s[0:1]"}),
		on(gfx12,
			ruleCase{name: "a row of A", body: undefinedRow + wmma12 + "global_store_b32 v1, {v32|v33}, s[0:1]"},
			ruleCase{name: "the id after the user's registers", body: "v_mov_b32 v2, {ttmp9|s31};" + globalStoreV2},
			ruleCase{name: "an id that was not asked for", body: "v_mov_b32 v2, {ttmp9|ttmp7};" + globalStoreV2}),
		on(wmmaTargets,
			ruleCase{name: "half a register", body: "v_mov_b16 v2.h, 1; global_store_{d16_hi_b16|b16} v1, v2, s[0:1]"},
			ruleCase{name: "one of a dual pair", body: "v_dual_mov_b32 v2, v8 :: v_dual_mov_b32 v3, v41; global_store_b32 v1, {v2|v3}, s[0:1]"}),
	))
}
