package host

import (
	"math"

	"rules_rocm/internal/number"
)

// Dimension returns the size that predicates know by an index: M, N, the batch count or K. It is nil for any other.
func (s *Size) Dimension(index int) *int {
	if all := []*int{&s.M, &s.N, &s.Batch, &s.K}; index >= 0 && index < len(all) {
		return all[index]
	}
	return nil
}

func (q question) overridesGSU() bool { return q.call.Settings.GSU != q.Mapping.GSU }

// slices returns the caller's GSU if it gave one, and else the predicate's own. The host keeps 16 bits of
// either, and leaves -1, its own choice, unchecked.
func (q question) slices(own int) int {
	if q.overridesGSU() {
		own = q.call.Settings.GSU
	}
	return int(int16(own))
}

// tilesTimes counts the tiles of one matrix and multiplies by each factor. The host does it in
// float32, so above 2^24 a size may round down to a tile fewer, and a product down to the limit.
func (q question) tilesTimes(mt0, mt1 int, factors ...int) float32 {
	along := func(size, tile int) float32 { return float32(math.Ceil(float64(float32(size) / float32(tile)))) }
	product := along(q.g.M, mt0) * along(q.g.N, mt1)
	for _, factor := range factors {
		product *= float32(factor)
	}
	return product
}

// LeastK returns the shortest sum that the solution takes when it is cut into so many slices.
func (s *Solution) LeastK(slices int) int {
	p := s.ProblemPredicate.Required("GlobalSplitUCheckMinK")
	if p == nil || len(p.Values) == 0 {
		return 0
	}
	least, _ := p.Values[0].(int)
	if len(p.Values) == 1 { // rocBLAS's one value is for all the slices together.
		return least
	}
	return least * slices
}

func multiple(n, of int) bool { return of > 0 && n%of == 0 }

const (
	bufferLimit   = 1 << 32
	maxWorkgroups = 1 << 24
)

// A sizeRule is a predicate on sizes or strides.
type sizeRule struct {
	// values is how many integers it has, and indices how many values of its index mean something, if it reads one.
	values, indices int
	passes          func(q question, index int, v []int) bool
}

func onDimension(values int, passes func(size int, v []int) bool) sizeRule {
	return sizeRule{values, 4, func(q question, index int, v []int) bool { return passes(*q.g.Dimension(index), v) }}
}

func onStride(of func(*GEMM) Matrix) sizeRule {
	return sizeRule{1, 3, func(q question, index int, v []int) bool { return []int{1, of(q.g).LD, of(q.g).Stride}[index] == v[0] }}
}

func onGEMM(values int, passes func(q question, v []int) bool) sizeRule {
	return sizeRule{values, 0, func(q question, _ int, v []int) bool { return passes(q, v) }}
}

