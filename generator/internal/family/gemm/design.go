package gemm

import (
	"errors"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
)

// Request is a solution, with the way that it will be launched.
type Request struct {
	Problem      *logic.ProblemType
	Solution     *logic.Solution
	Target       target.ID
	ABI          *abi.Layout
	Accumulation abi.Accumulation
	BuiltIn      abi.Settings

	neverStreams [2]bool // registers are too few to hold a step of A or B
}

// Choice is the kernel for a request, with what it asks of a launch.
type Choice struct {
	Spec            Spec
	Solution        *logic.Solution // to launch it as; a Fitter may have given it more threads
	CountersPerTile int             // synchronizer words that a tile uses
	LeastFreeSize   [2]int          // the smallest M and N that the kernel takes
	MayNotFit       bool            // only building it shows whether it has registers enough, and branches that reach
	NotFollowed     []string        // speed-only parameters that have no effect
	Notes           []string        // choices that differ from the solution's

	layout *layout
	trial  trial // zero unless a Fitter generated the kernel
}

// Design chooses the kernel for a solution, without generating it. A Fitter also sees that it fits.
func Design(r Request) (Choice, error) {
	s := r.Solution
	spec, notes, err := draft(r)
	if err != nil {
		return Choice{}, err
	}
	asked := spec
	l, err := settle(&spec, s, r.neverStreams)
	// A solution that keeps an operand out of LDS may have no room for it there.
	if overflow := new(ldsOverflow); errors.As(err, overflow) && (s.DirectToVgprA && !r.Problem.SwizzleTensorA || s.DirectToVgprB && !r.Problem.SwizzleTensorB) {
		single := *s
		single.OneLDSBuffer, spec = 1, asked
		if l, err = settle(&spec, &single, r.neverStreams); errors.As(err, overflow) && s.StreamK == 0 {
			spec = asked
			spec.DepthU /= 2
			spec.KMultiple = gcd(spec.KMultiple, spec.DepthU)
			l, err = settle(&spec, &single, r.neverStreams)
		}
	}
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{
		Spec: spec, Solution: s, CountersPerTile: l.resultWaves(),
		MayNotFit: l.mayNotFit(), NotFollowed: notFollowed(s, l), Notes: notes, layout: l,
	}
	for i, o := range l.operands {
		choice.LeastFreeSize[i] = o.leastRows()
	}
	return choice, nil
}

// Name is the kernel name of a solution, even of one that Design refuses.
func Name(r Request) string {
	if choice, err := new(Fitter).Fit(r); err == nil {
		return choice.Spec.Name()
	}
	if choice, err := Design(r); err == nil {
		return choice.Spec.Name()
	}
	spec, _, _ := draft(r)
	return spec.Name()
}

// draft copies the solution's recipe as it stands. The Spec has a name even if there is an error.
func draft(r Request) (Spec, []string, error) {
	p, s := r.Problem, r.Solution
	spec := Spec{
		Arch: r.Target.Arch, ABI: r.ABI, Accumulation: r.Accumulation, BuiltIn: r.BuiltIn, Problem: *p, Multiplier: matrixCore, Prefetch: min(s.PrefetchGlobalRead, 2),
		MatrixSize: s.MatrixInstruction[0], MatrixDepth: s.MatrixInstruction[2],
		DepthU: s.DepthU, LocalSplitU: s.LocalSplitU, KMultiple: gcd(s.AssertSummationElementMultiple, s.DepthU),
		ReadWidth: s.LocalReadVectorWidth, SourceSwap: s.SourceSwap, StoreWidth: s.StoreVectorWidth,
		Preload: s.PreloadKernArgs, LoopPriority: s.StorePriorityOpt,
		CacheC: cacheBits(s.NonTemporalC), CacheD: cacheBits(s.NonTemporalD), CacheE: cacheBits(s.NonTemporalE),
		StreamK: s.StreamK,
		Sides: [2]Side{
			{
				Blocks: s.MatrixInstBM, Interleave: s.VectorWidthA, LoadWidth: s.GlobalReadVectorWidthA,
				Multiple: s.AssertFree0ElementMultiple, Cache: cacheBits(s.NonTemporalA),
			},
			{
				Blocks: s.MatrixInstBN, Interleave: s.VectorWidthB, LoadWidth: s.GlobalReadVectorWidthB,
				Multiple: s.AssertFree1ElementMultiple, Cache: cacheBits(s.NonTemporalB),
			},
		},
	}
	for i := range spec.Sides {
		spec.Sides[i].Waves, spec.Sides[i].Tiles = s.MIWaveGroup[i], s.MIWaveTile[i]
	}
	if s.StreamK > 0 {
		spec.StreamXCC = s.StreamKXCCMapping
	}
	inA, inB := p.DataType.Split()
	spec.ConvertAfterRead = s.ConvertAfterDS && (p.DataTypeA.Format().Width() < inA.Format().Width() || p.DataTypeB.Format().Width() < inB.Format().Width())
	arch, err := amdgpu.LookupArch(r.Target.Arch)
	if err != nil {
		return spec, nil, err
	}
	if err := errors.Join(checkSupport(arch, p, s), checkComplex(p, r.Accumulation)); err != nil {
		return spec, nil, err
	}
	m, err := chooseMultiplier(multipliers, arch, p, s)
	if !s.UsesMatrixInstruction() {
		spec.Multiplier, spec.MatrixSize, spec.MatrixDepth = m.name, 1, m.depth
		spec.SourceSwap, spec.RaisePriority = false, s.AggressivePerfMode > 0
		for i := range spec.Sides {
			spec.Sides[i].Blocks, spec.Sides[i].Waves, spec.Sides[i].Tiles = 1, s.WorkGroup[i], s.ThreadTile[i]
		}
	}
	var notes []string
	if p.F32XdlMathOp == logic.XFloat32 && s.UsesMatrixInstruction() && !arch.Multiplies(element.XF32) {
		// The f32 instruction of the same size takes one value a lane.
		spec.Problem.F32XdlMathOp, spec.MatrixDepth = logic.Float, max(1, arch.WavefrontSize/spec.MatrixSize/spec.blocks())
		notes = append(notes, "XFloat32 is multiplied as Float, because "+arch.Arch+" has no instruction for it")
	}
	return spec, notes, err
}

