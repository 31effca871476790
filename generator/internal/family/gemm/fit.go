package gemm

import (
	"errors"
	"fmt"
	"sync"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// Fitter designs kernels that are sure to build. It generates those that may not fit, each once. Goroutines may share one.
type Fitter struct {
	Thorough bool     // generate the others too
	trials   sync.Map // by trialKey, a func() trial
}

type trialKey struct {
	name       string
	isThorough bool
}

// trial is what generating a kernel showed.
type trial struct {
	ring, bestRing int
	registers      amdgpu.Registers
	ldsBytes       int
	err            error
}

// A relief is a change to a solution that saves registers, and leaves its tile and its results alone.
type relief struct {
	key     string
	apply   func(r *Request, l *layout) bool // false if there is no more to gain
	builtAs func(s *logic.Solution) any
}

// Each relief is used up before the next is tried.
var reliefs = []relief{
	{"MIArchVgpr", useAccumulators, func(s *logic.Solution) any { return s.MIArchVgpr }},
	{"ThreadTile", doubleThreads, func(s *logic.Solution) any { return fmt.Sprintf("%v with WorkGroup %v", s.ThreadTile, s.WorkGroup) }},
	{"DirectToVgprA", stageInLDS(0), func(*logic.Solution) any { return false }},
	{"DirectToVgprB", stageInLDS(1), func(*logic.Solution) any { return false }},
	{"LocalReadVectorWidth", narrowReads, func(s *logic.Solution) any { return s.LocalReadVectorWidth }},
	{"VectorWidthB", readIntoHalves, func(s *logic.Solution) any { return s.VectorWidthB }},
}

func useAccumulators(r *Request, l *layout) bool {
	r.Solution.MIArchVgpr = false
	return l.spec.VectorSums
}

// doubleThreads serves the tiles that were chosen for sums in f16, two to a register. Ours are in f32.
func doubleThreads(r *Request, l *layout) bool {
	p, s := &l.spec.Problem, r.Solution
	if l.usesMatrixCore() || p.DataType != logic.Half || p.HighPrecisionAccumulate ||
		2*l.sumWords() <= amdgpu.RegistersPerFile || s.ThreadTile[1]%2 != 0 || 2*s.NumThreads > maxThreads {
		return false
	}
	s.ThreadTile[1], s.WorkGroup[1], s.NumThreads = s.ThreadTile[1]/2, 2*s.WorkGroup[1], 2*s.NumThreads
	return true
}

func stageInLDS(side int) func(*Request, *layout) bool {
	return func(r *Request, l *layout) bool {
		r.neverStreams[side] = true
		return l.spec.Sides[side].Streamed
	}
}

func narrowReads(r *Request, l *layout) bool {
	r.Solution.LocalReadVectorWidth = l.spec.ReadWidth / 2
	return l.spec.ReadWidth > max(l.laneDepth, l.swizzledWidth())
}

// readIntoHalves has B's 16-bit values read one by one into their places, so that its fragments need no registers of their own.
func readIntoHalves(r *Request, l *layout) bool {
	b := l.operands[1]
	r.Solution.VectorWidthB = 1
	return l.arch.Has(amdgpu.HalfAccess) && b.side.Interleave > 1 && b.preparedWords() > 0
}

const forLackOfRegisters = ", because registers ran short"

// Fit is Design, and makes the kernel leaner for as long as it has too few registers. The choice's notes say how.
func (f *Fitter) Fit(r Request) (Choice, error) {
	choice, err := f.try(r)
	var taken []relief
	for _, relief := range reliefs {
		for errors.As(err, new(amdgpu.LaneShortage)) {
			leaner := r
			leaner.Solution = new(*r.Solution)
			if !relief.apply(&leaner, choice.layout) {
				break
			}
			if len(taken) == 0 || taken[len(taken)-1].key != relief.key {
				taken = append(taken, relief)
			}
			r = leaner
			choice, err = f.try(r)
		}
	}
	if errors.As(err, new(amdgpu.LaneShortage)) {
		tile := "ThreadTile"
		if r.Solution.UsesMatrixInstruction() {
			tile = "MIWaveTile"
		}
		err = fmt.Errorf("%w; set a smaller %s or DepthU", err, tile)
	}
	if err != nil {
		return Choice{}, err
	}
	for _, relief := range taken {
		choice.Notes = append(choice.Notes, fmt.Sprint(relief.key, " is built as ", relief.builtAs(r.Solution), forLackOfRegisters))
		choice.NotFollowed = append(choice.NotFollowed, relief.key)
	}
	return choice, nil
}

// try returns the solution's design even if that does not fit.
func (f *Fitter) try(r Request) (Choice, error) {
	choice, err := Design(r)
	if err != nil || !choice.MayNotFit && !f.Thorough {
		return choice, err
	}
	t := f.generate(choice.layout)
	choice.trial = t
	// A report must not depend on Thorough, so only the kernels that are always generated get this note.
	if choice.MayNotFit && t.ring < t.bestRing {
		choice.Notes = append(choice.Notes, fmt.Sprintf("the look-ahead of LDS reads is cut from %d to %d%s", t.bestRing-1, t.ring-1, forLackOfRegisters))
		choice.NotFollowed = append(choice.NotFollowed, "PrefetchLocalRead")
	}
	return choice, t.err
}

func (f *Fitter) generate(l *layout) trial {
	key, finish := trialKey{l.spec.Name(), f.Thorough}, (*amdgpu.Builder).Finish
	if !f.Thorough && !l.hasLongLoop() { // only the registers are in doubt
		finish = (*amdgpu.Builder).Allocate
	}
	once, _ := f.trials.LoadOrStore(key, sync.OnceValue(func() trial {
		kernel, use, err := l.build(key.name, nil, finish)
		t := trial{ring: use.ring, bestRing: l.ringSizes()[0], err: err}
		if err == nil {
			t.registers, t.ldsBytes = kernel.Registers, kernel.LDSBytes
		}
		return t
	}))
	return once.(func() trial)()
}
