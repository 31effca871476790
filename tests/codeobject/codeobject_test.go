// Package codeobject_test runs what rocm_code_object builds from HIP and assembly.
package codeobject_test

import (
	"encoding/binary"
	"math/rand"
	"testing"

	"rules_rocm/internal/testenv"
	"rules_rocm/simulator"
)

const block = 128

func TestKernelsOfOneCodeObject(t *testing.T) {
	module, err := simulator.Open(testenv.LLVM(t), testenv.Built(t, "CODE_OBJECT"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		kernel         string
		blocks, groups int
		moreArgs       []byte
		want           func(in []uint32, i int) uint32
	}{
		{"increment", 1, 1, nil, func(in []uint32, i int) uint32 { return in[i] + 7 }},
		{"scale", 3, 3, nil, func(in []uint32, i int) uint32 { return in[i] * 5 }},
		{"default_sizes", 1, 1, nil, func(in []uint32, i int) uint32 { return in[i] + 256 + 5 }},
		{"add_wave_number", 1, 1, nil, func(in []uint32, i int) uint32 { return in[i] + uint32(i/64) }},
		{"reverse_blocks", 5, 2, []byte{5, 0, 0, 0}, func(in []uint32, i int) uint32 { return in[i^(block-1)] }},
	} {
		t.Run(c.kernel, func(t *testing.T) {
			device, err := simulator.NewDevice("gfx942", simulator.Options{Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewSource(1))
			in := make([]uint32, c.blocks*block)
			address := device.Alloc(4 * len(in))
			memory, err := device.Bytes(address, 4*len(in))
			if err != nil {
				t.Fatal(err)
			}
			for i := range in {
				in[i] = random.Uint32()
				binary.LittleEndian.PutUint32(memory[4*i:], in[i])
			}
			if err := device.Launch(module.Kernel(c.kernel), simulator.Dispatch{
				Grid:  [3]int{c.groups * block, 1, 1},
				Block: [3]int{block, 1, 1},
				Args:  append(binary.LittleEndian.AppendUint64(nil, address), c.moreArgs...),
			}); err != nil {
				t.Fatal(err)
			}
			for i := range in {
				if got, want := binary.LittleEndian.Uint32(memory[4*i:]), c.want(in, i); got != want {
					t.Fatalf("word %d is %#x, want %#x", i, got, want)
				}
			}
		})
	}
}
