package command

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/family/gemmcall"
	"rules_rocm/launch"
)

// The run-time parameters that CommandParameters bring, under rocRoller's names.
const (
	gridParameter    = "numWGs"
	mappingParameter = "WGM"
)

const wordBytes = 4

// Commands have tighter limits than a plain GEMM, since their expressions see indices as signed 32-bit numbers.
const (
	maxSize        = 1 << 30
	maxOffset      = 1 << 31
	mostWorkgroups = 1 << 16
)

var scalarTypes = map[dataType]launch.Type{f32: launch.F32, f64: launch.F64, i32: launch.I32}

// ownArguments places what the elementwise steps read, behind the GEMM family's arguments.
type ownArguments struct {
	offsets map[string]int
	bytes   int
}

// description is a kernel's manifest entry in the making.
type description struct {
	launch.Kernel
	own ownArguments
	end int // of the arguments so far
}

func (d *description) parameter(name string, t launch.Type) {
	d.Parameters = append(d.Parameters, launch.Parameter{Name: name, Type: t})
}

func (d *description) argument(name string, t launch.Type, value string) {
	d.Arguments = append(d.Arguments, launch.Argument{Name: name, Type: t, Offset: d.end, Value: launch.Expression(value)})
	d.end += t.Size()
}

func (d *description) require(holds, reason string, args ...any) {
	d.Predicates = append(d.Predicates, gemmcall.Require(holds, reason, args...))
}

func (t *tensor) strideParameter(size string) string { return t.name + "_stride" + size }

// stride is the number of elements between neighbours along a size, which is 0 if the tensor lacks it.
func (t *tensor) stride(size string) string {
	switch i := slices.Index(t.sizes, size); {
	case i < 0:
		return "0"
	case i == 0:
		return "1"
	case t.strided:
		return t.strideParameter(size)
	default:
		return strings.Join(t.sizes[:i], " * ")
	}
}

// lineStride is the stride of the second size, unless that counts matrices.
func (k *builder) lineStride(t *tensor) string {
	if len(t.sizes) < 2 || t.sizes[1] == k.size(matrices) {
		return "0"
	}
	return t.stride(t.sizes[1])
}

func (k *builder) pointerType(t *tensor) launch.Type {
	if k.isStored(t) {
		return launch.Pointer
	}
	return launch.ConstPointer
}

func (k *builder) describe() *description {
	d := &description{Kernel: launch.Kernel{Name: k.name, WorkgroupSize: [3]int{k.threads, 1, 1}}, end: k.headBytes}
	k.describeParameters(d)
	call := &gemmcall.Call{
		Header: k.layout.Header, Kernel: bounds.Kernel{Tile: k.extent, Threads: k.threads}, Slices: 1, Tuning: k.tuning, Order: k.orderWord(d),
		M: k.size(rows), N: k.size(columns), Batch: k.size(matrices), K: k.depth,
	}
	if k.spec == nil {
		call.Record.Add(true, k.headBytes-call.Header.Bytes, abi.ArgSizes)
	} else {
		k.describeContraction(d, call)
	}
	d.Workgroups = [3]launch.Expression{launch.Expression(call.Workgroups()), "1", "1"}
	d.Arguments, d.Predicates = call.Arguments(), append(d.Predicates, call.Predicates()...)
	k.describeSteps(d)
	return d
}

// describeParameters lists tensors, scalars and sizes, each kind by name, with what must hold of them.
func (k *builder) describeParameters(d *description) {
	for _, name := range sortedKeys(k.tensors) {
		t := k.tensors[name]
		d.parameter(name, k.pointerType(t))
		present := []string{name + " != 0"}
		for i, size := range t.sizes {
			present = append(present, size+" == 0")
			if t.strided && i > 0 {
				d.parameter(t.strideParameter(size), launch.U32)
			}
		}
		d.require(strings.Join(present, " || "), "%s must not be null", name)
		k.limitStrides(d, t)
	}
	for _, name := range sortedKeys(k.scalars) {
		d.parameter(name, scalarTypes[k.scalars[name]])
	}
	for _, size := range append(slices.Clone(k.shape), k.depth) {
		if size != "" {
			d.parameter(size, launch.U32)
			d.require(fmt.Sprintf("%s <= %d", size, maxSize), "%s must be at most %d", size, maxSize)
		}
	}
}

