// Package host models the host side of hipBLASLt's releases and of rocBLAS: it reads catalogs, evaluates a solution's
// predicates, and turns a call into kernel launches with packed arguments.
package host

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
)

// A Solution is a catalog's record of one kernel with its launch settings.
type Solution struct {
	Position          int         `msgpack:"libraryLogicIndex"`
	Index             int         `msgpack:"index"`
	KernelName        string      `msgpack:"kernelName"`
	HardwarePredicate Predicate   `msgpack:"hardwarePredicate"`
	ProblemPredicate  Predicate   `msgpack:"problemPredicate"`
	Type              ProblemType `msgpack:"problemType"`
	Mapping           SizeMapping `msgpack:"sizeMapping"`
	Support           ArgsSupport `msgpack:"internalArgsSupport"`
	TaskPredicate     Predicate   `msgpack:"taskPredicate"`
	Custom            struct {
		Name      string `msgpack:"name"`
		Generated bool   `msgpack:"generated"`
	} `msgpack:"customKernel"`

	release *Release
}

// RefusesBias reports whether the predicates admit only calls without a bias, whatever the kernel could do.
func (s *Solution) RefusesBias() bool {
	return slices.ContainsFunc(s.ProblemPredicate.Children, func(p Predicate) bool { return p.Type == "UseBias" && slices.Contains(p.Values, any(0)) })
}

// A ProblemType says what a solution computes, and so which arguments its kernel takes.
type ProblemType struct {
	Operation string `msgpack:"operationIdentifier"`
	TransA    bool   `msgpack:"transA"`
	TransB    bool   `msgpack:"transB"`
	// ConjugateA and ConjugateB are set from Operation.
	ConjugateA, ConjugateB bool `msgpack:"-"`

	A            number.Type `msgpack:"aType"`
	B            number.Type `msgpack:"bType"`
	C            number.Type `msgpack:"cType"`
	D            number.Type `msgpack:"dType"`
	E            number.Type `msgpack:"eType"`
	ComputeInput number.Type `msgpack:"computeInputType"`
	Compute      number.Type `msgpack:"computeType"`
	F32MathOp    number.Type `msgpack:"f32XdlMathOp"`
	// InputA and InputB are the newer form of ComputeInput, which is set from them.
	InputA number.Type `msgpack:"computeInputTypeA"`
	InputB number.Type `msgpack:"computeInputTypeB"`

	UseBeta                 bool `msgpack:"useBeta"`
	HighPrecisionAccumulate bool `msgpack:"highPrecisionAccumulate"`

	// AltHalf cuts f16 inputs to bf16, and AltRounds rounds them first.
	AltHalf   bool `msgpack:"fp16AltImpl"`
	AltRounds bool `msgpack:"fp16AltImplRound"`

	// UseBias and UseAlphaVector are 0, AlongM, AlongN or AlongEither.
	UseBias        int           `msgpack:"useBias"`
	UseAlphaVector int           `msgpack:"useScaleAlphaVec"`
	BiasTypes      []number.Type `msgpack:"biasDataTypeWhiteList"`
	BiasSources    []int         `msgpack:"biasSrcWhiteList"`
	// UseScaleAB is empty, "Scalar" or "Vector".
	UseScaleAB string `msgpack:"useScaleAB"`
	UseScaleCD bool   `msgpack:"useScaleCD"`
	UseE       bool   `msgpack:"useE"`
	Gradient   bool   `msgpack:"useGradient"`
	AmaxD      bool   `msgpack:"outputAmaxD"`

	Activation        string      `msgpack:"activationType"`
	ActivationArgs    int         `msgpack:"activationArgLength"`
	ActivationCompute number.Type `msgpack:"activationComputeDataType"`
	ActivationNoGuard bool        `msgpack:"activationNoGuard"`

	StridedBatched bool `msgpack:"stridedBatched"`
	Grouped        bool `msgpack:"groupedGemm"`
	UserArguments  bool `msgpack:"supportDeviceUserArguments"`

	Sparse           int  `msgpack:"sparse"`
	SwizzleA         bool `msgpack:"swizzleTensorA"`
	SwizzleB         bool `msgpack:"swizzleTensorB"`
	InitialStridesAB bool `msgpack:"useInitialStridesAB"`
	InitialStridesCD bool `msgpack:"useInitialStridesCD"`
	MXBlockA         int  `msgpack:"mxBlockA"`
	MXBlockB         int  `msgpack:"mxBlockB"`
	GateResidual     bool `msgpack:"useGateResidual"`
}

