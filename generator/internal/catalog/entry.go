// Package catalog writes and checks the msgpack files through which hipBLASLt 7.1.1 finds kernels.
package catalog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/hostabi"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
)

// Entry is a solution as the host must launch it.
type Entry struct {
	kernel.Launch
	Problem      *logic.ProblemType
	Solution     *logic.Solution
	KernelName   string
	Architecture string
	CUCount      int
}

func (e *Entry) isHandWritten() bool { return e.Solution.CustomKernelName != "" }

// Name is the kernel's name and the settings that are passed at launch.
func (e *Entry) Name() string {
	s := e.Solution
	settings := fmt.Sprintf("_GSU%d_SU%d_SUM%d_SUS%d_WGM%d_WGMXCC%d_WGMXCCG%d", s.GlobalSplitU, s.StaggerU, s.StaggerUMapping,
		s.StaggerStrideShift(e.Problem), s.WorkGroupMapping, s.WorkGroupMappingXCC, s.WorkGroupMappingXCCGroup)
	if s.GlobalSplitUCoalesced {
		settings += "_GSUC1"
	}
	if s.GlobalSplitUWorkGroupMappingRoundRobin {
		settings += "_GSUWGMRR1"
	}
	return e.KernelName + strings.ReplaceAll(settings, "-", "n")
}

// solution is a catalog's record of an Entry, without its index.
type solution struct {
	Name                string              `msgpack:"name"`
	KernelName          string              `msgpack:"kernelName"`
	LibraryLogicIndex   int                 `msgpack:"libraryLogicIndex"`
	DebugKernel         bool                `msgpack:"debugKernel"`
	HardwarePredicate   predicate           `msgpack:"hardwarePredicate"`
	ProblemPredicate    predicate           `msgpack:"problemPredicate"`
	TaskPredicate       bare                `msgpack:"taskPredicate"`
	ProblemType         problemType         `msgpack:"problemType"`
	SizeMapping         sizeMapping         `msgpack:"sizeMapping"`
	InternalArgsSupport internalArgsSupport `msgpack:"internalArgsSupport"`
}

// A field tagged host:"optional" may be absent from a catalog; the host crashes without any other.
type problemType struct {
	OperationIdentifier        string   `msgpack:"operationIdentifier"`
	TransA                     bool     `msgpack:"transA"`
	TransB                     bool     `msgpack:"transB"`
	AType                      typeName `msgpack:"aType"`
	BType                      typeName `msgpack:"bType"`
	CType                      typeName `msgpack:"cType"`
	DType                      typeName `msgpack:"dType"`
	EType                      typeName `msgpack:"eType" host:"optional"`
	ComputeInputType           typeName `msgpack:"computeInputType"`
	ComputeType                typeName `msgpack:"computeType"`
	UseBeta                    bool     `msgpack:"useBeta"`
	HighPrecisionAccumulate    bool     `msgpack:"highPrecisionAccumulate"`
	UseBias                    int      `msgpack:"useBias" host:"optional"`
	BiasDataTypeWhiteList      []string `msgpack:"biasDataTypeWhiteList" host:"optional"`
	BiasSrcWhiteList           []int    `msgpack:"biasSrcWhiteList" host:"optional"`
	UseScaleAlphaVec           int      `msgpack:"useScaleAlphaVec" host:"optional"`
	UseScaleAB                 string   `msgpack:"useScaleAB" host:"optional"`
	UseScaleCD                 bool     `msgpack:"useScaleCD" host:"optional"`
	UseE                       bool     `msgpack:"useE" host:"optional"`
	UseGradient                bool     `msgpack:"useGradient" host:"optional"`
	StridedBatched             bool     `msgpack:"stridedBatched" host:"optional"`
	GroupedGemm                bool     `msgpack:"groupedGemm" host:"optional"`
	OutputAmaxD                bool     `msgpack:"outputAmaxD" host:"optional"`
	SupportDeviceUserArguments bool     `msgpack:"supportDeviceUserArguments" host:"optional"`
	ActivationType             string   `msgpack:"activationType" host:"optional"`
	ActivationArgLength        int      `msgpack:"activationArgLength" host:"optional"`
	ActivationComputeDataType  typeName `msgpack:"activationComputeDataType" host:"optional"`
	ActivationNoGuard          bool     `msgpack:"activationNoGuard" host:"optional"`
	F32XdlMathOp               typeName `msgpack:"f32XdlMathOp" host:"optional"`
}

type typeName string

