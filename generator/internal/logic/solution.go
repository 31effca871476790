// Package logic reads Tensile's solution files into typed problem types, solutions and size tables.
package logic

import "rules_rocm/generator/internal/yamldoc"

// Pos is a place in a file.
type Pos = yamldoc.Pos

// Auto is the value of a parameter that is left to the kernel family.
const Auto = -1

// Values of Solution.GlobalSplitUAlgorithm.
const (
	SingleBuffer               = "SingleBuffer"
	MultipleBuffer             = "MultipleBuffer"
	MultipleBufferSingleKernel = "MultipleBufferSingleKernel"
)

// Solution is the recipe for one kernel and its launch. Fields are named as the YAML keys.
// Defaults are filled in, and a field is Auto only where its comment says so.
type Solution struct {
	Places
	Position    int    // place in the file's list, from 0; size tables refer to it
	Unsupported string // why it cannot be built; only with Options.SkipUnsupported, and the other fields are then unsound

	MatrixInstruction [4]int // M, N, K, blocks; all 0 without matrix instructions
	MatrixInstBM      int    // how a multi-block instruction's blocks lie along M and N
	MatrixInstBN      int
	MIWaveGroup       [2]int // waves along M and N
	MIWaveTile        [2]int // instructions per wave along M and N
	WorkGroup         [3]int // the product is NumThreads; the last is LocalSplitU
	ThreadTile        [2]int // shapes the tile only without matrix instructions
	DepthU            int
	WavefrontSize     int

	// Derived from the fields above; values stored in the file are not used.
	MacroTile0  int
	MacroTile1  int
	NumThreads  int
	LocalSplitU int

	// Widths count elements and are at least 1.
	GlobalReadVectorWidthA int
	GlobalReadVectorWidthB int
	LocalReadVectorWidth   int
	VectorWidthA           int
	VectorWidthB           int
	StoreVectorWidth       int

	AssertFree0ElementMultiple     int
	AssertFree1ElementMultiple     int
	AssertSummationElementMultiple int
	AssertAIGreaterThanEqual       float64 // bounds on arithmetic intensity; Auto for none
	AssertAILessThanEqual          float64

	GlobalSplitU                           int // Auto: the host chooses; 0 only with StreamK
	GlobalSplitUAlgorithm                  string
	GlobalSplitUCoalesced                  bool
	GlobalSplitUWorkGroupMappingRoundRobin bool
	AdaptiveGemmGSUA                       bool
	StreamK                                int
	StreamKAtomic                          bool
	StreamKXCCMapping                      int

	WorkGroupMapping         int
	WorkGroupMappingXCC      int
	WorkGroupMappingXCCGroup int // Auto: the device's CU count
	StaggerU                 int
	StaggerUMapping          int
	StaggerUStride           int // bytes

	PrefetchGlobalRead int
	PrefetchLocalRead  int
	ClusterLocalRead   bool
	DirectToLdsA       bool
	DirectToLdsB       bool
	DirectToVgprA      bool
	DirectToVgprB      bool
	ConvertAfterDS     bool
	LocalDotLayout     int
	AggressivePerfMode int

	WaveSeparateGlobalReadA       int
	WaveSeparateGlobalReadB       int
	NumLoadsCoalescedA            int // 1 for the fewest, or Auto for the most
	NumLoadsCoalescedB            int
	UnrollLoopSwapGlobalReadOrder bool
	LDSTrInst                     bool
	StorePriorityOpt              bool
	StoreRemapVectorWidth         int

	OneLDSBuffer        int // the key 1LDSBuffer: 0, 1 or Auto
	TransposeLDS        int // 0, 1 or 2
	UnrollMajorLDSA     bool
	UnrollMajorLDSB     bool // both derived: K is the contiguous index in LDS
	LdsPadA             int  // elements, or Auto
	LdsPadB             int
	LdsBlockSizePerPadA int // bytes, 0 for a pad after each row, or Auto
	LdsBlockSizePerPadB int

	SourceSwap               bool
	MIArchVgpr               bool
	NumElementsPerBatchStore int
	NonTemporalA             int // cache bits: 1 sc0 (glc), 2 sc1 (slc), 4 nt
	NonTemporalB             int
	NonTemporalC             int
	NonTemporalD             int
	NonTemporalE             int
	PreloadKernArgs          bool

	ActivationFused       bool
	KernelLanguage        string
	CustomKernelName      string
	InternalSupportParams InternalSupportParams
	Promises              []Promise // of a hand-written kernel

	NotFollowed []string // the keys of speed-only settings that no kernel follows
}

// InternalSupportParams describes the leading kernel arguments. Only custom kernels are held to it.
type InternalSupportParams struct {
	KernArgsVersion       int
	SupportUserGSU        bool
	SupportCustomWGM      bool
	SupportCustomStaggerU bool
	UseUniversalArgs      bool
}

// UsesMatrixInstruction reports whether the solution multiplies on the matrix cores.
func (s *Solution) UsesMatrixInstruction() bool { return s.MatrixInstruction[0] != 0 }