// The directions of a bias or an alpha vector.
const (
	AlongM      = 1
	AlongN      = 2
	AlongEither = 3
)

// The tensors that a bias gradient can be taken of.
const (
	SourceA = 0
	SourceB = 1
	SourceD = 3
)

// BiasSource returns the tensor that the bias belongs to.
func (t *ProblemType) BiasSource() int {
	if !t.Gradient || len(t.BiasSources) == 0 {
		return SourceD
	}
	return t.BiasSources[0]
}

// ChoosesActivation reports whether the activation is a kernel argument.
func (t *ProblemType) ChoosesActivation() bool {
	return t.Activation == "Hipblaslt_all" || t.Activation == "All"
}

// A SizeMapping gives a solution's tile and how it splits the work.
type SizeMapping struct {
	Settings `msgpack:",inline"`

	WorkGroup         [3]int `msgpack:"workGroup"`
	MacroTile         [3]int `msgpack:"macroTile"`
	DepthU            int    `msgpack:"depthU"`
	MatrixInstruction []int  `msgpack:"matrixInstruction"`
	Waves             int    `msgpack:"waveNum"`

	Accumulation        int    `msgpack:"globalAccumulation"`
	MaxConversionGSU    int    `msgpack:"globalSplitUPGR"`
	WorkspacePerElement int    `msgpack:"workspaceSizePerElemC"`
	WorkspacePerBias    int    `msgpack:"workspaceSizePerElemBias"`
	CountersPerTile     int    `msgpack:"synchronizerSizePerWG"`
	StreamK             int    `msgpack:"streamK"`
	StreamKAtomic       int    `msgpack:"streamKAtomic"`
	CustomKernelName    string `msgpack:"CustomKernelName"`

	// Only rocBLAS reads these.
	SourceKernel      bool `msgpack:"sourceKernel"`
	Persistent        int  `msgpack:"persistentKernel"`
	PersistentBatches bool `msgpack:"persistentKernelAlongBatch"`
	PreloadsArguments int  `msgpack:"preloadKernargs"`
	PackedBatches     int  `msgpack:"packBatchDims"`
	PackedSums        int  `msgpack:"packSummationDims"`

	// Strategy and Assignment are the newer form of StreamK, which is set from them.
	Strategy             string `msgpack:"tileProcessingStrategy"`
	Assignment           string `msgpack:"workAssignment"`
	OnlyWholeTiles       int    `msgpack:"streamKForceDPOnly"`
	AdaptiveAccumulation int    `msgpack:"adaptiveGemmGSUA"`
}

// DecodeMsgpack reads either spelling of a Stream-K mode.
func (m *SizeMapping) DecodeMsgpack(dec *msgpack.Decoder) error {
	type plain SizeMapping
	err := dec.Decode((*plain)(m))
	if m.Strategy == "StreamK" && m.StreamK == 0 {
		m.StreamK = cmp.Or(map[string]int{"DynamicWorkQueue": 4, "Hybrid": 5}[m.Assignment], 3)
	}
	return err
}

// The values of SizeMapping.Accumulation that split K.
const (
	SingleBuffer   = 1
	MultipleBuffer = 2
	SingleKernel   = 3
)

// Settings are the values that reach a kernel at run time, so solutions that differ only here share one.
type Settings struct {
	// GSU is the number of slices of K. With -1 the host chooses.
	GSU            int  `msgpack:"globalSplitU"`
	Coalesced      bool `msgpack:"globalSplitUCoalesced"`
	RoundRobin     bool `msgpack:"globalSplitUWorkGroupMappingRoundRobin"`
	WGM            int  `msgpack:"workGroupMapping"`
	XCC            int  `msgpack:"workGroupMappingXCC"`
	XCCGroup       int  `msgpack:"workGroupMappingXCCGroup"`
	StaggerU       int  `msgpack:"staggerU"`
	StaggerShift   int  `msgpack:"staggerStrideShift"`
	StaggerMapping int  `msgpack:"staggerUMapping"`
}

