package logic

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// Promise is a condition that a hand-written kernel needs of every call. Generated kernels need none.
type Promise struct {
	Key   string // such as AssertSizeEqual
	Index int    // of the size (M, N, batch, K) or the stride
	Value int
}

// The keys that hold promises, by the form of their values.
var (
	indexedPromises = []string{
		"AssertSizeEqual", "AssertSizeGreaterThan", "AssertSizeLessThan", "AssertSizeMultiple",
		"AssertStrideAEqual", "AssertStrideBEqual", "AssertStrideCEqual", "AssertStrideDEqual",
	}
	scalarPromises = []string{"AssertAlphaValue", "AssertBetaValue"}
	plainPromises  = []string{"AssertCEqualsD", "AssertFree1DivByMT1LowbitGT1", "AssertKRingShiftTailWrapOnly"}
)

func isPromise(key string) bool { return slices.Contains(indexedPromises, key) }

func (r *reader) promises(given map[string]*yaml.Node) (all []Promise) {
	for _, key := range indexedPromises {
		if yamldoc.IsOff(given[key]) {
			continue
		}
		lastIndex, least := len(Size{})-1, 0
		if strings.HasPrefix(key, "AssertStride") {
			lastIndex--
		} else if key == "AssertSizeMultiple" {
			least = 1
		}
		fields, _ := r.Fields(given[key], key)
		for _, f := range fields {
			if value, _ := yamldoc.Number(f.Value); value == Auto { // no promise
				continue
			}
			index, _ := r.Int(f.Key, "an index in "+key, 0, lastIndex)
			value, _ := r.Int(f.Value, "a value in "+key, least, math.MaxUint32)
			all = append(all, Promise{key, index, value})
		}
	}
	for _, key := range scalarPromises {
		// Here 0 is a value, and only false means none.
		if n := given[key]; n != nil && !strings.EqualFold(n.Value, "false") && !strings.EqualFold(n.Value, "any") {
			value, _ := r.Int(n, key, -1, 1)
			all = append(all, Promise{Key: key, Value: value})
		}
	}
	for _, key := range plainPromises {
		if !yamldoc.IsOff(given[key]) {
			all = append(all, Promise{Key: key})
		}
	}
	slices.SortFunc(all, func(a, b Promise) int { return cmp.Or(strings.Compare(a.Key, b.Key), a.Index-b.Index) })
	return all
}
