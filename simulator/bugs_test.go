package simulator_test

import "testing"

func TestHardwareBugs(t *testing.T) {
	// The kernels have 64 vector registers.
	const amounts = "v_mov_b32 v55, 1; v_mov_b32 v62, 1; v_mov_b32 v63, 1;"
	testRule(t, "hardware-bug", []ruleCase{
		{name: "left shift", target: "gfx90a", body: amounts + "v_lshlrev_b64 v[2:3], {v62|v63}, -1"},
		{name: "right shift", target: "gfx90a", body: amounts + "v_lshrrev_b64 v[2:3], {v55|v63}, v[8:9]"},
		{name: "arithmetic shift", target: "gfx90a", body: amounts + "v_ashrrev_i64 v[2:3], {s2, v[62:63]|v63, v[8:9]}"},
		{name: "32-bit shift", target: "gfx90a", body: amounts + "{v_lshlrev_b32 v2, v63, v8|v_lshlrev_b64 v[2:3], v63, v[8:9]}"},
		{name: "fp8", body: "{v_cvt_f32_fp8_sdwa v2, v8 src0_sel:BYTE_0|v_cvt_f32_fp8_e32 v2, v8}"},
		{name: "bf8", body: "{v_cvt_pk_f32_bf8_e32 v[2:3], v8|v_cvt_f32_bf8_e32 v2, v8}"},
	})
	for _, c := range [][2]string{
		{"gfx942", amounts + "v_lshlrev_b64 v[2:3], v63, -1"},
		{"gfx950", amounts + "v_lshlrev_b64 v[2:3], v63, -1; v_cvt_f32_fp8_e32 v2, v8"},
	} {
		if _, err := (trial{target: c[0]}).run(assemble(t, c[0], c[1])[0]); err != nil {
			t.Errorf("%s has no such bug, but: %v", c[0], err)
		}
	}
}
