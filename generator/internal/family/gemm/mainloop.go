package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// pipeline is the state of the loop over K. With a prefetch of 2, while one tile is multiplied
// from LDS, the next goes from registers to LDS and the one after is loaded. Loads past the
// last tile get a limit of zero and touch no memory, so one copy of the loop serves to the end.
type pipeline struct {
	*emitter
	fetchers [2]*fetcher
	readers  [2]*reader
	staging  [2][]value

	unloaded value // tiles still to load; negative once they have run out
	wrapAt   value // the value of unloaded at which the staggered order returns to the lowest step
	toOther  value // distance from the LDS buffer being read to the other
}

// multiply leaves the product of the work's steps in the accumulators.
func (e *emitter) multiply(w *work) {
	p := &pipeline{emitter: e}
	alpha := e.argument(abi.ArgAlpha)
	for i, o := range e.operands {
		p.fetchers[i] = e.newFetcher(o)
	}
	// A and B may be null when alpha is zero. A bias gradient does not depend on alpha, and needs them all the same.
	wanted := e.compute().magnitude(alpha)
	if sumsInput(e.problem) {
		given := number(1)
		for _, pointer := range []value{e.argument(abi.ArgBias), p.fetchers[0].pointer, p.fetchers[1].pointer} {
			given = e.Choose(amdgpu.SEqual64, pointer, number(0), number(0), given)
		}
		wanted = e.Value(amdgpu.SOr, wanted, given)
	}
	steps := e.Choose(amdgpu.SEqual, wanted, number(0), number(0), w.steps)
	first := p.firstStep(w, steps)
	passed := e.Scale(e.Value(amdgpu.SAdd, w.firstStep, first), e.DepthU)
	depth := e.Value(amdgpu.SMin, e.Value(amdgpu.SSub, w.k, passed), number(e.DepthU))
	var firstTile [2][]value
	for i, f := range p.fetchers {
		f.aim(w, steps, first, depth)
		firstTile[i] = f.newStaging()
		f.loadTile(firstTile[i], f.first)
	}
	e.clearSums()
	done := e.NewLabel()
	e.JumpIf(amdgpu.SEqual, steps, number(0), done)
	p.unloaded, p.wrapAt = e.Value(amdgpu.SSub, steps, number(1)), e.Value(amdgpu.SSub, first, number(1))
	e.Pooled(func() {
		p.fill(firstTile)
		p.loop()
	})
	e.Mark(done)
	// What is still in flight is of no use. A wait for it in the epilogue's loop would hold each batch up for the last one's stores.
	e.Drain()
	for _, reader := range p.readers {
		for _, unit := range reader.buffers[0] {
			e.Await(unit)
		}
	}
}

// firstStep picks the step to start at, counted from the work's lowest. Only the first tile
// is loaded with care, so the last step goes first whenever it needs that.
func (p *pipeline) firstStep(w *work, steps value) value {
	ragged := number(0)
	if p.KMultiple != p.DepthU {
		ragged = p.Value(amdgpu.SSub, p.Scale(p.DivideUp(w.k, p.DepthU), p.DepthU), w.k)
	}
	for _, o := range p.operands {
		if !o.kMajor && o.splitsGranule() {
			ragged = p.Value(amdgpu.SOr, ragged, p.Value(amdgpu.SAnd, w.inside[o.index], number(o.granule()-1)))
		}
	}
	first := p.Choose(amdgpu.SEqual, ragged, number(0), p.stagger(w, steps), p.Value(amdgpu.SSub, steps, number(1)))
	// Without steps it is -1, which would carry out of a descriptor's address.
	return p.Value(amdgpu.SMin, first, steps)
}

func (e *emitter) clearSums() {
	e.sums = make([][]value, e.Sides[0].Tiles)
	for i := range e.sums {
		for range e.Sides[1].Tiles {
			e.sums[i] = append(e.sums[i], e.newSum(e.usesMatrixCore()))
		}
	}
	if o := e.summedOperand(); o != nil {
		for range o.Tiles {
			e.biasSums = append(e.biasSums, e.newSum(false))
		}
	}
}

