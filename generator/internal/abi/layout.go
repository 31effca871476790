// Package abi is the vocabulary in which a host tells a kernel family how it launches kernels.
// It holds no host's numbers: each host fills in a Layout.
package abi

import "rules_rocm/generator/internal/logic"

// Layout is all that a kernel's code must agree on with whoever launches it.
type Layout struct {
	// ID goes into the digest in kernel names, so that code for two layouts never shares a name.
	// That of the first released layout is empty.
	ID     string
	Header Header
	// Record lays out what follows the header, or each GEMM of a group.
	Record func(p *logic.ProblemType, a Accumulation, streamK int) Record
	Group  Group
	// Activations lists the functions that a launch of a problem type may choose.
	Activations func(p *logic.ProblemType) []Activation
	// ActivationNumbers and TypeNumber give the words by which a launch names a function, and a bias's type.
	ActivationNumbers map[Activation]int
	TypeNumber        func(logic.DataType) int
	// ArraysKind is the ArgumentKind with which a strided kernel's A, B, C and D are arrays of pointers, one for each
	// matrix of the batch. It is 0 if there is none.
	ArraysKind int
	// OffsetsInElements is set if the offsets that go with arrays of pointers count elements, and not bytes.
	OffsetsInElements bool
}

// Bits is a field within a word.
type Bits struct{ First, Width int }

// Pack puts a value in the field. A negative one is cut to its width.
func (b Bits) Pack(value int) int { return value & (1<<b.Width - 1) << b.First }

// Unpack takes the field from a word.
func (b Bits) Unpack(word int) int { return word >> b.First & (1<<b.Width - 1) }

// Header is the four words that start every launch: the count word, the tuning word, the order word and
// the number of workgroups.
type Header struct {
	// Bytes is 0 if a launch has no header. The tuning and order words are then built into the kernel, whose grid
	// is tiles along M, tiles along N times slices, and matrices; only Stream-K's stays flat.
	Bytes int

	GemmCount, ArgumentKind Bits // in the count word

	Slices, Stagger, StaggerShift, StaggerMapping Bits // in the tuning word
	Coalesced, RoundRobin                         Bits // also in the tuning word: how slices share the steps, and how the grid orders them

	Band, Dies, DieGroup Bits // in the order word; Band is signed
}

// TuningWord holds a solution's own settings, with K in the given number of slices.
func (h Header) TuningWord(p *logic.ProblemType, s *logic.Solution, slices int) int {
	word := h.Slices.Pack(slices) | h.Stagger.Pack(s.StaggerU) | h.StaggerShift.Pack(s.StaggerStrideShift(p)) | h.StaggerMapping.Pack(s.StaggerUMapping)
	if slices > 1 && s.GlobalSplitUCoalesced {
		word |= h.Coalesced.Pack(1)
	}
	if slices > 1 && s.GlobalSplitUWorkGroupMappingRoundRobin {
		word |= h.RoundRobin.Pack(1)
	}
	return word
}

// OrderWord holds the solution's order of tiles.
func (h Header) OrderWord(s *logic.Solution) int {
	return h.Band.Pack(s.WorkGroupMapping) | h.Dies.Pack(s.WorkGroupMappingXCC) | h.DieGroup.Pack(max(s.WorkGroupMappingXCCGroup, 0))
}

// Settings are the words of the header that a kernel must hold itself if its launch has none.
type Settings struct{ Tuning, Order int }

// BuiltIn gives those of a solution. It is zero if the launch has a header.
func (h Header) BuiltIn(p *logic.ProblemType, s *logic.Solution, slices int) Settings {
	if h.Bytes > 0 {
		return Settings{}
	}
	return Settings{h.TuningWord(p, s, slices), h.OrderWord(s)}
}

// Group is how a grouped launch differs: its header is followed by three pointers.
type Group struct {
	Records, Synchronizer, Workspace int // byte offsets of the pointers
	Bytes                            int // of the whole launch

	UserKind           int    // the ArgumentKind of records that the caller filled on the device
	User               Record // their layout
	SynchronizerStride int    // bytes between the counters of two GEMMs
}

// Accumulation is how the slices of a split K are summed. Kernel specs store these numbers.
type Accumulation int

// The ways to accumulate.
const (
	AccumulateInD            Accumulation = iota // a beta-only kernel, then atomic additions to D
	AccumulateSingleBuffer                       // a beta-only kernel, atomic additions to the workspace, a conversion kernel
	AccumulateMultipleBuffer                     // one workspace slice each, then a conversion kernel
	AccumulateSingleKernel                       // one workspace slice each, summed by the last workgroup to finish
	AccumulateStreamK                            // partial tiles in the workspace
)

// DeclaredAccumulation is the way that a solution's own keys ask for.
func DeclaredAccumulation(s *logic.Solution) Accumulation {
	switch {
	case s.StreamKAtomic:
		return AccumulateInD
	case s.StreamK != 0:
		return AccumulateStreamK
	case s.GlobalSplitUAlgorithm == logic.SingleBuffer:
		return AccumulateSingleBuffer
	case s.GlobalSplitUAlgorithm == logic.MultipleBufferSingleKernel:
		return AccumulateSingleKernel
	}
	return AccumulateMultipleBuffer
}
