package host

import (
	"fmt"

	"rules_rocm/internal/number"
)

// classicLauncher launches as rocBLAS does. Its fields have their natural alignment, which their order mostly gives.
type classicLauncher struct{}

func (classicLauncher) usesSynchronizer(*Solution) bool { return false }

// workspaceSize has room for all the flags that the host clears. With several batches that is more than the host asks for.
func (classicLauncher) workspaceSize(s *Solution, c *Call) int {
	g := &c.GEMMs[0]
	switch {
	case !s.passesPartialTiles():
		return g.elements() * s.Mapping.WorkspacePerElement
	case s.Tiles(g.Size)%c.StreamKGrid == 0:
		return s.partialTileBytes(c)
	}
	return s.partialTileBytes(c) + 4*c.StreamKGrid*g.Batch
}

func (s *Solution) partialTileBytes(c *Call) int {
	return c.StreamKGrid * s.Mapping.MacroTile[0] * s.Mapping.MacroTile[1] * s.Mapping.WorkspacePerElement
}

// A classicCall is a call on its way to its launches.
type classicCall struct {
	*Solution
	*Call
	g              *GEMM
	tilesM, tilesN int
}

func (classicLauncher) plan(s *Solution, c *Call) Plan {
	m, g := &s.Mapping, s.asked(&c.GEMMs[0])
	k := classicCall{s, c, g, ceilDiv(g.M, m.MacroTile[0]), ceilDiv(g.N, m.MacroTile[1])}
	if g.elements() == 0 {
		return Plan{}
	}
	var launches []Launch
	if s.passesPartialTiles() && s.Tiles(g.Size)%c.StreamKGrid != 0 {
		launches = append(launches, k.clearFlags())
	}
	if m.StreamK > 0 && m.StreamKAtomic == 1 || m.GSU > 1 && m.Accumulation != MultipleBuffer {
		launches = append(launches, k.scaleC())
	}
	launches = append(launches, k.multiply())
	if k.sumsInWorkspace() {
		launches = append(launches, k.convert())
	}
	return Plan{Launches: launches}
}

func (k classicCall) sumsInWorkspace() bool {
	return k.Mapping.Accumulation != 0 && k.Mapping.StreamK == 0
}

func (k classicCall) flags() uint64 { return k.Workspace + uint64(k.partialTileBytes(k.Call)) }

func (k classicCall) clearFlags() Launch {
	var p packer
	count := k.StreamKGrid * k.g.Batch
	p.pointers(k.flags())
	p.words(count)
	return Launch{Kernel: "WSFlags", Workgroups: [3]int{ceilDiv(count, helperThreads), 1, 1}, Threads: helperThreads, Args: p}
}

// packOffsets appends the offsets of the first count of D, C, A and B, in elements, if those are arrays of pointers.
func (k classicCall) packOffsets(p *packer, count int) {
	if t, bytes := &k.Type, k.g.Offsets; !t.StridedBatched {
		of := func(offset int64, typ number.Type) int64 { return offset / int64(typ.Format().Size) }
		p.offsets([]int64{of(bytes.D, t.D), of(bytes.C, t.C), of(bytes.A, t.A), of(bytes.B, t.B)}[:count]...)
	}
}

// packScalar appends alpha or beta, aligned as its parts are.
func (k classicCall) packScalar(p *packer, x complex128) {
	part := k.Type.Compute.Part()
	p.align(part.Format().Size)
	p.scalars(part, []float64{real(x), imag(x)}[:k.Type.Compute.Parts()]...)
}

// packFactor is packScalar for the GEMM kernel, which takes an f16 twice if it is written in assembly.
func (k classicCall) packFactor(p *packer, x complex128) {
	k.packScalar(p, x)
	if k.Type.Compute == number.Half && !k.Mapping.SourceKernel {
		k.packScalar(p, x)
	}
}

func (k classicCall) workgroups() [3]int {
	m, batches := &k.Mapping, k.g.Batch
	plane := k.tilesM * k.tilesN * m.GSU
	switch {
	case m.StreamK > 0:
		return [3]int{k.StreamKGrid, 1, 1}
	case m.Persistent == 0:
		return [3]int{k.tilesM, k.tilesN * m.GSU, batches}
	case m.PersistentBatches:
		plane, batches = plane*batches, 1
	}
	each := m.Persistent
	if each == -1 {
		each = max(1, 5*(plane/k.ComputeUnits)/8)
	}
	return [3]int{min(plane, each*k.ComputeUnits), 1, batches}
}

func (k classicCall) multiply() Launch {
	t, m, g, workgroups := &k.Type, &k.Mapping, k.g, k.workgroups()
	out, in := g.D, g.C
	if k.sumsInWorkspace() {
		out, in = g.packed(k.Workspace), g.packed(k.Workspace)
	}
	var p packer
	if !m.SourceKernel {
		p.offsets(span(g.A, g.M, g.K, t.TransA), span(g.B, g.K, g.N, t.TransB))
	}
	// A kernel that has its first arguments preloaded gets what its main loop needs first.
	preloads := m.PreloadsArguments != 0 && !m.SourceKernel
	if preloads {
		p.pointers(g.A.Addr, g.B.Addr)
		k.packFactor(&p, g.passedAlpha())
		p.strides(g.A, g.B)
		p.words(g.K)
		p.align(8)
	}
	p.pointers(out.Addr, in.Addr)
	if !preloads {
		p.pointers(g.A.Addr, g.B.Addr)
	}
	if k.passesPartialTiles() {
		p.pointers(k.Workspace, k.flags())
	}
	k.packOffsets(&p, 4)
	if !preloads {
		k.packFactor(&p, g.passedAlpha())
	}
	if t.UseBeta {
		k.packFactor(&p, g.ComplexBeta())
	}
	p.align(4)
	p.strides(out, in)
	if !preloads {
		p.strides(g.A, g.B)
	}
	p.words(g.M, g.N, g.Batch)
	if !preloads {
		p.words(g.K)
	}
	if m.StaggerU != 0 {
		p.words(k.staggerMask())
	}
	p.words(k.tilesM, k.tilesN)
	if !m.SourceKernel {
		k.packOrder(&p, workgroups[0])
		p.words(0)
	}
	return Launch{Kernel: k.KernelName, Workgroups: workgroups, Threads: k.threads(), Args: p}
}