// ArgsSupport says which Settings a kernel reads, and in which layout.
type ArgsSupport struct {
	Version   int  `msgpack:"version"`
	GSU       bool `msgpack:"gsu"`
	WGM       bool `msgpack:"wgm"`
	StaggerU  bool `msgpack:"staggerU"`
	Universal bool `msgpack:"useUniversalArgs"`
	// Curve makes the whole second word the WGM.
	Curve bool `msgpack:"useSFC"`
}

// DecodeMsgpack gives the optional keys the values that the host assumes.
func (t *ProblemType) DecodeMsgpack(dec *msgpack.Decoder) error {
	type plain ProblemType
	*t = ProblemType{StridedBatched: true, Activation: "None", ActivationCompute: number.Float, F32MathOp: number.Float}
	err := dec.Decode((*plain)(t))
	if t.E == "" {
		t.E = t.D
	}
	if t.InputA != "" {
		// A pair that has no name of its own keeps one that Validate refuses.
		t.ComputeInput = t.InputA + " by " + t.InputB
		for _, both := range []number.Type{t.InputA, t.InputA + t.InputB, number.Type(strings.TrimSuffix(string(t.InputA), "_fnuz")) + t.InputB} {
			if a, b := both.Operands(); a == t.InputA && b == t.InputB {
				t.ComputeInput = both
			}
		}
	}
	return err
}

func (t *ProblemType) isPlainComplex() bool {
	return t.A == t.Compute && t.B == t.A && t.C == t.A && t.D == t.A && t.Activation == "None" &&
		t.UseBias|t.UseAlphaVector == 0 && t.UseScaleAB == "" && !t.UseScaleCD && !t.UseE && !t.AmaxD
}

// Validate refuses what the rest of the package could not launch.
func (s *Solution) Validate() error {
	t, m := &s.Type, &s.Mapping
	inputA, inputB := t.ComputeInput.Operands()
	for _, typ := range append([]number.Type{t.A, t.B, t.C, t.D, t.E, inputA, inputB, t.Compute, t.ActivationCompute}, t.BiasTypes...) {
		if typ.Format() == nil {
			return fmt.Errorf("unsupported data type %q", typ)
		}
	}
	switch {
	case min(m.MacroTile[0], m.MacroTile[1], m.DepthU, m.WorkGroup[0], m.WorkGroup[1], m.WorkGroup[2]) < 1:
		return errors.New("macroTile, depthU and workGroup must be positive")
	case m.GSU == -1 && m.CountersPerTile < 1:
		return errors.New("globalSplitU -1 needs a positive synchronizerSizePerWG, which the host divides by")
	case t.Compute.Parts() > 1 && s.release != nil && !s.release.hasComplex:
		return fmt.Errorf("unsupported data type %q", t.Compute)
	case t.Compute.Parts() > 1 && !t.isPlainComplex() || t.Compute.Parts() == 1 && t.A.Parts()*t.B.Parts()*t.C.Parts()*t.D.Parts() > 1:
		return errors.New("a complex GEMM must have one type throughout, and no epilogue")
	case t.Sparse != 0 || t.InitialStridesAB || t.InitialStridesCD:
		return errors.New("sparse tensors and initial strides are not supported")
	case t.SwizzleA && !t.TransA || t.SwizzleB && t.TransB:
		return errors.New("a swizzled tensor must have K as its contiguous index")
	case t.MXBlockA != 0 || t.MXBlockB != 0 || t.GateResidual:
		return errors.New("MX block scales and a gate residual are not supported")
	case m.StreamK > 3 || m.Strategy == "DataParallel" || m.OnlyWholeTiles != 0 || m.AdaptiveAccumulation != 0:
		return errors.New("work queues, persistent kernels without Stream-K and adaptive accumulation are not supported")
	case s.Support.Version > 2 || s.Custom.Name != "" && !s.Custom.Generated:
		return errors.New("argument version 3 and a customKernel's own list of arguments are not supported")
	case t.ActivationArgs < 0 || t.ActivationArgs > 2:
		return fmt.Errorf("activationArgLength is %d, not 0 to 2", t.ActivationArgs)
	}
	return nil
}
