package matrix

import (
	"math"
	"math/rand/v2"
	"testing"
)

// TestPortableTwins holds the host's vector code to the plain Go that other hosts run.
func TestPortableTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var registers [8]Vector
	for r := range registers {
		for lane := range 64 {
			registers[r][lane] = random.Uint32() &^ 0x40004000 // finite in every format
		}
	}
	var fast, plain [256]float32
	for name, twins := range map[string][2]unpacker{"f16": {unpackHalf, unpackHalfPortable}, "bf16": {unpackBFloat, unpackBFloatPortable}} {
		twins[0](fast[:], registers[:2])
		if twins[1](plain[:], registers[:2]); fast != plain {
			t.Errorf("unpacking %s differs", name)
		}
	}
	for i := range plain {
		plain[i] = float32(random.NormFloat64())
		registers[i/64][i%64] = math.Float32bits(float32(random.NormFloat64()))
	}
	got, want := [4]Vector(registers[:4]), [4]Vector(registers[:4])
	addTile16(&got, 32, plain[4:], plain[16:], 8, 32)
	if addTile(&want, 32, 16, plain[4:], plain[16:], 8, 32); got != want {
		t.Error("tiles differ")
	}
	FusedMultiplyAdd(&got[0], &registers[0], &registers[1], &registers[2])
	if fusedMultiplyAddPortable(&want[0], &registers[0], &registers[1], &registers[2]); got != want {
		t.Error("multiply-adds differ")
	}
}
