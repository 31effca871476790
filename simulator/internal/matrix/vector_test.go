package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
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

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

// TestFloat8Twins puts each encoding, in turn, among ordinary ones.
func TestFloat8Twins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, format := range []*number.Float8{number.FP8, number.BF8, number.FP8FNUZ, number.BF8FNUZ} {
		for code := range uint32(256) {
			var registers [2]Vector
			for n := range 128 {
				registers[n/64][n%64] = random.Uint32()&^0x10101010 | 0x01010101
			}
			registers[code%2][random.IntN(64)] = code << (8 * random.IntN(4))
			var fast, plain [512]float32
			unpackFloat8(format)(fast[:], registers[:])
			if unpackBytes(&format.Values)(plain[:], registers[:]); !sameBits(fast[:], plain[:]) {
				t.Fatalf("format %d differs with %#x", i, code)
			}
		}
	}
}

func TestFlushingTwins(t *testing.T) {
	const limit = 0x38800000
	random := rand.New(rand.NewPCG(1, 2))
	var fast [256]float32
	for i := range fast {
		fast[i] = math.Float32frombits([]uint32{0, 1, limit - 1, limit, random.Uint32()}[random.IntN(5)] | random.Uint32()<<31)
	}
	plain := fast
	flushBelow(fast[:], limit)
	if flushBelowPortable(plain[:], limit); !sameBits(fast[:], plain[:]) {
		t.Errorf("got %v, want %v", fast, plain)
	}
}

func TestDoubleTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var in [12]Vector
	for n := range 6 * 64 {
		bits := math.Float64bits(random.NormFloat64())
		in[n/64*2][n%64], in[n/64*2+1][n%64] = uint32(bits), uint32(bits>>32)
	}
	var got, want [8]Vector
	op := &Op{Traits: isa.DGEMM, size: 16, k: 4, blocks: 1}
	op.multiplyDoubles(got[:], in[:2], in[2:4], in[4:])
	if op.multiplyDoublesPortable(want[:], in[:2], in[2:4], in[4:]); got != want {
		t.Error("products differ")
	}
}
