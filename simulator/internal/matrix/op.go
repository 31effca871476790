// Package matrix computes the MFMA and WMMA instructions.
//
// Lane l of an MFMA's A or B holds a few values of k for row or column l%size of block
// l/size%blocks. Unpacked value by value, the operand is therefore a K by size*blocks matrix.
// Its rows are not in the order of k, but A's and B's are in the same order.
package matrix

import (
	"fmt"
	"regexp"
	"strconv"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/number"
)

// A Vector is one register: a word for each lane.
type Vector = [64]uint32

// An Op is one matrix instruction with its modifiers.
type Op struct {
	// Passes is how long the instruction occupies its pipeline, which Traits names.
	Passes int
	Traits isa.Traits
	// InputRegisters is the size of A and of B, and OutputRegisters of C and of D.
	InputRegisters, OutputRegisters int

	size, k, blocks  int
	integer          bool
	unpackA, unpackB unpacker
	// Each 2^broadcastSize blocks share the A of their block broadcastID.
	broadcastSize, broadcastID int
	// lanePattern rearranges the lanes of B.
	lanePattern int
	tiles       []tile
}

var mnemonic = regexp.MustCompile(`^v_mfma_(?:f32|i32|f64)_(\d+)x\d+x(\d+)(?:_\d+b)?_?(f64|f32|xf32|f16|bf16|i8|fp8|bf8|f8f6f4)(?:_1k|_(fp8|bf8))?$`)

// New returns the operation of a mnemonic with the modifiers cbsz, abid and blgp. outputRegisters
// is the size of its destination, which gives the number of blocks.
func New(t *isa.Target, name string, outputRegisters, cbsz, abid, blgp int) (*Op, error) {
	parts := mnemonic.FindStringSubmatch(name)
	if parts == nil {
		return nil, fmt.Errorf("the simulator does not support %s", name)
	}
	op := &Op{OutputRegisters: outputRegisters, broadcastSize: cbsz, broadcastID: abid, lanePattern: blgp}
	op.size, _ = strconv.Atoi(parts[1])
	op.k, _ = strconv.Atoi(parts[2])
	op.blocks = outputRegisters * 64 / (op.size * op.size)
	input, inputBytes := parts[3], 1
	op.Traits = isa.XDL
	switch input {
	case "f64":
		op.Traits, inputBytes = isa.DGEMM, 8
		op.blocks /= 2
	case "f32":
		op.unpackA, inputBytes = unpackSingle, 4
		if t.CDNA >= 3 {
			op.Traits = 0
		}
	case "xf32":
		op.unpackA, inputBytes = unpackReduced, 4
	case "f16":
		op.unpackA, inputBytes = unpackHalf, 2
		if t.CDNA == 2 {
			op.unpackA = flushing(unpackHalf, 0x1p-14)
		}
	case "bf16":
		op.unpackA, inputBytes = unpackBFloat, 2
		if t.CDNA == 2 {
			op.unpackA = flushing(unpackBFloat, 0x1p-126)
		}
	case "i8":
		op.unpackA, op.integer = unpackBytes(&signedBytes), true
	case "f8f6f4":
		// Here the two fields choose the formats.
		if cbsz > 1 || blgp > 1 {
			return nil, fmt.Errorf("the simulator supports only the 8-bit formats of %s", name)
		}
		formats := [2]*number.Float8{number.FP8, number.BF8}
		op.unpackA, op.unpackB = unpackFloat8(formats[cbsz]), unpackFloat8(formats[blgp])
		op.broadcastSize, op.lanePattern = 0, 0
	default:
		op.unpackA = unpackFloat8(number.Float8Named(input, t.OCP))
		op.unpackB = unpackFloat8(number.Float8Named(parts[4], t.OCP))
	}
	if op.unpackB == nil {
		op.unpackB = op.unpackA
	}
	op.InputRegisters = op.size * op.blocks * op.k * inputBytes / 256
	op.Passes = op.passes(t, input)
	if group := 1 << op.broadcastSize; group > op.blocks || op.broadcastID >= group || input == "f64" && cbsz|blgp != 0 {
		return nil, fmt.Errorf("cbsz:%d abid:%d blgp:%d is not valid for %s", cbsz, abid, blgp, name)
	}
	if op.Traits != isa.DGEMM {
		op.cutTiles()
	}
	return op, nil
}

func (op *Op) passes(t *isa.Target, input string) int {
	switch {
	case input == "f64" && op.size == 4:
		return 4
	case input == "f64" && t.CDNA >= 4:
		return 16
	case t.CDNA >= 3 && op.blocks == 1 && op.Traits == isa.XDL && input != "f8f6f4":
		return op.size / 4
	}
	return op.size / 2
}

// origin returns where the value in a lane of an output element lies in the unpacked operands:
// its row in A and its column in B. An element is a register, or a pair for f64.
func (op *Op) origin(element, lane int) (row, column int) {
	span := op.size * op.blocks
	var block, i int
	switch {
	case op.Traits == isa.DGEMM:
		block, i = lane%span/op.size, element*(64/span)+lane/span
	case op.size == 4:
		block, i = lane/4, element
	default:
		// Four elements hold four rows, and each further group of lanes the next four.
		perBlock := op.size * op.size / 64
		block, element = element/perBlock, element%perBlock
		i = (element/4*(64/op.size)+lane/op.size)*4 + element%4
	}
	blockOfA := block>>op.broadcastSize<<op.broadcastSize + op.broadcastID
	return blockOfA*op.size + i, block*op.size + lane%op.size
}

// laneOfB returns the lane that supplies B's value for a lane.
func (op *Op) laneOfB(lane int) int {
	switch op.lanePattern {
	case 0:
		return lane
	case 1, 2:
		return lane%32 + 32*(op.lanePattern-1)
	case 3:
		return (lane + 16) % 64
	}
	return lane%16 + 16*(op.lanePattern-4)
}

// Dependents fills lanes, one mask for each output register, with the values that depend on the
// given lanes of A and of B.
func (op *Op) Dependents(lanes []uint64, ofA, ofB uint64) {
	span := op.size * op.blocks
	var rows, columns uint64
	for lane := range 64 {
		rows |= ofA >> lane & 1 << (lane % span)
		columns |= ofB >> op.laneOfB(lane) & 1 << (lane % span)
	}
	group := uint64(1)<<op.size - 1
	for r := range lanes {
		element := r
		if op.Traits == isa.DGEMM {
			element /= 2
		}
		lanes[r] = 0
		for lane := 0; lane < 64; lane += op.size {
			row, column := op.origin(element, lane)
			lanes[r] |= (columns>>column | -(rows >> row & 1)) & group << lane
		}
	}
}