type sizeMapping struct {
	WorkGroup                              [3]int `msgpack:"workGroup"`
	MacroTile                              [3]int `msgpack:"macroTile"`
	DepthU                                 int    `msgpack:"depthU"`
	WaveNum                                int    `msgpack:"waveNum"`
	ThreadTile                             [2]int `msgpack:"threadTile"`
	MatrixInstruction                      [4]int `msgpack:"matrixInstruction"`
	GrvwA                                  int    `msgpack:"grvwA"`
	GrvwB                                  int    `msgpack:"grvwB"`
	GwvwC                                  int    `msgpack:"gwvwC"`
	GwvwD                                  int    `msgpack:"gwvwD"`
	GlobalSplitU                           int    `msgpack:"globalSplitU"`
	GlobalSplitUPGR                        int    `msgpack:"globalSplitUPGR"`
	GlobalSplitUCoalesced                  bool   `msgpack:"globalSplitUCoalesced"`
	GlobalSplitUWorkGroupMappingRoundRobin bool   `msgpack:"globalSplitUWorkGroupMappingRoundRobin"`
	GlobalAccumulation                     int    `msgpack:"globalAccumulation"`
	WorkspaceSizePerElemC                  int    `msgpack:"workspaceSizePerElemC"`
	WorkspaceSizePerElemBias               int    `msgpack:"workspaceSizePerElemBias"`
	SynchronizerSizePerWG                  int    `msgpack:"synchronizerSizePerWG"`
	StaggerU                               int    `msgpack:"staggerU"`
	StaggerUMapping                        int    `msgpack:"staggerUMapping"`
	StaggerStrideShift                     int    `msgpack:"staggerStrideShift"`
	WorkGroupMapping                       int    `msgpack:"workGroupMapping"`
	WorkGroupMappingXCC                    int    `msgpack:"workGroupMappingXCC"`
	WorkGroupMappingXCCGroup               int    `msgpack:"workGroupMappingXCCGroup"`
	CUOccupancy                            int    `msgpack:"CUOccupancy"`
	PrefetchGlobalRead                     int    `msgpack:"PrefetchGlobalRead"`
	MathClocksUnrolledLoop                 int    `msgpack:"MathClocksUnrolledLoop"`
	NonTemporalA                           int    `msgpack:"nonTemporalA"`
	NonTemporalB                           int    `msgpack:"nonTemporalB"`
	SourceKernel                           bool   `msgpack:"sourceKernel"`
	StreamK                                int    `msgpack:"streamK" host:"optional"`
	StreamKAtomic                          int    `msgpack:"streamKAtomic" host:"optional"`
	MagicDivAlg                            int    `msgpack:"magicDivAlg" host:"optional"`
	ActivationFused                        bool   `msgpack:"activationFused" host:"optional"`
	CustomKernelName                       string `msgpack:"CustomKernelName" host:"optional"`
	PackBatchDims                          int    `msgpack:"packBatchDims" host:"optional"`
}

type internalArgsSupport struct {
	Version          int  `msgpack:"version"`
	GSU              bool `msgpack:"gsu"`
	WGM              bool `msgpack:"wgm"`
	StaggerU         bool `msgpack:"staggerU"`
	UseUniversalArgs bool `msgpack:"useUniversalArgs"`
}

// Encode gives the entry's record without its index, which only the whole library settles.
func (e *Entry) Encode() ([]byte, error) {
	return marshal(&solution{
		Name:                e.Name(),
		KernelName:          e.KernelName,
		LibraryLogicIndex:   e.Solution.Position,
		HardwarePredicate:   hardwarePredicate(e.Architecture, e.CUCount),
		ProblemPredicate:    and(slices.Concat(problemPredicates(e.Problem), e.sizePredicates(), e.launchPredicates())...),
		TaskPredicate:       bare{Type: "WorkspaceCheck"},
		ProblemType:         describeProblem(e.Problem),
		SizeMapping:         e.sizeMapping(),
		InternalArgsSupport: e.argumentSupport(),
	})
}

// indexed is an encoded entry and its index.
type indexed struct {
	entry []byte
	index int
}

// EncodeMsgpack adds the index to the entry's map, which is small enough for a one-byte header.
func (i indexed) EncodeMsgpack(encoder *msgpack.Encoder) error {
	if err := encoder.EncodeMapLen(int(i.entry[0]&0x0f) + 1); err != nil {
		return err
	}
	return encoder.EncodeMulti("index", i.index, msgpack.RawMessage(i.entry[1:]))
}

func marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := msgpack.NewEncoder(&encoded)
	encoder.SetSortMapKeys(true)
	err := encoder.Encode(value)
	return encoded.Bytes(), err
}

func describeProblem(p *logic.ProblemType) problemType {
	name := func(t logic.DataType) typeName { return typeName(t.String()) }
	described := problemType{
		OperationIdentifier: p.OperationIdentifier(), TransA: p.TransposeA, TransB: p.TransposeB,
		AType: name(p.DataTypeA), BType: name(p.DataTypeB), CType: name(p.DestDataType), DType: name(p.DestDataType), EType: name(p.DataTypeE),
		ComputeInputType: name(p.DataType), ComputeType: name(p.ComputeDataType), F32XdlMathOp: name(p.F32XdlMathOp),
		UseBeta: p.UseBeta, HighPrecisionAccumulate: p.HighPrecisionAccumulate,
		UseBias: p.UseBias, BiasDataTypeWhiteList: names(p.BiasDataTypeList), BiasSrcWhiteList: biasSources(p),
		UseScaleAlphaVec: p.UseScaleAlphaVec, UseScaleAB: p.UseScaleAB, UseScaleCD: p.UseScaleCD,
		UseE: p.UseE, UseGradient: p.Gradient, OutputAmaxD: p.OutputAmaxD,
		StridedBatched: p.StridedBatched, GroupedGemm: p.GroupedGemm, SupportDeviceUserArguments: p.SupportUserArgs,
		ActivationType: activationTypeNames[p.ActivationType], ActivationComputeDataType: name(p.ActivationComputeDataType), ActivationNoGuard: p.ActivationNoGuard,
	}
	if p.HasActivation() {
		described.ActivationArgLength = hostabi.ActivationArguments
	}
	return described
}

func (e *Entry) sizeMapping() sizeMapping {
	p, s := e.Problem, e.Solution
	m := sizeMapping{
		WorkGroup: s.WorkGroup, MacroTile: [3]int{s.MacroTile0, s.MacroTile1, 1}, DepthU: s.DepthU,
		WaveNum: s.NumThreads / s.WavefrontSize, ThreadTile: s.ThreadTile, MatrixInstruction: s.MatrixInstruction,
		GrvwA: s.GlobalReadVectorWidthA, GrvwB: s.GlobalReadVectorWidthB, GwvwC: s.StoreVectorWidth, GwvwD: s.StoreVectorWidth,
		GlobalSplitU: s.GlobalSplitU, GlobalSplitUPGR: hostabi.ConversionSliceCap, GlobalAccumulation: e.Accumulation,
		GlobalSplitUCoalesced: s.GlobalSplitUCoalesced, GlobalSplitUWorkGroupMappingRoundRobin: s.GlobalSplitUWorkGroupMappingRoundRobin,
		WorkspaceSizePerElemC: max(p.ComputeDataType.Bytes(), 4), SynchronizerSizePerWG: max(e.CountersPerTile, 1),
		StaggerU: s.StaggerU, StaggerUMapping: s.StaggerUMapping, StaggerStrideShift: s.StaggerStrideShift(p),
		WorkGroupMapping: s.WorkGroupMapping, WorkGroupMappingXCC: s.WorkGroupMappingXCC, WorkGroupMappingXCCGroup: s.WorkGroupMappingXCCGroup,
		// The host sizes Stream-K grids by this. Workgroups wait on each other, so it must never be too high.
		CUOccupancy:        1,
		PrefetchGlobalRead: s.PrefetchGlobalRead, NonTemporalA: s.NonTemporalA, NonTemporalB: s.NonTemporalB,
		StreamK: s.StreamK, MagicDivAlg: 2, ActivationFused: true, CustomKernelName: s.CustomKernelName,
	}
	if p.Gradient && p.UseBias != 0 {
		m.WorkspaceSizePerElemBias = m.WorkspaceSizePerElemC
	}
	if s.StreamKAtomic {
		m.StreamKAtomic = 1
	}
	return m
}

func (e *Entry) argumentSupport() internalArgsSupport {
	if declared := e.Solution.InternalSupportParams; e.isHandWritten() {
		return internalArgsSupport{declared.KernArgsVersion, declared.SupportUserGSU, declared.SupportCustomWGM, declared.SupportCustomStaggerU, declared.UseUniversalArgs}
	}
	return internalArgsSupport{hostabi.KernArgsVersion, e.Solution.StreamK == 0 && !e.SingleSlice, true, true, true}
}
