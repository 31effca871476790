package simulator_test

import (
	"cmp"
	"regexp"
	"testing"

	"rules_rocm/simulator"
)

// A ruleCase is a kernel in two forms. Where its text says {right|wrong}, the right form must pass,
// and the wrong form must break the rule, whatever the seed.
type ruleCase struct {
	name, body    string
	target        string
	groups, items int
	variant
}

var choice = regexp.MustCompile(`\{([^|}]*)\|([^}]*)\}`)

func testRule(t *testing.T, rule string, cases []ruleCase) {
	type file struct {
		target string
		variant
	}
	files := map[file][]ruleCase{}
	for _, c := range cases {
		f := file{cmp.Or(c.target, "gfx942"), c.variant}
		files[f] = append(files[f], c)
	}
	for f, chosen := range files {
		var bodies []string
		for _, c := range chosen {
			bodies = append(bodies, choice.ReplaceAllString(c.body, "$1"), choice.ReplaceAllString(c.body, "$2"))
		}
		target, kernels := f.target, f.assemble(t, f.target, bodies...)
		for i, c := range chosen {
			t.Run(target+"/"+c.name, func(t *testing.T) {
				for seed := range uint64(4) {
					tr := trial{target: target, groups: c.groups, items: c.items, options: simulator.Options{Seed: seed, MaxInstructions: 1 << 20}}
					if _, err := tr.run(kernels[2*i]); err != nil {
						t.Fatalf("seed %d: the right form fails: %v", seed, err)
					}
					if _, err := tr.run(kernels[2*i+1]); !breaks(err, rule) {
						t.Fatalf("seed %d: the wrong form gives %v, want a finding under %s", seed, err, rule)
					}
				}
			})
		}
	}
}

const (
	loadV2  = "buffer_load_dword v2, v1, s[4:7], 0 offen;"
	loadV3  = "buffer_load_dword v3, v1, s[4:7], 0 offen;"
	storeV2 = "buffer_store_dword v2, v1, s[4:7], 0 offen;"
)

