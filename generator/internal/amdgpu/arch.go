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
	workgroupID     func(*Builder) Operand // where it is when a kernel starts
	counters        []counter              // an access that none counts is never waited for
	matrices        []*Matrix
	cacheBits       [3]string        // spelling of each bit of a Cache
	respelt         map[*Op]spelling // what differs from gfx9 with 64 lanes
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
type Feature uint16

// What an architecture may be able to do.
const (
	// SharedMemoryModel marks the architectures on which Coherent accesses, Drain
	// and atomics are enough to pass data between workgroups.
	SharedMemoryModel Feature = 1 << iota
	Dot4                      // v_dot4_i32_i8
	Dot4InPlace               // v_dot4c_i32_i8
	BF16Conversion

	accumulatorFile
	scalarOffsetChecked // the range check of a buffer access counts its scalar offset
	replaysLoads
	misreadsLastShiftAmount
)

// Has reports whether the architecture has all of the features.
func (a *Arch) Has(f Feature) bool { return a.Features&f == f }

// Converts reports whether the architecture can convert to and from a format.
// Each has the conversions for just those 8-bit floats that it multiplies.
func (a *Arch) Converts(f element.Format) bool { return !f.IsFloat8() || a.Multiplies(f) }

// RegistersPerFile is how many vector or accumulator registers an instruction can name.
const RegistersPerFile = 256

// twoCounters has one counter for some buffer accesses, and one that LDS and scalar loads share.
func twoCounters(buffer accessKind) []counter {
	return []counter{{buffer, 62, "s_waitcnt", " vmcnt(%d)"}, {ldsAccess | scalarLoading, 14, "s_waitcnt", " lgkmcnt(%d)"}}
}

func cdna(name string, differ func(a *Arch)) *Arch {
	a := &Arch{
		Processor: target.ID{Arch: name}.Processor(), LDSBanks: 32, PreloadWords: 14, DirectLoadBytes: []int{4},
		Features:  SharedMemoryModel | Dot4 | Dot4InPlace | accumulatorFile | scalarOffsetChecked | replaysLoads,
		Latency:   Latency{LDS: 128, BetweenReads: 32, Pass: 4},
		maskWords: 2, specialNames: map[int32]string{vccIndex: "vcc", execIndex: "exec", m0Index: "m0"},
		scalarRegisters: 102, workgroupID: afterPreloaded, counters: twoCounters(bufferLoading | bufferStoring),
		cacheBits: [3]string{" sc0", " sc1", " nt"}, bufferFormat: 0x20000, padding: ".fill 256, 4, 0xbf800000",
		hazards: hazards{
			scalarResultToBuffer: 5, vectorResultToMatrix: 2, dotResultToOther: 3, m0ToDirectLoad: 1,
			scalarResultToVector: 2, lateResultToVector: 1, wideStoreToOverwrite: 2, offsetStoreToOverwrite: 1, matrixF64ToFmaF64: 2,
		},
	}
	differ(a)
	return a
}

var archs = map[string]*Arch{
	"gfx90a": cdna("gfx90a", func(a *Arch) {
		a.matrices, a.cacheBits = gfx90aMatrices(), [3]string{" glc", " slc", ""}
		a.scalarResultToVector, a.lateResultToVector, a.wideStoreToOverwrite = 0, 0, 1
		a.offsetStoreToOverwrite, a.resultAcrossMatrixF64 = 0, 2
		a.Features |= misreadsLastShiftAmount
	}),
	"gfx942": cdna("gfx942", func(a *Arch) { a.matrices = gfx942Matrices() }),
	"gfx950": cdna("gfx950", func(a *Arch) {
		a.matrices, a.LDSBanks, a.DirectLoadBytes = gfx950Matrices(), 64, []int{4, 16}
		a.Features |= BF16Conversion
	}),
	"gfx1030": {
		Processor: target.ID{Arch: "gfx1030"}.Processor(), LDSBanks: 32,
		Features:  Dot4 | Dot4InPlace,
		Latency:   Latency{LDS: 128, BetweenReads: 32, Pass: 4},
		maskWords: 1, specialNames: map[int32]string{vccIndex: "vcc_lo", execIndex: "exec_lo", m0Index: "m0"},
		scalarRegisters: 102, workgroupID: afterPreloaded, counters: twoCounters(bufferLoading),
		cacheBits: [3]string{" glc", " slc", ""}, bufferFormat: 0x31016000, padding: ".fill 48, 4, 0xbf9f0000",
		respelt: map[*Op]spelling{
			VAdd: {name: "v_add_nc_u32"}, VSub: {name: "v_sub_nc_u32"},
			maskMove: {name: "s_mov_b32"}, MaskAnd: {name: "s_and_b32"}, MaskOr: {name: "s_or_b32"}, MaskNot: {name: "s_not_b32"},
		},
	},
}

// LookupArch returns the table for an architecture such as gfx942.
func LookupArch(name string) (*Arch, error) {
	if a, ok := archs[name]; ok {
		return a, nil
	}
	return nil, refusal.Unsupported("there is no assembly back end for %s", name)
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// accumulatorOffset is where the accumulators start in the register file that they share with the vectors.
func (r Registers) accumulatorOffset() int { return roundUp(max(r.Vector, 1), 4) }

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
	sharing := roundUp(threads/a.WavefrontSize, target.SIMDsPerUnit) / target.SIMDsPerUnit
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