var sizeRules = map[string]sizeRule{
	"SizeEqual":       onDimension(1, func(size int, v []int) bool { return size == v[0] }),
	"SizeGreaterThan": onDimension(1, func(size int, v []int) bool { return size > v[0] }),
	"SizeLessThan":    onDimension(1, func(size int, v []int) bool { return size < v[0] }),
	"SizeMultiple":    onDimension(1, func(size int, v []int) bool { return multiple(size, v[0]) }),
	"SizeInRange":     onDimension(2, func(size int, v []int) bool { return size >= v[0] && size < v[1] }),

	"StrideAEqual":   onStride(func(g *GEMM) Matrix { return g.A }),
	"StrideBEqual":   onStride(func(g *GEMM) Matrix { return g.B }),
	"StrideCEqual":   onStride(func(g *GEMM) Matrix { return g.C }),
	"StrideDEqual":   onStride(func(g *GEMM) Matrix { return g.D }),
	"LDCEqualsLDD":   onGEMM(0, func(q question, _ []int) bool { return q.g.C.LD == q.g.D.LD }),
	"CDStridesEqual": onGEMM(0, func(q question, _ []int) bool { return q.g.C.LD == q.g.D.LD && q.g.C.Stride == q.g.D.Stride }),

	"Free0SizeMultiple":               onGEMM(1, func(q question, v []int) bool { return multiple(q.g.M, v[0]) }),
	"Free1SizeMultiple":               onGEMM(1, func(q question, v []int) bool { return multiple(q.g.N, v[0]) }),
	"BoundSizeMultiple":               onGEMM(1, func(q question, v []int) bool { return multiple(q.g.K, v[0]) }),
	"BatchSizeMultiple":               onGEMM(1, func(q question, v []int) bool { return multiple(q.g.Batch, v[0]) }),
	"BatchSizeEqual":                  onGEMM(1, func(q question, v []int) bool { return q.g.Batch == v[0] }),
	"MaxProblemSizeGreaterThan":       onGEMM(1, func(q question, v []int) bool { return max(q.g.M, q.g.N, q.g.K) > v[0] }),
	"LeadingFree0SizesGreaterOrEqual": onGEMM(1, func(q question, v []int) bool { return q.g.M >= v[0] }),
	"LeadingFree1SizesGreaterOrEqual": onGEMM(1, func(q question, v []int) bool { return q.g.N >= v[0] || q.g.N == 0 && q.Type.Grouped }),

	"GlobalSplitUCheckMinK": onGEMM(2, func(q question, v []int) bool {
		return q.slices(v[1]) <= 1 || q.g.K >= v[0]*q.slices(v[1])
	}),
	"WorkgroupNumberCheck": onGEMM(3, func(q question, v []int) bool {
		gsu := q.slices(v[2])
		return gsu == -1 || q.tilesTimes(v[0], v[1], max(1, gsu), q.g.Batch) <= maxWorkgroups
	}),
	"SynchronizerSizeCheck": onGEMM(6, func(q question, v []int) bool {
		gsu := q.slices(v[5])
		return gsu == -1 || gsu == 1 || q.tilesTimes(v[0], v[1], v[2], v[4], v[3], q.g.Batch) <= float32(q.counterRoom()) && len(q.call.GEMMs) <= maxGroup
	}),
	"WorkgroupMappingXCCCheck": onGEMM(2, func(q question, v []int) bool {
		xcc, group := v[0], v[1]
		if xcc == -1 && q.Release().choosesOrder {
			return true
		}
		if set := q.call.Settings; set.XCC != q.Mapping.XCC || set.XCCGroup != q.Mapping.XCCGroup {
			xcc, group = set.XCC, set.XCCGroup
		}
		if group == -1 {
			group = q.call.ComputeUnits
		}
		return xcc&(xcc-1) == 0 && multiple(group, xcc)
	}),

	"BufferLoadOffsetLimitCheck": onGEMM(4, func(q question, v []int) bool {
		columnsA, columnsB := q.g.K, q.g.N
		if q.Type.TransA {
			columnsA = q.g.M
		}
		if q.Type.TransB {
			columnsB = q.g.K
		}
		return q.span(q.g.A, q.Type.A, v[0], columnsA, v[1]) < bufferLimit && q.span(q.g.B, q.Type.B, v[2], columnsB, v[3]) < bufferLimit
	}),
	"BufferLoadOffsetLimitCheck_Beta": onGEMM(1, func(q question, v []int) bool {
		return q.g.Beta == 0 || q.span(q.g.C, q.Type.C, v[0], q.g.N, 0) < bufferLimit
	}),
	"BufferStoreOffsetLimitCheck": onGEMM(1, func(q question, v []int) bool {
		return q.span(q.g.D, q.Type.D, v[0], q.g.N, 0) < q.Release().storeLimit
	}),
}

// span returns the bytes that the host expects a tile to reach in a matrix of so many columns, with some elements beyond.
func (q question) span(m Matrix, typ number.Type, tile, columns, beyond int) uint64 {
	return uint64((m.LD*q.Release().reach(tile, columns) + beyond) * typ.Format().Size)
}
