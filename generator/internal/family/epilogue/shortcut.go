package epilogue

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/logic"
)

// Shortcut serves the commonest launch, D = A B, on a whole tile. It stores the sums from where they are, in straight code
// without masks or calls. Any other launch or tile goes on to the Finisher.
type Shortcut struct {
	patch   *Patch
	d       Window
	lane    value           // the offset of each lane's first element
	screen  *numeric.Screen // optional
	rounds  numeric.Rounding
	longWay amdgpu.Label
}

// HasShortcut reports whether a problem type's epilogue has only alpha and beta, and rounds f32 sums to 16 bits or not at all.
func HasShortcut(p *logic.ProblemType) bool {
	dest := p.DestDataType.Format()
	hasMore := p.UseBias != 0 || p.HasActivation() || p.UseE || p.OutputAmaxD || p.UseScaleCD || p.UseScaleAlphaVec != 0 || p.UseScaleAB != ""
	return !hasMore && p.UseBeta && p.DataType.Format().Widened() == element.F32 && p.ComputeDataType.Format() == element.F32 &&
		(dest == element.F32 || dest == element.F16 || dest == element.BF16)
}

// NewShortcut emits the tests for it, and opens D. The patch is some of each thread's columns, with all its rows; first is where it starts.
func NewShortcut(p *Patch, problem *logic.ProblemType, cache amdgpu.Cache, first [2]value) *Shortcut {
	b, format := p.B, problem.DestDataType.Format()
	s := &Shortcut{patch: p, longWay: b.NewLabel()}
	b.JumpUnless(amdgpu.SEqual, p.Work.Slices, number(1), s.longWay)
	b.JumpUnless(amdgpu.SEqual, p.span, p.wholeSpan(), s.longWay)
	alpha, beta := p.Args.LoadBoth(abi.ArgAlpha, abi.ArgBeta)
	d := matrixD(p.Args)
	b.JumpUnless(amdgpu.SEqual, alpha, amdgpu.Float(1), s.longWay)
	b.JumpIf(amdgpu.SNotEqual, numeric.In(b, element.F32).Magnitude(beta), number(0), s.longWay)

	s.d = p.openMatrixOf(d, format, cache, [2]value{number(p.Work.Extent[0]), number(p.Work.Extent[1])})
	s.d.columns, s.lane = p.columnOffsets(s.d), p.laneOffset(s.d, first)
	if p.Convert.Screens(p.Work.Extent[0]*p.Work.Extent[1]/b.Threads(), format) {
		s.screen, s.rounds = p.Convert.NewScreen(), numeric.Screened
	}
	return s
}

// Store writes the patch that lies shift columns after the first. sum gives the register of its i-th row and j-th column.
func (s *Shortcut) Store(shift int, sum func(i, j int) value) {
	p, lane := s.patch, s.lane
	if shift > 0 {
		lane = p.B.Value(amdgpu.VAdd, p.B.Scale(s.d.columnStride, shift), lane)
	}
	run := make([]value, p.runWidth(s.d))
	for j, column := range s.d.columns {
		for first := 0; first < p.Shape.Size[0]; first += len(run) {
			for i := range run {
				run[i] = sum(first+i, j)
			}
			data, start := s.encode(run)
			at := amdgpu.BufferAddress{Descriptor: s.d.descriptor, Lane: lane, Wave: column, Offset: s.d.format.Bytes(p.offset(0, first)), Cache: s.d.cache}
			p.storePart(data, start, s.d.format.Bytes(len(run)), at)
		}
	}
}

func (s *Shortcut) encode(run []value) (packed value, start int) {
	if !s.d.format.IsNarrow() {
		return s.patch.B.Gather(run), 0
	}
	for i := range run {
		run[i] = s.patch.B.InVector(run[i])
	}
	if s.screen != nil {
		s.screen.Add(run)
	}
	if len(run) == 1 {
		return s.patch.Convert.EncodeToStore(run[0], element.F32, s.d.format, s.rounds)
	}
	return s.patch.Convert.Pack(run, s.d.format, s.rounds), 0
}

// End ends the wave. One that has met a NaN may have stored it as a number, so it goes the long way too.
func (s *Shortcut) End() {
	b := s.patch.B
	if s.screen != nil {
		b.JumpIfLane(s.screen.NaNs(), s.longWay)
	}
	b.End()
	b.Mark(s.longWay)
}
