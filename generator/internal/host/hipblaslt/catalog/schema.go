// Package catalog is hipBLASLt's file format: the msgpack files through which it finds kernels.
// It reads and checks them, ours and AMD's alike.
package catalog

import "github.com/vmihailenco/msgpack/v5"

// Document is a master catalog or a part's. The host ignores helperSymbols, which is for Verify.
type Document struct {
	Solutions     []Indexed `msgpack:"solutions"`
	Library       any       `msgpack:"library"`
	HelperSymbols []string  `msgpack:"helperSymbols,omitempty"`
	// OverlayCatalogs, which the host ignores too, tells checkers an overlay's own catalogs from its base's.
	OverlayCatalogs []string `msgpack:"overlayCatalogs,omitempty"`
}

// Solution is a catalog's record of a solution, without its index. It has the keys of every format, and the tags
// from and before say which formats have one. docs/hosts.md lists the required keys, and where the host reads them.
type Solution struct {
	Name                string              `msgpack:"name"`
	KernelName          string              `msgpack:"kernelName"`
	LibraryLogicIndex   int                 `msgpack:"libraryLogicIndex"`
	DebugKernel         bool                `msgpack:"debugKernel"`
	HardwarePredicate   any                 `msgpack:"hardwarePredicate"`
	ProblemPredicate    any                 `msgpack:"problemPredicate"`
	TaskPredicate       any                 `msgpack:"taskPredicate"`
	ProblemType         ProblemType         `msgpack:"problemType"`
	SizeMapping         SizeMapping         `msgpack:"sizeMapping"`
	InternalArgsSupport InternalArgsSupport `msgpack:"internalArgsSupport"`
}

// ProblemType is what a solution computes. A field tagged host:"optional" may be absent from a catalog; the host crashes without any other.
type ProblemType struct {
	OperationIdentifier        string   `msgpack:"operationIdentifier"`
	TransA                     bool     `msgpack:"transA"`
	TransB                     bool     `msgpack:"transB"`
	AType                      TypeName `msgpack:"aType"`
	BType                      TypeName `msgpack:"bType"`
	CType                      TypeName `msgpack:"cType"`
	DType                      TypeName `msgpack:"dType"`
	EType                      TypeName `msgpack:"eType" host:"optional"`
	ComputeInputType           TypeName `msgpack:"computeInputType" before:"10.1"`
	ComputeInputTypeA          TypeName `msgpack:"computeInputTypeA" from:"10.1"`
	ComputeInputTypeB          TypeName `msgpack:"computeInputTypeB" from:"10.1"`
	ComputeType                TypeName `msgpack:"computeType"`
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
	ActivationComputeDataType  TypeName `msgpack:"activationComputeDataType" host:"optional"`
	ActivationNoGuard          bool     `msgpack:"activationNoGuard" host:"optional"`
	F32XdlMathOp               TypeName `msgpack:"f32XdlMathOp" host:"optional"`
	SwizzleTensorA             bool     `msgpack:"swizzleTensorA,omitempty" host:"optional"`
	SwizzleTensorB             bool     `msgpack:"swizzleTensorB,omitempty" host:"optional"`
}

// TypeName is the name of a data type.
type TypeName string

// SizeMapping is how a solution is launched.
type SizeMapping struct {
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
	CustomKernelName                       string `msgpack:"CustomKernelName" host:"optional" before:"10.1"`
	PackBatchDims                          int    `msgpack:"packBatchDims" host:"optional"`

	// These reach only the host's models of speed.
	CustomMainLoopScheduling      int    `msgpack:"customMainLoopScheduling" from:"10.1"`
	NonTemporalD                  int    `msgpack:"NonTemporalD" from:"10.1"`
	WaveSeparateGlobalReadA       int    `msgpack:"WaveSeparateGlobalReadA" from:"10.1"`
	WaveSeparateGlobalReadB       int    `msgpack:"WaveSeparateGlobalReadB" from:"10.1"`
	UnrollLoopSwapGlobalReadOrder int    `msgpack:"UnrollLoopSwapGlobalReadOrder" from:"10.1"`
	DirectToVgprA                 bool   `msgpack:"DirectToVgprA" from:"10.1"`
	DirectToVgprB                 bool   `msgpack:"DirectToVgprB" from:"10.1"`
	DirectToLdsA                  bool   `msgpack:"DirectToLdsA" from:"10.1"`
	DirectToLdsB                  bool   `msgpack:"DirectToLdsB" from:"10.1"`
	NumLoadsCoalescedA            int    `msgpack:"NumLoadsCoalescedA" from:"10.1"`
	NumLoadsCoalescedB            int    `msgpack:"NumLoadsCoalescedB" from:"10.1"`
	VectorWidthA                  int    `msgpack:"VectorWidthA" from:"10.1"`
	VectorWidthB                  int    `msgpack:"VectorWidthB" from:"10.1"`
	WaveGroup                     [2]int `msgpack:"WaveGroup" from:"10.1"`
	LocalSplitU                   int    `msgpack:"LocalSplitU" from:"10.1"`
}

// InternalArgsSupport describes the header of a kernel's arguments.
type InternalArgsSupport struct {
	Version          int  `msgpack:"version"`
	GSU              bool `msgpack:"gsu"`
	WGM              bool `msgpack:"wgm"`
	StaggerU         bool `msgpack:"staggerU"`
	UseUniversalArgs bool `msgpack:"useUniversalArgs"`
	UseSFC           bool `msgpack:"useSFC" from:"7.2"`
}

// Indexed is an encoded entry and its index.
type Indexed struct {
	Entry []byte
	Index int
}

// EncodeMsgpack adds the index to the entry's map, which is small enough for a one-byte header.
func (i Indexed) EncodeMsgpack(encoder *msgpack.Encoder) error {
	if err := encoder.EncodeMapLen(int(i.Entry[0]&0x0f) + 1); err != nil {
		return err
	}
	return encoder.EncodeMulti("index", i.Index, msgpack.RawMessage(i.Entry[1:]))
}
