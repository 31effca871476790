package hipblaslt

import (
	"fmt"
	"math"

	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// The host's predicates compare one size with a constant. The only one that multiplies is WorkgroupNumberCheck:
// ceil(M / a) x ceil(N / b) x batch x slices is at most 2^24, worked out in float32. So the test of a product
// is somewhat stricter than its bound, and the sizes just under the bound may go to another solution.
const (
	countLimit  = 1 << 24
	mostInShort = math.MaxInt16 // the host cuts that predicate's slices to 16 bits
)

var sizeIndex = map[bounds.Quantity]int{bounds.M: 0, bounds.N: 1, bounds.Batch: 2, bounds.K: 3}

func atMost(q bounds.Quantity, most int) predicate { return isAt("SizeLessThan", sizeIndex[q], most+1) }
func above(q bounds.Quantity, size int) predicate  { return isAt("SizeGreaterThan", sizeIndex[q], size) }

// counted is WorkgroupNumberCheck. A caller's own number of slices replaces the one given.
func counted(rows, columns, slices int) predicate {
	return isAt("WorkgroupNumberCheck", 0, []int{rows, columns, slices})
}

// isUnsplit holds if the caller's number of slices is 1 or, where the caller names none, the one given is.
// The predicate tests K only where K is split, so asking for an impossible K refuses every split.
func isUnsplit(slices int) predicate {
	return is("GlobalSplitUCheckMinK", []int{math.MaxInt32, slices})
}

// offsetLimits keeps the offsets within a tile of A and B under 2^32.
type offsetLimits struct{ DUorMT0, DUorMT1, ShiftPtrElemA, ShiftPtrElemB int }

func limitsByTile(_ *logic.ProblemType, l offsetLimits) offsetLimits { return l }

// limitsByLine is for a host that counts only the lines that exist, though a kernel works out the offsets of a whole tile's.
// It has the host check one line, and sets the shift so that this line may span only its share of the 2^32 bytes.
func limitsByLine(p *logic.ProblemType, l offsetLimits) offsetLimits {
	shift := func(t logic.DataType, lines, own int) int {
		elements := math.MaxUint32 / t.Bytes()
		return elements - (elements-own)/lines
	}
	return offsetLimits{1, 1, shift(p.DataTypeA, l.DUorMT0, l.ShiftPtrElemA), shift(p.DataTypeB, l.DUorMT1, l.ShiftPtrElemB)}
}

// boundPredicates keep a request within the kernel's 32-bit quantities.
func (r *Release) boundPredicates(e *host.Entry) ([]any, error) {
	k, mostSlices := bounds.Of(e.Problem, e.Solution, e.Accumulation), 1<<r.layout.Header.Slices.Width-1
	var always, ifSplit []any
	// A kernel that needs a least size shifts its loads back from the edge by up to that much.
	var loads offsetLimits
	for axis, shift := range []*int{&loads.ShiftPtrElemA, &loads.ShiftPtrElemB} {
		if least := e.LeastFreeSize[axis]; least > 1 {
			*shift = least
		}
	}
	for _, b := range k.Bounds() {
		var holds any
		switch b.Quantity {
		case bounds.M, bounds.N, bounds.K, bounds.Batch:
			holds = atMost(b.Quantity, b.Max)
		case bounds.LeadingA:
			loads.DUorMT0 = b.Lines
		case bounds.LeadingB:
			loads.DUorMT1 = b.Lines
		case bounds.LeadingC:
			holds = is("BufferLoadOffsetLimitCheck_Beta", b.Lines)
		case bounds.LeadingD:
			holds = is("BufferStoreOffsetLimitCheck", b.Lines)
		case bounds.Elements:
			const rows = 15
			holds = counted(rows, b.Max/countLimit/rows, 1)
		case bounds.Workgroups: // where the host chooses the slices or a Stream-K grid, it launches one workgroup a tile, or few in all
			holds = limitWorkgroups(k.Tile, max(e.Slices, 1), mostSlices, b.Max)
		case bounds.Steps:
			holds = limitSteps(k, b.Max)
		case bounds.Slices:
			if small := atMost(bounds.K, library.LeastKPerSlice*b.Max); e.Slices > b.Max {
				holds = small
			} else if mostSlices > b.Max {
				holds = anyOf([]any{small, isUnsplit(1)})
			}
		case bounds.Peers: // needs no predicate: the host's grid has only a few workgroups for each compute unit
		default:
			return nil, fmt.Errorf("no predicate bounds %s", b.Quantity)
		}
		if holds != nil && b.IfSplit {
			ifSplit = append(ifSplit, holds)
		} else if holds != nil {
			always = append(always, holds)
		}
	}
	if len(ifSplit) > 0 && !e.SingleSlice {
		always = append(always, anyOf([]any{isUnsplit(e.Slices), and(ifSplit...)}))
	}
	return append(always, is("BufferLoadOffsetLimitCheck", r.loadLimits(e.Problem, loads))), nil
}

// limitWorkgroups bounds tiles x batch x slices, whatever slices a caller asks for.
func limitWorkgroups(tile [2]int, slices, mostSlices, most int) any {
	if most > countLimit+countLimit/1024 { // with room for float32's rounding
		return counted(tile[0], tile[1], slices)
	}
	// Two tiles or more count at least (parts + 1) / 2 times when each is cut into parts.
	parts := 2 * (countLimit + 1) / most
	alternatives := []any{and(atMost(bounds.M, tile[0]), atMost(bounds.N, tile[1]), anyOf([]any{
		atMost(bounds.Batch, most/mostSlices), and(atMost(bounds.Batch, most/slices), isUnsplit(1)),
	}))}
	if min(tile[0], tile[1]) >= parts {
		return anyOf(append(alternatives,
			and(above(bounds.M, tile[0]), counted(tile[0]/parts, tile[1], slices)),
			and(above(bounds.N, tile[1]), counted(tile[0], tile[1]/parts, slices))))
	}
	// A tile too small to cut is counted as more slices, which holds only while the caller names none.
	if slices*parts <= mostInShort {
		alternatives = append(alternatives, and(isUnsplit(1), is("Not", isUnsplit(2)), counted(tile[0], tile[1], slices*parts)))
	}
	return anyOf(alternatives)
}

// limitSteps bounds tiles x batch x steps: the deeper K is, the more each tile counts.
func limitSteps(k bounds.Kernel, most int) any {
	var alternatives []any
	for _, weight := range []int{1, 8, 64, 512, 4096, mostInShort} {
		alternatives = append(alternatives, and(atMost(bounds.K, most/countLimit*weight*k.DepthU), counted(k.Tile[0], k.Tile[1], weight)))
	}
	return anyOf(alternatives)
}