// fill puts the first tile into LDS and, with a prefetch of 2, starts the loads of the second.
func (p *pipeline) fill(firstTile [2][]value) {
	for i, f := range p.fetchers {
		if f.o.Direct {
			f.aimDirect()
		} else {
			p.staging[i] = f.newStaging()
		}
	}
	loadSecond := func() {
		if p.Prefetch < 2 {
			return
		}
		for _, part := range p.advance() {
			part()
		}
		for i, f := range p.fetchers {
			for n, piece := range f.o.pieces() {
				p.loadNext(i, n, piece)
			}
		}
		p.AwaitEarlierLoadsToLDS()
	}
	// Both tiles can be in flight if the registers that will hold fragments can hold the first.
	spare := 0
	for i, o := range p.operands {
		spare += p.ring*o.units()*o.unitWords() - o.stagingWords()
		p.readers[i] = p.newReader(o)
	}
	if spare >= 0 {
		loadSecond()
	}
	for i, f := range p.fetchers {
		f.clearBeyondK(firstTile[i])
		for n, piece := range f.o.pieces() {
			f.writePiece(firstTile[i][n], piece)
		}
	}
	p.mendLastWords()
	if spare < 0 {
		loadSecond()
	}
	if !p.SingleBuffer {
		p.toOther = p.Value(amdgpu.SMov, number(p.bufferBytes()))
		for _, f := range p.fetchers {
			if f.o.Direct {
				p.Do(amdgpu.SSub, f.waveAddress, f.waveAddress, p.toOther)
			} else {
				p.Do(amdgpu.VAdd, f.ldsAddress, p.toOther, f.ldsAddress)
			}
		}
	}
	p.sync()
}

func (p *pipeline) mendLastWords() {
	var splitting []*fetcher
	var partial value
	for _, f := range p.fetchers {
		if !f.o.splitsGranule() {
			continue
		}
		splitting = append(splitting, f)
		if own := p.Value(amdgpu.SAnd, f.firstLength, number(f.o.granule()-1)); partial.Valid() {
			partial = p.Value(amdgpu.SOr, partial, own)
		} else {
			partial = own
		}
	}
	if len(splitting) == 0 {
		return
	}
	p.If(amdgpu.SNotEqual, partial, number(0), func() {
		p.sync()
		for _, f := range splitting {
			f.mendLastWord()
		}
	})
}

// loadNext loads the n-th piece of an operand's next tile.
func (p *pipeline) loadNext(operand, n int, piece piece) {
	if f := p.fetchers[operand]; f.o.Direct {
		f.loadDirectly(piece)
	} else {
		f.load(p.staging[operand][n], f.steady, piece)
	}
}

// advance aims the descriptors at the next tile, in parts that can be spread between multiplications.
func (p *pipeline) advance() []func() {
	parts := []func(){func() {
		p.Do(amdgpu.SSub, p.unloaded, p.unloaded, number(1))
		for _, f := range p.fetchers {
			limit := amdgpu.DescriptorLimit(f.steady)
			p.Do(amdgpu.SSelect, limit, number(0), limit)
		}
	}}
	for _, f := range p.fetchers {
		parts = append(parts, func() { p.Add64(amdgpu.DescriptorBase(f.steady), f.stepStride) })
	}
	return append(parts, func() {
		p.Do(amdgpu.SEqual, p.unloaded, p.wrapAt)
		for _, f := range p.fetchers {
			base := amdgpu.DescriptorBase(f.steady)
			p.Do(amdgpu.SSelect64, base, f.start, base)
		}
	})
}

func (p *pipeline) swapBuffers() {
	for i, f := range p.fetchers {
		p.Do(amdgpu.VAdd, p.readers[i].address, p.toOther, p.readers[i].address)
		// Direct loads refill the buffer that was just read, and writes fill the other.
		if f.o.Direct {
			p.Do(amdgpu.SAdd, f.waveAddress, f.waveAddress, p.toOther)
		} else {
			p.Do(amdgpu.VSub, f.ldsAddress, f.ldsAddress, p.toOther)
		}
	}
	p.Do(amdgpu.SSub, p.toOther, number(0), p.toOther)
}

func (p *pipeline) loop() {
	s := p.newSchedule()
	for _, r := range s.nextReads {
		r.emit()
	}
	addBiasSum := p.biasSummer()
	head := p.Here()
	for slot, m := range s.products {
		s.run(slot)
		p.addProduct(m, slot)
		addBiasSum(m, slot)
	}
	s.run(len(s.products))
	p.JumpUnless(amdgpu.SEqual, p.unloaded, number(-max(p.Prefetch, 1)), head)
}