func TestMissingWait(t *testing.T) {
	testRule(t, "missing-wait", []ruleCase{
		{name: "load", body: loadV2 + "{s_waitcnt vmcnt(0)|}; v_mov_b32 v4, v2"},
		{name: "wrong counter", body: loadV2 + "s_waitcnt {vmcnt(0)|lgkmcnt(0)}; v_mov_b32 v4, v2"},
		{name: "loads return in order", body: loadV2 + loadV3 + "s_waitcnt vmcnt(1); v_mov_b32 v4, {v2|v3}"},
		{name: "stores count too", body: loadV2 + "buffer_store_dword v8, v1, s[4:7], 0 offen; s_waitcnt vmcnt({1|2}); v_mov_b32 v4, v2"},
		{name: "stores count apart", target: "gfx1030",
			body: loadV2 + "buffer_store_dword v8, v1, s[4:7], 0 offen; s_waitcnt vmcnt({0|1}); v_mov_b32 v4, v2"},
		{name: "s_waitcnt_vmcnt", target: "gfx1030", body: loadV2 + loadV3 + "s_waitcnt_vmcnt null, {1|2}; v_mov_b32 v4, v2"},
		{name: "s_waitcnt_lgkmcnt", target: "gfx1030", body: "ds_read_b32 v2, v1; s_waitcnt_{lgkmcnt|vmcnt} null, 0; v_mov_b32 v4, v2"},
		{name: "a count in a register", target: "gfx1030", body: "s_mov_b32 s8, {0|1}; s_load_dword s9, s[0:1], 0; s_waitcnt_lgkmcnt s8, 0; s_mov_b32 s10, s9"},
		{name: "s_waitcnt_expcnt covers no load", target: "gfx1030", body: loadV2 + "s_waitcnt_expcnt null, 0; {s_waitcnt vmcnt(0)|}; v_mov_b32 v4, v2"},
		{name: "s_waitcnt_depctr covers no load", target: "gfx1030", body: loadV2 + "s_waitcnt_depctr 0; {s_waitcnt vmcnt(0)|}; v_mov_b32 v4, v2"},
		{name: "store of a load", body: loadV2 + "{s_waitcnt vmcnt(0)|};" + storeV2},
		{name: "overwriting a load", body: loadV2 + "{s_waitcnt vmcnt(0)|}; v_mov_b32 v2, 0"},
		{name: "overwriting from another queue", body: loadV2 + "{" + loadV2 + "|ds_read_b32 v2, v1}"},
		{name: "accumulation register", body: "buffer_load_dwordx2 a[0:1], v1, s[4:7], 0 offen; {s_waitcnt vmcnt(0)|}; v_accvgpr_read_b32 v2, a1"},
		{name: "LDS returns in order", body: "ds_read_b32 v2, v1; ds_write_b32 v1, v8; s_waitcnt lgkmcnt({1|2}); v_mov_b32 v4, v2"},
		{name: "permute", body: "ds_bpermute_b32 v2, v1, v8; {s_waitcnt lgkmcnt(0)|}; v_mov_b32 v4, v2"},
		{name: "scalar loads return in any order", body: "s_load_dword s8, s[0:1], 0; s_load_dword s9, s[0:1], 4; s_waitcnt lgkmcnt({0|1}); s_mov_b32 s10, s8"},
		{name: "a scalar load may overtake LDS", body: "ds_read_b32 v2, v1; s_load_dword s8, s[0:1], 0; s_waitcnt lgkmcnt({0|1}); v_mov_b32 v4, v2"},
		{name: "scalar load over a scalar load", body: "s_load_dword s8, s[0:1], 0; {s_waitcnt lgkmcnt(0)|}; s_load_dword s8, s[0:1], 4"},
		{name: "a full counter stalls", body: "ds_read_b32 v2, v1; .rept {15|14}; ds_read_b32 v3, v1; .endr; v_mov_b32 v4, v2"},
		{name: "around a loop", body: "s_mov_b32 s8, 2; v_mov_b32 v2, 0; 1: {s_waitcnt vmcnt(0)|}; v_mov_b32 v4, v2;" + loadV2 +
			"s_sub_u32 s8, s8, 1; s_cbranch_scc0 1b"},
		{name: "flat load from LDS", body: "s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v2, v1; v_mov_b32 v3, s9; flat_load_dword v4, v[2:3];" +
			"s_waitcnt vmcnt(0) {lgkmcnt(0)|}; v_mov_b32 v5, v4"},
		{name: "load into LDS", target: "gfx950",
			body: "s_mov_b32 m0, 0; s_nop 0; buffer_load_dwordx4 v1, s[4:7], 0 offen lds; {s_waitcnt vmcnt(0)|}; ds_read_b32 v2, v1"},
	})
}

func TestLDSRace(t *testing.T) {
	// Two waves; v2 is the address of the other wave's lane.
	const across = "v_xor_b32 v2, 256, v1;"
	const write, read, wait = "ds_write_b32 v1, v0;", "ds_read_b32 v3, v2;", "s_waitcnt lgkmcnt(0);"
	cases := []ruleCase{
		{name: "read after write", body: across + write + wait + "{s_barrier|};" + read},
		{name: "write still in flight", body: across + write + "{" + wait + "|} s_barrier;" + read},
		{name: "write in flight for two barriers", body: across + write + "s_barrier; {" + wait + "|} s_barrier;" + read},
		{name: "write after read", body: across + read + wait + "{s_barrier|};" + write},
		{name: "read still in flight", body: across + read + "{" + wait + "|} s_barrier;" + write},
		{name: "a later read may stay in flight", body: across + write + "ds_read_b32 v4, v1 offset:1024; s_waitcnt lgkmcnt({1|2}); s_barrier;" + read},
		{name: "writes of different values", body: "v_and_b32 v2, 255, v1; ds_write_b32 v2, {v8|v0}"},
		{name: "bytes of one word", body: "v_lshrrev_b32 v2, 6, v0; v_and_b32 v3, 255, v1; v_add_u32 v2, v2, v3; {ds_write_b8|ds_write_b16} v2, v0"},
		{name: "own data", body: across + write + "ds_read_b32 v3, {v1|v2}"},
		{name: "atomics", body: "v_mov_b32 v2, 0; {ds_add_u32|ds_write_b32} v2, v0"},
		{name: "load into LDS", target: "gfx950", body: across + "v_readfirstlane_b32 s8, v1; s_mov_b32 m0, s8; s_nop 0;" +
			"buffer_load_dword v1, s[4:7], 0 offen lds; s_waitcnt {vmcnt(0)|lgkmcnt(0)}; s_barrier;" + read},
		{name: "waves of 32", target: "gfx1030", body: "v_xor_b32 v2, 128, v1;" + write + wait + "{s_barrier|};" + read},
	}
	for i := range cases {
		cases[i].items = 128
	}
	testRule(t, "lds-race", cases)
}

