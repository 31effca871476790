//go:build !amd64

package matrix

import "rules_rocm/simulator/internal/number"

func addTile16(d *[4]Vector, lane int, a, b []float32, k, stride int) {
	addTile(d, lane, 16, a, b, k, stride)
}

func unpackHalf(values []float32, registers []Vector) { unpackHalfPortable(values, registers) }

func unpackBFloat(values []float32, registers []Vector) { unpackBFloatPortable(values, registers) }

func unpackFloat8(format *number.Float8) unpacker { return unpackBytes(&format.Values) }

func flushBelow(values []float32, limit uint32) { flushBelowPortable(values, limit) }

func (op *Op) multiplyDoubles(d, a, b, c []Vector) { op.multiplyDoublesPortable(d, a, b, c) }

// FusedMultiplyAdd sets each lane of d to the float32 a*b + c, rounded once.
func FusedMultiplyAdd(d, a, b, c *Vector) { fusedMultiplyAddPortable(d, a, b, c) }
