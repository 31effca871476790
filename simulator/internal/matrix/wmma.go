package matrix

import (
	"fmt"
	"math"
	"regexp"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// A WMMA is one of RDNA's 16x16x16 matrix instructions, in a wave of 32.
//
// Lane l holds values of k for row l%16 of A and for column l%16 of B, and eight rows of column l%16 of
// C and D. Where the factors are repeated, each half of the wave has all of k, and the rows alternate between
// the halves. Elsewhere each has half of k, and eight rows on end.
type WMMA struct {
	// InputRegisters is the size of A and of B, and OutputRegisters of C and of D.
	InputRegisters, OutputRegisters int

	WMMAOptions
	repeats, integer bool
	unpackA, unpackB unpacker
	// widen and narrow are set where C and D have 16 bits.
	widen  func(uint32) float32
	narrow func(float32) uint32
}

// WMMAOptions are an instruction's modifiers.
type WMMAOptions struct {
	// Signed says whether the integers of A and of B have a sign, and Clamp saturates their sum.
	Signed [2]bool
	Clamp  bool
	// High puts C and D in the high halves of their registers, where they take one half of each.
	High bool
}

const wmmaSize, wmmaRows = 16, 8

var wmmaMnemonic = regexp.MustCompile(`^v_wmma_(f32|i32|f16|bf16)_16x16x16_(f16|bf16|iu8|fp8|bf8)(?:_(fp8|bf8))?$`)

// NewWMMA returns the operation of a mnemonic.
func NewWMMA(t *isa.Target, name string, options WMMAOptions) (*WMMA, error) {
	parts := wmmaMnemonic.FindStringSubmatch(name)
	if parts == nil || t.Lanes != 2*wmmaSize {
		return nil, fmt.Errorf("the simulator does not support %s in a wave of %d", name, t.Lanes)
	}
	op := &WMMA{WMMAOptions: options, repeats: t.RepeatsFactors, InputRegisters: 2, OutputRegisters: wmmaRows}
	switch input := parts[2]; input {
	case "f16":
		op.unpackA, op.unpackB, op.InputRegisters = unpackHalf, unpackHalf, 4
	case "bf16":
		op.unpackA, op.unpackB, op.InputRegisters = unpackBFloat, unpackBFloat, 4
	case "iu8":
		tables := map[bool]*[256]float32{false: &unsignedBytes, true: &signedBytes}
		op.unpackA, op.unpackB, op.integer = unpackBytes(tables[op.Signed[0]]), unpackBytes(tables[op.Signed[1]]), true
	default:
		op.unpackA = unpackFloat8(number.Float8Named(input, t.OCP))
		op.unpackB = unpackFloat8(number.Float8Named(parts[3], t.OCP))
	}
	switch parts[1] {
	case "f16":
		op.widen, op.narrow = number.FromHalf, number.ToHalf
	case "bf16":
		op.widen, op.narrow = number.FromBFloat, number.ToBFloat
	}
	if op.repeats {
		op.InputRegisters *= 2
	} else if op.narrow != nil {
		op.OutputRegisters /= 2
	}
	return op, nil
}

// Multiply sets d to a*b + c. Sums are rounded to float32 after each product, and to 16 bits only at the end.
func (op *WMMA) Multiply(d, a, b, c []Vector, s *Scratch) {
	op.unpackA(s.a[:], a)
	op.unpackB(s.b[:], b)
	switch sums := s.sums[:wmmaRows]; {
	case op.integer:
		clear(sums)
		op.accumulate(sums, s)
		op.addIntegers(d, sums, c)
	case op.narrow != nil:
		op.eachNarrow(func(row, lane, register, shift int) {
			sums[row][lane] = math.Float32bits(op.widen(c[register][lane] >> shift))
		})
		op.accumulate(sums, s)
		op.eachNarrow(func(row, lane, register, shift int) {
			d[register][lane] = d[register][lane]&^(0xffff<<shift) | op.narrow(math.Float32frombits(sums[row][lane]))<<shift
		})
	default:
		copy(d, c)
		op.accumulate(d, s)
	}
}

// addIntegers adds to c the sums of 16 products of bytes, which are exact in a float32.
func (op *WMMA) addIntegers(d, sums, c []Vector) {
	for r := range d {
		for lane := range 2 * wmmaSize {
			sum := int64(int32(c[r][lane])) + int64(math.Float32frombits(sums[r][lane]))
			if op.Clamp {
				sum = min(max(sum, math.MinInt32), math.MaxInt32)
			}
			sums[r][lane] = uint32(sum)
		}
	}
	copy(d, sums)
}

// eachNarrow says where each lane's rows of a 16-bit C or D lie.
func (op *WMMA) eachNarrow(visit func(row, lane, register, shift int)) {
	for row := range wmmaRows {
		register, shift := row/2, row%2*16
		if op.repeats {
			register, shift = row, 0
			if op.High {
				shift = 16
			}
		}
		for lane := range 2 * wmmaSize {
			visit(row, lane, register, shift)
		}
	}
}

// row returns which row of the matrix is the nth that one half of the wave holds.
func (op *WMMA) row(half, n int) int {
	if op.repeats {
		return 2*n + half
	}
	return wmmaRows*half + n
}

func (op *WMMA) accumulate(d []Vector, s *Scratch) {
	const stride = len(Vector{})
	for k := range wmmaSize {
		if a := s.a[k*stride:]; op.repeats {
			// The tiles want each half's rows side by side.
			for i, value := range [wmmaSize]float32(a) {
				a[i%2*wmmaRows+i/2] = value
			}
		} else if k >= wmmaSize/2 {
			// The second half of k is in the upper lanes.
			from := (k-wmmaSize/2)*stride + wmmaSize
			copy(a, s.a[from:][:wmmaSize])
			copy(s.b[k*stride:], s.b[from:][:wmmaSize])
		}
	}
	for half := range 2 {
		for r := 0; r < wmmaRows; r += 4 {
			addTile16((*[4]Vector)(d[r:]), half*wmmaSize, s.a[half*wmmaRows+r:], s.b[:], wmmaSize, stride)
		}
	}
}

// Dependents fills lanes, one mask for each output register, with the values that depend on the
// given lanes of A and of B.
func (op *WMMA) Dependents(lanes []uint64, ofA, ofB uint64) {
	const halfWave = 1<<wmmaSize - 1
	rows, columns := (ofA|ofA>>wmmaSize)&halfWave, (ofB|ofB>>wmmaSize)&halfWave
	clear(lanes)
	for n := range wmmaRows {
		for half := range 2 {
			lanes[n*len(lanes)/wmmaRows] |= (columns | -(rows >> op.row(half, n) & 1)) & halfWave << (half * wmmaSize)
		}
	}
}
