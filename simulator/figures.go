package simulator

import (
	"slices"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/machine"
)

// An Instruction is one line of a kernel's disassembly.
type Instruction struct {
	// Offset is its distance from the kernel's entry point. It and Size are in bytes.
	Offset, Size int
	Text         string
}

// Instructions returns the kernel's disassembly.
func (k *Kernel) Instructions() ([]Instruction, error) {
	var all []Instruction
	err := k.module.program.Listing(k.object, func(offset int, in *isa.Inst) {
		all = append(all, Instruction{offset, int(in.Size), in.Text})
	})
	return all, err
}

// Figures are what can be counted in a linked kernel without running it.
type Figures struct {
	// VGPRs, AGPRs and SGPRs are what the descriptor allocates, in the hardware's granules.
	VGPRs, AGPRs, SGPRs    int
	LDSBytes, ScratchBytes int
	CodeBytes              int
	Instructions           int
	// WavesPerSIMD is the occupancy that registers and LDS allow at the largest workgroup size.
	WavesPerSIMD float64
	// Loop is the main loop: of the loops that hold no other loop with MFMAs, the one with the most.
	// In a kernel without MFMAs it is the longest innermost loop.
	Loop Loop
}

// A Loop counts the instructions from a backward branch's target to the branch.
type Loop struct {
	// Offset is the first one's distance from the kernel's entry point.
	Offset int
	// MFMAOp is the mnemonic of the matrix instructions. WMMAs count as MFMAs, and a split barrier counts once.
	MFMAOp                                 string
	MFMA, GlobalLoads, LDSReads, LDSWrites int
	Waits, Barriers, Nops, Total           int
}

// Figures counts from the kernel's descriptor and disassembly.
func (k *Kernel) Figures() (Figures, error) {
	file, o := k.module.program.File, k.object
	metadata, err := file.Metadata(o.Name)
	if err != nil {
		return Figures{}, err
	}
	var offsets []int
	var code []*isa.Inst
	if err := k.module.program.Listing(o, func(offset int, in *isa.Inst) {
		offsets, code = append(offsets, offset), append(code, in)
	}); err != nil {
		return Figures{}, err
	}
	t, groupSize := k.module.program.TargetOf(o), max(metadata.MaxGroupSize, 1)
	waves := machine.ResidentGroups(t, o, o.LDSBytes, groupSize) * ((groupSize + t.Lanes - 1) / t.Lanes)
	return Figures{
		VGPRs: min(o.AccumOffset, o.VGPRs), AGPRs: max(o.VGPRs-o.AccumOffset, 0), SGPRs: o.SGPRs,
		LDSBytes: o.LDSBytes, ScratchBytes: o.ScratchBytes,
		CodeBytes: int(o.Code.End - o.Code.Start), Instructions: len(code),
		WavesPerSIMD: float64(waves) / float64(t.SIMDs),
		Loop:         mainLoop(offsets, code),
	}, nil
}

func mainLoop(offsets []int, code []*isa.Inst) (best Loop) {
	// innerStart and innerMatrixStart are the latest starts of the loops closed so far.
	innerStart, innerMatrixStart := -1, -1
	for last, in := range code {
		if !in.Is(isa.Branches) || in.Branch >= 0 {
			continue
		}
		first, found := slices.BinarySearch(offsets, offsets[last]+int(in.Size)+int(in.Branch))
		if !found {
			continue
		}
		loop := countLoop(code[first : last+1])
		loop.Offset = offsets[first]
		if loop.MFMA > best.MFMA && innerMatrixStart < first || best.MFMA == 0 && innerStart < first && loop.Total > best.Total {
			best = loop
		}
		innerStart = max(innerStart, first)
		if loop.MFMA > 0 {
			innerMatrixStart = max(innerMatrixStart, first)
		}
	}
	return best
}

func countLoop(code []*isa.Inst) Loop {
	loop := Loop{Total: len(code)}
	for _, in := range code {
		switch {
		case in.Unit == isa.MFMA:
			loop.MFMA++
			loop.MFMAOp = in.Name
		case in.Unit == isa.VMEM && in.Is(isa.Loads):
			loop.GlobalLoads++
		case in.Unit == isa.LDS && in.Is(isa.Stores):
			loop.LDSWrites++
		case in.Unit == isa.LDS && in.Is(isa.Loads):
			loop.LDSReads++
		case in.Is(isa.Waits):
			loop.Waits++
		case in.Is(isa.Barrier):
			loop.Barriers++
		case in.Name == "s_nop":
			loop.Nops++
		}
	}
	return loop
}
