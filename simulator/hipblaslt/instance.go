package hipblaslt

import (
	"encoding/binary"
	"fmt"
	"slices"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/internal/remote"
)

// ext returns the symbol of a method in namespace hipblaslt_ext, given its parameters as the C++ ABI spells them.
func ext(class, method, parameters string) string {
	return fmt.Sprintf("_ZN13hipblaslt_ext%d%s%d%sE%s", len(class), class, len(method), method, parameters)
}

func constructor(class, parameters string) string {
	return fmt.Sprintf("_ZN13hipblaslt_ext%d%sC1E%s", len(class), class, parameters)
}

var extRun = ext("GemmInstance", "run", "P12ihipStream_tP11ihipEvent_tS4_")

// A class is Gemm or GroupedGemm, with the parameters of its two forms of setProblem.
type class struct{ name, fromDescriptors, fromSizes string }

var classes = map[bool]class{
	false: {"Gemm", "P27hipblasLtMatmulDescOpaque_tPKvS4_P29hipblasLtMatrixLayoutOpaque_tS4_S6_S4_S4_S6_PvS6_",
		"llllllllllllRNS_12GemmEpilogueERNS_10GemmInputsERNS_15GemmProblemTypeE"},
	true: {"GroupedGemm", "RSt6vectorIP27hipblasLtMatmulDescOpaque_tSaIS3_EERS1_IPvSaIS7_EESA_RS1_IP29hipblasLtMatrixLayoutOpaque_tSaISC_EESA_SF_SA_SA_SF_SA_SF_",
		"RSt6vectorIlSaIlEES4_S4_S4_S4_S4_S4_S4_S4_S4_S4_S4_RS1_INS_12GemmEpilogueESaIS5_EERS1_INS_10GemmInputsESaIS9_EERNS_15GemmProblemTypeE"},
}

// fastComputeTypes gives the hipblasComputeType_t that multiplies in a 16-bit type whatever A and B are stored as.
var fastComputeTypes = map[number.Type]int{number.Half: 4, number.BFloat16: 5}

// newInstance makes the C++ API's object for a call, and returns the status of giving it the problem. It prefers
// descriptors, since only they can name an 8-bit type to multiply in. Where they cannot have an A and a B of
// different types, it passes sizes.
func (k *call) newInstance() (status int) {
	t := &k.request.Type
	class := classes[t.Grouped]
	compute, _ := computeTypeOf(t)
	if fast, ok := fastComputeTypes[t.ComputeInput]; ok && t.A != t.B {
		compute = fast
	}
	types := []any{int(operations[t.TransA]), int(operations[t.TransB]), dataTypes[t.A], dataTypes[t.B], dataTypes[t.C], dataTypes[t.D], compute}
	k.instance = k.Alloc(objectSize)
	k.Do(constructor(class.name, "Pv18hipblasOperation_tS2_11hipDataTypeS3_S3_S3_20hipblasComputeType_t"), append([]any{k.instance, k.handle}, types...)...)
	if t.A == t.B || !t.Grouped && k.line.describesMixedTypes {
		args := k.description.all()
		if t.Grouped {
			args = k.description.vectors()
		}
		return k.Call(ext(class.name, "setProblem", class.fromDescriptors), append([]any{k.instance}, args...)...)
	}
	problemType := k.Alloc(objectSize)
	k.Do(constructor("GemmProblemType", "18hipblasOperation_tS1_11hipDataTypeS2_S2_S2_20hipblasComputeType_t"), append([]any{problemType}, types...)...)
	return k.Call(ext(class.name, "setProblem", class.fromSizes), slices.Concat([]any{k.instance}, k.sizes(), k.epiloguesAndInputs(), []any{problemType})...)
}

// sizes returns the sizes and strides: each as a number, or for a group as a std::vector.
func (k *call) sizes() (args []any) {
	var columns [12][]int64
	for _, g := range k.request.GEMMs {
		for i, value := range [...]int{g.M, g.N, g.K, g.Batch, g.A.LD, g.B.LD, g.C.LD, g.D.LD, g.A.Stride, g.B.Stride, g.C.Stride, g.D.Stride} {
			columns[i] = append(columns[i], int64(value))
		}
	}
	for _, column := range columns {
		if k.request.Type.Grouped {
			args = append(args, vector(k.Process, k.Put(column)))
		} else {
			args = append(args, int(column[0]))
		}
	}
	return args
}

func (k *call) epiloguesAndInputs() []any {
	const pointerSize = 8 // Each object holds one pointer.
	t, count := &k.request.Type, len(k.request.GEMMs)
	epilogues, inputs := k.Alloc(count*pointerSize), k.Alloc(count*pointerSize)
	for i, g := range k.request.GEMMs {
		k.newEpilogue(epilogues.Addr+uint64(i*pointerSize), t, &g)
		object, e := inputs.Addr+uint64(i*pointerSize), uint64(0)
		if t.UseE {
			e = g.E.Addr
		}
		k.Do(constructor("GemmInputs", "v"), object)
		for name, pointer := range map[string]uint64{
			"A": g.A.Addr, "B": g.B.Addr, "C": g.C.Addr, "D": g.D.Addr, "Aux": e, "Bias": g.Bias, "AmaxD": g.Amax,
			"Alpha": scalar(k.Process, t, g.Alpha), "Beta": scalar(k.Process, t, g.Beta), "ScaleAlphaVec": g.AlphaVector,
			"ScaleA": g.ScaleA, "ScaleB": g.ScaleB, "ScaleC": g.ScaleC, "ScaleD": g.ScaleD,
		} {
			k.Do(ext("GemmInputs", "set"+name, "PKv"), object, pointer)
		}
	}
	if t.Grouped {
		return []any{vector(k.Process, epilogues), vector(k.Process, inputs)}
	}
	return []any{epilogues, inputs}
}

