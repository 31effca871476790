package simulator_test

import (
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
	"rules_rocm/simulator/internal/isa"
)

// changeTarget edits a row of the target table until the test ends.
func changeTarget(t *testing.T, name string, edit func(*isa.Target)) {
	row := must(isa.Lookup(name))
	before := *row
	t.Cleanup(func() { *row = before })
	edit(row)
}

func TestTargetWithoutHazardRulesCannotRun(t *testing.T) {
	object := link(t, "gfx1030", "k.s", assembly("gfx1030", []string{""}))
	changeTarget(t, "gfx1030", func(row *isa.Target) { row.Hazards = nil })
	_, deviceErr := simulator.NewDevice("gfx1030", simulator.Options{Unchecked: true})
	_, loadErr := simulator.Load(testenv.LLVM(t), object)
	for _, err := range []error{deviceErr, loadErr} {
		if err == nil || !strings.Contains(err.Error(), "no hazard rules for gfx1030") {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

// TestEveryTargetRunsItsCode also checks each row's ELF number against LLVM's.
func TestEveryTargetRunsItsCode(t *testing.T) {
	const body = "v_cvt_f32_u32 v2, v0; s_nop 4; global_store_dword v1, v2, s[0:1]"
	for _, code := range isa.Targets {
		m := load(t, link(t, code.Name, "k.s", assembly(code.Name, []string{body})))
		if m.Target() != code.Name {
			t.Errorf("code for %s is taken for %s", code.Name, m.Target())
		}
		for _, device := range isa.Targets {
			words, err := trial{target: device.Name}.run(m.Kernel("k0"))
			if member := device == code || slices.Contains(members[code.Name], device.Name); member != (err == nil) || member && words[2] != 0x40000000 {
				t.Errorf("%s on %s: got %#x and error %v", code.Name, device.Name, words[2], err)
			}
		}
	}
}

// members are as LLVM's AMDGPU usage guide lists them.
var members = map[string][]string{
	"gfx9-4-generic":  {"gfx942", "gfx950"},
	"gfx10-3-generic": {"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"},
	"gfx11-generic":   {"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151"},
	"gfx12-generic":   {"gfx1200", "gfx1201"},
}

func TestGenericCodeKeepsItsDevicesRules(t *testing.T) {
	for _, c := range []struct{ generic, strict, lenient, body string }{
		{"gfx11-generic", "gfx1100", "gfx1151", "v_rcp_f32 v2, v8; v_mov_b32 v3, v2"},
		{"gfx9-4-generic", "gfx950", "gfx942", "v_mfma_f32_16x16x16_f16 v[12:15], v[8:9], v[10:11], 0; s_nop 6; v_mov_b32 v2, v12"},
	} {
		k := assemble(t, c.generic, c.body)[0]
		for _, device := range []string{c.generic, c.strict, c.lenient} {
			if _, err := (trial{target: device}).run(k); breaks(err, "wait-states") != (device != c.lenient) {
				t.Errorf("%s on %s: got %v", c.generic, device, err)
			}
		}
	}
}

func TestGenericCodeNeedsVersion6(t *testing.T) {
	const abiVersion, genericVersion = 8, 51
	for _, at := range []int{abiVersion, genericVersion} {
		object := link(t, "gfx12-generic", "k.s", assembly("gfx12-generic", []string{""}))
		object[at]--
		_, err := simulator.Load(testenv.LLVM(t), object)
		wantError(t, err, "version 6")
	}
}
