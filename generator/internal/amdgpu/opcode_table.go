package amdgpu

// Scalar arithmetic. Nearly all of it but moves, selects and multiplies sets SCC.
var (
	SMov      = scalarOp("s_mov_b32", 1)
	SMov64    = scalarOp("s_mov_b64", 2)
	SAdd      = scalarOp("s_add_u32", 1)
	SAddCarry = scalarOp("s_addc_u32", 1)
	SSub      = scalarOp("s_sub_u32", 1)
	SSubCarry = scalarOp("s_subb_u32", 1)
	SMul      = scalarOp("s_mul_i32", 1)
	SMulHigh  = scalarOp("s_mul_hi_u32", 1)
	SMin      = scalarOp("s_min_u32", 1)
	SMax      = scalarOp("s_max_u32", 1)
	SAbs      = scalarOp("s_abs_i32", 1)
	SAnd      = scalarOp("s_and_b32", 1)
	SOr       = scalarOp("s_or_b32", 1)
	SAnd64    = scalarOp("s_and_b64", 2)
	SOr64     = scalarOp("s_or_b64", 2)
	SNot64    = scalarOp("s_not_b64", 2)
	SShiftL   = scalarOp("s_lshl_b32", 1)
	SShiftR   = scalarOp("s_lshr_b32", 1)
	SShiftL64 = scalarOp("s_lshl_b64", 2)
	SSelect   = scalarOp("s_cselect_b32", 1)
	SSelect64 = scalarOp("s_cselect_b64", 2)
	SExtend16 = scalarOp("s_sext_i32_i16", 1)
	SField    = scalarOp("s_bfe_u32", 1)
	SLowBit   = scalarOp("s_ff1_i32_b32", 1)
	SLeading0 = scalarOp("s_flbit_i32_b32", 1)
	SPriority = scalarOp("s_setprio", 0)
)

// Scalar comparisons, which set SCC. They are unsigned unless named otherwise.
var (
	SEqual      = scalarOp("s_cmp_eq_u32", 0)
	SNotEqual   = scalarOp("s_cmp_lg_u32", 0)
	SLess       = scalarOp("s_cmp_lt_u32", 0)
	SAtLeast    = scalarOp("s_cmp_ge_u32", 0)
	SGreater    = scalarOp("s_cmp_gt_u32", 0)
	SLessSigned = scalarOp("s_cmp_lt_i32", 0)
	SEqual64    = scalarOp("s_cmp_eq_u64", 0)
	SNotEqual64 = scalarOp("s_cmp_lg_u64", 0)
)

// Vector integer arithmetic. The shifts take the distance first.
var (
	VMov          = vectorOp("v_mov_b32", 1, compact)
	VAdd          = vectorOp("v_add_u32", 1, compact|commutes)
	VAdd3         = vectorOp("v_add3_u32", 1, 0)
	VSub          = vectorOp("v_sub_u32", 1, compact)
	VMul          = vectorOp("v_mul_lo_u32", 1, 0)
	VMul24        = vectorOp("v_mul_u32_u24", 1, compact|commutes)
	VMad24        = vectorOp("v_mad_u32_u24", 1, 0)
	VAnd          = vectorOp("v_and_b32", 1, compact|commutes)
	VOr           = vectorOp("v_or_b32", 1, compact|commutes)
	VXor          = vectorOp("v_xor_b32", 1, compact|commutes)
	VShiftL       = vectorOp("v_lshlrev_b32", 1, compact)
	VShiftR       = vectorOp("v_lshrrev_b32", 1, compact)
	VShiftL64     = vectorOp("v_lshlrev_b64", 2, 0)
	VShiftLAdd    = vectorOp("v_lshl_add_u32", 1, 0)
	VField        = vectorOp("v_bfe_u32", 1, 0)
	VFieldSigned  = vectorOp("v_bfe_i32", 1, 0)
	VInsert       = vectorOp("v_bfi_b32", 1, 0)
	VPermute      = vectorOp("v_perm_b32", 1, 0)
	VMinSigned    = vectorOp("v_min_i32", 1, compact|commutes)
	VMaxSigned    = vectorOp("v_max_i32", 1, compact|commutes)
	VMedianSigned = vectorOp("v_med3_i32", 1, 0)
	VSelect       = vectorOp("v_cndmask_b32", 1, 0)
	VFirstLane    = vectorOp("v_readfirstlane_b32", 1, readsLane)
	VReadAcc      = vectorOp("v_accvgpr_read_b32", 1, 0)
	VWriteAcc     = vectorOp("v_accvgpr_write_b32", 1, 0)
)

