package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/family/bounds"
	"rules_rocm/generator/internal/family/gemmcall"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/launch"
)

// sequence is one solution's launches in order, each named for its part, and the helpers that they run.
type sequence struct {
	entry *host.Entry
	call  gemmcall.Call

	steps   []launch.Kernel
	helpers []*helper.Kernel
}

const (
	helperThreads = 256
	scratch       = launch.ScratchParameter
	computeUnits  = "computeUnits" // the parameter that sizes a Stream-K grid
	elements      = "m * n * batch"
)

func tensor(letter string) gemmcall.Matrix {
	return gemmcall.Matrix{Pointer: letter, Leading: "ld" + letter, Stride: "stride" + strings.ToUpper(letter)}
}

var workspace = gemmcall.Matrix{Pointer: scratch, Leading: "m", Stride: "m * n"}

func newSequence(e *host.Entry) *sequence {
	q := &sequence{entry: e, call: newCall(e)}
	switch {
	case e.Accumulation == abi.AccumulateStreamK:
		q.clearFlags()
		// A slot for each workgroup's partial tile, and then a flag for each, whatever the batch count.
		q.multiply(tensor("d"), q.ifTilesAreSplit(fmt.Sprintf("%s * %d", computeUnits, q.call.SlotBytes()+gemmcall.FlagBytes)))
	case e.Accumulation == abi.AccumulateInD:
		q.scaleC(tensor("d"))
		q.multiply(tensor("d"), "")
	case e.Slices == 1:
		q.multiply(tensor("d"), "")
	case e.Accumulation == abi.AccumulateSingleBuffer:
		q.scaleC(workspace)
		q.multiply(workspace, q.sliceBytes(1))
		q.convert(1, "1", "0")
	default:
		q.multiply(workspace, q.sliceBytes(e.Slices))
		q.convert(e.Slices, q.call.Alpha, q.call.Beta)
	}
	return q
}

func newCall(e *host.Entry) gemmcall.Call {
	p, s, layout := e.Problem, e.Solution, beside.Layout()
	header, scalar := layout.Header, launch.F32
	if p.ComputeDataType.IsInteger() {
		scalar = launch.I32
	} else if p.ComputeDataType.Format().Part() == element.F64 {
		scalar = launch.F64
	}
	c := gemmcall.Call{
		Header: header, Record: layout.Record(p, e.Accumulation, s.StreamK),
		Kernel: bounds.Of(p, s, e.Accumulation), Slices: e.Slices, StreamMode: s.StreamK,
		Tuning: header.TuningWord(p, s, e.Slices),
		Order:  fmt.Sprint(header.OrderWord(s)),
		M:      "m", N: "n", Batch: "batch", K: "k", A: tensor("a"), B: tensor("b"), C: tensor("c"), D: tensor("d"),
		// The kernels skip their loop for an alpha of 0, which an empty sum needs.
		Scalar: scalar, Alpha: "choose(k == 0, 0, alpha)", Beta: "beta",
		Grid: computeUnits, Workspace: scratch,
	}
	if p.ComputeDataType.IsComplex() {
		c.AlphaImag, c.BetaImag = "choose(k == 0, 0, alphaImag)", "betaImag"
	}
	// The flags are never null, even without a workspace: to the kernel, null means a plain split of K.
	c.Flags = fmt.Sprintf("%s + %s * %d", scratch, computeUnits, c.SlotBytes())
	return c
}

func (q *sequence) sliceBytes(slices int) string {
	return fmt.Sprintf("%s * %d", elements, slices*q.call.SumBytes)
}

// ifTilesAreSplit is value, or 0 where the grid divides the tiles and so every workgroup has whole ones.
func (q *sequence) ifTilesAreSplit(value string) string {
	return fmt.Sprintf("choose(%s %% %s == 0, 0, %s)", q.call.Tiles(), computeUnits, value)
}

