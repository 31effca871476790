package gemm

import (
	"math"
	"slices"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
)

// pipeline is the state of the loop over K. With a prefetch of 2, while one tile is multiplied
// from LDS, the next goes from registers to LDS and the one after is loaded. Loads past the
// last tile get a limit of zero and touch no memory, so the loop can serve to the end.
type pipeline struct {
	b         *amdgpu.Builder
	spec      *Spec
	layout    *layout
	emitter   *emitter
	fetchers  []*fetcher  // of the operands that pass through LDS
	streamers []*streamer // of the others
	readers   [2]*reader

	transfers []transfer // in the order of the last step's loads
	reloads   []transfer // and of the next step's

	left       value // steps that are still to be multiplied once the current stretch is through
	wrapped    value // how many steps come after the staggered order returns to the lowest
	reach      value // steps of K that the work spans, those of other slices included
	firstDepth value // how many values of K the first tile has
	passes     value // counts up to zero through the current stretch
	toOther    value // distance from the LDS buffer being read to the other
}

// multiply leaves the product of the work's steps in the accumulators.
func (e *emitter) multiply(w *tiling.Work) {
	p := &pipeline{b: e.b, spec: e.spec, layout: e.layout, emitter: e}
	alpha := e.args.Load(abi.ArgAlpha)
	sources := e.newSources()
	// A and B may be null when alpha is zero. A bias gradient does not depend on alpha, and needs them all the same.
	wanted := numeric.In(e.b, e.spec.Problem.ComputeDataType.Format()).Magnitude(alpha)
	if sumsInput(&e.spec.Problem) {
		given := number(1)
		for _, pointer := range []value{e.args.Load(abi.ArgBias), sources[0].matrix.Pointer, sources[1].matrix.Pointer} {
			given = e.b.Choose(amdgpu.SEqual64, pointer, number(0), number(0), given)
		}
		wanted = e.b.Value(amdgpu.SOr, wanted, given)
	}
	p.left = e.b.Choose(amdgpu.SNotEqual, wanted, number(0), w.Steps, number(0))
	e.b.SetUpIf(amdgpu.SNotEqual, p.left, number(0), func() { p.loadFirst(w, sources) })
	e.clearSums()
	done := e.b.NewLabel()
	e.b.JumpIf(amdgpu.SEqual, p.left, number(0), done)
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

// loadFirst aims the operands at the first tile, and starts its loads.
func (p *pipeline) loadFirst(w *tiling.Work, sources [2]*source) {
	for i, s := range sources {
		if s.o.isStreamed() {
			p.readers[i] = p.emitter.newReader(s.o)
			p.streamers = append(p.streamers, &streamer{source: s, reader: p.readers[i]})
		} else {
			p.fetchers = append(p.fetchers, &fetcher{source: s, convert: p.emitter.convert})
		}
	}
	p.wrapped, p.reach = p.firstStep(w), w.Spaced(p.b, w.Steps)
	firstK := p.b.Scale(p.b.Value(amdgpu.SAdd, w.FirstStep, w.Spaced(p.b, p.wrapped)), p.spec.DepthU)
	p.firstDepth = p.b.Value(amdgpu.SMin, p.b.Value(amdgpu.SSub, w.Grid.K, firstK), number(p.spec.DepthU))
	for _, s := range p.streamers {
		s.aim(w, firstK, p.firstDepth)
		s.loadFirst()
	}
	for _, f := range p.fetchers {
		f.aim(w, firstK, p.firstDepth)
		f.loadFirst()
	}
}

// firstStep picks the step to start at, counted from the work's lowest. Only the first tile loaded may be
// ragged along K or end within a granule. So if the last step is, it goes first, and otherwise the stagger decides.
func (p *pipeline) firstStep(w *tiling.Work) value {
	staggered, last := p.emitter.tiler.Stagger(w, p.left), p.b.Value(amdgpu.SSub, p.left, number(1))
	ragged := number(0)
	switch {
	case p.spec.KMultiple == p.spec.DepthU:
	case amdgpu.IsPowerOfTwo(p.spec.DepthU):
		ragged = p.b.Value(amdgpu.SAnd, w.Grid.K, number(p.spec.DepthU-1))
	default:
		ragged = p.b.Value(amdgpu.SSub, p.b.Scale(p.b.DivideUp(w.Grid.K, p.spec.DepthU), p.spec.DepthU), w.Grid.K)
	}
	for _, o := range p.layout.operands {
		if !o.kMajor && o.splitsGranule() {
			ragged = p.b.Value(amdgpu.SOr, ragged, p.b.Value(amdgpu.SAnd, w.Inside[o.index], number(o.granule()-1)))
		}
	}
	return p.b.Choose(amdgpu.SNotEqual, ragged, number(0), last, staggered)
}

func (e *emitter) clearSums() {
	newSum := e.sumMaker()
	e.sums = make([][]value, e.spec.Sides[0].Tiles)
	for i := range e.sums {
		for j := range e.spec.Sides[1].Tiles {
			before := (i*e.spec.Sides[1].Tiles + j) * e.layout.tileWords()
			e.sums[i] = append(e.sums[i], newSum(before < e.layout.accumulatorWords()))
		}
	}
	if o := e.layout.summedOperand(); o != nil {
		for range o.side.Tiles {
			e.biasSums = append(e.biasSums, newSum(false))
		}
	}
}

// fill puts the first tile into LDS and, with a prefetch of 2, starts the loads of the second.
func (p *pipeline) fill() {
	for _, f := range p.fetchers {
		if f.o.side.Direct {
			f.aimDirect()
		}
		p.transfers = append(p.transfers, f.newTransfers()...)
	}
	loadSecond := func() {
		if p.spec.Prefetch < 2 {
			return
		}
		p.steer(p.fetched(), 1, true)
		for _, f := range p.fetchers {
			f.step()
		}
		for _, t := range p.transfers {
			t.aimLoad()
			t.load()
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
	}
	p.clearBeyondK()
	for _, f := range p.fetchers {
		p.b.Await(f.firstTile[len(f.firstTile)-1])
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

// clearBeyondK zeroes what the first tile loaded from past K. Where lines are values of K, the range check has done that.
func (p *pipeline) clearBeyondK() {
	if p.spec.KMultiple == p.spec.DepthU || !p.layout.operands[0].kMajor && !p.layout.operands[1].kMajor {
		return
	}
	p.b.If(amdgpu.SLess, p.firstDepth, number(p.spec.DepthU), func() {
		for _, s := range p.streamers {
			s.clearBeyondK()
		}
		for _, f := range p.fetchers {
			f.clearBeyondK()
		}
	})
}

func (p *pipeline) mendLastWords() {
	splitting := slices.DeleteFunc(slices.Clone(p.fetchers), func(f *fetcher) bool { return !f.o.splitsGranule() })
	if len(splitting) == 0 {
		return
	}
	// Mending a tile that needs none does no harm, so one test serves both.
	lengths, granule := number(0), 1
	for _, f := range splitting {
		lengths, granule = p.b.Value(amdgpu.SOr, lengths, f.firstLength), max(granule, f.o.granule())
	}
	p.b.IfAnyBit(lengths, number(granule-1), func() {
		p.b.Sync()
		for _, f := range splitting {
			f.mendLastWord()
		}
	})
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

// peeledSteps is how many of the last steps have copies of their own after the loop, which move no tile that does not exist.
// A long step hides those moves, and its copy would cost much code.
func (l *layout) peeledSteps() int {
	const mostTerms = 256
	switch {
	case !l.usesMatrixCore() || l.termsPerStep() > mostTerms:
		return 0
	case len(l.inLDS()) < 2 || l.spec.SwapsLoads: // the step before the last still steers its loads, or has two orders
		return 1
	}
	return l.spec.loadLead()
}

// loop emits one step, or two if they differ in the order of their loads, and then the peeled ones.
func (p *pipeline) loop() {
	s := p.newSchedule()
	s.start()
	addBiasSum := p.emitter.biasSummer()
	step := func(following int) {
		p.reloads = p.nextOrder()
		for _, r := range p.readers {
			clear(r.pairs)
		}
		for slot, m := range s.products {
			s.run(slot, following)
			p.emitter.addProduct(m, slot)
			addBiasSum(m, slot)
		}
		s.run(len(s.products), following)
		p.transfers = p.reloads
	}
	// The loads so far came in another order than the loop's. Left in flight, they would make all its waits stricter.
	if len(p.streamers) > 0 {
		p.b.AwaitLoads()
	}
	peeled, done := p.layout.peeledSteps(), p.b.NewLabel()
	if peeled > 0 {
		p.b.JumpIf(amdgpu.SAtLeast, number(peeled), p.left, done)
	}
	p.passes = p.b.Scalars(1)
	p.b.Declare(p.passes)
	stretch := p.b.Here()
	p.beginStretch()
	head, second, between := p.b.Here(), p.b.NewLabel(), p.b.NewLabel()
	step(math.MaxInt)
	if p.spec.SwapsLoads {
		p.b.JumpOn(p.endsStretch(), between)
		p.b.Mark(second)
		step(math.MaxInt)
	}
	p.b.JumpOnClear(p.endsStretch(), head)
	p.b.JumpUnless(amdgpu.SEqual, p.left, number(peeled), stretch)
	if p.spec.SwapsLoads {
		p.b.Jump(done)
		p.b.Mark(between)
		p.b.If(amdgpu.SNotEqual, p.left, number(peeled), func() {
			p.beginStretch()
			p.b.Jump(second)
		})
	}
	p.b.Mark(done)
	if peeled > 1 {
		p.b.If(amdgpu.SGreater, p.left, number(1), func() { step(1) })
	}
	if peeled > 0 {
		step(0)
	}
}

// nextOrder is that of the next loads. Each takes the registers of the one that has its place in the present order.
func (p *pipeline) nextOrder() []transfer {
	if !p.spec.SwapsLoads {
		return p.transfers
	}
	leading := len(p.transfers[0].fetcher.o.pieces())
	swapped := slices.Concat(p.transfers[leading:], p.transfers[:leading])
	for i := range swapped {
		swapped[i].staging = p.transfers[i].staging
	}
	return swapped
}
