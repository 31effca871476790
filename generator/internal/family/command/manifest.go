package command

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/generator/internal/family/gemm"
	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/launch"
)

// The run-time parameters that CommandParameters bring, under rocRoller's names.
const (
	gridParameter    = "numWGs"
	mappingParameter = "WGM"
)

const (
	wordBytes = 4
	// Kernels count sizes, steps and the offsets within a tile in 32 bits.
	maxSize   = 1 << 30
	maxOffset = 1 << 31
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
	d.Predicates = append(d.Predicates, launch.Predicate{Holds: launch.Expression(holds), Reason: fmt.Sprintf(reason, args...)})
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
func (k *kernel) lineStride(t *tensor) string {
	if len(t.sizes) < 2 || t.sizes[1] == k.size(matrices) {
		return "0"
	}
	return t.stride(t.sizes[1])
}

func (k *kernel) pointerType(t *tensor) launch.Type {
	if k.isStored(t) {
		return launch.Pointer
	}
	return launch.ConstPointer
}

func (k *kernel) tiles() string {
	tiles := fmt.Sprintf("ceilDiv(%s, %d)", k.size(rows), k.extent[rows])
	if len(k.shape) > columns {
		tiles += fmt.Sprintf(" * ceilDiv(%s, %d)", k.size(columns), k.extent[columns])
	}
	if len(k.shape) > matrices {
		tiles += " * " + k.size(matrices)
	}
	return tiles
}

func (k *kernel) describe() *description {
	d := &description{Kernel: launch.Kernel{Name: k.name, WorkgroupSize: [3]int{k.threads, 1, 1}}}
	k.describeParameters(d)
	workgroups := k.tiles()
	if k.streamK > 0 {
		workgroups = fmt.Sprintf("choose(%s == 0, 0, %s)", workgroups, gridParameter)
	}
	d.Workgroups = [3]launch.Expression{launch.Expression(workgroups), "1", "1"}
	d.argument("count", launch.U32, "1")
	d.argument("tuning", launch.U32, fmt.Sprint(k.tuningWord()))
	d.argument("order", launch.U32, k.orderWord(d))
	d.argument("workgroups", launch.U32, workgroups)
	for axis, name := range []string{"rows", "columns", "matrices"} {
		d.argument(name, launch.U32, k.size(axis))
	}
	if d.end = gemm.ElementwiseArgumentBytes; k.spec != nil {
		k.describeContraction(d)
	}
	k.describeSteps(d)
	return d
}

// describeParameters lists tensors, scalars and sizes, each kind by name, with what must hold of them.
func (k *kernel) describeParameters(d *description) {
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

func (k *kernel) limitStrides(d *description, t *tensor) {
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

// tuningWord asks for one slice of K, and for the stagger that logic has by default.
func (k *kernel) tuningWord() int {
	if k.spec == nil {
		return 1
	}
	return hostabi.TuningWord(&k.spec.Problem, k.solution, 1)
}

// orderWord holds the order of tiles. A band's width counts columns of tiles, or rows if it is negative.
func (k *kernel) orderWord(d *description) string {
	const widest = 1<<(hostabi.WGMBits-1) - 1
	band := "1"
	if k.mappingDim != noMapping {
		d.parameter(mappingParameter, launch.I32)
		d.require(fmt.Sprintf("%s >= 1 && %[1]s <= %d", mappingParameter, widest), "%s must be from 1 to %d", mappingParameter, widest)
		band = [2]string{fmt.Sprintf("(%d - %s)", 1<<hostabi.WGMBits, mappingParameter), mappingParameter}[k.mappingDim]
	}
	if k.dies == 0 || k.streamK > 0 {
		return band
	}
	return fmt.Sprintf("%s | %d << %d", band, k.dies, hostabi.XCCShift)
}

// describeContraction fills the fields of a GEMM's record that its main loop and Stream-K read.
func (k *kernel) describeContraction(d *description) {
	record := hostabi.GemmRecord(&k.spec.Problem, k.spec.Accumulation, k.streamK)
	at := func(a hostabi.Argument) { d.end = hostabi.HeaderBytes + record.Fields[a].Offset }
	at(hostabi.ArgSizes)
	d.end += axes * wordBytes
	d.argument("depth", launch.U32, k.depth)
	at(hostabi.ArgA)
	for _, f := range k.factors {
		d.argument(f.name, launch.ConstPointer, f.name)
	}
	if k.streamK > 0 {
		at(hostabi.ArgStreamWorkspace)
		d.argument("partialTiles", launch.Pointer, launch.ScratchParameter)
		d.argument("flags", launch.Pointer, launch.ZeroedScratchParameter)
	}
	at(hostabi.ArgStridesA)
	for _, f := range k.factors {
		k.describeStrides(d, f.tensor)
	}
	// The GEMM family reads alpha only to skip its loop.
	at(hostabi.ArgAlpha)
	d.argument("multiplies", scalarTypes[k.factors[0].input.wide()], fmt.Sprintf("min(%s, 1)", k.depth))
	for side, least := range k.least {
		if size := k.size(side); least > 1 {
			d.require(fmt.Sprintf("%s == 0 || %[1]s >= %d", size, least), "%s must be at least %d, as %s is loaded in words along it", size, least, k.factors[side].name)
		}
	}
	if !k.tailLoops {
		d.require(fmt.Sprintf("%s %% %d == 0", k.depth, k.spec.DepthU), "%s must be a multiple of %d, as tailLoops is false", k.depth, k.spec.DepthU)
	}
	if k.streamK > 0 {
		k.describeStream(d, at)
	}
	d.end = hostabi.HeaderBytes + record.Bytes
}

func (k *kernel) describeStream(d *description, at func(hostabi.Argument)) {
	const mostWorkgroups = 1 << 16
	d.parameter(gridParameter, launch.U32)
	d.parameter(launch.ScratchParameter, launch.Pointer)
	d.parameter(launch.ZeroedScratchParameter, launch.Pointer)
	d.Scratch = launch.Expression(fmt.Sprintf("%s * %d", gridParameter, k.extent[rows]*k.extent[columns]*k.spec.Problem.ComputeDataType.Bytes()))
	d.ZeroedScratch = launch.Expression(fmt.Sprintf("%s * %d", gridParameter, wordBytes))

	tiles, steps := k.tiles(), fmt.Sprintf("max(ceilDiv(%s, %d), 1)", k.depth, k.spec.DepthU)
	most := min(mostWorkgroups, maxOffset/(k.extent[rows]*k.extent[columns]*k.spec.Problem.ComputeDataType.Bytes()))
	d.require(fmt.Sprintf("%s >= 1 && %[1]s <= %d", gridParameter, most), "%s must be from 1 to %d", gridParameter, most)
	d.require(fmt.Sprintf("%s * %s <= %d", tiles, steps, maxSize), "the tiles must have at most %d steps in all", maxSize)
	at(hostabi.ArgStepsPerTile)
	d.argument("stepsPerTile", launch.U32, steps)
	at(hostabi.ArgStepsPerWorkgroup)
	if k.streamK == 1 {
		d.argument("stepsPerWorkgroup", launch.U32, fmt.Sprintf("ceilDiv(%s * %s, %s)", tiles, steps, gridParameter))
		return
	}
	// The last whole round of tiles is streamed with the rest, so each workgroup gets from one to two tiles' worth.
	streamed := fmt.Sprintf("min(%s + %s %% %[1]s, %[2]s)", gridParameter, tiles)
	d.argument("stepsPerWorkgroup", launch.U32, fmt.Sprintf("%s * %s / %s", streamed, steps, gridParameter))
	at(hostabi.ArgStreamTiles)
	d.argument("streamedTiles", launch.U32, streamed)
}

func (k *kernel) describeStrides(d *description, t *tensor) {
	d.argument(t.name+"_lineStride", launch.U32, k.lineStride(t))
	d.argument(t.name+"_matrixStride", launch.U32, t.stride(k.size(matrices)))
}

func (k *kernel) describeSteps(d *description) {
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
			k.describeStrides(d, t)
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
