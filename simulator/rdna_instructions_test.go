package simulator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_rocm/simulator"
)

// TestRDNAInstructions covers what clang's output does not. Each body leaves a value in v2, and word i of the buffer starts as input(i).
func TestRDNAInstructions(t *testing.T) {
	input := func(i uint32) uint32 { return 0x9e3779b9 * (i + 1) }
	always := func(value uint32) func(uint32) uint32 { return func(uint32) uint32 { return value } }
	// element is the nth of the given size in the buffer.
	element := func(n, bits uint32) uint32 { return input(n*bits/32) >> (n * bits % 32) & (1<<bits - 1) }
	const settle = "; s_waitcnt vmcnt(0) lgkmcnt(0);"
	buffer := func(stride, records, mode int, addressing string) string {
		return fmt.Sprintf("s_or_b32 s5, s5, %d; s_mov_b32 s6, %d; s_mov_b32 s7, %#x; buffer_load_b32 v2, %s", stride<<16, records, mode<<28|0x14000, addressing)
	}
	below := func(limit uint32) func(uint32) uint32 {
		return func(lane uint32) uint32 { return input(lane) * min(1, limit-min(lane, limit)) }
	}
	cases := []struct {
		targets []string
		body    string
		want    func(lane uint32) uint32
	}{
		{wmmaTargets, "v_mov_b32 v2, 1; v_mov_b32 v3, 2; v_dual_mov_b32 v3, v2 :: v_dual_mov_b32 v2, v3; v_lshl_or_b32 v2, v2, 4, v3", always(0x21)},
		{wmmaTargets, "v_mov_b32 v2, 2.0; v_dual_fmaak_f32 v3, v8, v9, 0x40400000 :: v_dual_fmac_f32 v2, v10, v10; v_mul_f32 v2, v2, v3", always(0x41400000)},
		{wmmaTargets, "v_mov_b32 v2, 0x11112222; v_mov_b32 v3, 0x40000000; v_add_f16 v2.h, v3.h, v3.h", always(0x44002222)},
		{wmmaTargets, "v_mov_b32 v2, 0x11112222; v_cvt_f16_f32 v2.l, v8", always(0x11113c00)},
		{wmmaTargets, "v_mov_b32 v3, 0xfe02; v_dot4_i32_iu8 v2, v3, v3, 1 neg_lo:[1,0,0]", always(1<<32 + 2*2 - 2*254 + 1)},
		{wmmaTargets, "v_mov_b32_dpp v2, v0 dpp8:[7,6,5,4,3,2,1,0]", func(lane uint32) uint32 { return lane ^ 7 }},
		{wmmaTargets, "v_maxmin_u32 v2, v0, 3, 9", func(lane uint32) uint32 { return min(max(lane, 3), 9) }},
		{wmmaTargets, "ds_store_b32 v1, v0; v_mov_b32 v3, 5; ds_cmpstore_b32 v1, v8, v3; ds_load_b32 v2, v1", func(lane uint32) uint32 {
			if lane == 5 {
				return 0x3f800000
			}
			return lane
		}},
		{wmmaTargets, buffer(0, 22, 3, "v1, s[4:7], null offen"), below(5)},
		{wmmaTargets, buffer(0, 1, 2, "v1, s[4:7], null offen"), below(32)},
		{wmmaTargets, buffer(0, 0, 2, "v1, s[4:7], null offen"), below(0)},
		{wmmaTargets, buffer(4, 7, 1, "v0, s[4:7], null idxen"), below(7)},
		{wmmaTargets, buffer(4, 7, 0, "v0, s[4:7], null idxen"), below(7)},
		{wmmaTargets, buffer(0, 4096, 0, "v1, s[4:7], null offen"), below(0)}, // CDNA's descriptor passes nothing.
		{wmmaTargets[1:], "s_mov_b32 s8, 2.0; s_fmamk_f32 s9, s8, 0x40400000, s8; s_cvt_f16_f32 s10, s9; v_mov_b32 v2, s10", always(0x4800)},
		{wmmaTargets[1:], "s_cvt_hi_f32_f16 s8, 0x40003c00; v_mov_b32 v2, s8", always(0x40000000)},
		{gfx12, "s_load_i8 s8, s[0:1], 3; s_wait_kmcnt 0; v_mov_b32 v2, s8", always(0xffffff9e)},
		{gfx12, "s_bfe_u32 s8, ttmp8, 0x50019; v_mov_b32 v2, s8", always(0)},
		// 0x7e is 448 in the Open Compute fp8, and 0x3c is 1 in its bf8.
		{gfx12, "v_mov_b32 v3, 0x7e0000; v_cvt_f32_fp8 v2, v3 byte_sel:2", always(0x43e00000)},
		{gfx12, "v_mov_b32 v3, 0x3c000000; v_cvt_pk_f32_bf8 v[3:4], v3.h; v_mov_b32 v2, v4", always(0x3f800000)},
		{gfx12, "v_mov_b32 v2, 0x1234; v_cvt_pk_fp8_f32 v2.h, v8, 2.0 op_sel:[0,0,1]", always(0x40381234)},
		{gfx12, "v_mov_b32 v2, 0x11111111; v_cvt_sr_bf8_f32 v2, v8, 0 byte_sel:1", always(0x11113c11)},
		{gfx12, "v_lshlrev_b32 v3, 4, v0; global_load_tr_b128 v[4:7], v3, s[0:1]" + settle + "v_mov_b32 v2, v6", func(lane uint32) uint32 {
			first := lane/8*64 + lane%8
			return element(first+8*4, 16) | element(first+8*5, 16)<<16
		}},
		{gfx12, "v_lshlrev_b32 v3, 3, v0; global_load_tr_b64 v[1:2], v3, s[0:1]" + settle + "v_lshlrev_b32 v1, 2, v0", func(lane uint32) uint32 {
			first := 8*[]uint32{8, 12, 24, 28}[lane/8] + lane%8
			return element(first, 8) | element(first+8, 8)<<8 | element(first+16, 8)<<16 | element(first+24, 8)<<24
		}},
	}
	words := make([]uint32, 128)
	for i := range words {
		words[i] = input(uint32(i))
	}
	for _, target := range wmmaTargets {
		var bodies []string
		var wants []func(uint32) uint32
		for _, c := range cases {
			if slices.Contains(c.targets, target) {
				bodies, wants = append(bodies, c.body+settle+globalStoreV2), append(wants, c.want)
			}
		}
		for i, k := range assemble(t, target, bodies...) {
			got, err := trial{target: target, items: 32, input: words}.run(k)
			for lane := range uint32(32) {
				if want := wants[i](lane); err != nil || got[lane] != want {
					t.Errorf("%s: %s: lane %d has %#x with error %v, want %#x", target, bodies[i], lane, got[lane], err, want)
					break
				}
			}
		}
	}
}