func (k *builder) limitStrides(d *description, t *tensor) {
	stride := k.lineStride(t)
	if stride == "0" {
		return
	}
	if t.strided {
		d.require(stride+" >= "+t.sizes[0], "%s must be at least %s", stride, t.sizes[0])
	}
	if batch := k.size(matrices); t.strided && k.isStored(t) && len(t.sizes) > matrices {
		// They may follow one another, or take turns column by column.
		d.require(fmt.Sprintf("%[1]s <= 1 || %[2]s >= %[3]s * (%[4]s - 1) + %[5]s || %[2]s >= %[5]s && %[3]s >= %[2]s * (%[1]s - 1) + %[5]s",
			batch, t.stride(batch), stride, t.sizes[columns], t.sizes[rows]), "%s must keep the matrices of %s apart", t.stride(batch), t.name)
	}
	var lines int
	if side := slices.Index(k.shape, t.sizes[1]); side >= 0 {
		lines = k.extent[side]
	} else {
		lines = k.spec.DepthU
	}
	limit := maxOffset / (lines + 1) / elements[t.element].Bytes()
	d.require(fmt.Sprintf("%s <= %d", stride, limit), "%s must be at most %d, so that a tile of %s spans less than 2 GiB", stride, limit, t.name)
}

// orderWord holds the order of tiles. A band's width counts columns of tiles, or rows if it is negative.
func (k *builder) orderWord(d *description) string {
	header := k.layout.Header
	widest, band := 1<<(header.Band.Width-1)-1, "1"
	if k.mappingDim != noMapping {
		d.parameter(mappingParameter, launch.I32)
		d.require(fmt.Sprintf("%s >= 1 && %[1]s <= %d", mappingParameter, widest), "%s must be from 1 to %d", mappingParameter, widest)
		band = [2]string{fmt.Sprintf("(%d - %s)", 1<<header.Band.Width, mappingParameter), mappingParameter}[k.mappingDim]
	}
	if k.dies == 0 || k.streamK > 0 {
		return band
	}
	return fmt.Sprintf("%s | %d", band, header.Dies.Pack(k.dies))
}

// describeContraction fills the fields of a GEMM's record that its main loop and Stream-K read.
func (k *builder) describeContraction(d *description, call *gemmcall.Call) {
	call.Record = k.layout.Record(&k.spec.Problem, k.spec.Accumulation, k.streamK)
	d.end = call.Header.Bytes + call.Record.Bytes
	call.DepthU, call.Accumulation, call.StreamK, call.StreamMode = k.spec.DepthU, k.spec.Accumulation, k.streamK > 0, k.streamK
	call.A, call.B = k.matrix(k.factors[0].tensor), k.matrix(k.factors[1].tensor)
	// The GEMM family reads alpha only to skip its loop.
	call.Scalar, call.Alpha = scalarTypes[k.factors[0].input.wide()], fmt.Sprintf("min(%s, 1)", k.depth)
	call.SumBytes = call.Scalar.Size()
	for side, least := range k.least {
		if size := k.size(side); least > 1 {
			d.require(fmt.Sprintf("%s == 0 || %[1]s >= %d", size, least), "%s must be at least %d, as %s is loaded in words along it", size, least, k.factors[side].name)
		}
	}
	if !k.tailLoops {
		d.require(fmt.Sprintf("%s %% %d == 0", k.depth, k.spec.DepthU), "%s must be a multiple of %d, as tailLoops is false", k.depth, k.spec.DepthU)
	}
	if k.streamK > 0 {
		call.Grid, call.Workspace, call.Flags = gridParameter, launch.ScratchParameter, launch.ZeroedScratchParameter
		d.parameter(call.Grid, launch.U32)
		most := min(mostWorkgroups, maxOffset/call.SlotBytes())
		d.require(fmt.Sprintf("%s >= 1 && %[1]s <= %d", call.Grid, most), "%s must be from 1 to %d", call.Grid, most)
		d.parameter(call.Workspace, launch.Pointer)
		d.parameter(call.Flags, launch.Pointer)
		d.Scratch = launch.Expression(fmt.Sprintf("%s * %d", call.Grid, call.SlotBytes()))
		d.ZeroedScratch = launch.Expression(fmt.Sprintf("%s * %d", call.Grid, gemmcall.FlagBytes))
	}
}

func (k *builder) matrix(t *tensor) gemmcall.Matrix {
	return gemmcall.Matrix{Pointer: t.name, Leading: k.lineStride(t), Stride: t.stride(k.size(matrices))}
}

func (k *builder) describeSteps(d *description) {
	start := d.end
	d.own.offsets = map[string]int{}
	place := func(name string) bool {
		_, placed := d.own.offsets[name]
		if !placed {
			d.own.offsets[name] = d.end
		}
		return !placed
	}
	addTensor := func(t *tensor) {
		if place(t.name) {
			d.argument(t.name, k.pointerType(t), t.name)
			d.argument(t.name+"_lineStride", launch.U32, k.matrix(t).Leading)
			d.argument(t.name+"_matrixStride", launch.U32, k.matrix(t).Stride)
		}
	}
	for _, n := range k.steps() {
		if n.operator == opLoad {
			addTensor(n.tensor)
		} else if n.operator == opArgument && place(n.name) {
			d.argument(n.name, scalarTypes[n.result], n.name)
		}
	}
	for _, s := range k.stores {
		addTensor(s.tensor)
	}
	d.own.bytes = d.end - start
}
