package dlrm

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/hip"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/launch"
)

//go:embed multiply.hip
var multiplySource string

//go:embed kernels.hip
var kernelsSource string

// A variant is one combination of an entry's lists.
type variant struct {
	dataType       string
	tile           int
	lds            string
	blockX, blockY int
	machine
}

// machine is what multiply.hip needs to know of the target.
type machine struct {
	waveSize     int
	matrixGroups int // of lanes that share out the K of its f16 matrix instruction; 0 if it has none
}

func machineOf(arch *amdgpu.Arch) machine {
	m := machine{waveSize: arch.WavefrontSize}
	if matrix, err := arch.Matrix(element.F16, element.F16, 16, 16, 1); err == nil {
		m.matrixGroups = matrix.Layout.KGroups
	}
	return m
}

func (m machine) macros() string {
	return fmt.Sprintf("#define WAVE_SIZE %d\n#define MATRIX_GROUPS %d\n", m.waveSize, m.matrixGroups)
}

var stagingNames = map[string]struct{ short, hip string }{
	noLDS:        {"nolds", "none"},
	registerFile: {"rf", "registerFile"},
	rowMajor:     {"rm", "rowMajor"},
}

func (v variant) name(prefix string) string {
	return fmt.Sprintf("dlrm_%s_%s_t%d_%s_%dx%d", prefix, v.dataType, v.tile, stagingNames[v.lds].short, v.blockX, v.blockY)
}

// ldsBytes is two buffers, each with a tile of A for every wave along x and a tile of B for every wave along y.
func (v variant) ldsBytes() int {
	if v.lds == noLDS {
		return 0
	}
	return 2 * dataTypes[v.dataType].Bytes() * (v.blockX/v.waveSize + v.blockY) * v.tile * v.tile
}

func (v variant) solution(direction string, kernels ...kernellib.Kernel) kernellib.Solution {
	return kernellib.Solution{Name: v.name(direction), Kernels: kernels, Properties: map[string]string{
		"family": "dlrm", "direction": direction, "type": v.dataType, "tile": strconv.Itoa(v.tile), "lds": v.lds,
		"blockX": strconv.Itoa(v.blockX), "blockY": strconv.Itoa(v.blockY),
	}}
}

func (v variant) forward() kernellib.Solution {
	k := v.product("forward", "m", "sample(input, inputStride), sample(output, outputStride)",
		tensor("input", launch.ConstPointer), tensor("output", launch.Pointer),
		launch.Argument{Name: "acc", Type: launch.Pointer, Value: "0"}) // unused, but rocWMMA's kernel has it
	return v.solution("forward", k)
}

func (v variant) backward() kernellib.Solution {
	k := v.product("backward", "k",
		"sample(input, inputStride), sample(upstreamGrad, outputStride), sample(grad, inputStride), sample(bottomMlpGrad, k), sample(acc, accStride)",
		tensor("input", launch.ConstPointer), tensor("upstreamGrad", launch.ConstPointer),
		tensor("grad", launch.Pointer), tensor("bottomMlpGrad", launch.Pointer), symmetric)
	return v.solution("backward", v.tril(), k)
}

// product is a kernel whose waves tile a matrix of m rows and the given columns.
func (v variant) product(direction, columns, operands string, pointers ...launch.Argument) kernellib.Kernel {
	k := v.kernel(v.name(direction+"_dot"), v.blockX, v.blockY, pointers, inputStride, outputStride, accStride)
	k.Workgroups = [3]launch.Expression{
		expression("ceilDiv(m, %d)", v.tile*v.blockX/v.waveSize),
		expression("ceilDiv(%s, %d)", columns, v.tile*v.blockY),
		"b",
	}
	if bytes := v.ldsBytes(); bytes > 0 {
		k.DynamicLDS = expression("%d", bytes)
	}
	for _, size := range []string{"m", "k"} {
		k.Predicates = append(k.Predicates, launch.Predicate{
			Holds:  expression("%s > 0 && %[1]s %% %d == 0", size, v.tile),
			Reason: fmt.Sprintf("%s must be a positive multiple of the tile size, %d", size, v.tile),
		})
	}
	return v.define(k, fmt.Sprintf("Block<T, %d, Lds::%s, %d, %d>().%s(%s, m, k)",
		v.tile, stagingNames[v.lds].hip, v.blockX/v.waveSize, v.blockY, direction, operands))
}

