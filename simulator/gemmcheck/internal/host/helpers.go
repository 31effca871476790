package host

import (
	"fmt"
	"math/bits"
	"strings"

	"rules_rocm/internal/number"
)

const helperThreads = 256

func (g *GEMM) elements() int { return g.M * g.N * g.Batch }

func (t *ProblemType) batchingMark() string {
	switch {
	case t.Grouped:
		return "_GG"
	case !t.StridedBatched:
		return "_GB"
	}
	return ""
}

var directionMarks = map[int]string{AlongN: "_FDN", AlongEither: "_FDMN"}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// conversionSlices returns the number of slices that the conversion kernel sums.
func (s *Solution) conversionSlices(c *Call) int {
	switch {
	case c.StreamKParallel:
		return c.StreamKGrid / s.Tiles(c.GEMMs[0].Size)
	case s.Mapping.Accumulation == SingleBuffer:
		return 1
	}
	return s.gsu(c)
}

// conversionWidth returns the number of elements that each thread converts.
func (s *Solution) conversionWidth(c *Call) int {
	elements, lowBits := 0, 0
	for i := range c.GEMMs {
		elements += c.GEMMs[i].elements()
		lowBits |= c.GEMMs[i].M
	}
	double := s.Type.A == number.Double
	switch {
	case elements <= 2048:
		return 1
	case double && s.Type.Grouped: // The host skips the divisibility test here, as if by mistake.
		return 4
	case lowBits%4 == 0 && !double:
		return 4
	case lowBits%2 == 0:
		return 2
	}
	return 1
}

func (s *Solution) conversionName(c *Call) string {
	t, g := &s.Type, &c.GEMMs[0]
	accumulator := "S"
	switch t.A {
	case number.Int8, number.Int32:
		accumulator = "I"
	case number.Double:
		accumulator = "D"
	}
	name := "Cijk_" + accumulator + t.D.Format().Letter + t.batchingMark()
	direction := t.UseAlphaVector
	switch {
	case t.UseBias == 0:
	case !t.Gradient:
		name += "_Bias" + g.biasFormat().Letter
		direction = max(direction, t.UseBias)
	case s.reducesD(g):
		name += "_DBias" + t.Compute.Format().Letter + "_BiasSrcD"
	case g.Bias != 0:
		name += "_DBias" + g.biasFormat().Letter + "_BiasSrc" + string(rune('A'+t.BiasSource()))
	}
	name += directionMarks[direction]
	if t.UseE {
		name += when(t.Gradient, "_Grad") + when(!t.Gradient, "_Aux") + t.E.Format().Letter
	}
	if t.Activation != "None" {
		mark, ok := map[string]string{"Hipblaslt_all": "_HA", "All": "_A"}[t.Activation]
		if !ok {
			mark = strings.ToUpper(t.Activation)
		}
		name += mark + t.ActivationCompute.Format().Letter + when(t.ActivationNoGuard, "ng")
	}
	name += when(t.UseScaleAB != "", "_ScaleAB") + when(t.UseScaleAB == "Vector", "Vec") +
		when(t.UseScaleCD, "_ScaleCD") + when(t.UseAlphaVector != 0, "_ScaleAlphaVec")
	slices := min(1<<bits.Len(uint(s.conversionSlices(c)-1)), s.Mapping.MaxConversionGSU)
	return fmt.Sprintf("%s_PostGSU%d_VW%d", name, slices, s.conversionWidth(c))
}