func TestWorkgroupAndItemIDs(t *testing.T) {
	const source = `extern "C" __attribute__((global)) void ids(unsigned *out) {
  unsigned n = 0;
  for (unsigned id : (unsigned[]){__builtin_amdgcn_workgroup_id_z(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_x(),
                                  __builtin_amdgcn_workitem_id_z(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_x()})
    n = 3 * n + id;
  out[n] += n + 1;
}`
	for _, target := range wmmaTargets {
		k := load(t, link(t, target, "k.hip", source)).Kernel("ids")
		device, dispatch, data := trial{target: target}.prepare()
		dispatch.Grid, dispatch.Block = [3]int{9, 9, 9}, [3]int{3, 3, 3}
		check(device.Launch(k, dispatch))
		for n := range 729 {
			if got := int(data[4*n]) | int(data[4*n+1])<<8; got != n+1 {
				t.Fatalf("%s: word %d is %d", target, n, got)
			}
		}
	}
}

func TestWavesPerSIMD(t *testing.T) {
	// A wave of 104 registers gets 120 of 1536, or 112 of 1024.
	for target, want := range map[string]float64{"gfx1036": 8, "gfx1100": 12, "gfx1102": 8, "gfx1150": 8, "gfx1151": 12, "gfx1200": 12} {
		source := strings.Replace(assembly(target, []string{""}), "next_free_vgpr 64", "next_free_vgpr 104", 1)
		if f := must(load(t, link(t, target, "k.s", source)).Kernel("k0").Figures()); f.VGPRs != 104 || f.WavesPerSIMD != want {
			t.Errorf("%s: got %+v, want %v waves", target, f, want)
		}
	}
}

func TestToleratedFindingsDoNotEndALaunch(t *testing.T) {
	// There are more of them than a launch may report.
	k := assemble(t, "gfx1100", ".rept 30; v_rcp_f32 v2, v8; v_mov_b32 v3, v2; .endr;"+globalLoadV2+useV2)[0]
	device, dispatch, _ := trial{target: "gfx1100"}.prepare()
	tolerated := 0
	device.Tolerate(func(f simulator.Finding) bool {
		if f.Rule == "wait-states" {
			tolerated++
		}
		return f.Rule == "wait-states"
	})
	if err := device.Launch(k, dispatch); tolerated != 30 || !breaks(err, "missing-wait") || breaks(err, "wait-states") {
		t.Errorf("%d findings were tolerated, and the rest are: %v", tolerated, err)
	}
}