func TestUninitialized(t *testing.T) {
	const lowLanes, allLanes = "s_mov_b64 exec, 0xffff;", "s_mov_b64 exec, -1;"
	// With the first lane of each row of A undefined, row 0 of the product is: lanes 0 to 15 of v32.
	const undefinedRow = "v_and_b32 v3, 15, v0; v_cmp_eq_u32 vcc, 0, v3; s_nop 1; v_cndmask_b32 v3, v8, v40, vcc; s_nop 1;"
	const product = "s_nop 15; v_mov_b32 v2, "
	testRule(t, "uninitialized", []ruleCase{
		{name: "stored", body: "{v_mov_b32 v2, 0|};" + storeV2},
		{name: "through arithmetic", body: "v_add_f32 v3, v8, {v9|v40}; v_mul_f32 v2, v3, v8;" + storeV2},
		{name: "difference of two", body: "v_sub_u32 v2, v40, {v40|v41};" + storeV2},
		{name: "scalar", body: "{s_mov_b32 s8, 1|}; s_add_u32 s9, s8, 1; v_mov_b32 v2, s9;" + storeV2},
		{name: "address", body: "buffer_load_dword v2, {v1|v40}, s[4:7], 0 offen"},
		{name: "descriptor", body: "{|s_mov_b32 s6, s20};" + loadV2},
		{name: "LDS address", body: "v_and_b32 v2, 252, {v1|v40}; ds_read_b32 v3, v2"},
		{name: "branch", body: "s_cmp_eq_u32 {s2|s20}, 12345; s_cbranch_scc1 1f; 1:"},
		{name: "active lanes", body: "v_cmp_eq_u32 vcc, 12345, {v0|v40}; s_and_saveexec_b64 s[8:9], vcc"},
		{name: "some lanes", body: lowLanes + "v_mov_b32 v2, 0; {|" + allLanes + "}" + storeV2},
		{name: "lanes out of range", body: lowLanes + "v_mov_b32 v2, 0;" + allLanes + "s_mov_b32 s6, {64|68};" + storeV2},
		{name: "not selected", body: "s_mov_b64 vcc, {0|4}; v_cndmask_b32 v2, v8, v40, vcc;" + storeV2},
		{name: "masked off", body: "v_lshl_or_b32 v3, v40, 16, v0; v_and_b32 v2, {0xffff|0x1ffff}, v3;" + storeV2},
		{name: "half a register", body: "v_cvt_pk_fp8_f32 v2, v8, v9; {buffer_store_short|buffer_store_dword} v2, v1, s[4:7], 0 offen"},
		{name: "half a load", target: "gfx1030", body: "buffer_load_short_d16 v2, v1, s[4:7], 0 offen;" +
			"{buffer_load_short_d16_hi v2, v1, s[4:7], 0 offen|}; s_waitcnt vmcnt(0);" + storeV2},
		{name: "LDS never written", body: "{ds_write_b32|ds_write_b16} v1, v8; ds_read_b32 v2, v1; s_waitcnt lgkmcnt(0);" + storeV2},
		{name: "through LDS", body: "ds_write_b32 v1, {v8|v40}; ds_read_b32 v2, v1; s_waitcnt lgkmcnt(0);" + storeV2},
		{name: "from another lane", body: "v_writelane_b32 v3, 7, 5; s_nop 0; v_readlane_b32 s8, v3, {5|6}; s_nop 1; v_mov_b32 v2, s8;" + storeV2},
		{name: "an indexed source", body: "v_mov_b32 v43, 1; s_set_gpr_idx_on {3|2}, gpr_idx(SRC0); v_mov_b32 v2, v40; s_set_gpr_idx_off;" + storeV2},
		{name: "an indexed destination", body: "s_set_gpr_idx_on {3|2}, gpr_idx(DST); v_mov_b32 v40, v8; s_set_gpr_idx_off; v_mov_b32 v2, v43;" + storeV2},
		{name: "accumulator", body: "v_mfma_f32_16x16x4_f32 v[32:35], v8, v9, {0|v[32:35]};" + product + "v32;" + storeV2},
		{name: "a row of A", body: undefinedRow + "v_mfma_f32_16x16x4_f32 v[32:35], v3, v9, 0;" + product + "{v33|v32};" + storeV2},
		{name: "a column of B", body: undefinedRow + "v_mfma_f32_16x16x4_f32 v[32:35], v9, v3, 0;" + product + "v33;" +
			"s_andn2_b64 exec, exec, {vcc|1};" + storeV2},
	})
}

