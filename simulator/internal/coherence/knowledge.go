package coherence

import (
	"cmp"
	"slices"
)

// A frontier says how far one wave's stores, numbered from 1, have got.
type frontier struct {
	wave uint32
	// issued stores came earlier in program order, which by itself promises nothing.
	issued uint32
	// finished stores have been waited for. Those that write through are then visible to the device.
	finished uint32
	// flushed stores have been written back from the L2 cache, and are visible whatever their scope.
	flushed uint32
}

// knowledge is the stores that are ordered before some point: a vector clock, sorted by wave.
// A value is never changed, so it may be shared.
type knowledge []frontier

func (k knowledge) with(other ...frontier) knowledge {
	if len(k) == 0 {
		return other
	}
	if len(other) == 0 || len(k) == len(other) && &k[0] == &other[0] {
		return k
	}
	merged := make(knowledge, 0, max(len(k), len(other))+1)
	for len(k) > 0 && len(other) > 0 {
		switch a, b := k[0], other[0]; {
		case a.wave < b.wave:
			merged, k = append(merged, a), k[1:]
		case b.wave < a.wave:
			merged, other = append(merged, b), other[1:]
		default:
			merged = append(merged, frontier{a.wave, max(a.issued, b.issued), max(a.finished, b.finished), max(a.flushed, b.flushed)})
			k, other = k[1:], other[1:]
		}
	}
	return append(append(merged, k...), other...)
}

func (k knowledge) of(wave uint32) frontier {
	i, found := slices.BinarySearchFunc(k, wave, func(f frontier, wave uint32) int { return cmp.Compare(f.wave, wave) })
	if !found {
		return frontier{}
	}
	return k[i]
}

func (k knowledge) covers(s *store) bool {
	f := k.of(s.own.wave)
	return s.number <= f.flushed || s.Coherent && s.number <= f.finished
}
