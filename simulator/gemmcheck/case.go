package gemmcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A Case is one call to make to a kernel.
type Case struct {
	Name string

	solution *host.Solution
	settings host.Settings
	// sizes has one entry, or one for each GEMM of a group.
	sizes []host.Size

	alpha, beta float64
	// phase multiplies alpha and beta in a complex GEMM. 0 stands for 1.
	phase  complex128
	scales scaleSet
	// bias is empty for a null pointer.
	bias          number.Type
	biasPerBatch  bool
	vectorsAlongN bool
	activation    host.Activation

	// padded leaves odd gaps between columns and between batches.
	padded bool
	// longColumns makes the leading dimensions thousands of elements, so that a step spans more than 16 bits.
	longColumns bool
	// farBatches puts batches gigabytes apart, so that offsets need 64 bits.
	farBatches bool
	// pointerArrays passes A to D as arrays of batch pointers, and offsets puts each batch far from its pointer.
	pointerArrays, offsets bool
	// inPlace passes one buffer as both C and D.
	inPlace bool
	// wideRange draws A and B from many binades or, for 8-bit types, from every code.
	wideRange bool

	userArguments bool
	// spareWorkgroups sizes the grid for a larger N than the user arguments hold.
	spareWorkgroups bool

	// streamKGrid is a number of workgroups, or 0 for a default.
	streamKGrid int
	// streamKSlices, if not 0, takes the parallel path with so many workgroups for each tile.
	streamKSlices int

	// streamKRemainder shares out only the tiles that are left over.
	streamKRemainder bool
	// computeUnits, if not 0, is the size of the device.
	computeUnits int

	// large is set if only some tiles run.
	large *Large
}

// A scaleSet says which scale pointers are not null.
type scaleSet uint8

const (
	scaleA scaleSet = 1 << iota
	scaleB
	scaleC
	scaleD
	alphaVector
	allScales = 1<<iota - 1
)

// String gives the sizes and all else that is not plain.
func (c Case) String() string {
	var text strings.Builder
	text.WriteString(c.Name + ":")
	for _, s := range c.sizes {
		fmt.Fprintf(&text, " M=%d N=%d K=%d batch=%d,", s.M, s.N, s.K, s.Batch)
	}
	set := c.settings
	fmt.Fprintf(&text, " alpha=%g beta=%g gsu=%d wgm=%d", c.alpha, c.beta, set.GSU, set.WGM)
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{c.phase != 0, fmt.Sprint("both times ", c.phase)},
		{set.XCC > 1, fmt.Sprintf("xcc=%d/%d", set.XCC, set.XCCGroup)},
		{set.StaggerU > 0, fmt.Sprintf("stagger=%d<<%d/%d", set.StaggerU, set.StaggerShift, set.StaggerMapping)},
		{set.Coalesced, "coalesced"}, {set.RoundRobin, "round-robin"},
		{c.bias != "", "bias=" + string(c.bias)}, {c.activation != "", string(c.activation)},
		{c.scales&scaleA != 0, "scaleA"}, {c.scales&scaleB != 0, "scaleB"}, {c.scales&scaleC != 0, "scaleC"},
		{c.scales&scaleD != 0, "scaleD"}, {c.scales&alphaVector != 0, "alphaVector"},
		{c.vectorsAlongN, "along-N"}, {c.padded, "padded"}, {c.longColumns, "long-columns"}, {c.userArguments, "user-arguments"},
		{c.pointerArrays, "pointer-arrays"}, {c.offsets, "offsets"},
		{c.streamKGrid > 0 && c.streamKSlices == 0, fmt.Sprintf("grid=%d", c.streamKGrid)},
		{c.streamKRemainder, "remainder-only"}, {c.computeUnits > 0, fmt.Sprintf("compute-units=%d", c.computeUnits)},
		{c.streamKSlices > 0, fmt.Sprintf("slices=%d", c.streamKSlices)},
	} {
		if note.applies {
			text.WriteString(" " + note.text)
		}
	}
	return text.String()
}

// conform drops from the case whatever its solution's problem type cannot be asked for.
func (c *Case) conform() {
	s := c.solution
	t := &s.Type
	c.sizes = slices.Clone(c.sizes)
	if t.Compute.Format().Integer {
		c.alpha, c.beta = math.Ceil(c.alpha), math.Floor(c.beta)
	}
	if t.Compute.Parts() == 1 {
		c.phase = 0
	}
	if !t.UseBeta {
		c.beta = 0
	}
	if t.UseScaleAB == "" {
		c.scales &^= scaleA | scaleB
	}
	if !t.UseScaleCD {
		c.scales &^= scaleC | scaleD
	}
	if t.UseAlphaVector == 0 {
		c.scales &^= alphaVector
	}
	if t.Gradient {
		c.conformGradient()
	}
	c.biasPerBatch = c.biasPerBatch && !t.Gradient && !c.userArguments
	c.userArguments = c.userArguments && s.TakesUserArguments(c.settings.GSU)
	c.inPlace = c.inPlace && t.C == t.D
	c.farBatches = c.farBatches && t.StridedBatched
}

