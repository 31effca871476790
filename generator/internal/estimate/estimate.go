// Package estimate says roughly how many cycles a solution takes at a size. It ranks candidates, and is no measurement.
package estimate

import (
	"math"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
)

// constants are what no data sheet gives. TestFit finds them.
type constants struct {
	latency     float64 // cycles that a step waits for its loads
	start       float64 // cycles before a workgroup's first step
	instruction float64 // cycles that any other instruction takes from the products
	wide        float64 // the share that a 32 x 32 instruction adds: it moves twice the sums, and lowers the clock
	l2, cache   float64 // peak bandwidth over what is reached
	scatter     float64 // added misses of L2 when neighbouring tiles go to different dies
	result      float64 // cycles to finish one result
	edge        float64 // added to that where tiles overhang
	ragged      float64 // added to the loop when DepthU does not divide K
	hidden      float64 // the share of a workgroup's start and end that its neighbours' loops cover
	meet, slice float64 // cycles to sum the slices of a split K: once, and more for each slice
	partial     float64 // what a byte of partial sums costs, against one that is read at the memory's peak
}

var fitted = constants{
	latency: 740, start: 6300, instruction: 8.7, wide: 0.17, l2: 1.1, cache: 1.8, scatter: 0.78,
	result: 0.32, edge: 0.32, ragged: 0.51, hidden: 0.23, meet: 2400, slice: 560, partial: 6.1,
}

const (
	launchCycles = 4000 // the same for every solution, so it changes no rank
	lineBytes    = 128  // of the caches
	// cdnaIssueCycles is the pace of vector instructions for which the constants, and a Usage without the matrix core, are given.
	cdnaIssueCycles = 4
	// leastStreamSteps is about the fewest steps that hosts give a workgroup of a Stream-K grid.
	leastStreamSteps = 8
)

// Kernel is all that the estimate reads of a solution.
type Kernel struct {
	gemm.Usage
	Resident     int // workgroups on a unit at once
	Slices       int
	Accumulation abi.Accumulation
	Columns      int  // of tiles, in a block of the tile order
	GathersDies  bool // a die gets neighbouring tiles
}

// Kernel places a solution on the machine.
func (m *Machine) Kernel(d plan.Design) Kernel {
	u, s := d.Usage, d.Solution
	return Kernel{
		Usage: u, Slices: max(d.Slices, 1), Accumulation: d.Accumulation,
		Resident: max(1, m.processor.Workgroups(u.Registers.PerLane(), u.Registers.Scalar, u.LDSBytes, u.Waves*m.processor.WavefrontSize)),
		Columns:  max(s.WorkGroupMapping, -s.WorkGroupMapping, 1), GathersDies: m.Dies == 1 || s.WorkGroupMappingXCC > 1 || s.StreamKXCCMapping > 1,
	}
}

// launch is a kernel at a size.
type launch struct {
	*Machine
	*Kernel
	tiles          [2]float64 // along M and N
	stepBytes      [2]float64 // of A and B that a workgroup fetches in a step
	sumBytes       float64    // of a tile, as far as it lies within D
	overhangs      bool
	endsWithinStep bool
}

// Cycles estimates a call's time.
func (m *Machine) Cycles(k *Kernel, size logic.Size) float64 {
	batch, depth := float64(max(size[2], 1)), float64(max(size[3], 1))
	steps := math.Ceil(depth / float64(k.DepthU))
	l := launch{Machine: m, Kernel: k, sumBytes: float64(k.SumBytes), endsWithinStep: size[3]%k.DepthU != 0}
	matrixBytes := float64(size[0]) * float64(size[1]) * float64(k.ResultBytes)
	for i, in := range k.Inputs {
		extent, run := float64(max(size[i], 1)), float64(in.RunBytes)
		l.tiles[i] = math.Ceil(extent / float64(k.Tile[i]))
		rows, wholeLines := extent/l.tiles[i], math.Ceil(run/lineBytes)*lineBytes/run
		l.stepBytes[i] = rows * depth / steps * float64(in.ElementBytes) * wholeLines
		l.sumBytes *= rows
		l.overhangs = l.overhangs || size[i]%k.Tile[i] != 0
		matrixBytes += extent * depth * float64(in.ElementBytes)
	}
	shareOut := l.split
	if k.Accumulation == abi.AccumulateStreamK {
		shareOut = l.stream
	}
	running, summing := shareOut(l.tiles[0]*l.tiles[1]*batch, steps)
	return launchCycles + together(running, batch*matrixBytes/m.bytesPerCycle(m.MemoryGBps)) + summing
}

