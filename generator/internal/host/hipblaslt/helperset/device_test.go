package helperset_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/family/helper"
	"rules_rocm/generator/internal/host/hipblaslt"
	"rules_rocm/generator/internal/host/hipblaslt/helperset"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
	"rules_rocm/launch"
	"rules_rocm/simulator"
)

var layout = hipblaslt.Release72.Layout()

func needed(p *logic.ProblemType, s *logic.Solution, a abi.Accumulation) []*helper.Kernel {
	return slices.DeleteFunc(append(helperset.Launched(layout, p, a), helperset.Listed(layout, p, s)...), func(h *helper.Kernel) bool { return h.IsIdle })
}

// unique sorts helpers by name and drops repeats. It fails if two different ones have one name.
func unique(helpers []*helper.Kernel) ([]*helper.Kernel, error) {
	helpers = slices.SortedFunc(slices.Values(helpers), func(a, b *helper.Kernel) int { return strings.Compare(a.Name, b.Name) })
	helpers = slices.Compact(helpers)
	for i := 1; i < len(helpers); i++ {
		if a, b := helpers[i-1], helpers[i]; a.Name == b.Name {
			return nil, fmt.Errorf("two helpers named %s differ in %s", a.Name, helper.Difference(a.Helper, b.Helper))
		}
	}
	return helpers, nil
}

func source(helpers []*helper.Kernel) (string, error) {
	var codes []kernel.Code
	for _, h := range helpers {
		code, err := h.Code()
		if err != nil {
			return "", err
		}
		codes = append(codes, code)
	}
	var text strings.Builder
	err := kernel.Write(&text, target.ID{}, codes)
	return text.String(), err
}

