package gemm

import (
	"math"

	"rules_rocm/generator/internal/amdgpu"
)

// Where lines are rows, the range check stops the loads of rows past the matrix. Where lines are values of K,
// such a row's address lies in a later line, and loading it would cost cache lines. Its lane gets an offset out of range instead.

// outOfRange is the sign bit, which adds 2 GiB to an offset. A tile that spans more than that has its needless loads made after all, which changes no result.
const outOfRange = math.MinInt32

// maskedPlace is the place whose mask serves a load. That of a line's first load can serve the later ones, though it stops fewer lanes.
func (s *source) maskedPlace(place int) int {
	if s.o.kMajor || !s.masksEachLoad {
		return 0
	}
	return place
}

// maskRows takes the lanes' offsets for the loads at a place, and puts those of rows past the matrix out of range.
func (s *source) maskRows(offset, lanePlace value, place int) value {
	if s.o.kMajor {
		return offset
	}
	rowsAfter := s.b.Value(amdgpu.VSub, s.b.Value(amdgpu.SSub, s.firstLength, number(place+1)), lanePlace)
	return s.b.Value(amdgpu.VAndOr, rowsAfter, number(outOfRange), offset)
}

// maskRegisters estimates how many more registers the operands take if each load of a line has its own mask.
func (l *layout) maskRegisters() (count int) {
	for _, o := range l.operands {
		switch {
		case o.kMajor:
		case o.isStreamed():
			count += (o.units() - 1) * ceilDiv(l.chunks()*o.segments(), maxLineOffsets+1)
		default:
			count += (o.loadsPerLine() - 1) * ceilDiv(o.lineGroups(), maxLineOffsets+1)
		}
	}
	return count
}