// span returns the elements from a matrix's first to its last. Without columns that may be negative.
func span(m Matrix, rows, columns int, transposed bool) int64 {
	if transposed {
		rows, columns = columns, rows
	}
	return int64(rows + (columns-1)*m.LD)
}

func (k classicCall) staggerMask() int {
	m := &k.Mapping
	starts := m.StaggerU
	for starts > 1 && starts<<(m.StaggerShift&31) > k.g.K/m.DepthU/m.GSU {
		starts /= 2
	}
	return starts - 1
}

// packOrder appends the words by which a workgroup finds its tiles.
func (k classicCall) packOrder(p *packer, grid int) {
	m := &k.Mapping
	if m.Persistent != 0 || m.StreamK > 0 {
		p.divisor(k.tilesM)
	}
	if m.Persistent != 0 {
		p.words(grid)
	}
	if m.PersistentBatches {
		p.words(k.g.Batch)
		p.divisor(k.tilesM * k.tilesN)
	}
	if m.StreamK > 0 {
		k.packShares(p, grid)
	}
	if width, across := m.WGM, k.tilesN; width > 1 || width < -1 {
		if width < 0 {
			width, across = -width, k.tilesM
		}
		last := uint32(across % width)
		if last == 0 {
			last = uint32(m.WGM) // Not width: the host keeps the sign here.
		}
		p.words(across/width, int(last), 1<<31/int(last)+1)
	}
}

func (k classicCall) packShares(p *packer, grid int) {
	tiles, perTile := k.Tiles(k.g.Size), ceilDiv(k.g.K, k.Mapping.DepthU)
	p.words(perTile)
	p.divisor(perTile)
	p.divisor(k.tilesM * k.tilesN)
	p.words(tiles * perTile)
	if k.Mapping.StreamK == 1 {
		p.words(ceilDiv(tiles*perTile, grid))
		return
	}
	shared := streamedTiles(tiles, grid)
	if k.StreamKRemainderOnly && tiles%grid != 0 {
		shared = tiles % grid
	}
	p.words(shared*perTile/grid, grid, shared, shared*perTile%grid)
}

func (k classicCall) helperName() string {
	return "Cijk_" + k.Type.D.Format().Letter + k.Type.batchingMark()
}

// scaleC starts the sums at beta C, for a GEMM kernel that adds to them.
func (k classicCall) scaleC() Launch {
	g, out, toWorkspace := k.g, k.g.D, k.Mapping.Accumulation != 0
	if toWorkspace {
		out = g.packed(k.Workspace)
	}
	var p packer
	p.pointers(out.Addr, g.C.Addr)
	k.packOffsets(&p, 2)
	p.usedStrides(g.Size, out, g.C)
	p.words(g.M, g.N, g.Batch)
	k.packScalar(&p, g.ComplexBeta())
	return elementwise(k.helperName()+when(toWorkspace, "_GA"), g, 1, p)
}

func (k classicCall) convert() Launch {
	g, slices, alpha, beta := k.g, k.Mapping.GSU, k.g.passedAlpha(), k.g.ComplexBeta()
	if k.Mapping.Accumulation != MultipleBuffer {
		slices, alpha, beta = 1, 1, 0
	} else if !k.Type.UseBeta {
		beta = 0
	}
	var p packer
	p.pointers(g.D.Addr, k.Workspace, g.C.Addr)
	k.packOffsets(&p, 2)
	k.packScalar(&p, alpha)
	k.packScalar(&p, beta)
	p.strides(g.D, g.packed(k.Workspace), g.C)
	p.words(g.M, g.N, g.Batch, slices)

	name, width, sharers := k.helperName()+"_PostGSU", 1, 1
	if compute := k.Type.Compute; compute == number.Float || compute == number.Double {
		width, sharers = k.conversionShape(slices)
		if unrolled := 16 * sharers; k.Mapping.Accumulation == MultipleBuffer {
			name += fmt.Sprint((slices-1)%unrolled+1) + when(slices > unrolled, fmt.Sprint("_mod", unrolled))
		}
		name += when(width > 1, fmt.Sprint("_VW", width)) + when(sharers > 1, fmt.Sprint("_R", sharers))
	}
	return Launch{Kernel: name, Workgroups: [3]int{ceilDiv(g.elements()*sharers, helperThreads*width), 1, 1}, Threads: helperThreads, Args: p}
}

// conversionShape returns the elements that a thread converts, and the threads that share the slices of one.
func (k classicCall) conversionShape(slices int) (width, sharers int) {
	threads := helperThreads * k.ComputeUnits
	width, sharers = 1+bit(k.g.elements() > 2*threads && k.g.M%2 == 0), 1
	if slices&(slices-1) == 0 {
		sharers = max(1, min(4, slices/32))
	}
	for sharers > 1 && k.g.elements()*sharers/width > threads {
		sharers /= 2
	}
	if sharers == 2 && k.Type.Compute == number.Float {
		sharers = 1
	}
	return width, sharers
}
