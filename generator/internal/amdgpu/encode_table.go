package amdgpu

// Vector opcodes are numbered as in the long encoding, where each sort of instruction has a range. Comparisons come first.
const (
	firstBinary   = 0x100
	firstUnary    = 0x140
	firstLongOnly = 0x1c0
	firstPacked   = 0x380
)

// cdnaOpcodes numbers the instructions that kernels have many of. An op needs no number here to be used.
func cdnaOpcodes(matrices []*Matrix) map[*Op]uint32 {
	opcodes := map[*Op]uint32{
		opNop: 0, opBarrier: 10, opWait: 12,

		SMov: 0, SMov64: 1, maskMove: 1,
		SAdd: 0, SSub: 1, SAddCarry: 4, SSubCarry: 5, SMin: 7, SMax: 9, SSelect: 10, SSelect64: 11, SAnd: 12, MaskAnd: 13, SOr: 14, MaskOr: 15,
		SShiftL: 28, SShiftL64: 29, SShiftR: 30, SMul: 36, SField: 37, SMulHigh: 44,
		SLessSigned: 4, SEqual: 6, SNotEqual: 7, SGreater: 8, SAtLeast: 9, SLess: 10,

		VLessF32: 0x41, VUnorderedF32: 0x48, VLessSigned: 0xc1, VAtMostSigned: 0xc3, VLess: 0xc9,
		VAddF32: 0x101, VMulF32: 0x105, VMul24: 0x108, VMinF32: 0x10a, VMaxF32: 0x10b, VMinSigned: 0x10c, VMin: 0x10e,
		VShiftR: 0x110, VShiftL: 0x112, VAnd: 0x113, VAdd: 0x134, VSub: 0x135, VFmaF32InPlace: 0x13b,
		VMov: 0x141, VF32FromU32: 0x146, VU32FromF32: 0x147, VF16FromF32: 0x14a, VExp2: 0x160, VRecip: 0x162,
		VMad24: 0x1c3, VField: 0x1c8, VInsert: 0x1ca, VFmaF32: 0x1cb, VMedianSigned: 0x1d7, VPermute: 0x1ed, VShiftLAdd: 0x1fd, VAdd3: 0x1ff,
		VAndOr: 0x201, VMul: 0x285, VShiftL64: 0x28f, VReadAcc: 0x3d8, VWriteAcc: 0x3d9,

		ldsReads[1]: 58, ldsReads[2]: 60, ldsReads[4]: 54, ldsReads[8]: 118, ldsReads[16]: 255,
		ldsWrites[1]: 30, ldsWrites[2]: 31, ldsWrites[4]: 13, ldsWrites[8]: 77, ldsWrites[16]: 223,

		bufferLoads[1]: 16, bufferLoads[2]: 18, bufferLoads[4]: 20, bufferLoads[8]: 21, bufferLoads[16]: 23,
		bufferStores[1]: 24, bufferStores[2]: 26, bufferStores[4]: 28, bufferStores[8]: 29, bufferStores[16]: 31,
		bufferHighStores[1]: 25, bufferHighStores[2]: 27,
	}
	for _, m := range matrices {
		if opcode, listed := matrixOpcodes[m.op.name]; listed {
			opcodes[m.op] = opcode
		}
	}
	return opcodes
}

// matrixOpcodes count from firstPacked.
var matrixOpcodes = map[string]uint32{
	"v_mfma_f32_32x32x8f16": 0x4c, "v_mfma_f32_16x16x16f16": 0x4d, "v_mfma_f32_32x32x8bf16_1k": 0x66, "v_mfma_f32_16x16x16bf16_1k": 0x67,

	"v_mfma_f32_32x32x2_f32": 0x44, "v_mfma_f32_16x16x4_f32": 0x45, "v_mfma_f32_16x16x8_xf32": 0x3e,
	"v_mfma_f32_32x32x8_f16": 0x4c, "v_mfma_f32_16x16x16_f16": 0x4d, "v_mfma_f32_32x32x8_bf16": 0x60, "v_mfma_f32_16x16x16_bf16": 0x61,
	"v_mfma_i32_16x16x32_i8": 0x57, "v_mfma_f32_32x32x16_bf8_fp8": 0x75, "v_mfma_f32_32x32x16_fp8_bf8": 0x76, "v_mfma_f32_32x32x16_fp8_fp8": 0x77,
	"v_mfma_f32_16x16x32_bf8_fp8": 0x71, "v_mfma_f32_16x16x32_fp8_bf8": 0x72, "v_mfma_f32_16x16x32_fp8_fp8": 0x73,

	"v_mfma_f32_16x16x32_f16": 0x54, "v_mfma_f32_16x16x32_bf16": 0x35,
}
