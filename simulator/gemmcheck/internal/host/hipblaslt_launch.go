package host

import (
	"fmt"
	"math"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/internal/isa"
)

// How a kernel finds its GEMM's fields.
const (
	argsInline = 0
	argsBlock  = 1
	argsUser   = 2
	// argsPointers is argsInline with arrays of batch pointers.
	argsPointers = 3
)

// liteLauncher launches as hipBLASLt does.
type liteLauncher struct{}

func (liteLauncher) plan(s *Solution, c *Call) Plan {
	if s.Type.Grouped {
		return s.planGroup(c)
	}
	g, m, gsu := &c.GEMMs[0], &s.Mapping, s.gsu(c)
	if s.Tiles(g.Size) == 0 {
		return Plan{}
	}
	var launches []Launch
	if gsu > 1 && m.Accumulation != MultipleBuffer && m.Accumulation != SingleKernel {
		launches = append(launches, s.betaOnly(c, g))
	}
	launches = append(launches, s.gemmLaunch(c, g))
	if c.StreamKParallel || gsu > 1 && m.Accumulation != 0 && m.Accumulation != SingleKernel {
		launches = append(launches, s.conversion(c, g))
	}
	if s.reducesD(g) {
		launches = append(launches, s.reduction(c, g))
	}
	return Plan{Launches: launches}
}

func (s *Solution) reducesD(g *GEMM) bool {
	return s.Type.Gradient && s.Type.BiasSource() == SourceD && g.Bias != 0
}

func (s *Solution) gemmLaunch(c *Call, g *GEMM) Launch {
	m := &s.Mapping
	grid := [3]int{ceilDiv(g.M, m.MacroTile[0]), ceilDiv(g.N, m.MacroTile[1]) * max(1, s.gsu(c)), g.Batch}
	switch {
	case m.StreamK > 0:
		grid = [3]int{c.StreamKGrid, 1, 1}
	case s.Support.Version >= 1 && !c.KeepsAxes:
		grid = [3]int{grid[0] * grid[1] * grid[2], 1, 1}
	}
	var p packer
	if s.Support.Universal {
		kind := argsInline
		if g.PointerArrays {
			kind = argsPointers
		}
		p.words(1 | kind<<30)
		s.packSettings(&p, c, grid[0])
	}
	s.packGEMM(&p, c, g, c.Workspace, c.Synchronizer)
	if s.Release().pointerArrays {
		p.offsets(g.Offsets.D, g.Offsets.C, g.Offsets.A, g.Offsets.B)
	}
	return Launch{Kernel: s.KernelName, Workgroups: grid, Threads: s.threads(), Args: p}
}

// settings returns the call's settings, with the order of work that the host chooses where they leave it open.
// For Stream-K the real host may choose any order, from a performance model.
func (s *Solution) settings(c *Call) Settings {
	set, dies := c.Settings, s.dies()
	if s.Release().choosesOrder && set.WGM == 0 {
		set.WGM = int(math.Ceil(math.Sqrt(float64(c.ComputeUnits / dies))))
	}
	if s.Release().choosesOrder && set.XCC == -1 {
		set.XCC = dies
	}
	return set
}

// dies returns those of the processor that the solution is for.
func (s *Solution) dies() int {
	if p := s.HardwarePredicate.Find("Processor"); p != nil && len(p.Values) == 1 {
		if target, err := isa.Lookup(fmt.Sprint(p.Values[0])); err == nil {
			return target.Dies
		}
	}
	return 1
}

func (s *Solution) packSettings(p *packer, c *Call, workgroups int) {
	set, version := s.settings(c), s.Support.Version
	word0, word1 := s.gsu(c)&0x3fff, 0
	switch {
	case !s.Support.WGM:
	case version == 0:
		word0 = min(word0, 255) | min(set.WGM, 255)&0xff<<8
	case version == 1 || s.Support.Curve:
		word1 = set.WGM
	case s.Release().choosesOrder && s.Mapping.XCC == -1:
		// The bits above give a chunk and a factor of K, which are 0 unless the performance model sets them.
		word1 = set.WGM&0x3ff | set.XCC&0xf<<10
	default:
		if set.XCC >= 1 && set.XCCGroup == -1 {
			set.XCCGroup = c.ComputeUnits
		}
		word1 = set.WGM&0xffff | set.XCC<<16 | set.XCCGroup<<22
	}
	if version >= 2 {
		word0 |= bit(set.RoundRobin)<<14 | bit(set.Coalesced)<<15
	}
	if s.Support.StaggerU {
		word0 |= set.StaggerU&0xff<<16 | set.StaggerShift&0x1f<<24 | set.StaggerMapping<<29
	}
	p.words(word0)
	if version >= 1 {
		p.words(word1, workgroups)
	}
}