func TestOutOfBounds(t *testing.T) {
	testRule(t, "out-of-bounds", []ruleCase{
		{name: "load past the end", body: "v_mov_b32 v2, {16380|16381}; global_load_dword v3, v2, s[0:1]"},
		{name: "store before the start", body: "global_store_byte v1, v8, s[0:1] offset:{0|-1}"},
		{name: "scalar load", body: "s_load_dwordx2 s[8:9], s[0:1], {16376|16380}"},
		{name: "descriptor too long", body: "s_mov_b32 s6, {16384|16388}; s_mov_b32 s8, 16300; buffer_load_dword v2, v1, s[4:7], s8 offen"},
		{name: "descriptor without a format", body: "{|s_mov_b32 s7, 0};" + loadV2},
		{name: "dropped carry", body: "s_add_u32 s0, s0, 1024; {s_addc_u32 s1, s1, 0|}; s_load_dword s8, s[0:1], 0"},
		{name: "store to the code", body: "{|s_getpc_b64 s[0:1]}; global_store_dword v1, v8, s[0:1]"},
		{name: "jump out of the code", body: "{s_endpgm|}; s_setpc_b64 s[0:1]"},
	})
}

func TestBeyondDescriptor(t *testing.T) {
	testRule(t, "descriptor", []ruleCase{
		{name: "vector", body: "v_mov_b32 {v63|v64}, 0"},
		{name: "accumulation", body: "v_accvgpr_write_b32 {a63|a64}, 0"},
		{name: "scalar", body: "s_mov_b32 {s31|s40}, 0"},
		{name: "LDS write", body: "ds_write_b32 v1, v8 offset:{3840|3844}"},
		{name: "LDS read", body: "ds_read_b32 v2, v1 offset:{3840|3844}"},
	})
}

// passing is a kernel in which workgroup 1 runs publish and sets a flag, while workgroup 0 polls the
// flag and then runs consume. bypass is how a load or store goes past the caches.
func passing(bypass, publish, consume string) string {
	const flag = "v2, off, s[4:7], 0 offset:4000 "
	return "s_cmp_eq_u32 s2, 0; s_cbranch_scc1 1f;" + publish + "; v_mov_b32 v2, 1; v_cmp_eq_u32 vcc, 0, v0; s_mov_b64 exec, vcc; s_nop 4;" +
		"buffer_store_dword " + flag + bypass + "; s_endpgm;" +
		"1: buffer_load_dword " + flag + bypass + "; s_waitcnt vmcnt(0); v_cmp_eq_u32 vcc, 0, v2; s_cbranch_vccnz 1b;" + consume
}

