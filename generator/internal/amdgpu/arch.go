package amdgpu

import (
	"rules_rocm/generator/internal/element"
	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/target"
)

// Arch is one row of the table of targets: the facts about an architecture that shape its code.
type Arch struct {
	target.Processor
	LDSBanks     int
	PreloadWords int // argument words that can arrive in registers
	Features     Feature
	// DirectLoadBytes lists the widths, per lane, of the loads that can write LDS.
	DirectLoadBytes []int
	Latency         Latency

	hazards
	maskWords       int // registers in a lane mask
	specialNames    map[int32]string
	scalarRegisters int
	userScalars     int                                // the least number of registers that must come before the workgroup's ID
	workgroupID     func(b *Builder, axis int) Operand // where it is when a kernel starts
	counters        []counter                          // an access that none counts is never waited for
	matrices        []*Matrix
	cachePolicy     func(*Op, Cache) string
	noScalarOffset  Operand          // what a buffer access has in that place if it needs none
	longestWords    int              // of one instruction
	respelt         map[*Op]spelling // what differs from gfx9 with 64 lanes
	opcodes         map[*Op]uint32   // of the instructions that we encode ourselves
	cacheBitPlaces  []int            // in an encoded buffer access
	bufferFormat    int              // last word of a descriptor for untyped, range-checked accesses
	padding         string           // what follows the last kernel, because instruction fetch reads ahead
}

// Latency holds working figures, in cycles, for scheduling.
type Latency struct {
	LDS          int // how far ahead of its use an LDS access should issue
	BetweenReads int // the time between a wave's LDS reads that leaves room for the other waves'
	Pass         int // of a vector instruction, or one pass of a matrix instruction
}

// Feature is a set of abilities.
type Feature uint32

// What an architecture may be able to do.
const (
	// SharedMemoryModel marks the architectures on which Coherent accesses, Drain
	// and atomics are enough to pass data between workgroups.
	SharedMemoryModel Feature = 1 << iota
	Dot4                      // v_dot4_i32_i8
	Dot4InPlace               // v_dot4c_i32_i8
	BF16Conversion
	AtomicF64 // buffer_atomic_add_f64
	// HalfAccess marks the architectures on which an LDS read can fill the upper half of a register, and keep the lower.
	HalfAccess
	// FavoursOccupancy marks those on which a kernel takes a second barrier, rather than lose a workgroup to its own padding.
	FavoursOccupancy
	TransposingRead // ds_read_b64_tr_b16
	// GridOfAnyShape marks those on which a host may launch a header's workgroups on three axes, and not on one.
	GridOfAnyShape

	accumulatorFile
	scalarOffsetChecked // the range check of a buffer access counts its scalar offset
	replaysLoads
	misreadsLastShiftAmount
	missesTranscendentalResults // a vector instruction may read such a result before it is there
	missesScalarResults         // so may any instruction a scalar register that a vector instruction has ever read
)

// Has reports whether the architecture has all of the features.
func (a *Arch) Has(f Feature) bool { return a.Features&f == f }

// Converts reports whether the architecture can convert to and from a format.
// Each has the conversions for just those 8-bit floats that it multiplies.
func (a *Arch) Converts(f element.Format) bool { return !f.IsFloat8() || a.Multiplies(f) }

// RegistersPerFile is how many vector or accumulator registers an instruction can name.
const RegistersPerFile = 256

// LookupArch returns the table for an architecture such as gfx942.
func LookupArch(name string) (*Arch, error) {
	if a, ok := archs[name]; ok {
		return a, nil
	}
	return nil, refusal.Unsupported("there is no assembly back end for %s", name)
}

// accumulatorOffset is where the accumulators start in the register file that they share with the vectors.
func (r Registers) accumulatorOffset() int { return RoundUp(max(r.Vector, 1), 4) }

// PerLane is the size of a wave's share of the register file.
func (r Registers) PerLane() int {
	if r.Accumulator == 0 {
		return r.Vector
	}
	return r.accumulatorOffset() + r.Accumulator
}

// LaneShortage is the refusal of a kernel that needs too many vector or accumulator registers.
type LaneShortage struct{ error }

func (e LaneShortage) Unwrap() error { return e.error }

// CheckFit fails if a workgroup of some threads cannot have the registers.
func (a *Arch) CheckFit(r Registers, threads int) error {
	sharing := RoundUp(threads/a.WavefrontSize, target.SIMDsPerUnit) / target.SIMDsPerUnit
	budget := a.VGPRs / sharing / a.VGPRGranule * a.VGPRGranule
	for _, file := range []struct {
		name       string
		used, have int
	}{
		{"scalar", r.Scalar, a.scalarRegisters},
		{"vector", r.Vector, RegistersPerFile},
		{"accumulator", r.Accumulator, RegistersPerFile},
		{"vector and accumulator", r.PerLane(), budget},
	} {
		if file.used <= file.have {
			continue
		}
		err := refusal.DoesNotFit("the kernel needs %d %s registers, and %s has %d for a workgroup of %d threads", file.used, file.name, a.Arch, file.have, threads)
		if file.name != "scalar" {
			return LaneShortage{err}
		}
		return err
	}
	return nil
}
