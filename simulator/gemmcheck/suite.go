package gemmcheck

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A suite collects the cases for one kernel.
type suite struct {
	*host.Solution
	// m, n and depth are the tile.
	m, n, depth int
	// turn varies the minor choices from case to case and from kernel to kernel.
	turn  int
	cases []*Case
}

func (k *Kernel) newSuite() *suite {
	tile := k.Tile()
	return &suite{Solution: k.solutions[0], m: tile.M, n: tile.N, depth: tile.K, turn: int(hash(k.Name) % 840)}
}

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// Cases returns the full set of cases for the kernel, on sizes chosen from its tile.
func (k *Kernel) Cases() []Case {
	s := k.newSuite()
	s.quick(k.solutions)
	s.shapes()
	s.depths()
	s.epilogues()
	s.splits()
	s.orders()
	s.groups()
	s.streamK()
	s.pointerArrays()
	s.offsets()
	s.fixedSettings()
	s.ownSettings(k.solutions)
	return s.finish()
}

// QuickCase returns the first of Cases: one ragged tile, with whole steps of K and a tail, and all
// the epilogue's operands.
func (k *Kernel) QuickCase() Case {
	s := k.newSuite()
	s.quick(k.solutions)
	return s.finish()[0]
}

// PlainCase returns a case named "size" for D = A B, unpadded, with K split in gsu slices.
// Stream-K and classic solutions, and those for rocBLAS, keep their own split.
func (k *Kernel) PlainCase(m, n, depth, batch, gsu int) Case {
	s := k.newSuite()
	c := s.plain("size", m, n, depth)
	c.sizes[0].Batch = batch
	if s.Mapping.StreamK == 0 && k.classic == nil && !s.Release().FixesSettings {
		c.settings.GSU = gsu
	}
	return s.finish()[0]
}

// WithBiasAndGelu adds a bias and GELU to a case, whose kernel must have a bias and an activation.
func (c Case) WithBiasAndGelu() Case {
	c.bias, c.activation = c.solution.Type.BiasTypes[0], "Gelu"
	return c
}

func (s *suite) finish() []Case {
	cases := make([]Case, len(s.cases))
	for i, c := range s.cases {
		c.conform()
		cases[i] = *c
	}
	return cases
}

// plain adds a case for D = A B, with NaN in C and every optional pointer null.
func (s *suite) plain(name string, m, n, k int) *Case {
	s.turn++
	c := &Case{
		Name: name, solution: s.Solution, settings: s.Mapping.Settings,
		sizes: []host.Size{{M: max(1, m), N: max(1, n), K: k, Batch: 1}},
		alpha: 1, userArguments: s.turn%2 == 0,
	}
	if s.Support.GSU && s.Mapping.StreamK == 0 {
		c.settings.GSU = 1
	}
	s.cases = append(s.cases, c)
	return c
}

// full adds a case with padded strides and every operand of the epilogue.
func (s *suite) full(name string, m, n, k int) *Case {
	c := s.plain(name, m, n, k)
	c.alpha, c.beta, c.phase, c.scales, c.padded = 1.5, -0.5, 1-0.75i, allScales, true
	if types := s.biasTypes(); len(types) > 0 {
		c.bias = types[s.turn/2%len(types)]
	}
	return c
}

func (s *suite) biasTypes() []number.Type {
	if s.Type.UseBias == 0 || s.RefusesBias() {
		return nil
	}
	return s.Type.BiasTypes
}

func (s *suite) activations() []host.Activation {
	if s.Type.Gradient || s.Type.Activation == "None" {
		return nil
	}
	listed := []any{"Relu", "Clamp"}
	if p := s.ProblemPredicate.Find("ActivationEnumWhiteList"); p != nil {
		listed = p.Values
	}
	var names []host.Activation
	for _, name := range listed {
		if name != "None" {
			names = append(names, host.Activation(fmt.Sprint(name)))
		}
	}
	return names
}

// tail is a length of K of about half a step. It is odd, so that it ends within a vector.
func (s *suite) tail() int { return s.depth/2 | 3 }

func (s *suite) canSplit() bool { return s.Support.GSU && !s.Type.AmaxD && s.Mapping.StreamK == 0 }

// isSmall reports whether the tile is cheap enough for cases of many workgroups.
func (s *suite) isSmall() bool { return s.m*s.n <= 64*32 }

func (s *suite) quick(solutions []*host.Solution) {
	c := s.full("quick", s.m-3, s.n-5, 3*s.depth+s.tail())
	if s.canSplit() && !slices.ContainsFunc(solutions, func(s *host.Solution) bool { return s.Mapping.GSU <= 1 }) {
		c.settings.GSU = 2
		c.sizes[0].K += 2 * s.depth
	}
	if s.Type.Grouped {
		c.sizes = slices.Insert(c.sizes, 0, host.Size{M: 5, N: 3, K: 3, Batch: 1})
	}
	c.offsets = !s.Type.StridedBatched && s.Release().OffsetsArrays
}

