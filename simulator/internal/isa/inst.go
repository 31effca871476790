package isa

import "fmt"

// A Reg numbers every register in one space: scalar ones by their encoding, then v, then a.
type Reg uint16

// The special registers and the starts of the vector files.
const (
	FlatScratch Reg = 102
	VCC         Reg = 106
	TTMP0       Reg = 108
	M0          Reg = 124
	Null        Reg = 125
	Exec        Reg = 126
	SCC         Reg = 128
	V0          Reg = 256
	A0          Reg = 512
	Regs            = 768
)

// IsVector reports whether r has a value for each lane.
func (r Reg) IsVector() bool { return r >= V0 }

func (r Reg) String() string {
	switch {
	case r >= A0:
		return fmt.Sprintf("a%d", r-A0)
	case r >= V0:
		return fmt.Sprintf("v%d", r-V0)
	case r >= TTMP0 && r < M0:
		return fmt.Sprintf("ttmp%d", r-TTMP0)
	}
	for name, span := range namedRegisters {
		if span == One(r) {
			return name
		}
	}
	return fmt.Sprintf("s%d", uint16(r))
}

// A Span is consecutive registers. The zero value is none.
type Span struct {
	First Reg
	Count uint16
	// Skips is the halves of a single register that a 16-bit operand leaves out.
	Skips Halves
}

// Halves is a set of the 16-bit halves of a register.
type Halves uint8

// The halves, and the set of both.
const (
	LowHalf Halves = 1 << iota
	HighHalf
	BothHalves = LowHalf | HighHalf
)

// IsHigh reports whether s is only the high half of its register.
func (s Span) IsHigh() bool { return s.Skips == LowHalf }

// One is the span of r alone.
func One(r Reg) Span { return Span{First: r, Count: 1} }

// End is the register after the last.
func (s Span) End() Reg { return s.First + Reg(s.Count) }

// Overlaps reports whether s and t share any bits.
func (s Span) Overlaps(t Span) bool {
	return max(s.First, t.First) < min(s.End(), t.End()) && s.Skips|t.Skips != BothHalves
}

// A Unit is the part of the processor that runs an instruction.
type Unit uint8

// The units. Control covers branches, waits and no-ops, and MFMA covers WMMA too.
const (
	Control Unit = iota
	SALU
	SMEM
	VALU
	MFMA
	LDS
	VMEM
)

// Traits are the properties of an instruction that hardware rules single out.
type Traits uint32

const (
	// Transcendental runs in the slower side unit.
	Transcendental Traits = 1 << iota
	// Dot is a dot product.
	Dot
	// DPP takes its first source from another lane.
	DPP
	// ReadsLane copies one lane to a scalar register.
	ReadsLane
	// WritesLane sets one lane, whatever EXEC holds.
	WritesLane
	// SwapsLanes is a v_permlane.
	SwapsLanes
	// ShiftsResult places its result in part of the register.
	ShiftsResult
	// Compares yields only a truth value, from all the bits of its sources.
	Compares
	// ComparesToExec is a v_cmpx.
	ComparesToExec
	// DivFMAS reads VCC early.
	DivFMAS
	// DoubleFMA shares hardware with the f64 matrix instructions.
	DoubleFMA
	// ReadsM0Early reads M0 before a scalar write has reached it.
	ReadsM0Early
	// GetsMode and SetsMode are s_getreg and s_setreg.
	GetsMode
	SetsMode
	// SetsDenormals is s_denorm_mode.
	SetsDenormals
	// Waits is s_waitcnt in any of its forms.
	Waits
	// FloatAtomic is an atomic that works on floats.
	FloatAtomic
	// ScalarOffset is a buffer instruction whose scalar offset is a register.
	ScalarOffset
	// WidensFloat8Plainly converts one 8-bit float in the 32-bit encoding.
	WidensFloat8Plainly
	// Loads and Stores touch memory. An atomic does both.
	Loads
	Stores
	// Branches may continue Branch bytes from the next instruction.
	Branches
	// XDL and DGEMM say which pipeline a matrix instruction takes. With neither it is SGEMM.
	XDL
	DGEMM
	// Barrier waits for the workgroup's other waves.
	Barrier
	// Buffer addresses memory through a descriptor.
	Buffer
	// WideMultiplyAdd is v_mad_u64_u32 or v_mad_i64_i32.
	WideMultiplyAdd
	// Releases gives the wave's vector registers back before it ends.
	Releases
	// HasLiteral has a constant in a word of its own.
	HasLiteral
)

// Results are kinds of arithmetic result that may still be on their way to a register.
type Results uint8

// The results that s_wait_alu counts as va_vdst, va_sdst, va_vcc and sa_sdst.
const (
	VectorResults Results = 1 << iota
	VectorUnitScalars
	VectorUnitVCC
	ScalarUnitResults
)

// An Inst is what the checks need to know of a decoded instruction.
type Inst struct {
	Text string
	// Name is the mnemonic without its encoding suffix.
	Name string
	// Reads and Writes leave out EXEC as the mask of a vector instruction. A register that is
	// only partly written is in both.
	Reads, Writes []Span
	// Factors and Accumulator are the sources of a matrix or dot instruction. A 64-bit multiply-add has only an Accumulator.
	Factors     [2]Span
	Accumulator Span
	// LateData is store data that the hardware reads after the instruction has issued.
	LateData Span
	// ShiftAmount is the register by which a 64-bit vector shift shifts.
	ShiftAmount Span
	// LaneSelect is the register that names the lane of v_readlane or v_writelane.
	LaneSelect Span
	// LaneMask is a carry-in or the condition of v_cndmask, if no other operand is the same register.
	LaneMask Span
	Branch   int32
	Traits   Traits
	Unit     Unit
	// Size is in bytes.
	Size uint8
	// WaitStates is how many the instruction supplies: 1, or more for s_nop.
	WaitStates uint8
	// Passes is the length of a matrix instruction.
	Passes uint8
	// Drains is what the instruction waits for until none is left.
	Drains Results
}

// Is reports whether the instruction has any of the traits.
func (in *Inst) Is(t Traits) bool { return in.Traits&t != 0 }
