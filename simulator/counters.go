package simulator

// Counters are totals over all the waves of one launch. They are counts, not times.
type Counters struct {
	Instructions, MFMAs int64
	LDSReads, LDSWrites Banking
	// CacheLines sums, over a wave's vector loads, stores and atomics, the 128-byte lines that each one touches.
	CacheLines int64
	// GlobalLoads and LDSLoads say how far loads were from the first wait that covered them.
	GlobalLoads, LDSLoads Distances
	// Executed counts the runs of each instruction that ran, by its Offset.
	Executed map[int]int64
}

// Banking counts the cycles that LDS's banks need. Conflicts are the cycles beyond the fewest possible.
type Banking struct{ Cycles, Conflicts int64 }

// Distances sums, over some Loads, the Instructions and the MFMAs that the wave ran between each
// load and its wait.
type Distances struct{ Loads, Instructions, MFMAs int64 }

// Measure is Launch with counters.
func (d *Device) Measure(k *Kernel, dispatch Dispatch) (Counters, error) {
	c, err := d.run(k, dispatch, true)
	return Counters{
		Instructions: c.Instructions, MFMAs: c.MFMAs, Executed: c.Executed, CacheLines: c.CacheLines,
		LDSReads: Banking(c.LDSReads), LDSWrites: Banking(c.LDSWrites),
		GlobalLoads: Distances(c.GlobalLoads), LDSLoads: Distances(c.LDSLoads),
	}, err
}
