package hipblaslt

import (
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/internal/remote"
)

// The arguments that describe one GEMM, in the order that hipblasLtMatmul and the C++ classes take them.
const (
	argDescriptor = iota
	argAlpha
	argA
	argLayoutA
	argB
	argLayoutB
	argBeta
	argC
	argLayoutC
	argD
	argLayoutD
	argCount
)

// A description holds each of those arguments as an array with a word for each GEMM of a request.
type description struct {
	process *remote.Process
	arrays  [argCount]remote.Buffer
	gemms   int
}

func (d *description) slot(arg, gemm int) uint64 { return d.arrays[arg].Addr + 8*uint64(gemm) }

// first returns arguments of the first GEMM.
func (d *description) first(args ...int) (values []any) {
	for _, arg := range args {
		values = append(values, remote.At(d.slot(arg, 0)))
	}
	return values
}

func (d *description) all() []any {
	return d.first(argDescriptor, argAlpha, argA, argLayoutA, argB, argLayoutB, argBeta, argC, argLayoutC, argD, argLayoutD)
}

// vectors returns each array as a std::vector.
func (d *description) vectors() (values []any) {
	for _, array := range d.arrays {
		values = append(values, vector(d.process, array))
	}
	return values
}

func vector(p *remote.Process, elements remote.Buffer) remote.Buffer {
	end := elements.Addr + uint64(len(elements.Bytes))
	return p.Put([3]uint64{elements.Addr, end, end})
}

// scalar returns the address of an alpha or a beta.
func scalar(p *remote.Process, t *hostcheck.ProblemType, value float64) uint64 {
	b := p.Alloc(16)
	t.Compute.Format().Put(b.Bytes, value)
	return b.Addr
}

// describe creates a request's descriptors through the C API.
func describe(p *remote.Process, r *hostcheck.Request) *description {
	t, d := &r.Type, &description{process: p, gemms: len(r.GEMMs)}
	var words [argCount][]uint64
	for _, g := range r.GEMMs {
		gemm := [argCount]uint64{argAlpha: g.AlphaVector, argBeta: scalar(p, t, g.Beta), argA: g.A.Addr, argB: g.B.Addr, argC: g.C.Addr, argD: g.D.Addr}
		if g.AlphaVector == 0 {
			gemm[argAlpha] = scalar(p, t, g.Alpha)
		}
		for arg, word := range gemm {
			words[arg] = append(words[arg], word)
		}
	}
	for arg := range words {
		d.arrays[arg] = p.Put(words[arg])
	}
	for i, g := range r.GEMMs {
		layout := func(arg, typ, rows, columns int, transposed bool, m hostcheck.Matrix) {
			if transposed {
				rows, columns = columns, rows
			}
			p.Queue("hipblasLtMatrixLayoutCreate", d.slot(arg, i), typ, rows, columns, m.LD)
			p.Queue("hipblasLtMatrixLayoutSetAttribute", remote.At(d.slot(arg, i)), layoutBatch, p.Put(int32(g.Batch)), 4)
			p.Queue("hipblasLtMatrixLayoutSetAttribute", remote.At(d.slot(arg, i)), layoutStride, p.Put(int64(m.Stride)), 8)
			if m.Run > 0 {
				p.Queue("hipblasLtMatrixLayoutSetAttribute", remote.At(d.slot(arg, i)), layoutOrder, p.Put(swizzledOrders[m.Run]), 4)
			}
		}
		layout(argLayoutA, dataTypes[t.A], g.M, g.K, t.TransA, g.A)
		layout(argLayoutB, dataTypes[t.B], g.K, g.N, t.TransB, g.B)
		layout(argLayoutC, dataTypes[t.C], g.M, g.N, false, g.C)
		layout(argLayoutD, dataTypes[t.D], g.M, g.N, false, g.D)
		createDescriptor(p, d.slot(argDescriptor, i), t, &g)
	}
	return d
}

func createDescriptor(p *remote.Process, slot uint64, t *hostcheck.ProblemType, g *hostcheck.GEMM) {
	compute, _ := computeTypeOf(t)
	mode, _ := epilogueOf(t, g)
	inputA, inputB := t.ComputeInput.Operands()
	converts, vectorScales := inputA != t.A || inputB != t.B, hasVectorScales(t, g)
	p.Queue("hipblasLtMatmulDescCreate", slot, compute, dataTypes[t.Compute])
	for _, a := range []struct {
		attribute int
		applies   bool
		value     any
	}{
		{descTransA, true, operations[t.TransA]},
		{descTransB, true, operations[t.TransB]},
		{descInputTypeA, converts, int32(dataTypes[inputA])},
		{descInputTypeB, converts, int32(dataTypes[inputB])},
		{descEpilogue, true, mode},
		{descActivation0, g.Activation == "Clamp", float32(g.ActivationArgs[0])},
		{descActivation1, g.Activation == "Clamp", float32(g.ActivationArgs[1])},
		{descBias, g.Bias != 0, g.Bias},
		{descBiasType, g.Bias != 0, int32(dataTypes[g.BiasType])},
		{descScaleModeA, vectorScales, int32(scaleModeVector)},
		{descScaleModeB, vectorScales, int32(scaleModeVector)},
		{descScaleA, g.ScaleA != 0, g.ScaleA},
		{descScaleB, g.ScaleB != 0, g.ScaleB},
		{descScaleC, g.ScaleC != 0, g.ScaleC},
		{descScaleD, g.ScaleD != 0, g.ScaleD},
		{descE, t.UseE, g.E.Addr},
		{descELD, t.UseE, int64(g.E.LD)},
		{descEStride, t.UseE, int64(g.E.Stride)},
		{descEType, t.UseE, int32(dataTypes[t.E])},
		{descPointerMode, g.AlphaVector != 0, int32(pointerModeVector)},
		{descAmax, g.Amax != 0, g.Amax},
	} {
		if a.applies {
			value := p.Put(a.value)
			p.Queue("hipblasLtMatmulDescSetAttribute", remote.At(slot), a.attribute, value, len(value.Bytes))
		}
	}
}

func (d *description) destroy() {
	for i := range d.gemms {
		d.process.Queue("hipblasLtMatmulDescDestroy", remote.At(d.slot(argDescriptor, i)))
		for _, arg := range []int{argLayoutA, argLayoutB, argLayoutC, argLayoutD} {
			d.process.Queue("hipblasLtMatrixLayoutDestroy", remote.At(d.slot(arg, i)))
		}
	}
}
