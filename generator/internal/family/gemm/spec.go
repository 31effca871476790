// Package gemm writes GEMM kernels in AMDGPU assembly, following a solution's recipe.
package gemm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// Spec holds all that shapes a kernel's code, and nothing else.
type Spec struct {
	Arch    string
	ABI     *abi.Layout `json:"-"` // whoever stores a Spec keeps its ID
	Problem logic.ProblemType

	Multiplier  string
	MatrixSize  int // rows and columns of one block of the matrix instruction
	MatrixDepth int
	Sides       [2]Side // A along M, B along N
	DepthU      int
	LocalSplitU int
	KMultiple   int // the catalog lets through only multiples of it

	Prefetch         int // steps by which loads run ahead: 0, 1 or 2
	RaisePriority    bool
	ReadWidth        int // consecutive values of K that a lane takes from LDS together
	ReadAhead        int // how many such reads may be held in registers
	SingleBuffer     bool
	ConvertAfterRead bool // LDS holds the type in memory, not the multiplier's
	SourceSwap       bool // lanes run along M in the results
	VectorSums       bool `json:",omitzero"` // no sum is in an accumulator
	StoreWidth       int
	RemapWidth       int `json:",omitzero"` // if not 0, the sums take the relay even without LocalSplitU, in runs this wide
	Preload          bool
	SwapsLoads       bool `json:",omitzero"` // every other step loads B before A
	LoopPriority     bool `json:",omitzero"` // the loop goes ahead of other waves' epilogues

	CacheC, CacheD, CacheE amdgpu.Cache

	Accumulation abi.Accumulation
	StreamK      int
	StreamXCC    int
	BuiltIn      abi.Settings `json:",omitzero"`
}

// Side is the part of a Spec that concerns one input and its dimension of the result.
type Side struct {
	Blocks     int // of a multi-block instruction
	Waves      int // or threads, without the matrix core
	Tiles      int // instructions a wave
	Interleave int // adjacent rows that belong to one lane
	LoadWidth  int // elements a lane loads from memory at once
	Multiple   int // the catalog lets through only sizes that are multiples of it
	PadLines   int // LDS has a gap of PadBytes after this many lines
	PadBytes   int
	Direct     bool // loads write LDS
	Streamed   bool `json:",omitzero"` // loads fill the fragments' registers, though the operand is not swizzled
	Transposed bool `json:",omitzero"` // K is contiguous in LDS, though it is not in memory
	Cache      amdgpu.Cache

	TransposingReads bool      `json:",omitzero"` // K is not contiguous in LDS, and each read makes it so
	LoadsPerLine     int       `json:",omitzero"` // if more than the fewest
	WaveLines        WaveLines `json:",omitzero"`
}

func (s *Spec) blocks() int { return s.Sides[0].Blocks * s.Sides[1].Blocks }

func (s *Spec) extent(side int) int {
	return s.MatrixSize * s.Sides[side].Blocks * s.Sides[side].Waves * s.Sides[side].Tiles
}

// Name starts as AMD's names do, so that profiles read the same, and ends in a digest of the whole Spec.
func (s Spec) Name() string {
	// Marshalling cannot fail: a Spec holds only numbers, strings and lists of them.
	text, _ := json.Marshal(s)
	digest := sha256.Sum256(append(text, s.ABI.ID...))
	instruction := fmt.Sprintf("MI%dx%dx%d", s.MatrixSize, s.MatrixSize, s.blocks())
	if s.Multiplier != matrixCore {
		instruction = fmt.Sprintf("TT%d_%d", s.Sides[0].Tiles, s.Sides[1].Tiles)
	}
	return fmt.Sprintf("%s_MT%dx%dx%d_%s_%x", s.Problem.Name(), s.extent(0), s.extent(1), s.DepthU, instruction, digest[:6])
}
