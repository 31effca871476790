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
	// Generation is 9 for the CDNA processors and 10 for RDNA 2.
	Generation int
	// CDNA is the CDNA version, or 0.
	CDNA  int
	Lanes int

	// ComputeUnits, L2Bytes, Dies and the PCI ChipID are those of the processor's usual product.
	ComputeUnits, L2Bytes, Dies, ChipID int
	// PooledUnits is how many compute units share their SIMDs and LDS among workgroups, and SIMDs how many they have together.
	PooledUnits, SIMDs int
	// MaxWaves and VGPRs are what one SIMD holds.
	MaxWaves, VGPRs int
	// LDSBytes is the most that a workgroup may have, and LDSPool what the SIMDs share.
	LDSBytes, LDSPool, LDSGranule, LDSBanks int

	// MaxVM and MaxLGKM are the largest values of the wait counters.
	MaxVM, MaxLGKM int
	// StoreCounter means that stores count in vscnt, not vmcnt.
	StoreCounter bool
	// PackedItemIDs means that v0 holds all three work-item ids.
	PackedItemIDs bool
	// KeepsHalves means that 16-bit loads and arithmetic leave the register's other half alone.
	KeepsHalves bool
	// SplitL2 means that workgroups may sit behind different write-back L2 caches.
	SplitL2 bool
	// OCP means that the 8-bit floats are the Open Compute ones, not the fnuz ones.
	OCP bool
	// FormatBits are the bits of a buffer descriptor's last word that may not all be zero.
	FormatBits uint32

	// Hazards are the rules that its kernels must keep. A target without any cannot run, since it would pass everything.
	Hazards []Hazard
	Bugs    Bugs
	// Interlocked means that the hardware waits by itself for all that s_waitcnt_depctr counts.
	Interlocked bool
}

// Targets are the supported processors.
var Targets = []*Target{
	{
		Name: "gfx90a", Machine: 0x3f, Generation: 9, CDNA: 2, Lanes: 64,
		ComputeUnits: 110, Dies: 1, ChipID: 0x740c, L2Bytes: 8 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512,
		LDSBytes: 64 << 10, LDSPool: 64 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 15, PackedItemIDs: true, FormatBits: 0xf << 15,
		Hazards: cdna2Hazards, Bugs: Shift64ByLastRegister,
	},
	{
		Name: "gfx942", Machine: 0x4c, Generation: 9, CDNA: 3, Lanes: 64,
		ComputeUnits: 304, Dies: 8, ChipID: 0x74a1, L2Bytes: 4 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512,
		LDSBytes: 64 << 10, LDSPool: 64 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 15, PackedItemIDs: true, SplitL2: true, FormatBits: 0xf << 15,
		Hazards: cdna3Hazards, Bugs: PlainFloat8Widening,
	},
	{
		Name: "gfx950", Machine: 0x4f, Generation: 9, CDNA: 4, Lanes: 64,
		ComputeUnits: 256, Dies: 8, ChipID: 0x75a3, L2Bytes: 4 << 20, PooledUnits: 1, SIMDs: 4, MaxWaves: 8, VGPRs: 512,
		LDSBytes: 160 << 10, LDSPool: 160 << 10, LDSGranule: 1280, LDSBanks: 64,
		MaxVM: 63, MaxLGKM: 15, PackedItemIDs: true, SplitL2: true, OCP: true, FormatBits: 0xf << 15,
		Hazards: cdna4Hazards,
	},
	{
		Name: "gfx1030", Machine: 0x36, Generation: 10, Lanes: 32,
		ComputeUnits: 80, Dies: 1, ChipID: 0x73bf, L2Bytes: 4 << 20, PooledUnits: 2, SIMDs: 4, MaxWaves: 16, VGPRs: 1024,
		LDSBytes: 64 << 10, LDSPool: 128 << 10, LDSGranule: 512, LDSBanks: 32,
		MaxVM: 63, MaxLGKM: 63, StoreCounter: true, KeepsHalves: true, FormatBits: 0x7f << 12,
		Hazards: rdna2Hazards, Interlocked: true,
	},
}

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