func (s *suite) shapes() {
	m, n, d := s.m, s.n, s.depth
	s.plain("whole", m, n, d)
	s.full("whole-epilogue", m, n, d).padded = false
	s.full("whole-padded", m, n, d)
	s.full("four-tiles", m+1, n+3, d+3)
	s.full("one-element", 1, 1, 1).padded = false
	s.full("below-vector", 3, 2, 5)
	s.plain("odd-unpadded", m-1, n-1, d+1)
	s.full("even-edge", (m/2+8)&^7, n/2+2, d+d/2).padded = false

	s.full("long-columns", 19, 9, 2*d+1).longColumns = true

	c := s.full("batches", m/2+1, n/2+3, d+2)
	c.sizes[0].Batch, c.biasPerBatch = 3, true
	c = s.full("batches-unpadded", m+2, n/2, 7)
	c.sizes[0].Batch, c.padded = 2, false
	c = s.full("batches-far-apart", m/2+3, 9, 2*d+1)
	c.sizes[0].Batch, c.farBatches = 3, true

	// A kernel may have code of its own for whole tiles with an alpha of 1 and a beta of 0.
	c = s.plain("whole-tiles", 2*m, 2*n, d)
	c.sizes[0].Batch, c.padded = 2, true
	s.plain("whole-alpha", m, n, d).alpha = 1.5
	s.plain("whole-beta", m, n, d).beta = -0.5
}

// depths runs each way through the software pipeline: its ramps overlap differently for each few steps.
func (s *suite) depths() {
	m, n, d := s.m, s.n, s.depth
	s.full("k-0", m-1, n-2, 0)
	s.plain("k-0-beta-0", m, n, 0)
	s.full("k-0-long-columns", 19, 9, 0).longColumns = true
	s.plain("k-1", m, n, 1)
	s.plain("k-tail", m, n, d-1)
	for steps := 2; steps <= 6; steps++ {
		s.plain(fmt.Sprintf("k-%d-steps", steps), m, n, steps*d)
	}
	s.plain("k-2-steps-tail", m, n, 2*d+s.tail())
	s.plain("k-4-steps-tail", m-1, n-1, 4*d+1).padded = true
}

func (s *suite) epilogues() {
	t := &s.Type
	ragged := func(name string) *Case { return s.full(name, s.m-1, s.n-1, 5) }
	s.full("alpha-0", s.m-1, s.n-1, 2*s.depth+1).alpha = 0
	c := s.full("alpha-0-long-columns", 19, 9, 2*s.depth)
	c.alpha, c.longColumns = 0, true
	ragged("beta-0").beta = 0
	ragged("in-place").inPlace = true
	if t.Compute.Parts() > 1 { // Either part alone must keep a scalar from counting as zero.
		ragged("imaginary-scalars").phase = 1i
		ragged("real-scalars").phase = 0
	}
	c = ragged("null-operands")
	c.scales, c.bias = 0, ""
	if t.UseScaleAB != "" || t.UseScaleCD {
		ragged("scales-a-d").scales = scaleA | scaleD
		ragged("scales-b-c").scales = scaleB | scaleC | alphaVector
	}
	for _, typ := range s.biasTypes() {
		c := ragged("bias-" + strings.ToLower(string(typ)))
		c.bias, c.scales = typ, 0
	}
	for i, activation := range s.activations() {
		c := s.full(strings.ToLower(string(activation)), s.m-i%2, s.n-i%2, 13)
		c.activation = activation
	}
	if t.UseBias == host.AlongEither || t.UseAlphaVector == host.AlongEither {
		c := s.full("vectors-along-n", s.m+1, s.n+1, 5)
		c.vectorsAlongN, c.userArguments = true, false
	}
	c = s.full("wide-range", s.m, s.n, 1)
	c.wideRange, c.beta, c.bias = true, 0, ""
	if d := t.D.Format(); d.Size == 1 {
		ragged("saturation").alpha = d.Max
	}
	if t.Gradient && t.BiasSource() == host.SourceD {
		s.full("reduce-6-columns", s.m+1, 6, 5)
		s.full("reduce-70-columns", 9, 70, 5)
	}
}

