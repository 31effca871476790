// Package host models the host side of hipBLASLt 7.1.1: it reads catalogs, evaluates a solution's
// predicates, and turns a call into kernel launches with packed arguments.
package host

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/number"
)

// A Solution is a catalog's record of one kernel with its launch settings.
type Solution struct {
	Index             int         `msgpack:"index"`
	KernelName        string      `msgpack:"kernelName"`
	HardwarePredicate Predicate   `msgpack:"hardwarePredicate"`
	ProblemPredicate  Predicate   `msgpack:"problemPredicate"`
	Type              ProblemType `msgpack:"problemType"`
	Mapping           SizeMapping `msgpack:"sizeMapping"`
	Support           ArgsSupport `msgpack:"internalArgsSupport"`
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

	A            number.Type `msgpack:"aType"`
	B            number.Type `msgpack:"bType"`
	C            number.Type `msgpack:"cType"`
	D            number.Type `msgpack:"dType"`
	E            number.Type `msgpack:"eType"`
	ComputeInput number.Type `msgpack:"computeInputType"`
	Compute      number.Type `msgpack:"computeType"`
	F32MathOp    number.Type `msgpack:"f32XdlMathOp"`

	UseBeta                 bool `msgpack:"useBeta"`
	HighPrecisionAccumulate bool `msgpack:"highPrecisionAccumulate"`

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
}

// DecodeMsgpack gives the optional keys the values that the host assumes.
func (t *ProblemType) DecodeMsgpack(dec *msgpack.Decoder) error {
	type plain ProblemType
	*t = ProblemType{StridedBatched: true, Activation: "None", ActivationCompute: number.Float, F32MathOp: number.Float}
	err := dec.Decode((*plain)(t))
	if t.E == "" {
		t.E = t.D
	}
	return err
}

// A Master is what a master catalog says of the other files.
type Master struct {
	// Placeholders are the file name prefixes that it names, sorted.
	Placeholders []string
	// Overlay lists those that an overlay put before its base library's. The host ignores that key.
	Overlay []string
}

// ReadPlaceholders returns the Placeholders of a master catalog.
func ReadPlaceholders(path string) ([]string, error) {
	master, err := ReadMaster(path)
	return master.Placeholders, err
}

// ReadMaster reads a master catalog.
func ReadMaster(path string) (Master, error) {
	var catalog struct {
		Library any      `msgpack:"library"`
		Overlay []string `msgpack:"overlayCatalogs"`
	}
	if err := readCatalog(path, &catalog); err != nil {
		return Master{}, err
	}
	found := map[string]bool{}
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				walk(child)
			}
		case map[string]any:
			if prefix, ok := node["value"].(string); ok && node["type"] == "Placeholder" {
				found[prefix] = true
			}
			for _, child := range node {
				walk(child)
			}
		}
	}
	walk(catalog.Library)
	return Master{slices.Sorted(maps.Keys(found)), catalog.Overlay}, nil
}

// ReadSolutions returns the solutions of a placeholder's catalog.
func ReadSolutions(path string) ([]*Solution, error) {
	var catalog struct {
		Solutions []*Solution `msgpack:"solutions"`
	}
	if err := readCatalog(path, &catalog); err != nil {
		return nil, err
	}
	for i, s := range catalog.Solutions {
		if err := s.Validate(); err != nil {
			return nil, fmt.Errorf("%s: solution at position %d: %w", path, i, err)
		}
	}
	return catalog.Solutions, nil
}

func readCatalog(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := msgpack.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: not a hipBLASLt catalog: %w", path, err)
	}
	return nil
}

// Validate refuses what the rest of the package could not launch.
func (s *Solution) Validate() error {
	if s == nil {
		return errors.New("the record is empty")
	}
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
	case t.Sparse != 0 || t.InitialStridesAB || t.InitialStridesCD:
		return errors.New("sparse tensors and initial strides are not supported")
	case t.SwizzleA && !t.TransA || t.SwizzleB && t.TransB:
		return errors.New("a swizzled tensor must have K as its contiguous index")
	case t.Grouped && !s.Support.Universal:
		return errors.New("grouped GEMM without useUniversalArgs is not supported")
	case t.ActivationArgs < 0 || t.ActivationArgs > 2:
		return fmt.Errorf("activationArgLength is %d, not 0 to 2", t.ActivationArgs)
	}
	return nil
}
