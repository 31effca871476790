package gemm

import (
	"fmt"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/refusal"
)

// multiplier is a way to multiply and accumulate. All but the matrix core give each thread
// a tile of its own, which the rest of the family sees as a matrix instruction of size 1.
type multiplier struct {
	name    string
	matches func(a *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) bool
	depth   int        // values of K that an instruction takes
	op      *amdgpu.Op // nil for the matrix core
	inPlace bool       // op has no operand for the sum that it adds to
	widens  bool       // op takes whole words, so narrower inputs are unpacked first
}

const matrixCore = "MFMA"

func threadTiles(t logic.DataType, dotLayout int, needs, lacks amdgpu.Feature) func(*amdgpu.Arch, *logic.ProblemType, *logic.Solution) bool {
	return func(a *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) bool {
		return !s.UsesMatrixInstruction() && p.DataType == t && s.LocalDotLayout == dotLayout && a.Has(needs) && a.Features&lacks == 0
	}
}

var multipliers = []multiplier{
	{name: matrixCore, matches: func(_ *amdgpu.Arch, _ *logic.ProblemType, s *logic.Solution) bool { return s.UsesMatrixInstruction() }},
	{name: "dot4c", matches: threadTiles(logic.Int8, 4, amdgpu.Dot4InPlace, 0), depth: 4, op: amdgpu.VDot4InPlace, inPlace: true},
	{name: "dot4", matches: threadTiles(logic.Int8, 4, amdgpu.Dot4, amdgpu.Dot4InPlace), depth: 4, op: amdgpu.VDot4},
	{name: "unpack", matches: threadTiles(logic.Int8, 1, 0, 0), depth: 1, op: amdgpu.VMad24Signed, widens: true},
	{name: "packed", matches: threadTiles(logic.Int8x4, 1, amdgpu.Dot4, 0), depth: 1, op: amdgpu.VDot4},
	{name: "FMA64", matches: threadTiles(logic.Double, 1, 0, 0), depth: 1, op: amdgpu.VFmaF64},
	{
		name: "FMA", depth: 1, op: amdgpu.VFmaF32InPlace, inPlace: true, widens: true,
		// LocalDotLayout only pairs halves for a dot product, which sums as this does.
		matches: func(_ *amdgpu.Arch, p *logic.ProblemType, s *logic.Solution) bool {
			return !s.UsesMatrixInstruction() && (p.DataType == logic.Float || p.DataType == logic.Half || p.DataType == logic.BFloat16)
		},
	},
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

func (l *layout) usesMatrixCore() bool { return l.Multiplier == matrixCore }

// findInstruction looks up the Spec's multiplier, and the matrix instruction if it has one.
func (l *layout) findInstruction() error {
	for _, m := range multipliers {
		if m.name == l.Multiplier {
			l.multiplier = m
		}
	}
	if !l.usesMatrixCore() {
		if l.multiplier.op == nil {
			return fmt.Errorf("there is no multiplier %q", l.Multiplier)
		}
		l.lanes = 1
		return nil
	}
	l.lanes = l.arch.WavefrontSize
	inA, inB := l.Problem.DataType.Split()
	first, second := matrixInput(&l.Problem, inA), matrixInput(&l.Problem, inB)
	if l.SourceSwap {
		first, second = second, first
	}
	if l.matrix = l.arch.Matrix(first, second, l.MatrixSize, l.MatrixDepth, l.blocks()); l.matrix != nil {
		return nil
	}
	shapes := "none"
	if all := l.arch.Shapes(first, second); len(all) > 0 {
		shapes = strings.Join(all, ", ")
	}
	return refusal.Unsupported("%s has no MatrixInstruction [%[2]d, %[2]d, %d, %d] for %s; it has %s", l.Arch, l.MatrixSize, l.MatrixDepth, l.blocks(), first, shapes)
}

func matrixInput(p *logic.ProblemType, t logic.DataType) amdgpu.Input {
	switch t {
	case logic.Float:
		if p.F32XdlMathOp == logic.XFloat32 {
			return amdgpu.XF32
		}
		return amdgpu.F32
	case logic.Double:
		return amdgpu.F64
	case logic.Half:
		return amdgpu.F16
	case logic.BFloat16:
		return amdgpu.BF16
	case logic.Int8:
		return amdgpu.I8
	case logic.Float8FNUZ, logic.Float8:
		return amdgpu.FP8
	case logic.BFloat8FNUZ, logic.BFloat8:
		return amdgpu.BF8
	}
	return amdgpu.Input(t.String())
}

// productCycles is how long one instruction keeps its unit busy.
func (l *layout) productCycles() int {
	const cyclesPerPass = 4
	if l.usesMatrixCore() {
		return cyclesPerPass * l.matrix.Passes
	}
	return cyclesPerPass
}

// newSum makes zeroed registers for one instruction's results.
func (e *emitter) newSum(inAccumulators bool) value {
	allocate := e.Vectors
	if inAccumulators {
		allocate = e.Accumulators
	}
	sum := allocate(e.tileWords())
	e.Copy(sum, number(0))
	return sum
}

// addProduct emits the slot-th instruction of a step.
func (e *emitter) addProduct(product [2]*fragment, slot int) {
	sum, a, b := e.sums[product[0].tile][product[1].tile], product[0].registers, product[1].registers
	switch {
	case e.usesMatrixCore() && e.SourceSwap:
		e.Multiply(e.matrix, sum, b, a)
	case e.usesMatrixCore():
		e.Multiply(e.matrix, sum, a, b)
	case e.multiplier.inPlace:
		e.Do(e.multiplier.op, sum, a, b)
	default:
		e.Do(e.multiplier.op, sum, a, b, sum)
	}
	// A wave that has begun a block of products goes ahead of the others until it ends.
	if block := e.productsPerStep() / e.chunks(); e.RaisePriority && block > 1 {
		switch slot % block {
		case 0:
			e.Do(amdgpu.SPriority, number(1))
		case block - 1:
			e.Do(amdgpu.SPriority, number(0))
		}
	}
}