// conformGradient keeps to what hipBLASLt's gradient epilogues ask for: a bias gradient has one batch,
// that of A or B is never null, and E comes with a derivative if the kernel has one.
func (c *Case) conformGradient() {
	t := &c.solution.Type
	if t.UseE && t.Activation != "None" {
		c.activation = "Dgelu"
	}
	for i := range c.sizes {
		switch {
		case t.BiasSource() != host.SourceD:
			c.sizes[i].Batch = 1
			if c.bias == "" && len(t.BiasTypes) > 0 {
				c.bias = t.BiasTypes[0]
			}
		case c.sizes[i].Batch > 1:
			c.bias = ""
		}
	}
}

// wanted stands for the address of an operand that is not yet allocated.
const wanted = 1

func wantedIf(condition bool) uint64 {
	if condition {
		return wanted
	}
	return 0
}

// farStride is a batch stride that takes the third batch past 2^32 elements.
const farStride = 1<<31 + 4099

// call describes the case to the host, with nothing allocated.
func (c *Case) call(computeUnits int) *host.Call {
	t := &c.solution.Type
	call := &host.Call{Settings: c.settings, ComputeUnits: computeUnits, StreamKGrid: c.streamKGrid, StreamKRemainderOnly: c.streamKRemainder}
	if c.streamKSlices > 0 {
		call.StreamKParallel, call.StreamKGrid = true, c.streamKSlices*c.solution.Tiles(c.sizes[0])
	}
	for i, size := range c.sizes {
		g := host.GEMM{
			// The scalars differ between the GEMMs of a group, so that reading another's record shows.
			Size: size, Alpha: c.alpha * float64(1-i%2*2), Beta: c.beta * float64(1+i%3),
			ScaleA: wantedIf(c.scales&scaleA != 0), ScaleB: wantedIf(c.scales&scaleB != 0),
			ScaleC: wantedIf(c.scales&scaleC != 0), ScaleD: wantedIf(c.scales&scaleD != 0),
			AlphaVector: wantedIf(c.scales&alphaVector != 0), Amax: wantedIf(t.AmaxD),
			Bias: wantedIf(c.bias != ""), BiasType: c.bias, VectorsAlongN: c.vectorsAlongN,
			Activation: c.activation, ActivationArgs: [2]float64{-0.75, 1.25}, PointerArrays: c.pointerArrays, InPlace: c.inPlace,
		}
		if c.phase != 0 {
			g.Imaginary.Alpha, g.Imaginary.Beta = g.Alpha*imag(c.phase), g.Beta*imag(c.phase)
			g.Alpha, g.Beta = g.Alpha*real(c.phase), g.Beta*real(c.phase)
		}
		if t.ActivationCompute.Format().Integer {
			g.ActivationArgs = [2]float64{-20, 90}
		}
		if c.bias != "" && (c.biasPerBatch || !t.StridedBatched) {
			g.BiasStride = max(size.M, size.N) + 3
		}
		rowsA, columnsA := storedShape(size.M, size.K, t.TransA)
		rowsB, columnsB := storedShape(size.K, size.N, t.TransB)
		g.A, g.B = c.layout(rowsA, columnsA, 1), c.layout(rowsB, columnsB, 3)
		g.C, g.D, g.E = c.layout(size.M, size.N, 5), c.layout(size.M, size.N, 7), c.layout(size.M, size.N, 9)
		if l := c.large; l != nil {
			g.A, g.B = l.A.layout(rowsA, columnsA), l.B.layout(rowsB, columnsB)
			g.C, g.D, g.E = l.C.layout(size.M, size.N), l.D.layout(size.M, size.N), l.E.layout(size.M, size.N)
		}
		if c.offsets {
			// The offsets are in bytes, of whole elements. They have both signs, and need more than 32 bits.
			g.Offsets.A, g.Offsets.B = (1<<32+3)*int64(t.A.Format().Size), -5*int64(t.B.Format().Size)
			g.Offsets.C, g.Offsets.D = -(1<<33+7)*int64(t.C.Format().Size), (1<<34+1<<31+9)*int64(t.D.Format().Size)
		}
		if c.inPlace {
			g.C, g.Offsets.C = g.D, g.Offsets.D
		}
		t.Swizzle(&g)
		call.GEMMs = append(call.GEMMs, g)
	}
	return call
}

func storedShape[T any](rows, columns T, transposed bool) (T, T) {
	if transposed {
		return columns, rows
	}
	return rows, columns
}

// layout returns the strides of a matrix. Each matrix has its own gap, so that no two share a stride.
func (c *Case) layout(rows, columns, gap int) host.Matrix {
	m := host.Matrix{LD: max(1, rows), Stride: max(1, rows) * columns}
	if c.longColumns {
		rows += 4096
	}
	if c.padded {
		m.LD = (rows + gap) | 1
		m.Stride = m.LD*columns + gap
	}
	if c.farBatches {
		m.Stride = farStride + gap
	}
	return m
}
