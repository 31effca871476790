package machine

import (
	"slices"

	"rules_rocm/simulator/internal/lds"
)

// Counters are totals over all the waves of a launch.
type Counters struct {
	Instructions, MFMAs int64
	LDSReads, LDSWrites Banking
	CacheLines          int64
	// GlobalLoads and LDSLoads are the distances from loads to the waits that cover them.
	GlobalLoads, LDSLoads Distances
	// Executed counts the runs of each instruction, by its distance from the entry point.
	Executed map[int]int64
}

// Banking counts the cycles that LDS's banks spend on instructions.
type Banking struct{ Cycles, Conflicts int64 }

// Distances are counted in the wave's own instructions and MFMAs.
type Distances struct{ Loads, Instructions, MFMAs int64 }

type timedLoad struct {
	ticket              ticket
	instructions, mfmas int64
}

func (w *wave) timeLoad(t ticket, isLoad bool) {
	if w.Measure && isLoad {
		w.timed = append(w.timed, timedLoad{t, w.executed, w.mfmas})
	}
}

func (w *wave) measureWait() {
	w.timed = slices.DeleteFunc(w.timed, func(load timedLoad) bool {
		if !w.isFinished(load.ticket) {
			return false
		}
		d := &w.counters.GlobalLoads
		if queueOf(load.ticket) == ldsQueue {
			d = &w.counters.LDSLoads
		}
		d.Loads++
		d.Instructions += w.executed - load.instructions - 1
		d.MFMAs += w.mfmas - load.mfmas
		return true
	})
}

func (w *wave) measureBanks(a *lds.Access) {
	b := &w.counters.LDSReads
	if a.Write {
		b = &w.counters.LDSWrites
	}
	cycles, conflicts := a.BankCycles(w.target.LDSBanks)
	b.Cycles += int64(cycles)
	b.Conflicts += int64(conflicts)
}

// measureLines counts the distinct cache lines that one instruction touches.
func (w *wave) measureLines(r *request) {
	const lineBytes = 128
	lines := make([]uint64, 0, 2*len(r.addr))
	for lane := range each(r.lanes) {
		if size := uint64(r.size[lane]); size != 0 {
			lines = append(lines, r.addr[lane]/lineBytes, (r.addr[lane]+size-1)/lineBytes)
		}
	}
	slices.Sort(lines)
	w.counters.CacheLines += int64(len(slices.Compact(lines)))
}