// Vector floating-point arithmetic.
var (
	VAddF32    = vectorOp("v_add_f32", 1, compact|commutes)
	VSubF32    = vectorOp("v_sub_f32", 1, compact)
	VMulF32    = vectorOp("v_mul_f32", 1, compact|commutes)
	VFmaF32    = vectorOp("v_fma_f32", 1, 0)
	VMinF32    = vectorOp("v_min_f32", 1, compact|commutes)
	VMaxF32    = vectorOp("v_max_f32", 1, compact|commutes)
	VMedianF32 = vectorOp("v_med3_f32", 1, 0)
	VExp2      = vectorOp("v_exp_f32", 1, compact|transcendental)
	VRecip     = vectorOp("v_rcp_f32", 1, compact|transcendental)
	VAddF64    = vectorOp("v_add_f64", 2, 0)
	VMulF64    = vectorOp("v_mul_f64", 2, 0)
	VFmaF64    = vectorOp("v_fma_f64", 2, 0)
	VMinF64    = vectorOp("v_min_f64", 2, 0)
	VMaxF64    = vectorOp("v_max_f64", 2, 0)
)

// The parts of a division. A fix-up takes quotient, divisor and dividend, and mends signs, zeros, infinities and NaNs.
var (
	VRecipF64    = vectorOp("v_rcp_f64", 2, compact|transcendental)
	VFractionF64 = vectorOp("v_frexp_mant_f64", 2, compact)
	VExponentF64 = vectorOp("v_frexp_exp_i32_f64", 1, compact)
	VScaleF64    = vectorOp("v_ldexp_f64", 2, 0)
	VFixUpF32    = vectorOp("v_div_fixup_f32", 1, 0)
	VFixUpF64    = vectorOp("v_div_fixup_f64", 2, 0)
)

// Multiply-accumulates without the matrix core. Those named InPlace have no operand for the addend.
var (
	VFmaF32InPlace = vectorOp("v_fmac_f32", 1, compact|accumulates)
	VMad24Signed   = vectorOp("v_mad_i32_i24", 1, 0)
	VDot4          = vectorOp("v_dot4_i32_i8", 1, dotProduct)
	VDot4InPlace   = vectorOp("v_dot4c_i32_i8", 1, compact|accumulates|dotProduct)
)

// Vector comparisons, whose result is a lane mask. All but the unordered one fail on a NaN.
var (
	VLess         = vectorOp("v_cmp_lt_u32", 2, compact)
	VLessSigned   = vectorOp("v_cmp_lt_i32", 2, compact)
	VLessF32      = vectorOp("v_cmp_lt_f32", 2, compact)
	VLessF64      = vectorOp("v_cmp_lt_f64", 2, compact)
	VAtMostSigned = vectorOp("v_cmp_le_i32", 2, compact)
	VAtMostF32    = vectorOp("v_cmp_le_f32", 2, compact)
	VAtMostF64    = vectorOp("v_cmp_le_f64", 2, compact)
	VEqual        = vectorOp("v_cmp_eq_u32", 2, compact)
	VEqualF32     = vectorOp("v_cmp_eq_f32", 2, compact)
	VEqualF64     = vectorOp("v_cmp_eq_f64", 2, compact)
	VUnorderedF32 = vectorOp("v_cmp_u_f32", 2, compact)
)

