package matrix

import (
	"math"

	"rules_rocm/simulator/internal/number"
)

// An unpacker widens registers into 64 values for each position in a lane.
type unpacker func(values []float32, registers []Vector)

func unpackMasked(values []float32, registers []Vector, mask uint32) {
	for r := range registers {
		out := (*[64]float32)(values[r*64:])
		for lane, word := range &registers[r] {
			out[lane] = math.Float32frombits(word & mask)
		}
	}
}

func unpackSingle(values []float32, registers []Vector) { unpackMasked(values, registers, 1<<32-1) }

// unpackReduced truncates to the 10 mantissa bits of xf32.
func unpackReduced(values []float32, registers []Vector) {
	unpackMasked(values, registers, 1<<32-1<<13)
}

func unpackHalfPortable(values []float32, registers []Vector) {
	for r := range registers {
		out := (*[128]float32)(values[r*128:])
		for lane, word := range &registers[r] {
			out[lane], out[64+lane] = number.FromHalf(word), number.FromHalf(word>>16)
		}
	}
}

func unpackBFloatPortable(values []float32, registers []Vector) {
	for r := range registers {
		out := (*[128]float32)(values[r*128:])
		for lane, word := range &registers[r] {
			out[lane], out[64+lane] = number.FromBFloat(word), number.FromBFloat(word>>16)
		}
	}
}

var signedBytes, unsignedBytes = func() (signed, unsigned [256]float32) {
	for i := range signed {
		signed[i], unsigned[i] = float32(int8(i)), float32(i)
	}
	return signed, unsigned
}()

func unpackBytes(table *[256]float32) unpacker {
	return func(values []float32, registers []Vector) {
		for r := range registers {
			out := (*[256]float32)(values[r*256:])
			for lane, word := range &registers[r] {
				out[lane], out[64+lane] = table[uint8(word)], table[uint8(word>>8)]
				out[128+lane], out[192+lane] = table[uint8(word>>16)], table[word>>24]
			}
		}
	}
}

// flushing makes an unpacker of 16-bit values read denormals as zero, as CDNA 2 does.
func flushing(unpack unpacker, smallestNormal float32) unpacker {
	limit := math.Float32bits(smallestNormal)
	return func(values []float32, registers []Vector) {
		unpack(values, registers)
		flushBelow(values[:128*len(registers)], limit)
	}
}

// flushBelowPortable clears the values whose magnitude has bits between 0 and limit.
func flushBelowPortable(values []float32, limit uint32) {
	for i, v := range values {
		if math.Float32bits(v)&(1<<31-1)-1 < limit-1 {
			values[i] = 0
		}
	}
}
