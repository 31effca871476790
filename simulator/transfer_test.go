package simulator_test

import (
	"fmt"
	"strings"
	"testing"
)

// TestShortTransfers stores and loads 8 and 16 bits in every form, through each kind of address.
func TestShortTransfers(t *testing.T) {
	const (
		stored, loadedOver = 0x8182f3f4, 0x11223344
		wait               = "s_waitcnt vmcnt(0) lgkmcnt(0);"
	)
	// Each family stores v2 to its work-item's word and loads v3 from it.
	families := []struct{ store, load string }{
		{"buffer_store_%s v2, v1, s[4:7], 0 offen;", "buffer_load_%s v3, v1, s[4:7], 0 offen;"},
		{"global_store_%s v1, v2, s[0:1];", "global_load_%s v3, v1, s[0:1];"},
		{"flat_store_%s v[4:5], v2;", "flat_load_%s v3, v[4:5];"},
		{"ds_write_%s v1, v2;", "ds_read_%s v3, v1;"},
	}
	forms := []struct {
		// store and load are spelled for global memory and for LDS.
		store, load [2]string
		// want is v3 where a D16 load clears the other half, and kept is what stays of v3 where it does not.
		want, kept uint32
	}{
		{[2]string{"byte", "b8"}, [2]string{"ubyte", "u8"}, 0xf4, 0},
		{[2]string{"short", "b16"}, [2]string{"sshort", "i16"}, 0xfffff3f4, 0},
		{[2]string{"byte_d16_hi", "b8_d16_hi"}, [2]string{"sbyte_d16", "i8_d16"}, 0xff82, 0xffff0000},
		{[2]string{"byte_d16_hi", "b8_d16_hi"}, [2]string{"ubyte_d16_hi", "u8_d16_hi"}, 0x820000, 0xffff},
		{[2]string{"short_d16_hi", "b16_d16_hi"}, [2]string{"short_d16", "u16_d16"}, 0x8182, 0xffff0000},
		{[2]string{"short_d16_hi", "b16_d16_hi"}, [2]string{"short_d16_hi", "u16_d16_hi"}, 0x81820000, 0xffff},
	}
	for _, target := range targets {
		// The buffer starts just below a multiple of 4 GiB, and 64 words stay below it.
		start := fmt.Sprintf("v_mov_b32 v2, %#x; v_mov_b32 v3, %#x; v_or_b32 v4, s0, v1; v_mov_b32 v5, s1;", stored, loadedOver)
		var bodies []string
		var wants []uint32
		for _, family := range families {
			spelling := 0
			if strings.HasPrefix(family.store, "ds") {
				spelling = 1
			}
			for _, f := range forms {
				bodies = append(bodies, start+fmt.Sprintf(family.store, f.store[spelling])+wait+fmt.Sprintf(family.load, f.load[spelling])+wait+
					"buffer_store_dword v3, v1, s[4:7], 0 offen")
				if target == "gfx1030" {
					f.want |= loadedOver & f.kept
				}
				wants = append(wants, f.want)
			}
		}
		for i, k := range assemble(t, target, bodies...) {
			if words, err := (trial{target: target}).run(k); err != nil || words[5] != wants[i] {
				t.Errorf("%s: %s: got %#x and error %v, want %#x", target, bodies[i], words[5], err, wants[i])
			}
		}
	}
}