// Conversions.
var (
	VF32FromU32      = vectorOp("v_cvt_f32_u32", 1, compact)
	VU32FromF32      = vectorOp("v_cvt_u32_f32", 1, compact)
	VF32FromI32      = vectorOp("v_cvt_f32_i32", 1, compact)
	VI32FromF32      = vectorOp("v_cvt_i32_f32", 1, compact)
	VRoundF32        = vectorOp("v_rndne_f32", 1, compact)
	VRoundF64        = vectorOp("v_rndne_f64", 2, compact)
	VF64FromF32      = vectorOp("v_cvt_f64_f32", 2, compact)
	VF32FromF64      = vectorOp("v_cvt_f32_f64", 1, compact)
	VF64FromI32      = vectorOp("v_cvt_f64_i32", 2, compact)
	VI32FromF64      = vectorOp("v_cvt_i32_f64", 1, compact) // truncates and saturates; a NaN gives 0
	VF16FromF32      = vectorOp("v_cvt_f16_f32", 1, compact)
	VF16PairFromF32  = vectorOp("v_cvt_pkrtz_f16_f32", 1, 0) // truncates
	VBF16PairFromF32 = vectorOp("v_cvt_pk_bf16_f32", 1, 0)

	// VF32FromF16 is indexed by the half that it reads.
	VF32FromF16 = [2]*Op{
		vectorOp("v_cvt_f32_f16", 1, compact),
		vectorOp("v_cvt_f32_f16_sdwa", 1, 0).with(" dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1"),
	}
)

// ByteFloat holds the conversions of one 8-bit float format, indexed by the half or byte they read or write.
type ByteFloat struct {
	WidenFirst *Op
	WidenPair  [2]*Op
	NarrowPair [2]*Op
	Stochastic [4]*Op
}

func byteFloat(format string) ByteFloat {
	var f ByteFloat
	// The plain form of this one is unreliable on gfx942, so LLVM avoids it too.
	f.WidenFirst = vectorOp("v_cvt_f32_"+format+"_sdwa", 1, 0).with(" src0_sel:BYTE_0")
	f.WidenPair[0] = vectorOp("v_cvt_pk_f32_"+format, 2, compact)
	f.WidenPair[1] = vectorOp("v_cvt_pk_f32_"+format+"_sdwa", 2, 0).with(" src0_sel:WORD_1")
	f.NarrowPair[0] = vectorOp("v_cvt_pk_"+format+"_f32", 1, 0)
	f.NarrowPair[1] = vectorOp("v_cvt_pk_"+format+"_f32", 1, partialWrite).with(" op_sel:[0,0,1]")
	f.Stochastic[0] = vectorOp("v_cvt_sr_"+format+"_f32", 1, 0)
	for i, selector := range []string{"1,0", "0,1", "1,1"} {
		f.Stochastic[i+1] = vectorOp("v_cvt_sr_"+format+"_f32", 1, partialWrite).with(" op_sel:[0,0," + selector + "]")
	}
	return f
}

// The 8-bit float formats, with four and five exponent bits.
var (
	FP8Ops = byteFloat("fp8")
	BF8Ops = byteFloat("bf8")
)

var (
	opLabel       = &Op{name: "label"}
	opDeclare     = &Op{name: "declare", results: 1}
	opAwait       = &Op{name: "await"}
	opAwaitDirect = &Op{name: "await direct loads"}
	opDrain       = &Op{name: "drain"}

	opJump          = &Op{name: "s_branch", unit: unitControl}
	opBranchIfSet   = &Op{name: "s_cbranch_scc1", unit: unitControl}
	opBranchIfClear = &Op{name: "s_cbranch_scc0", unit: unitControl}
	opEnd           = &Op{name: "s_endpgm", unit: unitControl}
	opBarrier       = &Op{name: "s_barrier", unit: unitControl}
	opWait          = &Op{name: "s_waitcnt", unit: unitControl}
	opNop           = &Op{name: "s_nop", unit: unitControl}
)
