package host

import (
	"math"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
)

type node = map[string]any

func is(typ string, value any) node { return node{"type": typ, "value": value} }

func at(typ string, index int, value any) node {
	return node{"type": typ, "index": index, "value": value}
}

// TestPredicates puts each predicate, as a catalog spells it, on both sides of one GEMM.
func TestPredicates(t *testing.T) {
	g := GEMM{
		Size: Size{M: 1<<24 + 1, N: 6, Batch: 4, K: 35}, Alpha: -1, Beta: 1,
		A: Matrix{LD: 1 << 25, Stride: 11}, B: Matrix{LD: 35, Stride: 12}, C: Matrix{LD: 1 << 26, Stride: 13}, D: Matrix{LD: 1 << 26, Stride: 14},
	}
	yes, no := is("TruePred", nil), is("FalsePred", nil)
	limits := func(a int) node { return node{"DUorMT0": a, "DUorMT1": 1, "ShiftPtrElemA": 0, "ShiftPtrElemB": 0} }
	for _, c := range [][2]node{
		{at("SizeLessThan", 0, 1<<24+2), at("SizeLessThan", 0, 1<<24+1)},
		{at("SizeGreaterThan", 1, 5), at("SizeGreaterThan", 1, 6)},
		{at("SizeEqual", 2, 4), at("SizeEqual", 3, 4)},
		{at("SizeMultiple", 3, 7), at("SizeMultiple", 3, 2)},
		{at("SizeInRange", 3, node{"min": 35, "max": 36}), at("SizeInRange", 3, node{"min": 1, "max": 35})},
		{at("SizeInRange", 3, node{"min": 35}), at("SizeInRange", 3, node{"min": 36})},
		{at("SizeInRange", 3, node{"max": uint64(math.MaxUint64)}), at("SizeInRange", 3, node{"max": 0})},
		{at("BatchSizeEqual", 0, 4), at("BatchSizeEqual", 0, 2)},
		{at("BatchSizeMultiple", 0, 2), at("BatchSizeMultiple", 0, 3)},
		{is("MaxProblemSizeGreaterThan", 1<<24), is("MaxProblemSizeGreaterThan", 1<<24+1)},
		{at("StrideAEqual", 0, 1), at("StrideAEqual", 1, 1)},
		{at("StrideBEqual", 1, 35), at("StrideBEqual", 2, 35)},
		{at("StrideCEqual", 2, 13), at("StrideDEqual", 2, 13)},
		{is("LDCEqualsLDD", nil), is("CDStridesEqual", nil)},
		{is("BetaOne", nil), is("BetaZero", nil)},
		{is("AlphaValue", "-1"), is("AlphaValue", "1")},
		{is("BetaValue", "Any"), is("BetaValue", "-1")},
		{is("Not", is("CEqualsD", nil)), is("Not", yes)},
		{is("Or", []node{no, yes}), is("Or", []node{no, no})},
		{is("And", []node{}), is("Or", []node{})},
		{is("Or", []node{is("And", []node{yes, yes}), no}), is("And", []node{is("Or", []node{yes, no}), no})},
		{is("BufferLoadOffsetLimitCheck", limits(63)), is("BufferLoadOffsetLimitCheck", limits(64))},
		{is("BufferLoadOffsetLimitCheck_Beta", 31), is("BufferLoadOffsetLimitCheck_Beta", 32)},
		{is("BufferStoreOffsetLimitCheck", 31), is("BufferStoreOffsetLimitCheck", 32)},
		// In float32 M is 2^24, so the tile that holds its last row is not counted.
		{at("WorkgroupNumberCheck", 0, []int{16, 6, 4}), at("WorkgroupNumberCheck", 0, []int{16, 6, 5})},
		{at("WorkgroupNumberCheck", 0, []int{1, 1, -1}), at("WorkgroupNumberCheck", 0, []int{1, 1, 0})},
		{at("WorkgroupNumberCheck", 0, []int{16, 6, 1<<16 + 4}), at("WorkgroupNumberCheck", 0, []int{16, 6, 1<<16 + 5})},
		{at("SynchronizerSizeCheck", 0, []int{4096, 6, 25, 1, 1, 2}), at("SynchronizerSizeCheck", 0, []int{4096, 6, 26, 1, 1, 2})},
		{is("GlobalSplitUCheckMinK", []int{32, -1}), is("GlobalSplitUCheckMinK", []int{32, 2})},
	} {
		for side, predicate := range c {
			s := Solution{Type: ProblemType{A: number.Half, B: number.Half, C: number.Half, D: number.Half}}
			data, err := msgpack.Marshal(predicate)
			testenv.Must(t, err)
			testenv.Must(t, msgpack.Unmarshal(data, &s.ProblemPredicate))
			if refusal, _, err := s.Refusal(&Call{GEMMs: []GEMM{g}}); err != nil || (refusal != nil) != (side == 1) {
				t.Errorf("%v: got refusal %v and error %v", predicate, refusal, err)
			}
		}
	}
}
