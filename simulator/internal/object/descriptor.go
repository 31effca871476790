package object

import (
	"encoding/binary"

	"rules_rocm/simulator/internal/isa"
)

const descriptorSize = 64

// A Descriptor is what the hardware reads to start a kernel, as LLVM's AMDGPU usage guide lays it out.
type Descriptor struct {
	LDSBytes, ScratchBytes, KernargBytes int
	// VGPRs is the size of the vector register allocation, accumulation registers included.
	VGPRs int
	// AccumOffset is where the accumulation registers start in that allocation.
	AccumOffset int
	// SGPRs is the size of the scalar allocation, with the registers that the hardware reserves.
	SGPRs     int
	UserSGPRs int
	Wave32    bool

	// What the hardware puts in scalar registers, in this order.
	ScratchBuffer, DispatchPtr, QueuePtr, KernargPtr, DispatchID, FlatScratch, ScratchSize bool
	PreloadDwords, PreloadOffset                                                           int
	GroupID                                                                                [3]bool
	GroupInfo, ScratchEnabled                                                              bool

	// ItemIDs is how many dimensions of the work-item id are passed.
	ItemIDs int
	// Mode is the initial value of the MODE register: rounding, denormals, DX10 clamp, IEEE and FP16_OVFL.
	Mode uint32
	// ThreadGroupSplit lets a workgroup's waves run on different compute units.
	ThreadGroupSplit bool
	// OneUnit keeps them on one compute unit where the target pools two. It is the opposite of WGP mode.
	OneUnit bool

	entryOffset uint64
}

func parseDescriptor(b []byte, target *isa.Target) Descriptor {
	le := binary.LittleEndian
	rsrc3, rsrc1, rsrc2 := le.Uint32(b[44:]), le.Uint32(b[48:]), le.Uint32(b[52:])
	properties, preload := uint32(le.Uint16(b[56:])), uint32(le.Uint16(b[58:]))
	field := func(word uint32, low, width int) int { return int(word >> low & (1<<width - 1)) }
	bit := func(word uint32, n int) bool { return word>>n&1 != 0 }
	d := Descriptor{
		LDSBytes:         int(le.Uint32(b)),
		ScratchBytes:     int(le.Uint32(b[4:])),
		KernargBytes:     int(le.Uint32(b[8:])),
		entryOffset:      le.Uint64(b[16:]),
		VGPRs:            (field(rsrc1, 0, 6) + 1) * 8,
		AccumOffset:      (field(rsrc3, 0, 6) + 1) * 4,
		SGPRs:            (field(rsrc1, 6, 4) + 1) * 8,
		UserSGPRs:        field(rsrc2, 1, 5),
		Wave32:           bit(properties, 10),
		ScratchBuffer:    bit(properties, 0),
		DispatchPtr:      bit(properties, 1),
		QueuePtr:         bit(properties, 2),
		KernargPtr:       bit(properties, 3),
		DispatchID:       bit(properties, 4),
		FlatScratch:      bit(properties, 5),
		ScratchSize:      bit(properties, 6),
		PreloadDwords:    field(preload, 0, 7),
		PreloadOffset:    field(preload, 7, 9),
		GroupID:          [3]bool{bit(rsrc2, 7), bit(rsrc2, 8), bit(rsrc2, 9)},
		GroupInfo:        bit(rsrc2, 10),
		ScratchEnabled:   bit(rsrc2, 0),
		ItemIDs:          field(rsrc2, 11, 2) + 1,
		Mode:             uint32(field(rsrc1, 12, 8) | field(rsrc1, 21, 1)<<8 | field(rsrc1, 23, 1)<<9 | field(rsrc1, 26, 1)<<23),
		ThreadGroupSplit: bit(rsrc3, 16),
	}
	if target.CDNA == 0 {
		// There are no accumulation registers, and every wave gets all the scalar ones.
		if !d.Wave32 {
			d.VGPRs /= 2
		}
		d.AccumOffset, d.SGPRs, d.ThreadGroupSplit = d.VGPRs, 128, false
		d.OneUnit = !bit(rsrc1, 29)
	}
	if target.Generation >= 12 {
		d.Mode &^= 3 << 8 // There is no DX10 clamp or IEEE mode, and their bits mean other things.
	}
	return d
}

// InitialScalars is how many scalar registers the hardware sets: the user's, then those about the workgroup.
func (d *Descriptor) InitialScalars() int {
	n := d.UserSGPRs
	for _, enabled := range append(d.GroupID[:], d.GroupInfo) {
		if enabled {
			n++
		}
	}
	return n
}
