package gemm

import (
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// pipeline is the state of the loop over K. With a prefetch of 2, while one tile is multiplied
// from LDS, the next goes from registers to LDS and the one after is loaded. Loads past the
// last tile get a limit of zero and touch no memory, so one copy of the loop serves to the end.
type pipeline struct {
	b         *amdgpu.Builder
	spec      *Spec
	layout    *layout
	emitter   *emitter
	fetchers  []*fetcher  // of the operands that pass through LDS
	streamers []*streamer // of the others
	readers   [2]*reader

	unloaded value // tiles still to load; negative once they have run out
	wrapAt   value // the value of unloaded at which the staggered order returns to the lowest step
	toOther  value // distance from the LDS buffer being read to the other
}

// multiply leaves the product of the work's steps in the accumulators.
func (e *emitter) multiply(w *tiling.Work) {
	p := &pipeline{b: e.b, spec: e.spec, layout: e.layout, emitter: e}
	alpha := e.args.Load(abi.ArgAlpha)
	sources := [2]*source{e.newSource(e.layout.operands[0]), e.newSource(e.layout.operands[1])}
	for i, s := range sources {
		if s.o.isStreamed() {
			p.readers[i] = e.newReader(s.o)
			p.streamers = append(p.streamers, &streamer{source: s, reader: p.readers[i]})
		} else {
			p.fetchers = append(p.fetchers, &fetcher{source: s, convert: e.convert})
		}
	}
	// A and B may be null when alpha is zero. A bias gradient does not depend on alpha, and needs them all the same.
	wanted := numeric.In(e.b, e.spec.Problem.ComputeDataType.Format()).Magnitude(alpha)
	if sumsInput(&e.spec.Problem) {
		given := number(1)
		for _, pointer := range []value{e.args.Load(abi.ArgBias), sources[0].pointer, sources[1].pointer} {
			given = e.b.Choose(amdgpu.SEqual64, pointer, number(0), number(0), given)
		}
		wanted = e.b.Value(amdgpu.SOr, wanted, given)
	}
	steps := e.b.Choose(amdgpu.SEqual, wanted, number(0), number(0), w.Steps)
	first := p.firstStep(w, steps)
	passed := e.b.Scale(e.b.Value(amdgpu.SAdd, w.FirstStep, first), e.spec.DepthU)
	depth := e.b.Value(amdgpu.SMin, e.b.Value(amdgpu.SSub, w.Grid.K, passed), number(e.spec.DepthU))
	for _, s := range p.streamers {
		s.aim(w, steps, first, depth)
		s.loadFirst()
	}
	for _, f := range p.fetchers {
		f.aim(w, steps, first, depth)
		f.loadFirst()
	}
	e.clearSums()
	done := e.b.NewLabel()
	e.b.JumpIf(amdgpu.SEqual, steps, number(0), done)
	p.unloaded, p.wrapAt = e.b.Value(amdgpu.SSub, steps, number(1)), e.b.Value(amdgpu.SSub, first, number(1))
	e.b.Pooled(func() {
		p.fill()
		p.loop()
	})
	e.b.Mark(done)
	// Wait here for the loads past the last tile. Left to the epilogue's loop, that wait would also
	// make each patch wait for the stores of the one before.
	e.b.AwaitLoads()
	for _, reader := range p.readers {
		for _, unit := range reader.buffers[0] {
			e.b.Await(unit)
		}
	}
}

// firstStep picks the step to start at, counted from the work's lowest. Only the first tile loaded may be
// ragged along K or end within a granule. So if the last step is, it goes first, and otherwise the stagger decides.
func (p *pipeline) firstStep(w *tiling.Work, steps value) value {
	ragged := number(0)
	if p.spec.KMultiple != p.spec.DepthU {
		ragged = p.b.Value(amdgpu.SSub, p.b.Scale(p.b.DivideUp(w.Grid.K, p.spec.DepthU), p.spec.DepthU), w.Grid.K)
	}
	for _, o := range p.layout.operands {
		if !o.kMajor && o.splitsGranule() {
			ragged = p.b.Value(amdgpu.SOr, ragged, p.b.Value(amdgpu.SAnd, w.Inside[o.index], number(o.granule()-1)))
		}
	}
	first := p.b.Choose(amdgpu.SEqual, ragged, number(0), p.emitter.tiler.Stagger(w, steps), p.b.Value(amdgpu.SSub, steps, number(1)))
	// With no steps the last is -1, which would carry out of a descriptor's address.
	return p.b.Value(amdgpu.SMin, first, steps)
}

func (e *emitter) clearSums() {
	e.sums = make([][]value, e.spec.Sides[0].Tiles)
	for i := range e.sums {
		for j := range e.spec.Sides[1].Tiles {
			before := (i*e.spec.Sides[1].Tiles + j) * e.layout.tileWords()
			e.sums[i] = append(e.sums[i], e.newSum(before < e.layout.accumulatorWords()))
		}
	}
	if o := e.layout.summedOperand(); o != nil {
		for range o.side.Tiles {
			e.biasSums = append(e.biasSums, e.newSum(false))
		}
	}
}

// fill puts the first tile into LDS and, with a prefetch of 2, starts the loads of the second.
func (p *pipeline) fill() {
	for _, f := range p.fetchers {
		if f.o.side.Direct {
			f.aimDirect()
		} else {
			f.staging = f.newStaging()
		}
	}
	loadSecond := func() {
		if p.spec.Prefetch < 2 {
			return
		}
		for _, part := range p.advance() {
			part()
		}
		for _, f := range p.fetchers {
			for n, piece := range f.o.pieces() {
				f.loadNext(n, piece)
			}
		}
		p.b.AwaitEarlierLoadsToLDS()
	}
	// Both tiles can be in flight if the registers that will hold fragments can hold the first.
	spare := 0
	for _, o := range p.layout.inLDS() {
		spare += p.emitter.economy.ring*o.units()*o.unitWords() - o.stagingWords()
		p.readers[o.index] = p.emitter.newReader(o)
	}
	if spare >= 0 {
		loadSecond()
	}
	for _, s := range p.streamers {
		s.mendLastWord()
		s.clearBeyondK()
	}
	for _, f := range p.fetchers {
		f.clearBeyondK()
		for n, piece := range f.o.pieces() {
			f.writePiece(f.firstTile[n], piece)
		}
	}
	p.mendLastWords()
	if spare < 0 {
		loadSecond()
	}
	if len(p.fetchers) == 0 {
		return
	}
	if !p.spec.SingleBuffer {
		p.toOther = p.b.Value(amdgpu.SMov, number(p.layout.bufferBytes()))
		for _, f := range p.fetchers {
			if f.o.side.Direct {
				p.b.Do(amdgpu.SSub, f.waveAddress, f.waveAddress, p.toOther)
			} else {
				p.b.Do(amdgpu.VAdd, f.ldsAddress, p.toOther, f.ldsAddress)
			}
		}
	}
	p.b.Sync()
}

func (p *pipeline) mendLastWords() {
	splitting := slices.DeleteFunc(slices.Clone(p.fetchers), func(f *fetcher) bool { return !f.o.splitsGranule() })
	if len(splitting) == 0 {
		return
	}
	remainder := func(f *fetcher) value { return p.b.Value(amdgpu.SAnd, f.firstLength, number(f.o.granule()-1)) }
	partial := remainder(splitting[0])
	for _, f := range splitting[1:] {
		partial = p.b.Value(amdgpu.SOr, partial, remainder(f))
	}
	p.b.If(amdgpu.SNotEqual, partial, number(0), func() {
		p.b.Sync()
		for _, f := range splitting {
			f.mendLastWord()
		}
	})
}

// advance aims the descriptors at the next tile, in parts that can be spread between multiplications.
func (p *pipeline) advance() []func() {
	parts := []func(){func() {
		ranOut := p.b.Flag(amdgpu.SSub, p.unloaded, p.unloaded, number(1))
		for _, f := range p.fetchers {
			f.stopIf(ranOut)
		}
	}}
	for _, f := range p.fetchers {
		parts = append(parts, f.step)
	}
	if len(p.fetchers) == 0 {
		return parts
	}
	return append(parts, func() {
		wraps := p.b.Flag(amdgpu.SEqual, p.unloaded, p.wrapAt)
		for _, f := range p.fetchers {
			f.wrapIf(wraps)
		}
	})
}

// advanceStreamers aims them at the tile after the one being multiplied. It runs before a pass counts unloaded down,
// when with a prefetch of 2 that is the tile which the fetchers last loaded, and otherwise the one that they will load next.
func (p *pipeline) advanceStreamers() {
	for _, s := range p.streamers {
		unloaded := p.unloaded
		if p.spec.Prefetch < 2 {
			unloaded = p.b.Value(amdgpu.SSub, unloaded, number(1))
		}
		s.stopIf(p.b.Flag(amdgpu.SLessSigned, unloaded, number(0)))
		s.step()
		s.wrapIf(p.b.Flag(amdgpu.SEqual, unloaded, p.wrapAt))
	}
}

func (p *pipeline) swapBuffers() {
	for _, f := range p.fetchers {
		address := p.readers[f.o.index].address
		p.b.Do(amdgpu.VAdd, address, p.toOther, address)
		// Direct loads refill the buffer that was just read, and writes fill the other.
		if f.o.side.Direct {
			p.b.Do(amdgpu.SAdd, f.waveAddress, f.waveAddress, p.toOther)
		} else {
			p.b.Do(amdgpu.VSub, f.ldsAddress, f.ldsAddress, p.toOther)
		}
	}
	p.b.Do(amdgpu.SSub, p.toOther, number(0), p.toOther)
}

func (p *pipeline) loop() {
	s := p.newSchedule()
	for _, r := range s.nextReads {
		r.emit()
	}
	addBiasSum := p.emitter.biasSummer()
	// The loads so far came in another order than the loop's. Left in flight, they would make all its waits stricter.
	if len(p.streamers) > 0 {
		p.b.AwaitLoads()
	}
	head := p.b.Here()
	for slot, m := range s.products {
		s.run(slot)
		p.emitter.addProduct(m, slot)
		addBiasSum(m, slot)
	}
	s.run(len(s.products))
	p.b.JumpUnless(amdgpu.SEqual, p.unloaded, number(-max(p.spec.Prefetch, 1)), head)
}