func (v variant) tril() kernellib.Kernel {
	const threads = 256
	k := v.kernel("dlrm_tril_"+v.dataType, threads, 1, []launch.Argument{tensor("upstreamGrad", launch.ConstPointer), symmetric}, outputStride, accStride)
	k.Workgroups = [3]launch.Expression{expression("ceilDiv(m * m, %d)", threads), "1", "b"}
	return v.define(k, fmt.Sprintf("tril<T>(sample(upstreamGrad, outputStride), sample(acc, accStride), groupX() * %d + threadX(), m, k)", threads))
}

func expression(format string, args ...any) launch.Expression {
	return launch.Expression(fmt.Sprintf(format, args...))
}

func tensor(name string, t launch.Type) launch.Argument {
	return launch.Argument{Name: name, Type: t, Value: launch.Expression(name)}
}

// The arguments that are not plain parameters. Strides count the elements of one sample.
var (
	symmetric    = launch.Argument{Name: "acc", Type: launch.Pointer, Value: launch.ScratchParameter}
	inputStride  = launch.Argument{Name: "inputStride", Type: launch.U32, Value: "m * k"}
	outputStride = launch.Argument{Name: "outputStride", Type: launch.U32, Value: "k + m * (m - 1) / 2"}
	accStride    = launch.Argument{Name: "accStride", Type: launch.U32, Value: "m * m"}
)

// kernel lays out the pointers, then m, k and b, then the strides.
func (v variant) kernel(name string, blockX, blockY int, pointers []launch.Argument, strides ...launch.Argument) launch.Kernel {
	k := launch.Kernel{
		Name:          name,
		WorkgroupSize: [3]int{blockX, blockY, 1},
		Predicates:    []launch.Predicate{{Holds: "b <= 65535", Reason: "one launch takes at most 65535 samples"}},
	}
	offset := 0
	for _, a := range append(append(pointers, tensor("m", launch.U32), tensor("k", launch.U32), tensor("b", launch.U32)), strides...) {
		switch a.Value {
		case launch.ScratchParameter:
			k.Scratch = expression("b * m * m * %d", dataTypes[v.dataType].Bytes())
			fallthrough
		case launch.Expression(a.Name):
			k.Parameters = append(k.Parameters, launch.Parameter{Name: string(a.Value), Type: a.Type})
		}
		a.Offset = offset
		offset += a.Type.Size()
		k.Arguments = append(k.Arguments, a)
	}
	return k
}

// define writes the entry point from the manifest's own arguments, so that the two cannot differ.
func (v variant) define(k launch.Kernel, body string) kernellib.Kernel {
	typeName, _ := hip.TypeName(dataTypes[v.dataType]) // all of dataTypes have one
	spelling := map[launch.Type]string{launch.Pointer: typeName + " *", launch.ConstPointer: "const " + typeName + " *", launch.U32: "u32 "}
	parameters := make([]string, len(k.Arguments))
	for i, a := range k.Arguments {
		parameters[i] = spelling[a.Type] + a.Name
	}
	entry := fmt.Sprintf("KERNEL(%d) %s(%s) {\n  using namespace dlrm;\n  using T = %s;\n  %s;\n}\n",
		k.WorkgroupSize[0]*k.WorkgroupSize[1], k.Name, strings.Join(parameters, ", "), typeName, body)
	return kernellib.Kernel{Kernel: k, Code: kernel.Code{HIP: []string{hip.Prelude, v.macros(), multiplySource, kernelsSource, entry}}}
}
