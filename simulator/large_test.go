package simulator_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"rules_rocm/simulator"
)

func committed(d *simulator.Device, addr uint64) (size int) {
	for _, data := range d.Committed(addr) {
		size += len(data)
	}
	return size
}

func TestChosenWorkgroupsOfAHugeGridOverAHugeBuffer(t *testing.T) {
	const groups, step, offset = 1 << 26, 1024, 1020
	// Each workgroup adds its id to two words, which for every fourth lie on different pages.
	k := assemble(t, "gfx942", `s_mul_i32 s8, s2, 1024; s_mul_hi_u32 s9, s2, 1024; s_add_u32 s0, s0, s8; s_addc_u32 s1, s1, s9
		global_load_dwordx2 v[2:3], v1, s[0:1] offset:1020; s_waitcnt vmcnt(0)
		v_add_u32 v2, s2, v2; v_add_u32 v3, s2, v3; global_store_dwordx2 v1, v[2:3], s[0:1] offset:1020`)[0]
	d := must(simulator.NewDevice("gfx942", simulator.Options{}))
	addr := d.Alloc(groups*step + 4)
	dispatch := simulator.Dispatch{
		Grid: [3]int{groups + 1}, Block: [3]int{1}, Args: binary.LittleEndian.AppendUint64(nil, addr),
		Workgroups: [][3]int{{groups - 1}, {7}, {1 << 24}, {7}},
	}
	check(d.Write(addr+7*step+offset, []byte{1, 0, 0, 0, 2, 0, 0, 0}))
	check(d.Launch(k, dispatch))
	const unwritten = 1<<32 - 1
	for id, want := range map[uint64][2]uint32{7: {8, 9}, 8: {unwritten, unwritten}, 1 << 24: {1<<24 - 1, 1<<24 - 1}, groups - 1: {groups - 2, groups - 2}} {
		var data [8]byte
		var got [2]uint32
		check(d.Read(addr+id*step+offset, data[:]))
		if must(binary.Decode(data[:], binary.LittleEndian, &got)); got != want {
			t.Errorf("workgroup %d's words are %v, want %v", id, got, want)
		}
	}
	if size := committed(d, addr); size > 5*4096 {
		t.Errorf("%d bytes are committed", size)
	}

	dispatch.Workgroups = [][3]int{{groups}}
	if err := d.Launch(k, dispatch); !breaks(err, "out-of-bounds") || !strings.Contains(err.Error(), "workgroup [67108864 0 0]") {
		t.Errorf("beyond the buffer: got %v", err)
	}
	dispatch.Workgroups = [][3]int{{0, 1, 0}}
	if err := d.Launch(k, dispatch); err == nil || !strings.Contains(err.Error(), "is not among the grid's") {
		t.Errorf("beyond the grid: got %v", err)
	}
}

func TestBytesOfALargeAllocationAreTheDevicesOwn(t *testing.T) {
	const size = 16 << 20
	d := must(simulator.NewDevice("gfx942", simulator.Options{}))
	addr := d.Alloc(size)
	check(d.Write(addr+4095, []byte{1, 2}))
	own := must(d.Bytes(addr+4094, 4))
	check(d.Write(addr+4097, []byte{3}))
	if want := []byte{0xff, 1, 2, 3}; !bytes.Equal(own, want) || committed(d, addr) != size {
		t.Errorf("got %v of %d committed bytes, want %v of %d", own, committed(d, addr), want, size)
	}
}