// build compiles the helpers, and checks that the code object has just their symbols and uses no scratch memory.
func build(t *testing.T, helpers []*helper.Kernel) *simulator.Module {
	t.Helper()
	helpers, err := unique(helpers)
	testenv.Must(t, err)
	text, err := source(helpers)
	testenv.Must(t, err)
	llvm := testenv.LLVM(t)
	var diagnostics bytes.Buffer
	clang := exec.Command(filepath.Join(llvm, "bin", "clang"), "-x", "hip", "--offload-arch=gfx942", "--offload-device-only",
		"--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "-nostdinc", "-std=c++17", "-O3", "-mcode-object-version=5", "-Wall", "-Werror", "-S", "-o", "-", "-")
	clang.Stdin, clang.Stderr = strings.NewReader(text), &diagnostics
	assembly, err := clang.Output()
	if err != nil {
		t.Fatalf("clang: %v\n%s", err, &diagnostics)
	}
	codeObject, err := launch.Assemble(llvm, "gfx942", assembly)
	testenv.Must(t, err)
	module, err := simulator.Load(llvm, codeObject)
	testenv.Must(t, err)
	symbols := 0
	for _, h := range helpers {
		for _, symbol := range h.Symbols {
			symbols++
			if module.Kernel(symbol) == nil {
				t.Errorf("%s does not define %s", h.Name, symbol)
			}
		}
	}
	if n := len(module.Kernels()); n != symbols {
		t.Errorf("the code object has %d kernels, and the helpers list %d", n, symbols)
	}
	if n := bytes.Count(assembly, []byte(".private_segment_fixed_size: 0\n")); n != symbols {
		t.Errorf("%d of %d kernels use no scratch memory", n, symbols)
	}
	testenv.Must(t, module.Decode(module.Kernels()...))
	return module
}

// A bench is a device with every check on, and a source of random data.
type bench struct {
	*testing.T
	module *simulator.Module
	device *simulator.Device
	random *rand.Rand
}

func newBench(t *testing.T, module *simulator.Module) *bench {
	device, err := simulator.NewDevice("gfx942", simulator.Options{Seed: 1})
	testenv.Must(t, err)
	return &bench{t, module, device, rand.New(rand.NewPCG(1, 2))}
}

func (b *bench) launch(symbol string, workgroups, threads int, args packer) {
	b.Helper()
	kernel := b.module.Kernel(symbol)
	if kernel == nil {
		b.Fatalf("no helper defines %s", symbol)
	}
	declared, err := kernel.Args()
	testenv.Must(b.T, err)
	if last := declared[len(declared)-1]; last.Offset+last.Size != len(args) {
		b.Fatalf("%s takes %d bytes, and the host passes %d", symbol, last.Offset+last.Size, len(args))
	}
	testenv.Must(b.T, b.device.Launch(kernel, simulator.Dispatch{Grid: [3]int{workgroups * threads}, Block: [3]int{threads}, Args: args}))
}

func (b *bench) upload(data []byte) uint64 {
	address := b.device.Alloc(len(data))
	testenv.Must(b.T, b.device.Write(address, data))
	return address
}

func format(t logic.DataType) *number.Format { return number.Type(t.String()).Format() }

// value draws a number of type t from [-limit, limit].
func (b *bench) value(t logic.DataType, limit float64) float64 {
	return format(t).Round((2*b.random.Float64() - 1) * limit)
}

// A tensor is device memory, and what it should hold. A nil tensor is a null pointer.
type tensor struct {
	format          *number.Format
	address         uint64
	want, error     []float64
	leading, stride int
}

// tensor allocates columns of rows elements, `pad` apart, filled from [-limit, limit].
func (b *bench) tensor(t logic.DataType, limit float64, rows, columns, batches, pad int) *tensor {
	x := &tensor{format: format(t), leading: rows + pad, stride: (rows+pad)*columns + pad}
	x.want = make([]float64, x.stride*batches)
	x.error = make([]float64, len(x.want))
	for i := range x.want {
		x.want[i] = b.value(t, limit)
	}
	x.address = b.device.Alloc(len(x.want) * x.format.Size)
	b.send(x)
	return x
}

func (b *bench) send(x *tensor) {
	var data packer
	for _, value := range x.want {
		data.number(x.format, value)
	}
	testenv.Must(b.T, b.device.Write(x.address, data))
}

func (x *tensor) index(i, j, batch int) int { return i + j*x.leading + batch*x.stride }

// at returns an element, or `absent` for a null pointer.
func (x *tensor) at(i, j, batch int, absent float64) float64 {
	if x == nil {
		return absent
	}
	return x.want[x.index(i, j, batch)]
}

// expect records that an element should become value, give or take tolerance before it is rounded.
func (x *tensor) expect(i, j, batch int, value, tolerance float64) {
	if x == nil {
		return
	}
	if x.format.Size == 1 && math.IsInf(value, 0) { // 8-bit floats saturate only finite values
		value = math.NaN()
	}
	x.want[x.index(i, j, batch)], x.error[x.index(i, j, batch)] = value, tolerance
}

// verify compares all of a tensor, so its padding must be unchanged.
func (b *bench) verify(name string, x *tensor) {
	b.Helper()
	if x == nil {
		return
	}
	data, err := b.device.Bytes(x.address, len(x.want)*x.format.Size)
	testenv.Must(b.T, err)
	for i, want := range x.want {
		got := x.format.Get(data[i*x.format.Size:])
		near := got >= x.format.Round(want-x.error[i]) && got <= x.format.Round(want+x.error[i])
		if !near && (!math.IsNaN(got) || !math.IsNaN(want)) {
			b.Fatalf("%s[%d] = %v, want %v", name, i, got, want)
		}
	}
}

// A packer appends arguments with no alignment, as the host does.
type packer []byte

func (p *packer) words(values ...int) {
	for _, v := range values {
		*p = binary.LittleEndian.AppendUint32(*p, uint32(v))
	}
}

func (p *packer) addresses(values ...uint64) {
	for _, v := range values {
		*p = binary.LittleEndian.AppendUint64(*p, v)
	}
}

func (p *packer) pointers(tensors ...*tensor) {
	for _, x := range tensors {
		if x == nil {
			p.addresses(0)
		} else {
			p.addresses(x.address)
		}
	}
}

func (p *packer) number(f *number.Format, values ...float64) {
	for _, v := range values {
		*p = append(*p, make([]byte, f.Size)...)
		f.Put((*p)[len(*p)-f.Size:], v)
	}
}

func (p *packer) strides(tensors ...*tensor) {
	for _, x := range tensors {
		if x == nil {
			p.words(0, 0)
		} else {
			p.words(x.leading, x.stride)
		}
	}
}

// batched appends a tensor's pointer or, where batches are not strided, that of an array with a pointer for each.
func (b *bench) batched(args *packer, p *logic.ProblemType, x *tensor) {
	if p.StridedBatched || x == nil {
		args.pointers(x)
		return
	}
	var array packer
	for offset := 0; offset < len(x.want); offset += x.stride {
		array.addresses(x.address + uint64(offset*x.format.Size))
	}
	args.addresses(b.upload(array))
}