func (s *Solution) packConversion(p *packer, c *Call, g *GEMM, workspace uint64) {
	t := &s.Type
	hasBias := t.UseBias != 0 && (!t.Gradient || t.BiasSource() != SourceD)
	if t.UseE {
		p.pointers(g.E.Addr * uint64(bit(t.StridedBatched)))
	}
	p.pointers(g.D.Addr, workspace, g.C.Addr)
	if hasBias {
		p.pointers(g.Bias)
	}
	p.scales(t, g)
	if s.Mapping.Accumulation == MultipleBuffer || s.Mapping.StreamK > 0 {
		p.scalars(t.Compute, real(g.passedAlpha()), g.Beta*float64(bit(t.UseBeta)))
	} else {
		p.scalars(t.Compute, 1, 0)
	}
	p.activation(s, g)
	if t.UseE {
		p.strides(g.E)
	}
	p.strides(g.D, g.packed(workspace), g.C)
	if hasBias {
		p.words(g.BiasStride)
	}
	p.words(g.M, g.N, g.Batch, s.conversionSlices(c))
	if hasBias && t.UseBias == AlongEither || t.UseAlphaVector == AlongEither || t.UseAlphaVector != 0 && s.Release().spareDirection {
		p.words(bit(g.VectorsAlongN))
	}
}

func (s *Solution) conversion(c *Call, g *GEMM) Launch {
	var p packer
	s.packConversion(&p, c, g, c.Workspace)
	launch, padding := elementwise(s.conversionName(c), g, s.conversionWidth(c), nil), 0
	if g.PointerArrays {
		// No workgroup spans two batches.
		perBatch := ceilDiv(g.M*g.N, launch.elements)
		launch.Workgroups[0], padding = perBatch*g.Batch, perBatch*launch.elements-g.M*g.N
	}
	if s.Release().pointerArrays {
		p.words(bit(g.PointerArrays), padding)
		p.align(8)
		p.offsets(g.Offsets.D, g.Offsets.C)
	}
	launch.Args = p
	return launch
}

// elementwise launches a helper whose threads each take width elements of D.
func elementwise(name string, g *GEMM, width int, args []byte) Launch {
	each := helperThreads * width
	return Launch{Kernel: name, Workgroups: [3]int{ceilDiv(g.elements(), each), 1, 1}, Threads: helperThreads, Args: args, elements: each}
}

func (s *Solution) betaOnly(c *Call, g *GEMM) Launch {
	t := &s.Type
	inPlace := s.Mapping.Accumulation == 0
	hasBias := inPlace && t.UseBias != 0 && !t.Gradient
	out, biasDirection, vectorDirection := g.packed(c.Workspace), 0, 0
	if inPlace {
		out, biasDirection, vectorDirection = g.D, t.UseBias*bit(hasBias), t.UseAlphaVector
	}
	name := "Cijk_" + t.D.Format().Letter + t.batchingMark() + when(hasBias, "_Bias"+g.biasFormat().Letter) +
		directionMarks[biasDirection|vectorDirection] + when(!inPlace, "_GA")

	var p packer
	p.pointers(out.Addr, g.C.Addr)
	if hasBias {
		p.pointers(g.Bias)
	}
	if inPlace {
		p.scales(t, g)
	}
	p.usedStrides(g.Size, out, g.C)
	if hasBias {
		p.words(g.BiasStride)
	}
	if biasDirection == AlongEither || vectorDirection == AlongEither {
		p.words(bit(g.VectorsAlongN))
	}
	p.words(g.M, g.N, g.Batch)
	p.scalars(t.Compute, g.Beta)
	return elementwise(name, g, 1, p)
}

func (s *Solution) reduction(c *Call, g *GEMM) Launch {
	threads, columns, width := helperThreads, 32, 1
	if g.N >= 8192 {
		threads, width = 1024, 4
	} else if g.N < columns {
		columns = s.Release().narrowReduction(g.N)
	}
	rows := threads / columns
	name := fmt.Sprintf("Dijk_%s%s_MT%dx%d_VW%d_Reduction", g.biasFormat().Letter, s.Type.Compute.Format().Letter, rows, columns, width)
	var p packer
	p.pointers(c.Workspace, g.Bias)
	p.words(g.M, g.N, g.M)
	return Launch{Kernel: name, Workgroups: [3]int{ceilDiv(g.M, rows*width), 1, 1}, Threads: threads, Args: p, rows: rows * width}
}
