package machine

import (
	"math"
	"strings"

	"rules_rocm/simulator/internal/isa"
)

// waitInstruction decodes s_waitcnt and s_wait in all their forms.
func (d *decoder) waitInstruction(name string) func(*wave) {
	d.Traits |= isa.Waits
	t := d.target
	_, counters, _ := strings.Cut(name, "_")
	switch {
	case counters == "depctr" || counters == "alu":
		return d.waitForArithmetic()
	case counters == "idle" || name == "waitcnt" && t.Counters.Loads != "vmcnt":
		d.Syntax = isa.Syntax{} // Where its counters are gone, s_waitcnt waits for everything.
		d.Drains = isa.VectorResults | isa.VectorUnitScalars | isa.VectorUnitVCC | isa.ScalarUnitResults
		return func(w *wave) { w.wait(&limits{}) }
	case name == "waitcnt":
		d.Take("expcnt") // Compute kernels export nothing.
		return d.waitFor(map[string]int{"vmcnt": d.Int("vmcnt", t.MaxVM), "lgkmcnt": d.Int("lgkmcnt", t.MaxLGKM)})
	case strings.HasPrefix(name, "waitcnt_"):
		register, immediate := d.scalarSource(word), int(d.next().Value)
		if register.Count == 0 {
			return d.waitFor(map[string]int{counters: immediate})
		}
		return func(w *wave) {
			l := limitsOf(t, map[string]int{counters: immediate + int(w.scalar(register))})
			w.wait(&l)
		}
	case !strings.HasSuffix(counters, "cnt"):
		return nil
	}
	count := int(d.next().Value)
	if first, second, both := strings.Cut(counters, "_"); both {
		return d.waitFor(map[string]int{first: count >> 8 & 63, second: count & 63})
	}
	return d.waitFor(map[string]int{counters: count})
}

func (d *decoder) waitFor(counts map[string]int) func(*wave) {
	l := limitsOf(d.target, counts)
	return func(w *wave) { w.wait(&l) }
}

// waitForArithmetic decodes s_wait_alu, or s_waitcnt_depctr. The largest value of a field waits for nothing.
func (d *decoder) waitForArithmetic() func(*wave) {
	d.Syntax = isa.Syntax{}
	count := func(shift, largest uint32) uint32 {
		if n := d.encoding[0] >> shift & largest; n < largest {
			return n
		}
		return math.MaxUint32
	}
	results, sources := count(12, 15), count(2, 7)
	for kind, n := range map[isa.Results]uint32{
		isa.VectorResults: results, isa.VectorUnitScalars: count(9, 7), isa.VectorUnitVCC: count(1, 1), isa.ScalarUnitResults: count(0, 1),
	} {
		if n == 0 {
			d.Drains |= kind
		}
	}
	return func(w *wave) {
		if w.expert != nil {
			w.expert.wait(results, sources)
		}
	}
}