func TestVisibility(t *testing.T) {
	const store, load = "buffer_store_dword v8, v1, s[4:7], 0 offen ", "buffer_load_dword v3, v1, s[4:7], 0 offen "
	const wait = "; s_waitcnt vmcnt(0);"
	// The last workgroup to count reads what all have stored.
	const counting = "s_lshl_b32 s8, s2, 8; buffer_store_dword v8, v1, s[4:7], s8 offen sc1; {s_waitcnt vmcnt(0)|};" +
		"s_mov_b32 s9, 1; s_atomic_add s9, s[0:1], 4000 glc; s_waitcnt lgkmcnt(0); s_cmp_eq_u32 s9, 2; s_cbranch_scc0 1f;" +
		".irp at, 0, 256, 512;" + load + `offset:\at sc1; .endr; 1:`
	testRule(t, "visibility", []ruleCase{
		{name: "store scope", groups: 2, body: passing("sc1", store+"{sc1|sc0}"+wait, load+"sc1")},
		{name: "load scope", groups: 2, body: passing("sc1", store+"sc1"+wait, load+"{sc1|sc0}")},
		{name: "flag scope", groups: 2, body: passing("{sc1|}", store+"sc1"+wait, load+"sc1")},
		{name: "wait before the flag", groups: 2, body: passing("sc1", store+"sc1 {"+wait+"|}", load+"sc1")},
		{name: "write-back", groups: 2, body: passing("sc1", store+"; {buffer_wbl2 sc1|}"+wait, load+"sc1")},
		{name: "wait for the write-back", groups: 2, body: passing("sc1", store+wait+"buffer_wbl2 sc1 {"+wait+"|}", load+"sc1")},
		{name: "invalidation", groups: 2, body: passing("sc1", store+"sc1"+wait, "buffer_inv {sc1|sc0};"+load)},
		{name: "barrier before the flag", groups: 2, items: 128, body: passing("sc1", store+"sc1"+wait+"{s_barrier|}", load+"sc1")},
		{name: "write-back for other waves", groups: 2, items: 128, body: passing("sc1", store+"; {s_barrier|}; buffer_wbl2 sc1"+wait, load+"sc1")},
		{name: "one L2", target: "gfx90a", groups: 2, body: passing("glc", store+wait, load+"{glc|}")},
		{name: "L1 invalidation", target: "gfx90a", groups: 2, body: passing("glc", store+wait, "{buffer_wbinvl1_vol|};"+load)},
		{name: "counter", groups: 3, body: counting},
		{name: "sums", groups: 2, body: "{buffer_atomic_add_f32 v8|v_mov_b32 v2, s2; buffer_store_dword v2}, v1, s[4:7], 0 offen"},
		{name: "an atomic as data", groups: 3, body: "buffer_atomic_umax v0, off, s[4:7], 0 {" + wait + "|}; s_mov_b32 s9, 1; s_atomic_add s9, s[0:1], 4000 glc;" +
			"s_waitcnt lgkmcnt(0); s_cmp_eq_u32 s9, 2; s_cbranch_scc0 1f; s_waitcnt vmcnt(0); buffer_load_dword v2, off, s[4:7], 0 sc1; 1:"},
		{name: "a guess for a swap", groups: 2, body: loadV3 + "v_add_u32 v2, 1, v0" + wait + "buffer_atomic_{cmpswap v[2:3]|add v2}, v1, s[4:7], 0 offen"},
		{name: "within a workgroup", items: 128, body: store + wait + "{s_barrier|}; v_xor_b32 v1, 256, v1;" + load},
	})
}

func TestClearingAFlagTooSoon(t *testing.T) {
	// Both waves poll, and the first clears the flag. It is a hang if the second has yet to look.
	const clearFlag = "v_readfirstlane_b32 s8, v0; s_cmp_eq_u32 s8, 0; s_cbranch_scc0 2f; v_mov_b32 v2, 0; buffer_store_dword v2, off, s[4:7], 0 offset:4000 sc1; 2:"
	kernels := assemble(t, "gfx942", passing("sc1", "", "s_barrier;"+clearFlag), passing("sc1", "", clearFlag))
	for seed := range uint64(8) {
		tr := trial{target: "gfx942", groups: 2, items: 128, options: simulator.Options{Seed: seed}}
		if _, err := tr.run(kernels[0]); err != nil {
			t.Errorf("seed %d, with the barrier: %v", seed, err)
		}
		if _, err := tr.run(kernels[1]); !breaks(err, "visibility") && !breaks(err, "deadlock") {
			t.Errorf("seed %d, without the barrier: got %v, want a finding", seed, err)
		}
	}
}

func TestDeadlock(t *testing.T) {
	// Every wave counts itself, then waits for the given number.
	meet := func(count string) string {
		return "s_mov_b32 s9, 1; s_atomic_add s9, s[0:1], 0; 1: s_load_dword s8, s[0:1], 0 glc; s_waitcnt lgkmcnt(0);" +
			"s_cmp_lt_u32 s8, " + count + "; s_cbranch_scc1 1b"
	}
	testRule(t, "deadlock", []ruleCase{
		{name: "a flag that is never set", groups: 3, body: meet("{3|4}")},
		{name: "more workgroups than fit", target: "gfx90a", groups: 441, items: 256, body: meet("{1760|1761}")},
		{name: "giving up in time", body: "s_mov_b32 s9, 500; 1: s_load_dword s8, s[0:1], 0 glc; s_waitcnt lgkmcnt(0); s_sub_u32 s9, s9, {1|0}; s_cbranch_scc0 1b"},
		{name: "endless loop", body: "s_mov_b32 s8, 9; 1: s_sub_u32 s8, s8, {1|0}; s_cbranch_scc0 1b"},
	})
}
