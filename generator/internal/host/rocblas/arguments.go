package rocblas

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

// layout has no header, so the fields of its words are our own choice.
var layout = &abi.Layout{
	ID: "rocblas",
	Header: abi.Header{
		Slices:         abi.Bits{First: 0, Width: 14},
		Stagger:        abi.Bits{First: 14, Width: 8},
		StaggerShift:   abi.Bits{First: 22, Width: 5},
		StaggerMapping: abi.Bits{First: 27, Width: 3},
		RoundRobin:     abi.Bits{First: 30, Width: 1},
		Coalesced:      abi.Bits{First: 31, Width: 1},
		Band:           abi.Bits{First: 0, Width: 16},
	},
	Record:            record,
	OffsetsInElements: true,
}

// record is what the host passes for a catalog entry with no stagger and a mapping of 1. Every entry of ours says that,
// since the real values are built into the kernel.
func record(p *logic.ProblemType, accumulation abi.Accumulation, _ int) abi.Record {
	r := abi.Record{HalfScalars: hasHalfScalars(p)}
	isStreamK, scalar := accumulation == abi.AccumulateStreamK, p.ComputeDataType.Bytes()
	unread := func(present bool, words int) {
		if present {
			r.Bytes += 4 * words
		}
	}
	unread(true, 4) // the spans of A and B
	r.Add(true, 8, abi.ArgD, abi.ArgC, abi.ArgA, abi.ArgB)
	r.Add(isStreamK, 8, abi.ArgStreamWorkspace, abi.ArgStreamFlags)
	r.Add(!p.StridedBatched, 8, abi.ArgOffsetD, abi.ArgOffsetC, abi.ArgOffsetA, abi.ArgOffsetB)
	r.Add(true, scalar, abi.ArgAlpha)
	r.Add(p.UseBeta, scalar, abi.ArgBeta)
	r.Add(true, 8, abi.ArgStridesD, abi.ArgStridesC, abi.ArgStridesA, abi.ArgStridesB)
	r.Add(true, 16, abi.ArgSizes)
	unread(true, 2)      // the counts of tiles
	unread(isStreamK, 2) // a divisor
	r.Add(isStreamK, 4, abi.ArgStepsPerTile)
	unread(isStreamK, 5) // two more divisors, and the total of steps
	r.Add(isStreamK, 4, abi.ArgStepsPerWorkgroup, abi.ArgStreamGrid, abi.ArgStreamTiles)
	unread(isStreamK, 1) // the steps left over
	unread(true, 1)      // padding
	return r
}