func (k *call) newEpilogue(object uint64, t *hostcheck.ProblemType, g *hostcheck.GEMM) {
	mode, _ := epilogueOf(t, g)
	k.Do(constructor("GemmEpilogue", "v"), object)
	for _, s := range []struct {
		name, parameter string
		applies         bool
		value           any
	}{
		{"Mode", "19hipblasLtEpilogue_t", true, int(mode)},
		{"BiasDataType", "11hipDataType", g.Bias != 0, dataTypes[g.BiasType]},
		{"AuxDataType", "11hipDataType", t.UseE, dataTypes[t.E]},
		{"AuxLeadingDimension", "i", t.UseE, g.E.LD},
		{"AuxBatchStride", "i", t.UseE, g.E.Stride},
		{"ScalingAType", "28hipblasLtMatmulMatrixScale_t", hasVectorScales(t, g), scaleModeVector},
		{"ScalingBType", "28hipblasLtMatmulMatrixScale_t", hasVectorScales(t, g), scaleModeVector},
		{"Act0", "f", g.Activation == "Clamp", float32(g.ActivationArgs[0])},
		{"Act1", "f", g.Activation == "Clamp", float32(g.ActivationArgs[1])},
	} {
		if s.applies {
			k.Do(ext("GemmEpilogue", "set"+s.name, s.parameter), object, s.value)
		}
	}
}

// instanceHeuristic returns the heuristic's results for the C++ API's object.
func (k *call) instanceHeuristic(count int) []byte {
	preference, results := k.Alloc(objectSize), k.Alloc(vectorSize)
	k.Do(constructor("GemmPreference", "v"), preference)
	k.Do(ext("GemmPreference", "setMaxWorkspaceBytes", "m"), preference, k.workspaceLimit())
	k.Call(ext("GemmInstance", "algoGetHeuristic", "iRKNS_14GemmPreferenceERSt6vectorI33_hipblasLtMatmulHeuristicResult_tSaIS5_EE"),
		k.instance, count, preference, results)
	return k.takeResults(results).Bytes
}

func (k *call) instanceSupports(index int, workspaceSize remote.Buffer) (status int) {
	const manyResults, ampleWorkspace = 1 << 14, 32 << 20
	k.tuning = k.Alloc(objectSize)
	k.Do(constructor("GemmTuning", "v"), k.tuning)
	k.Do(ext("GemmTuning", "setSplitK", "t"), k.tuning, k.request.SplitK)
	k.Do(ext("GemmInstance", "setMaxWorkspaceBytes", "m"), k.instance, k.workspaceLimit())
	if k.request.Type.Compute != number.Float && k.request.SplitK == 0 {
		// isAlgoSupported is written only for f32, so the heuristic has to say. Its figure of workspace is for the first GEMM alone.
		for result := range slices.Chunk(k.instanceHeuristic(manyResults), resultSize) {
			if indexOf(result) == index {
				binary.LittleEndian.PutUint64(workspaceSize.Bytes, min(ampleWorkspace, k.workspaceLimit()))
				return 0
			}
		}
	}
	return k.Call(ext("GemmInstance", "isAlgoSupported", "R22_hipblasLtMatmulAlgo_tRNS_10GemmTuningERm"), k.instance, k.algorithm, k.tuning, workspaceSize)
}

func (k *call) runInstance(workspace remote.At) (status int) {
	const userArgumentsSize = 196
	k.Do(ext("GemmInstance", "setMaxWorkspaceBytes", "m"), k.instance, k.workspaceSize)
	status = k.Call(ext("GemmInstance", "initialize", "RK22_hipblasLtMatmulAlgo_tRNS_10GemmTuningEPvbP12ihipStream_t"),
		k.instance, k.algorithm, k.tuning, workspace, k.request.UserArguments, 0)
	switch {
	case status != 0:
		return status
	case !k.request.UserArguments:
		return k.Call(extRun, k.instance, 0, 0, 0)
	}
	arguments, onDevice := k.Alloc(len(k.request.GEMMs)*userArgumentsSize), k.Alloc(8)
	k.Queue(ext("GroupedGemm", "getDefaultValueForDeviceUserArguments", "Pv"), k.instance, arguments)
	k.Queue("hipMalloc", onDevice, len(arguments.Bytes))
	k.Queue("hipMemcpy", remote.At(onDevice.Addr), arguments, len(arguments.Bytes), remote.HostToDevice)
	defer k.Queue("hipFree", remote.At(onDevice.Addr))
	return k.Call(ext("GroupedGemm", "run", "PvP12ihipStream_t"), k.instance, remote.At(onDevice.Addr), 0)
}