// packGEMM appends a GEMM's fields, from M to the end.
func (s *Solution) packGEMM(p *packer, c *Call, g *GEMM, workspace, synchronizer uint64) {
	t, m := &s.Type, &s.Mapping
	out, in := s.kernelDAndC(c, g, workspace)
	p.words(g.M, g.N, g.Batch, g.K)
	p.pointers(out.Addr, in.Addr, g.A.Addr, g.B.Addr)
	if s.passesPartialTiles() {
		p.pointers(workspace, synchronizer*uint64(bit(!c.StreamKParallel)))
	}
	p.strides(out, in, g.A, g.B)
	for _, x := range []float64{real(g.passedAlpha()), g.Beta}[:1+bit(t.UseBeta)] {
		p.scalars(t.Compute, x)
		if t.Compute == number.Half {
			p.scalars(t.Compute, x)
		}
	}
	if m.StreamK > 0 {
		s.packStreamK(p, c, g)
	}
	if !s.Support.Universal && !t.Grouped {
		s.packSettings(p, c, 0)
	}
	p.scales(t, g)
	switch {
	case t.UseBias == 0:
	case t.Gradient && t.BiasSource() == SourceD:
		p.pointers(workspace * uint64(bit(s.reducesD(g))))
	default:
		p.pointers(g.Bias)
		p.words(int(g.biasFormat().Code), g.BiasStride)
	}
	if t.UseBias == AlongEither || t.UseAlphaVector == AlongEither {
		p.words(bit(g.VectorsAlongN))
	}
	if t.UseE {
		p.pointers(g.E.Addr)
		p.strides(g.E)
	}
	p.activation(s, g)
	if t.AmaxD {
		p.pointers(g.Amax, workspace, synchronizer)
	}
	if m.Accumulation == SingleKernel {
		p.pointers(g.D.Addr, synchronizer)
		p.words(0)
	}
}

// kernelDAndC returns what the GEMM kernel is told of D and C. The host decides on the
// pointers and on the strides separately, so some modes get a mix of real and workspace values.
func (s *Solution) kernelDAndC(c *Call, g *GEMM, workspace uint64) (out, in Matrix) {
	t, m := &s.Type, &s.Mapping
	out, in = g.D, g.C
	switch {
	case c.StreamKParallel && s.Release().parallelStrides:
		out, in = g.packed(workspace), g.packed(workspace)
	case c.StreamKParallel:
		out.Addr, in.Addr = workspace, workspace
	case m.StreamK > 0 || s.gsu(c) <= 1:
	case m.Accumulation == SingleKernel:
		out.Addr = workspace
	case m.Accumulation == MultipleBuffer, m.Accumulation == SingleBuffer && (t.Compute != t.D || t.Activation != "None"):
		out, in = g.packed(workspace), g.packed(workspace)
	default:
		out, in = g.packed(out.Addr), g.packed(in.Addr)
	}
	return out, in
}

// HasOwnStreamKWords reports whether the host takes the kernel for a hand-written one, which has other words and no parallel path.
func (s *Solution) HasOwnStreamKWords() bool {
	return s.Mapping.CustomKernelName != "" && s.Release().streamKTotal
}

// HasParallelPath reports whether the host may split a Stream-K solution's tiles evenly, and sum them in a second kernel.
func (s *Solution) HasParallelPath() bool {
	return s.Release().parallelPath && s.Mapping.StreamK >= 2 && s.Mapping.StreamKAtomic == 0 && !s.HasOwnStreamKWords()
}

func (s *Solution) packStreamK(p *packer, c *Call, g *GEMM) {
	tiles, grid := s.Tiles(g.Size), c.StreamKGrid
	perTile, shared := s.stepsPerTile(g.Size), streamedTiles(tiles, grid)
	total := tiles * perTile
	if s.HasOwnStreamKWords() {
		p.words(perTile, total, shared*perTile/grid, grid<<16|shared, shared*perTile%grid)
		return
	}
	p.words(perTile)
	p.divisor(perTile)
	if s.Release().streamKTotal {
		p.words(total)
	}
	switch {
	case s.Mapping.StreamK == 1:
		p.words(ceilDiv(total, grid))
	case c.StreamKParallel:
		p.words(perTile/(grid/tiles), grid, grid/tiles)
	default:
		p.words(shared*perTile/grid, grid, shared)
	}
}

func (liteLauncher) usesSynchronizer(s *Solution) bool {
	return s.Mapping.Accumulation == SingleKernel || s.Type.AmaxD || s.Mapping.StreamK > 0
}

func (liteLauncher) workspaceSize(s *Solution, c *Call) int {
	size := s.groupBlockSize(c)
	for i := range c.GEMMs {
		size += s.gemmWorkspaceSize(c, &c.GEMMs[i])
	}
	return size
}

func (s *Solution) gemmWorkspaceSize(c *Call, g *GEMM) int {
	t, m := &s.Type, &s.Mapping
	tiles, tileBytes := s.Tiles(g.Size), m.MacroTile[0]*m.MacroTile[1]*m.WorkspacePerElement
	if s.passesPartialTiles() {
		if c.StreamKParallel || tiles%c.StreamKGrid != 0 {
			return c.StreamKGrid * tileBytes
		}
		return 0
	}
	slices := s.gsu(c)
	if slices == 1 {
		slices = 0
	}
	size := slices * tiles * tileBytes
	if t.Gradient && g.BiasType != "" {
		switch source := t.BiasSource(); {
		case source == SourceA:
			size += slices * g.M * m.WorkspacePerBias
		case source == SourceB:
			size += slices * g.N * m.WorkspacePerBias
		case slices == 0:
			size += g.M * g.N * g.Batch * t.Compute.Format().Size
		}
	}
	if t.AmaxD {
		size += tiles * t.Compute.Format().Size
	}
	return size
}