func cacheBits(nonTemporal int) amdgpu.Cache { return amdgpu.Cache(max(nonTemporal, 0) & 7) }

// settle narrows the draft's widths to what its tile allows, and lays out the LDS.
func settle(spec *Spec, s *logic.Solution, neverStreams [2]bool) (*layout, error) {
	l, err := newLayout(spec)
	if err != nil {
		return nil, err
	}
	if step := spec.MatrixDepth * spec.LocalSplitU; spec.DepthU%step != 0 {
		return nil, refusal.Unsupported("DepthU %d is not a multiple of %d, the matrix instruction's K times LocalSplitU", spec.DepthU, step)
	}
	if l.termsPerStep() > maxProducts {
		return nil, refusal.DoesNotFit("a DepthU step has %d multiplications, and the limit is %d", l.termsPerStep(), maxProducts)
	}
	waveSteps := spec.DepthU / spec.LocalSplitU / spec.MatrixDepth
	steps := amdgpu.PowerOfTwoIn(waveSteps, spec.ReadWidth/l.laneDepth)
	for i, o := range l.operands {
		o.side.Streamed = o.wasToBypassLDS(s) && !neverStreams[i] && o.canStream()
		o.side.Transposed = s.TransposeLDS == 2 && o.canTranspose()
		if o.side.TransposingReads = s.LDSTrInst && o.canReadTransposed(); o.side.TransposingReads {
			o.side.Interleave = 1
		}
	}
	if !l.operands[0].ldsHasRows() && !l.operands[1].ldsHasRows() {
		steps = 1
	}
	if width := l.swizzledWidth(); width > 0 {
		if step := width * l.lanes.KGroups * spec.LocalSplitU; spec.DepthU%step != 0 {
			return nil, refusal.OfKey("DepthU", "DepthU %d is not a multiple of %d, the K of a swizzled load times LocalSplitU", spec.DepthU, step)
		}
		steps = width / l.laneDepth
	}
	spec.ReadWidth = steps * l.laneDepth
	spec.ReadAhead = waveSteps / steps
	spec.StoreWidth = amdgpu.PowerOfTwoIn(epilogue.MaxPatchRows, min(spec.StoreWidth, epilogue.MaxPatchWords/l.sum.Words(1)))
	for _, o := range l.operands {
		o.side.Interleave = amdgpu.PowerOfTwoIn(o.side.Tiles, o.side.Interleave)
		o.side.Multiple = amdgpu.PowerOfTwoIn(o.side.Multiple, epilogue.MaxPatchRows)
		o.settleLoadWidth()
		// A load that runs past the tile's lines would write into the next row.
		o.side.Transposed = o.side.Transposed && o.loadedLines() == o.lines
	}
	for i, direct := range []bool{s.DirectToLdsA, s.DirectToLdsB} {
		// The loads run two tiles ahead, into the buffer that has just been read.
		spec.Sides[i].Direct = direct && s.OneLDSBuffer != 1 && spec.Prefetch > 0 && l.operands[i].canLoadDirectly()
	}
	if l.loadsDirectly() {
		spec.Prefetch = 2
	}
	if err := l.settleLDS(s); err != nil {
		return nil, err
	}
	for _, o := range l.inLDS() {
		o.settleCoverage([]int{s.NumLoadsCoalescedA, s.NumLoadsCoalescedB}[o.index], WaveLines([]int{s.WaveSeparateGlobalReadA, s.WaveSeparateGlobalReadB}[o.index]))
	}
	spec.SwapsLoads = s.UnrollLoopSwapGlobalReadOrder && l.canSwapLoads()
	if !l.usesMatrixCore() || (!spec.SingleBuffer && !l.loadsDirectly() && !s.ClusterLocalRead) {
		spec.ReadAhead = min(spec.ReadAhead, 1+ceilDiv(max(s.PrefetchLocalRead, 1), steps))
	}
	if s.StoreRemapVectorWidth > 0 {
		if spec.RemapWidth = amdgpu.PowerOfTwoIn(epilogue.MaxPatchRows, s.StoreRemapVectorWidth); l.planRelay() == nil {
			spec.RemapWidth = 0
		}
	}
	spec.VectorSums = s.MIArchVgpr && l.lanes.InAccumulators && l.loopRegisters(l.ringSizes()[0]).PerLane() <= amdgpu.RegistersPerFile
	return l, nil
}