func (s *suite) splits() {
	if !s.canSplit() {
		return
	}
	m, n, d := s.m, s.n, s.depth
	split := func(name string, gsu, m, n, k int) *Case {
		c := s.full(name, m, n, k)
		c.settings.GSU, c.settings.Coalesced, c.settings.RoundRobin = gsu, false, false
		if activations := s.activations(); len(activations) > 0 && s.turn%2 == 0 {
			c.activation = activations[s.turn/2%len(activations)]
		}
		return c
	}
	c := split("split-whole", 2, m, n, 4*d)
	c.padded, c.beta, c.scales, c.bias, c.activation = false, 0, 0, "", ""
	split("split-ragged", 3, m-3, n-1, 7*d+s.tail()).activation = ""
	split("split-coalesced", 2, m-2, n, 5*d+s.tail()).settings.Coalesced = true
	c = split("split-round-robin", 2, m+1, n/2, 2*d+1)
	c.settings.RoundRobin, c.sizes[0].Batch, c.biasPerBatch = true, 2, true
	split("split-batches", 2, m/2, n+1, d+1).sizes[0].Batch = 2
	// The host allows a slice for every 32 of K, so a deep tile leaves some slices nothing.
	split("split-empty-slices", 3, m/2+1, n/2, 1).settings.Coalesced = s.turn%2 == 0
	split("split-alpha-0", 2, m/2, n/2+1, 2*d).alpha = 0
	if s.isSmall() {
		split("split-17", 17, m-1, n+1, 18*d+1)
		split("split-4-wide", 2, 68, 35, 2*d)
		split("split-2-wide", 2, 70, 33, 2*d)
	}
}

// orders varies the settings that only choose which workgroup does what, and when.
func (s *suite) orders() {
	long, short := 3, 2
	if s.isSmall() {
		long, short = 7, 3
	}
	tiled := func(name string, tilesM, tilesN, k int) *Case {
		return s.plain(name, (tilesM-1)*s.m+1, (tilesN-1)*s.n+2, k)
	}
	if s.Support.WGM {
		tiled("wgm-positive", short, long, 2).settings.WGM = short
		tiled("wgm-zero", 2, 2, 2).settings.WGM = 0
		tiled("wgm-above-tiles", short, 2, 2).settings.WGM = 8
	}
	if s.Support.WGM && s.Support.Version >= 1 {
		tiled("wgm-negative", long, short, 2).settings.WGM = -short
	}
	if s.Support.WGM && s.Support.Version >= 2 {
		c := tiled("xcc-groups", long, 1, 2)
		c.sizes[0].Batch, c.settings.XCC, c.settings.XCCGroup = 3, 2, 4
		c = tiled("xcc-one-group", long, 3, 2)
		c.settings.XCC, c.settings.XCCGroup = 4, -1
	}
	if s.Support.StaggerU {
		c := tiled("stagger", 3, 1, 5*s.depth+s.tail())
		c.settings.StaggerU, c.settings.StaggerShift, c.settings.StaggerMapping = 4, 0, 0
		c = tiled("stagger-shifted", 1, 2, 4*s.depth)
		c.settings.StaggerU, c.settings.StaggerShift, c.settings.StaggerMapping = 32, 1, 1
	}
	if s.Support.StaggerU && s.isSmall() && s.canSplit() {
		for mapping := range 5 {
			c := tiled(fmt.Sprint("stagger-split-", mapping), 2, 2, 9*s.depth+s.tail())
			c.sizes[0].Batch, c.settings.GSU, c.settings.Coalesced = 2, 2, s.turn%2 == 0
			c.settings.StaggerU, c.settings.StaggerShift, c.settings.StaggerMapping = 4, 0, mapping
		}
	}
}

func (s *suite) groups() {
	if !s.Type.Grouped {
		return
	}
	group := func(name string, gsu int, userArguments bool) *Case {
		c := s.full(name, s.m+1, s.n-1, s.depth+1)
		c.sizes = append(c.sizes, host.Size{M: 7, N: 0, K: 9, Batch: 1}, host.Size{M: 3, N: s.n + 2, K: 2 * s.depth, Batch: 2},
			host.Size{M: s.m, N: 5, K: 0, Batch: 1}, host.Size{M: 2, N: 0, K: 1, Batch: 1})
		c.userArguments = userArguments
		if s.canSplit() {
			c.settings.GSU = gsu
		}
		return c
	}
	group("group-block", 1, false)
	if s.TakesUserArguments(1) {
		group("group-user", 1, true).activation = append(s.activations(), "")[0]
		group("group-user-spare-workgroups", 1, true).spareWorkgroups = true
	}
	if s.canSplit() {
		group("group-block-split", 2, false)
	}
	if s.canSplit() && s.TakesUserArguments(2) {
		group("group-user-split", 2, true)
	}
}

func (s *suite) streamK() {
	if s.Mapping.StreamK == 0 {
		return
	}
	// Six tiles in two batches, of four steps each.
	for _, grid := range []int{1, 2, 4, 5, 6, 7, 13, 26} {
		c := s.full(fmt.Sprint("stream-k-grid-", grid), 2*s.m+1, s.n-1, 3*s.depth+s.tail())
		c.sizes[0].Batch, c.streamKGrid = 2, grid
	}
	// After an odd number of steps, a tile ends in the LDS buffer in which the next begins.
	s.plain("stream-k-odd-steps", 2*s.m+1, s.n-1, 3*s.depth).streamKGrid = 1
	if s.HasParallelPath() {
		for _, slices := range []int{2, 3} {
			c := s.full(fmt.Sprint("stream-k-parallel-", slices), s.m+1, s.n-1, 6*s.depth+s.tail())
			c.sizes[0].Batch, c.streamKSlices = slices-1, slices
		}
	}
}

