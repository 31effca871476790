// Package bounds is the one account of the quantities that a GEMM launch holds in 32 bits. Every host derives its
// predicates from it. What it does not list is computed in 64 bits; docs/kernels.md has both lists.
package bounds

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/logic"
)

// Quantity is something of a call that has a greatest value.
type Quantity string

// The quantities.
const (
	M          Quantity = "m"
	N          Quantity = "n"
	K          Quantity = "k"
	Batch      Quantity = "batch"
	LeadingA   Quantity = "lda"
	LeadingB   Quantity = "ldb"
	LeadingC   Quantity = "ldc"
	LeadingD   Quantity = "ldd"
	Elements   Quantity = "the number of elements of D"
	Workgroups Quantity = "the number of workgroups"
	Slices     Quantity = "the number of slices of K"
	Steps      Quantity = "the number of steps in all tiles"
	Peers      Quantity = "the Stream-K grid" // of workgroups that may share a tile
)

// Bound is the greatest value of a quantity.
type Bound struct {
	Quantity Quantity
	Max      int
	Lines    int  // of a leading dimension: how many of it a tile spans
	IfSplit  bool // it holds only for a launch with several slices of K
}

// Kernel is what decides a kernel's bounds.
type Kernel struct {
	Problem      *logic.ProblemType // nil if the caller bounds its own tensors
	Tile         [2]int
	DepthU       int // 0 without a product
	Threads      int
	SumBytes     int
	Accumulation abi.Accumulation
	StreamK      bool
}

// Of describes the kernel of a solution.
func Of(p *logic.ProblemType, s *logic.Solution, a abi.Accumulation) Kernel {
	return Kernel{p, [2]int{s.MacroTile0, s.MacroTile1}, s.DepthU, s.NumThreads, max(p.ComputeDataType.Bytes(), 4), a, s.StreamK != 0}
}

const (
	maxWord = 1<<32 - 1
	// helperRounding is the most elements by which a helper's grid passes the last one.
	helperRounding = 1024
	// slotsAhead is how many slots past the last one a kernel may address as it sums them.
	slotsAhead   = 16
	pointerBytes = 8
)

var slotHolders = map[abi.Accumulation]Quantity{abi.AccumulateStreamK: Peers, abi.AccumulateSingleKernel: Slices}

// leading keeps the offsets within a tile of some lines below 2^32.
func leading(q Quantity, lines, elementBytes int) Bound {
	return Bound{Quantity: q, Max: maxWord / (lines * elementBytes), Lines: lines}
}

// SlotBytes is the size of one tile's sums in the workspace.
func (k Kernel) SlotBytes() int { return k.Tile[0] * k.Tile[1] * k.SumBytes }

// Bounds lists what every launch of the kernel must keep to.
func (k Kernel) Bounds() []Bound {
	var all []Bound
	add := func(applies bool, q Quantity, most int, ifSplit bool) {
		if applies {
			all = append(all, Bound{Quantity: q, Max: most, IfSplit: ifSplit})
		}
	}
	// A size is rounded up to whole tiles, and a grid is counted in work-items.
	add(true, M, maxWord-k.Tile[0]+1, false)
	add(true, N, maxWord-k.Tile[1]+1, false)
	add(k.DepthU > 0, K, maxWord-k.DepthU+1, false)
	add(true, Workgroups, maxWord/k.Threads, false)
	// The end of a workgroup's share may pass the last step by as much as the grid has workgroups.
	add(k.StreamK, Steps, 1<<31-1, false)
	// One descriptor spans the slots of all who share a tile.
	if q := slotHolders[k.Accumulation]; q != "" {
		add(true, q, maxWord/k.SlotBytes()-slotsAhead, false)
	}
	p := k.Problem
	if p == nil {
		return all
	}
	add(!p.StridedBatched, Batch, maxWord/pointerBytes, false)
	// The workspace holds matrices whose leading dimension is M, for a helper that has a work-item for each element.
	sumsRows := p.Gradient && p.UseBias != 0 && p.BiasSrc == "D"
	converts := k.Accumulation == abi.AccumulateSingleBuffer || k.Accumulation == abi.AccumulateMultipleBuffer
	add(sumsRows || converts, M, leading(M, k.Tile[1], k.SumBytes).Max, !sumsRows)
	add(sumsRows || converts || k.Accumulation == abi.AccumulateInD, Elements, maxWord-helperRounding, converts && !sumsRows)

	linesA, linesB := k.DepthU, k.Tile[1]
	if p.TransposeA {
		linesA = k.Tile[0]
	}
	if p.TransposeB {
		linesB = k.DepthU
	}
	return append(all,
		leading(LeadingA, linesA, p.DataTypeA.Bytes()), leading(LeadingB, linesB, p.DataTypeB.Bytes()),
		leading(LeadingC, k.Tile[1], p.DestDataType.Bytes()), leading(LeadingD, k.Tile[1], p.DestDataType.Bytes()))
}