func (o *operand) canTranspose() bool {
	return o.layout.arch.Has(amdgpu.HalfAccess) && o.layout.usesMatrixCore() && !o.kMajor && !o.isStreamed()
}

func (o *operand) canReadTransposed() bool {
	l := o.layout
	return l.arch.Has(amdgpu.TransposingRead) && !o.kMajor && !o.isStreamed() && o.staged.Width() == 16 &&
		l.spec.MatrixSize%amdgpu.TransposedLength == 0 && l.spec.blocks() == 1 && l.laneDepth%amdgpu.TransposedLines == 0
}

// settleLoadWidth finds the widest load, up to the solution's, with which the threads cover the tile evenly.
// If there is none, the last load runs on past the tile's lines, where it reads zeros.
func (o *operand) settleLoadWidth() {
	if o.isStreamed() {
		o.side.LoadWidth = o.runLength()
		return
	}
	widest := amdgpu.PowerOfTwoIn(o.lineLength, min(o.side.LoadWidth, o.stored.Count(maxAccessBytes)))
	for o.side.LoadWidth = widest; o.side.LoadWidth > 0; o.side.LoadWidth /= 2 {
		if o.loadedLines() == o.lines {
			return
		}
	}
	for o.side.LoadWidth = widest; o.side.LoadWidth > 1 && o.loadedLines() >= 2*o.lines; {
		o.side.LoadWidth /= 2
	}
}

// notFollowed lists the parameters that are honoured as a rule, but whose value this kernel could not follow.
func notFollowed(s *logic.Solution, l *layout) []string {
	a, b := l.operands[0], l.operands[1]
	var names []string
	for _, parameter := range []struct {
		name    string
		ignored bool
	}{
		{"1LDSBuffer", s.OneLDSBuffer == 0 && l.spec.SingleBuffer && l.spec.Prefetch > 0},
		{"DepthU", s.DepthU != l.spec.DepthU},
		{"DirectToLds", s.DirectToLdsA != a.side.Direct || s.DirectToLdsB != b.side.Direct},
		{"DirectToVgprA", s.DirectToVgprA && !a.isStreamed()},
		{"DirectToVgprB", s.DirectToVgprB && !b.isStreamed()},
		{"GlobalReadVectorWidthA", s.GlobalReadVectorWidthA != a.side.LoadWidth},
		{"GlobalReadVectorWidthB", s.GlobalReadVectorWidthB != b.side.LoadWidth},
		{"GlobalSplitUWorkGroupMappingRoundRobin", s.GlobalSplitUWorkGroupMappingRoundRobin && s.StreamK > 0},
		{"LDSTrInst", s.LDSTrInst && slices.ContainsFunc(l.inLDS(), func(o *operand) bool { return !o.unitIsRow() })},
		{"LocalReadVectorWidth", s.LocalReadVectorWidth > l.spec.ReadWidth || s.LocalReadVectorWidth < l.swizzledWidth()},
		{"MIArchVgpr", s.MIArchVgpr && l.accumulatorWords() > 0},
		{"NumLoadsCoalescedA", s.NumLoadsCoalescedA > 1 && s.NumLoadsCoalescedA != a.loadsPerLine()},
		{"NumLoadsCoalescedB", s.NumLoadsCoalescedB > 1 && s.NumLoadsCoalescedB != b.loadsPerLine()},
		{"PrefetchGlobalRead", s.PrefetchGlobalRead != l.spec.Prefetch},
		{"PrefetchLocalRead", s.PrefetchLocalRead == 0},
		{"StoreRemapVectorWidth", s.StoreRemapVectorWidth != l.spec.RemapWidth},
		{"TransposeLDS", s.UnrollMajorLDSA != a.ldsHasRows() && !a.isStreamed() || s.UnrollMajorLDSB != b.ldsHasRows() && !b.isStreamed()},
		{"UnrollLoopSwapGlobalReadOrder", s.UnrollLoopSwapGlobalReadOrder != l.spec.SwapsLoads},
		{"VectorWidthA", s.VectorWidthA != a.side.Interleave},
		{"VectorWidthB", s.VectorWidthB != b.side.Interleave},
		{"WaveSeparateGlobalReadA", WaveLines(s.WaveSeparateGlobalReadA) != a.side.WaveLines},
		{"WaveSeparateGlobalReadB", WaveLines(s.WaveSeparateGlobalReadB) != b.side.WaveLines},
		{"WavefrontSize", s.WavefrontSize != l.arch.WavefrontSize},
	} {
		if parameter.ignored {
			names = append(names, parameter.name)
		}
	}
	return names
}