// pointerArrays gives arrays of batch pointers to each kernel that reads A, B or C or writes D.
func (s *suite) pointerArrays() {
	if !s.TakesPointerArrays() {
		return
	}
	m, n, d := s.m, s.n, s.depth
	arrays := func(name string, m, n, k, batch int) *Case {
		c := s.full("pointers"+name, m, n, k)
		c.sizes[0].Batch, c.pointerArrays, c.offsets = batch, true, true
		return c
	}
	c := arrays("", m+1, n/2+1, d+2, 3)
	c.offsets, c.biasPerBatch = false, true
	arrays("-offsets", m/2+1, n+1, 2*d+1, 2)
	arrays("-one-batch", m, n, d, 1).padded = false
	arrays("-in-place", m-1, n/2, 5, 2).inPlace = true
	arrays("-alpha-0", m/2, n-1, d+1, 2).alpha = 0
	// The host does not tell the beta-only kernel of the arrays, so no library could be right where that runs.
	if mode := s.Mapping.Accumulation; s.canSplit() && (mode == host.MultipleBuffer || mode == host.SingleKernel) {
		c = arrays("-split", 19, 15, 2*d+1, 3)
		c.settings.GSU, c.biasPerBatch = 2, true
		if s.isSmall() {
			arrays("-split-4-wide", 68, 17, 2*d, 2).settings.GSU = 2
			arrays("-split-whole-workgroups", 32, 16, 2*d, 2).settings.GSU = 2
		}
	}
	if s.Mapping.StreamK > 0 {
		arrays("-stream-k", 2*m+1, n-1, 3*d+s.tail(), 2).streamKGrid = 4
	}
	if s.HasParallelPath() {
		arrays("-stream-k-parallel", m+1, n-1, 4*d+s.tail(), 2).streamKSlices = 2
	}
}

// offsets puts each batch far from its pointer, for a solution that takes nothing but pointers.
func (s *suite) offsets() {
	if s.Type.StridedBatched || !s.Release().OffsetsArrays {
		return
	}
	for _, name := range []string{"offsets", "offsets-in-place"} {
		c := s.full(name, s.m/2+1, s.n+1, 2*s.depth+1)
		c.sizes[0].Batch, c.offsets, c.inPlace = 2, true, name != "offsets"
	}
}

// fixedSettings has sizes that bring out the order of work and the split of a solution whose settings no call can vary.
func (s *suite) fixedSettings() {
	if !s.Release().FixesSettings {
		return
	}
	long := 5
	if s.isSmall() {
		long = 11
	}
	s.plain("order-wide", s.m+1, (long-1)*s.n+2, 2)
	s.plain("order-tall", (long-1)*s.m+1, s.n+2, 2)
	s.plain("order-deep", 2*s.m+1, 3, max(17, 2*s.Mapping.GSU+1)*s.depth+s.tail())
	if s.Mapping.GSU > 1 || s.Mapping.Persistent != 0 {
		// The host takes the conversion kernel's wide form, or a grid of fewer workgroups than tiles, where D is large for the device.
		c := s.full("small-device", max(70, s.m+2), 9, 2*s.depth)
		c.sizes[0].Batch, c.computeUnits = 2, 1
	}
	for _, grid := range []int{4, 5, 26} {
		if s.Mapping.StreamK >= 2 {
			c := s.full(fmt.Sprint("stream-k-remainder-", grid), 2*s.m+1, s.n-1, 3*s.depth+s.tail())
			c.sizes[0].Batch, c.streamKGrid, c.streamKRemainder = 2, grid, true
		}
	}
}

// ownSettings runs the kernel once for each set of launch settings that the catalogs give it.
func (s *suite) ownSettings(solutions []*host.Solution) {
	seen := map[host.Settings]bool{}
	for _, solution := range solutions {
		settings := solution.Mapping.Settings
		if seen[settings] {
			continue
		}
		seen[settings] = true
		c := s.full(fmt.Sprint("solution-", solution.Index), s.m+1, s.n+1, 2*s.depth+1)
		c.solution, c.settings = solution, settings
		switch {
		case settings.GSU == -1:
			c.sizes[0].N, c.sizes[0].K = s.n, 6*s.depth+1
		case settings.GSU > 1:
			c.sizes[0].N, c.sizes[0].K = s.n, (settings.GSU+1)*s.depth+1
		}
	}
}
