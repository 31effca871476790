package codeobject_test

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

type metadata struct {
	Version []int `msgpack:"amdhsa.version"`
	Kernels []struct {
		Name    string `msgpack:".name"`
		VGPRs   int    `msgpack:".vgpr_count"`
		Threads int    `msgpack:".max_flat_workgroup_size"`
	} `msgpack:"amdhsa.kernels"`
}

// notes returns the metadata of each source.
func notes(t *testing.T) (all []metadata) {
	file, err := elf.Open(testenv.Built(t, "CODE_OBJECT"))
	testenv.Must(t, err)
	defer file.Close()
	data, err := file.Section(".note").Data()
	testenv.Must(t, err)
	for len(data) > 0 {
		const header = 20 // three words, and "AMDGPU" padded
		size := int(binary.LittleEndian.Uint32(data[4:]))
		var m metadata
		testenv.Must(t, msgpack.Unmarshal(data[header:header+size], &m))
		all, data = append(all, m), data[header+(size+3)&^3:]
	}
	return all
}

// increment.s declares version 1.0 of the metadata, and clang writes 1.2.
func TestSourcesShareOneMetadataVersion(t *testing.T) {
	all := notes(t)
	if len(all) != 4 || slices.ContainsFunc(all, func(m metadata) bool { return !slices.Equal(m.Version, []int{1, 2}) }) {
		t.Errorf("want four notes of version 1.2, got %v", all)
	}
}

// Eight waves share a SIMD's 512 registers.
func TestSecondLaunchBoundLimitsRegisters(t *testing.T) {
	vgprs := map[string]int{}
	for _, m := range notes(t) {
		for _, k := range m.Kernels {
			if k.Threads == 256 {
				vgprs[k.Name] = k.VGPRs
			}
		}
	}
	if vgprs["one_bound"] < 96 || vgprs["two_bounds"] == 0 || vgprs["two_bounds"] > 512/8 {
		t.Errorf("the kernels of 256 threads use these registers: %v", vgprs)
	}
}

func TestCoordinates(t *testing.T) {
	module, err := simulator.Open(testenv.LLVM(t), testenv.Built(t, "CODE_OBJECT"))
	testenv.Must(t, err)
	device, err := simulator.NewDevice("gfx942", simulator.Options{})
	testenv.Must(t, err)
	var want []byte
	for block := range uint32(2 * 3 * 4) {
		for thread := range uint32(7 * 6 * 5) {
			want, err = binary.Append(want, binary.LittleEndian,
				[]uint32{thread % 7, thread / 7 % 6, thread / 42, block % 2, block / 2 % 3, block / 6, 7, 6, 5, 2, 3, 4})
			testenv.Must(t, err)
		}
	}
	address := device.Alloc(len(want))
	testenv.Must(t, device.Launch(module.Kernel("coordinates"), simulator.Dispatch{
		Grid: [3]int{7 * 2, 6 * 3, 5 * 4}, Block: [3]int{7, 6, 5}, Args: binary.LittleEndian.AppendUint64(nil, address),
	}))
	got, err := device.Bytes(address, len(want))
	testenv.Must(t, err)
	if !slices.Equal(got, want) {
		t.Error("the work-items' coordinates are wrong")
	}
}