// together is the time of things that overlap, though never perfectly: a little more than the longest.
func together(times ...float64) float64 {
	var squares float64
	for _, t := range times {
		squares += t * t
	}
	return math.Sqrt(squares)
}

// split gives each slice of each tile a workgroup. These run in rounds that fill the units.
func (l *launch) split(tiles, steps float64) (running, summing float64) {
	slices, places := float64(l.Slices), float64(l.Units*l.Resident)
	workgroups, steps := tiles*slices, math.Ceil(steps/slices)
	full := math.Floor(workgroups / places)
	if full > 0 {
		running = full * l.round(places, steps)
	}
	if rest := workgroups - full*places; rest > 0 {
		running += l.round(rest, steps)
	}
	if slices > 1 {
		summing = l.sum(workgroups, slices)
	}
	return running, summing
}

// stream shares all the steps evenly among one workgroup for each unit.
func (l *launch) stream(tiles, steps float64) (running, summing float64) {
	grid := min(float64(l.Units), tiles*max(1, math.Floor(steps/leastStreamSteps)))
	each := tiles / grid
	if each != math.Floor(each) {
		summing = l.sum(grid, math.Ceil(1/each))
	}
	return max(each, 1) * l.round(grid, steps*min(each, 1)), summing
}

// sum is the time to add up so many partial tiles, where each tile was cut into so many slices.
func (l *launch) sum(partials, slices float64) float64 {
	cycles := fitted.meet + fitted.slice*slices + fitted.partial*partials*l.sumBytes/l.bytesPerCycle(l.MemoryGBps)
	if l.Accumulation == abi.AccumulateSingleKernel || l.Accumulation == abi.AccumulateStreamK {
		cycles += slices * l.sumBytes / l.UnitBytes // one unit reads them all
	}
	return cycles
}

// round is the time of workgroups that all run at once.
func (l *launch) round(workgroups, steps float64) float64 {
	sharing := math.Ceil(workgroups / float64(l.Units))
	loop := (steps + 1) * l.step(workgroups, sharing)
	if l.endsWithinStep {
		loop *= 1 + fitted.ragged
	}
	finish := sharing * float64(l.Tile[0]*l.Tile[1]) * fitted.result
	if l.overhangs {
		finish *= 1 + fitted.edge
	}
	ends := fitted.start + finish
	if sharing > 1 {
		return loop + ends - fitted.hidden*min(loop, ends)
	}
	return loop + ends
}

// step is the time in which every running workgroup takes one step, when some of them share each unit.
func (l *launch) step(workgroups, sharing float64) float64 {
	waves, products, fetched := sharing*float64(l.Waves), float64(l.ProductCycles), l.stepBytes[0]+l.stepBytes[1]
	pace := l.IssueCycles / cdnaIssueCycles
	switch l.MatrixSize {
	case 1:
		products *= pace
	case 32:
		products *= 1 + fitted.wide
	}
	latency := fitted.latency
	if l.Prefetch < 2 { // the loads have about half a step to arrive in
		latency *= 1.5
	}
	return together(
		math.Ceil(waves/target.SIMDsPerUnit)*(products+pace*fitted.instruction*float64(l.Instructions)),
		waves*float64(l.LDSCycles),
		sharing*fetched/l.UnitBytes,
		fitted.l2*workgroups*fetched/(l.L2Bytes*float64(l.Dies)),
		fitted.cache*workgroups*l.missed(workgroups)/l.bytesPerCycle(l.CacheGBps),
		latency)
}

// missed is a workgroup's share of the bytes that miss L2 in a step. A die's workgroups cover a block of
// tiles, in which each row shares its A and each column its B.
func (l *launch) missed(workgroups float64) float64 {
	block := min(max(workgroups/float64(l.Dies), 1), l.tiles[0]*l.tiles[1])
	rows := min(l.tiles[0], math.Ceil(block/min(l.tiles[1], float64(l.Columns))))
	bytes := l.stepBytes[0]*rows/block + l.stepBytes[1]/rows
	if l.GathersDies {
		return bytes
	}
	return min(bytes*(1+fitted.scatter), l.stepBytes[0]+l.stepBytes[1])
}