func (q *sequence) newStep(part, symbol string, threads int, workgroups string) launch.Kernel {
	k := launch.Kernel{
		Name: part, Symbol: symbol, WorkgroupSize: [3]int{threads, 1, 1}, Workgroups: [3]launch.Expression{launch.Expression(workgroups), "1", "1"},
	}
	declare := func(t launch.Type, names ...string) {
		for _, name := range names {
			k.Parameters = append(k.Parameters, launch.Parameter{Name: name, Type: t})
		}
	}
	declare(launch.U32, "m", "n", "k", "batch")
	declare(launch.ConstPointer, "a", "b", "c")
	declare(launch.Pointer, "d", scratch)
	declare(launch.U32, "lda", "ldb", "ldc", "ldd", "strideA", "strideB", "strideC", "strideD")
	declare(q.call.Scalar, "alpha", "beta")
	if q.call.BetaImag != "" {
		declare(q.call.Scalar, "alphaImag", "betaImag")
	}
	if q.call.StreamK {
		declare(launch.U32, computeUnits)
	}
	return k
}

// multiply adds the GEMM kernel, which writes to out.
func (q *sequence) multiply(out gemmcall.Matrix, workspaceBytes string) {
	call := q.call
	call.D = out
	k := q.newStep("gemm", q.entry.KernelName, q.entry.Solution.NumThreads, q.call.Workgroups())
	k.Scratch, k.Predicates, k.Arguments = launch.Expression(workspaceBytes), q.predicates(), call.Arguments()
	q.steps = append(q.steps, k)
}

type values = map[helper.Argument]string

// addHelper adds the launch of a helper over a number of threads. out is its matrix d.
func (q *sequence) addHelper(part string, h *helper.Kernel, threads string, out gemmcall.Matrix, own values) {
	all := values{"m": "m", "n": "n", "batches": "batch"}
	for name, m := range map[helper.Argument]gemmcall.Matrix{"c": q.call.C, "d": out, "workspace": workspace} {
		all[name], all[name+"Leading"], all[name+"Stride"] = m.Pointer, m.Leading, m.Stride
	}
	maps.Copy(all, own)
	types := map[helper.Argument]launch.Type{
		"d": launch.Pointer, "flags": launch.Pointer, "c": launch.ConstPointer, "workspace": launch.ConstPointer, "alpha": q.call.Scalar, "beta": q.call.Scalar,
	}
	k, offset := q.newStep(part, h.Name, helperThreads, fmt.Sprintf("ceilDiv(%s, %d)", threads, helperThreads)), 0
	for _, a := range h.Arguments {
		t := cmp.Or(types[a], launch.U32)
		k.Arguments = append(k.Arguments, launch.Argument{Name: string(a), Type: t, Offset: offset, Value: launch.Expression(all[a])})
		offset += t.Size()
		if imaginary := all[a+"Imag"]; imaginary != "" {
			k.Arguments = append(k.Arguments, launch.Argument{Name: string(a) + "Imag", Type: t, Offset: offset, Value: launch.Expression(imaginary)})
			offset += t.Size()
		}
	}
	q.steps, q.helpers = append(q.steps, k), append(q.helpers, h)
}

func (q *sequence) clearFlags() {
	q.addHelper("clearFlags", helper.FlagClearer, q.ifTilesAreSplit(computeUnits), gemmcall.Matrix{}, values{"flags": q.call.Flags, "flagCount": computeUnits})
}

// scaleC adds the kernel that puts beta x C where the GEMM will add to it.
func (q *sequence) scaleC(out gemmcall.Matrix) {
	q.addHelper("betaOnly", helperset.PlainBetaOnly(beside.Layout(), q.entry.Problem, out == workspace), elements, out, values{"beta": "beta"})
}

// convert adds the kernels that sum the workspace into D. Only the widest whose width divides M has a grid.
func (q *sequence) convert(slices int, alpha, beta string) {
	wide := 16 / q.call.SumBytes
	add := func(width int, test string) {
		q.addHelper(fmt.Sprint("convert", width), helperset.PlainConversion(beside.Layout(), q.entry.Problem, width),
			fmt.Sprintf("choose(m %% %d %s 0, %s / %d, 0)", wide, test, elements, width), tensor("d"),
			values{"alpha": alpha, "beta": beta, "alphaImag": q.call.AlphaImag, "betaImag": q.call.BetaImag, "slices": fmt.Sprint(slices)})
	}
	if add(wide, "=="); q.entry.Solution.AssertFree0ElementMultiple%wide != 0 {
		add(1, "!=")
	}
}
