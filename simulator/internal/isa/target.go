// Package isa describes the processors and turns machine code into parsed text.
package isa

import (
	"fmt"
	"strings"
)

// A Target is what the simulator knows of one processor.
type Target struct {
	Name string
	// Machine is the processor's number in an ELF header.
	Machine uint32
	// Generation is 9 for the CDNA processors, and 10 to 12 for RDNA 2 to 4.
	Generation int
	// Generic names the generic target whose code the processor also runs, if any.
	Generic string
	// CDNA is the CDNA version, or 0.
	CDNA  int
	Lanes int
	// PermuteLanes is how many of them ds_bpermute reaches across.
	PermuteLanes int
	// Wave64 is how an RDNA processor runs the kernels that ask for 64 lanes.
	Wave64 *Target

	// ComputeUnits, L2Bytes, Dies and the PCI ChipID are those of the processor's usual product.
	ComputeUnits, L2Bytes, Dies, ChipID int
	// PooledUnits is how many compute units share their SIMDs and LDS among workgroups. Such a pool has SIMDs in all.
	PooledUnits, SIMDs int
	// MaxWaves and VGPRs are what one SIMD holds. A wave gets a multiple of VGPRGranule.
	MaxWaves, VGPRs, VGPRGranule int
	// LDSBytes is the most that a workgroup may have, and LDSPool what the SIMDs share.
	LDSBytes, LDSPool, LDSGranule, LDSBanks int

	// MaxVM and MaxLGKM are the largest values of the wait counters.
	MaxVM, MaxLGKM int
	Counters       Counters
	// UnorderedLoadWrites means that vector loads, though counted in order, may reach their registers in any.
	UnorderedLoadWrites bool
	// PackedItemIDs means that v0 holds all three work-item ids.
	PackedItemIDs bool
	// ArchitectedGroupIDs means that the workgroup's id comes in ttmp9 and ttmp7, not after the user's registers.
	ArchitectedGroupIDs bool
	// ArchitectedScratch means that a wave gets no offset into scratch memory, since the hardware adds it.
	ArchitectedScratch bool
	// True16 means that an operand can name either half of a vector register.
	True16 bool
	// RepeatsFactors means that each half of a wave holds the whole of a WMMA's A and B.
	RepeatsFactors bool
	// KeepsHalves means that 16-bit loads and arithmetic leave the register's other half alone.
	KeepsHalves bool
	Caches      Caches
	// SplitL0 means that in WGP mode the waves of one workgroup may sit behind different first-level caches.
	SplitL0 bool
	// OCP means that the 8-bit floats are the Open Compute ones, not the fnuz ones.
	OCP bool
	// FormatBits are the bits of a buffer descriptor's last word that may not all be zero.
	FormatBits uint32
	// SwizzleBits are those of its second word that turn swizzling on.
	SwizzleBits uint32
	// RangeModes means that its OOB_SELECT field, and not its stride, chooses the range check.
	RangeModes bool

	// Hazards are the rules that its kernels must keep. A target without any cannot run, since it would pass everything.
	Hazards []Hazard
	Bugs    Bugs
}

// Counters names the wait counters that cover each kind of memory operation. Kinds may share one.
type Counters struct{ Loads, Stores, LDS, Scalar string }

var (
	twoCounters = Counters{"vmcnt", "vmcnt", "lgkmcnt", "lgkmcnt"}
	storesApart = Counters{"vmcnt", "vscnt", "lgkmcnt", "lgkmcnt"}
	allApart    = Counters{"loadcnt", "storecnt", "dscnt", "kmcnt"}
)

// Caches says how an access gets past the caches that workgroups do not share.
type Caches uint8

const (
	// WriteThroughCaches pass every store on, and a load with glc.
	WriteThroughCaches Caches = iota
	// ShaderArrayCaches are the same, except that a load needs dlc too.
	ShaderArrayCaches
	// SplitL2 means that workgroups may sit behind different write-back L2 caches, which sc1 passes.
	SplitL2
	// ScopedCaches pass every store on, and each access names who must agree on it.
	ScopedCaches
)

// IsGeneric reports whether t stands for a set of processors.
func (t *Target) IsGeneric() bool { return t.Name == t.Generic }

// ForWaves returns the form of t that runs a kernel, given the wave size in its descriptor.
func (t *Target) ForWaves(wave32 bool) *Target {
	if wave32 || t.Wave64 == nil {
		return t
	}
	return t.Wave64
}

// Runs reports whether t takes a code object that was built for the named processor.
func (t *Target) Runs(name string) bool { return name == t.Name || name == t.Generic && name != "" }

// Lookup returns the processor of a target ID such as gfx942:xnack-.
func Lookup(id string) (*Target, error) {
	name, _, _ := strings.Cut(id, ":")
	for _, t := range Targets {
		if t.Name == name {
			return t.runnable()
		}
	}
	return nil, unsupported(fmt.Sprintf("%q", id))
}

// LookupMachine returns the processor with an ELF machine number.
func LookupMachine(machine uint32) (*Target, error) {
	for _, t := range Targets {
		if t.Machine == machine {
			return t.runnable()
		}
	}
	return nil, unsupported(fmt.Sprintf("processor number %#x", machine))
}

func (t *Target) runnable() (*Target, error) {
	if len(t.Hazards) == 0 {
		return nil, fmt.Errorf("the simulator has no hazard rules for %s, and so cannot judge its kernels", t.Name)
	}
	return t, nil
}

func unsupported(what string) error {
	var names []string
	for _, t := range Targets {
		names = append(names, t.Name)
	}
	return fmt.Errorf("the simulator does not know %s: it supports %s", what, strings.Join(names, ", "))
}
