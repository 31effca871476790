package gemm

import (
	"errors"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/family/tiling"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// value is a register, a run of registers or a constant.
type value = amdgpu.Operand

func number(n int) value { return amdgpu.Int(n) }

// emitter writes one kernel.
type emitter struct {
	b       *amdgpu.Builder
	spec    *Spec
	layout  *layout
	economy economy
	args    *tiling.Arguments
	tiler   *tiling.Tiler
	convert *numeric.Converter
	fusion  epilogue.Fusion // optional
	stream  *streamState    // in a Stream-K kernel
	ldsUsed int

	sums     [][]value // accumulators, by A's tile and then B's
	biasSums []value   // of A or B over K, by tile
}

// Build generates the kernel. It fails if no economy fits it in the registers.
func (s Spec) Build() (*amdgpu.Kernel, error) { return s.BuildFused(s.Name(), nil) }

// BuildFused generates the kernel under the given name, with a fusion in place of GEMM's own epilogue.
func (s Spec) BuildFused(name string, fusion epilogue.Fusion) (*amdgpu.Kernel, error) {
	l, err := newLayout(&s)
	if err != nil {
		return nil, err
	}
	kernel, _, err := l.build(name, fusion, (*amdgpu.Builder).Finish)
	return kernel, err
}

// finisher runs the back end's passes, or some of them.
type finisher func(*amdgpu.Builder, amdgpu.Launch) (*amdgpu.Kernel, error)

// build generates the kernel with the first economy that fits.
func (l *layout) build(name string, fusion epilogue.Fusion, finish finisher) (kernel *amdgpu.Kernel, use economy, err error) {
	for _, use.scalars = range scalarUses {
		for _, use.ring = range l.ringSizes() {
			for _, use.extras = range l.affordableExtras(use.ring) {
				if kernel, err = l.emit(name, use, fusion, finish); !refusal.IsDoesNotFit(err) {
					return kernel, use, err
				}
			}
		}
		if errors.As(err, new(amdgpu.LaneShortage)) {
			break // the other uses save only scalars
		}
	}
	return nil, use, err
}

func (l *layout) emit(name string, use economy, fusion epilogue.Fusion, finish finisher) (*amdgpu.Kernel, error) {
	s, preload := l.spec, 0
	if s.Preload {
		preload = l.arch.PreloadWords
	}
	record := s.ABI.Record(&s.Problem, s.Accumulation, s.StreamK)
	argumentBytes := s.ABI.Header.Bytes + record.Bytes
	if s.Problem.GroupedGemm {
		argumentBytes = s.ABI.Group.Bytes
	}
	if fusion != nil {
		argumentBytes += fusion.ArgumentBytes()
	}
	b := amdgpu.NewBuilder(l.arch, l.threads, min(preload, argumentBytes/wordBytes))
	args := tiling.NewArguments(b, s.ABI, record, s.Problem.StridedBatched)
	args.BuiltIn = s.BuiltIn
	e := &emitter{
		b: b, spec: s, layout: l, economy: use, args: args, fusion: fusion, ldsUsed: max(l.stagingBytes(), l.vectorBytes()),
		tiler:   &tiling.Tiler{B: b, Args: args, Extent: [2]int{s.extent(0), s.extent(1)}, Depth: s.DepthU, Grouped: s.Problem.GroupedGemm, WholeK: s.Problem.OutputAmaxD},
		convert: &numeric.Converter{B: b, Stochastic: s.Problem.StochasticRounding, InputRounding: inputRounding(&s.Problem)},
	}
	if s.StreamK > 0 {
		e.streamTiles()
	} else {
		e.computeTile(e.tiler.Assign())
	}
	b.End()
	return finish(b, amdgpu.Launch{Name: name, LDSBytes: e.ldsUsed, ArgumentBytes: argumentBytes})
}

func inputRounding(p *logic.ProblemType) numeric.Rounding {
	switch {
	case p.Fp16AltImplRound:
		return numeric.TiesToZero
	case p.Fp16AltImpl:
		return numeric.ToZero
	}
	return numeric.ToNearest
}

// loopPriority leaves one level above it, for RaisePriority.
func (s *Spec) loopPriority() int {
	if s.LoopPriority {
		return 2
	}
	return 0
}

func (e *emitter) computeTile(w *tiling.Work) {
	if e.spec.LoopPriority {
		e.b.Do(amdgpu.SPriority, number(e.spec.loopPriority()))
	}
	e.multiply(w)
	if e.spec.LoopPriority {
		e.b.Do(amdgpu.SPriority, number(0))
	}
	e.storeResults(w)
}
