package matrix

import (
	"math"

	"golang.org/x/sys/cpu"

	"rules_rocm/simulator/internal/number"
)

// Every processor with AVX2 and FMA also has F16C.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func addTileAVX2(d *uint32, a, b *float32, k, stride int)

//go:noescape
func unpackHalfAVX2(values *[128]float32, register *Vector)

//go:noescape
func unpackBFloatAVX2(values *[128]float32, register *Vector)

func addTile16(d *[4]Vector, lane int, a, b []float32, k, stride int) {
	if !hasAVX2 {
		addTile(d, lane, 16, a, b, k, stride)
		return
	}
	_, _, _ = d[3][lane+15], a[(k-1)*stride+3], b[(k-1)*stride+15]
	addTileAVX2(&d[0][lane], &a[0], &b[0], k, stride)
}

func unpackHalf(values []float32, registers []Vector) {
	if !hasAVX2 {
		unpackHalfPortable(values, registers)
		return
	}
	for r := range registers {
		unpackHalfAVX2((*[128]float32)(values[r*128:]), &registers[r])
	}
}

func unpackBFloat(values []float32, registers []Vector) {
	if !hasAVX2 {
		unpackBFloatPortable(values, registers)
		return
	}
	for r := range registers {
		unpackBFloatAVX2((*[128]float32)(values[r*128:]), &registers[r])
	}
}

//go:noescape
func fusedMultiplyAddAVX2(d, a, b, c *Vector)

// FusedMultiplyAdd sets each lane of d to the float32 a*b + c, rounded once.
func FusedMultiplyAdd(d, a, b, c *Vector) {
	if !hasAVX2 {
		fusedMultiplyAddPortable(d, a, b, c)
		return
	}
	fusedMultiplyAddAVX2(d, a, b, c)
}

// An asHalf says how to read an 8-bit float as an f16: move its magnitude up by shift, and multiply by scale.
// That fails for magnitudes above largest, and for the encoding nan.
type asHalf struct {
	shift        uint64
	scale        float32
	largest, nan uint8
}

//go:noescape
func unpackFloat8AVX2(values *[256]float32, register *Vector, format *asHalf) (ok bool)

func unpackFloat8(format *number.Float8) unpacker {
	plain := unpackBytes(&format.Values)
	if !hasAVX2 {
		return plain
	}
	const halfMantissaBits = 10
	shift := halfMantissaBits - format.MantissaBits()
	h := &asHalf{shift: uint64(shift), scale: format.Values[1] / number.FromHalf(1<<shift), largest: 0x7f, nan: 0xff}
	for format.Values[h.largest] != h.scale*number.FromHalf(uint32(h.largest)<<shift) || format.Values[h.largest] > math.MaxFloat32 {
		h.largest--
	}
	if format.Values[0x80] != 0 {
		h.nan = 0x80
	}
	return func(values []float32, registers []Vector) {
		for r := range registers {
			if !unpackFloat8AVX2((*[256]float32)(values[r*256:]), &registers[r], h) {
				plain(values[r*256:], registers[r:r+1])
			}
		}
	}
}

//go:noescape
func flushBelowAVX2(values *[128]float32, limit uint32)

func flushBelow(values []float32, limit uint32) {
	if !hasAVX2 {
		flushBelowPortable(values, limit)
		return
	}
	for ; len(values) > 0; values = values[128:] {
		flushBelowAVX2((*[128]float32)(values), limit)
	}
}

//go:noescape
func multiplyDoublesAVX2(d *[8]Vector, a, b *[2]Vector, c *[8]Vector)

func (op *Op) multiplyDoubles(d, a, b, c []Vector) {
	if !hasAVX2 || op.size != 16 {
		op.multiplyDoublesPortable(d, a, b, c)
		return
	}
	multiplyDoublesAVX2((*[8]Vector)(d), (*[2]Vector)(a), (*[2]Vector)(b), (*[8]Vector)(c))
}
