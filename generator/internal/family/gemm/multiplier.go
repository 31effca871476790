package gemm

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/numeric"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// multiplier is a way to multiply and accumulate. All but the matrix core give each thread
// a tile of its own, which the rest of the family sees as a matrix instruction of size 1.
// Complex numbers go to the multiplier of their parts, as four terms.
type multiplier struct {
	name         string
	formats      []element.Format // that it multiplies; nil for the matrix core, which has a table of its own
	dotLayout    int              // the LocalDotLayout that selects it, or 0 for any
	needs, lacks amdgpu.Feature
	depth        int        // values of K that an instruction takes
	op           *amdgpu.Op // nil for the matrix core
	inPlace      bool       // op has no operand for the sum that it adds to
	widens       bool       // op takes whole words, so narrower inputs are unpacked first
}

const matrixCore = "MFMA"

// LocalDotLayout only pairs halves for a dot product, which sums as FMA does.
var multipliers = []multiplier{
	{name: matrixCore},
	{name: "dot4c", formats: []element.Format{element.I8}, dotLayout: 4, needs: amdgpu.Dot4InPlace, depth: 4, op: amdgpu.VDot4InPlace, inPlace: true},
	{name: "dot4", formats: []element.Format{element.I8}, dotLayout: 4, needs: amdgpu.Dot4, lacks: amdgpu.Dot4InPlace, depth: 4, op: amdgpu.VDot4},
	{name: "unpack", formats: []element.Format{element.I8}, dotLayout: 1, depth: 1, op: amdgpu.VMad24Signed, widens: true},
	{name: "packed", formats: []element.Format{element.I8x4}, dotLayout: 1, needs: amdgpu.Dot4, depth: 1, op: amdgpu.VDot4},
	{name: "FMA64", formats: []element.Format{element.F64}, dotLayout: 1, depth: 1, op: amdgpu.VFmaF64},
	{name: "FMA", formats: []element.Format{element.F32, element.F16, element.BF16}, depth: 1, op: amdgpu.VFmaF32InPlace, inPlace: true, widens: true},
}

func (m multiplier) matches(a *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) bool {
	if s.UsesMatrixInstruction() {
		return m.name == matrixCore
	}
	return slices.Contains(m.formats, p.DataType.Format().Part()) && (m.dotLayout == 0 || m.dotLayout == s.LocalDotLayout) && a.Has(m.needs) && a.Features&m.lacks == 0
}

// chooseMultiplier insists on exactly one match, so that no order among the candidates decides.
func chooseMultiplier(among []multiplier, a *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) (multiplier, error) {
	var chosen multiplier
	var names []string
	for _, m := range among {
		if m.matches(a, p, s) {
			chosen, names = m, append(names, m.name)
		}
	}
	switch len(names) {
	case 0:
		return chosen, refusal.Unsupported("%s has no way to multiply %s with LocalDotLayout %d and no MatrixInstruction", a.Arch, p.DataType, s.LocalDotLayout)
	case 1:
		return chosen, nil
	}
	return chosen, fmt.Errorf("%s can multiply %s in more than one way: %s", a.Arch, p.DataType, strings.Join(names, " and "))
}

func (l *layout) usesMatrixCore() bool { return l.spec.Multiplier == matrixCore }

// findInstruction looks up the Spec's multiplier, and the matrix instruction if it has one.
func (l *layout) findInstruction() error {
	i := slices.IndexFunc(multipliers, func(m multiplier) bool { return m.name == l.spec.Multiplier })
	if i < 0 {
		return fmt.Errorf("there is no multiplier %q", l.spec.Multiplier)
	}
	p := &l.spec.Problem
	l.multiplier, l.terms = multipliers[i], numeric.Terms(l.sum, p.ComplexConjugateA, p.ComplexConjugateB)
	if !l.usesMatrixCore() {
		l.lanes = amdgpu.LaneLayout{Lanes: 1, KGroups: 1, ResultRun: 1}
		return nil
	}
	inA, inB := p.Inputs()
	first, second := l.multiplied(inA.Format()), l.multiplied(inB.Format())
	if l.spec.SourceSwap {
		first, second = second, first
	}
	matrix, err := l.arch.Matrix(first, second, l.spec.MatrixSize, l.spec.MatrixDepth, l.spec.blocks())
	if err == nil {
		l.matrix, l.lanes = matrix, matrix.Layout
	}
	return err
}

// multiplied is the format as which the matrix core reads an input.
func (l *layout) multiplied(input element.Format) element.Format {
	if input == element.F32 && l.spec.Problem.F32XdlMathOp.Format() == element.XF32 {
		return element.XF32
	}
	return input.Part()
}

// productCycles is how long one product keeps its unit busy.
func (l *layout) productCycles() int {
	if l.usesMatrixCore() {
		return len(l.terms) * l.arch.Latency.Pass * l.matrix.Passes
	}
	return len(l.terms) * l.arch.Latency.Pass
}

// sumMaker returns what makes zeroed registers for one product's results. Complex ones have all their real parts first.
func (e *emitter) sumMaker() func(inAccumulators bool) value {
	l := e.layout
	var zeros value
	// A product of zeros clears a whole result in one instruction. It is used where that takes no longer than a move for each register.
	if l.lanes.InAccumulators && l.matrix.Passes <= l.tileWords()/l.sum.Parts() {
		zeros = e.b.Vectors(l.operands[0].input.Part().Words(l.laneDepth))
		e.b.Copy(zeros, number(0))
	}
	return func(inAccumulators bool) value {
		allocate := e.b.Vectors
		if inAccumulators {
			allocate = e.b.Accumulators
		}
		sum := allocate(l.tileWords())
		if !zeros.Valid() {
			e.b.Copy(sum, number(0))
			return sum
		}
		for part := range l.sum.Parts() {
			e.b.Clear(l.matrix, numeric.Part(sum, l.sum, part), zeros)
		}
		return sum
	}
}

// addProduct emits the slot-th product of a step.
func (e *emitter) addProduct(product [2]*fragment, slot int) {
	for _, term := range e.layout.terms {
		e.addTerm(product, term)
	}
	// A wave that has begun a block of products goes ahead of the others until it ends.
	if block := e.layout.productsPerStep() / e.layout.chunks(); e.spec.RaisePriority && block > 1 {
		switch slot % block {
		case 0:
			e.b.Do(amdgpu.SPriority, number(e.spec.loopPriority()+1))
		case block - 1:
			e.b.Do(amdgpu.SPriority, number(e.spec.loopPriority()))
		}
	}
}

func (e *emitter) addTerm(product [2]*fragment, term numeric.Term) {
	sum := numeric.Part(e.sums[product[0].tile][product[1].tile], e.layout.sum, term.Sum)
	factors := [2]value{product[0].part(term.Factors[0]), product[1].part(term.Factors[1])}
	if term.Negative && e.layout.usesMatrixCore() {
		// The matrix core cannot negate a source. A copy of the outer operand serves the most products.
		_, outer := e.layout.multiplyOrder()
		factors[outer.index] = product[outer.index].negatedPart(term.Factors[outer.index])
	}
	switch a, b := factors[0], factors[1]; {
	case e.layout.usesMatrixCore() && e.spec.SourceSwap:
		e.b.Multiply(e.layout.matrix, sum, b, a)
	case e.layout.usesMatrixCore():
		e.b.Multiply(e.layout.matrix, sum, a, b)
	case e.layout.multiplier.inPlace:
		e.b.Do(e.layout.multiplier.op, sum, term.Signed(a), b)
	default:
		e.b.Do(e.layout.multiplier.op, sum, term.Signed(a), b, sum)
	}
}
