package amdgpu

var (
	unary, unary64     = form{1, 1}, form{2, 2}
	binary, binary64   = form{1, 1, 1}, form{2, 2, 2}
	ternary, ternary64 = form{1, 1, 1, 1}, form{2, 2, 2, 2}
	to64, from64       = form{2, 1}, form{1, 2}
	test, test64       = form{0, 1, 1}, form{0, 2, 2}
	compare, compare64 = form{laneMask, 1, 1}, form{laneMask, 2, 2}
)

// Scalar arithmetic. The flag that an addition or a subtraction sets is its carry or borrow.
var (
	SMov      = scalarOp("s_mov_b32", unary, 0)
	SMov64    = scalarOp("s_mov_b64", unary64, 0)
	SAdd      = scalarOp("s_add_u32", binary, setsFlag)
	SAddCarry = scalarOp("s_addc_u32", binary, setsFlag|readsFlag)
	SSub      = scalarOp("s_sub_u32", binary, setsFlag)
	SSubCarry = scalarOp("s_subb_u32", binary, setsFlag|readsFlag)
	SMul      = scalarOp("s_mul_i32", binary, 0)
	SMulHigh  = scalarOp("s_mul_hi_u32", binary, 0)
	SMin      = scalarOp("s_min_u32", binary, setsFlag)
	SMax      = scalarOp("s_max_u32", binary, setsFlag)
	SAbs      = scalarOp("s_abs_i32", unary, setsFlag)
	SAnd      = scalarOp("s_and_b32", binary, setsFlag)
	SOr       = scalarOp("s_or_b32", binary, setsFlag)
	SShiftL   = scalarOp("s_lshl_b32", binary, setsFlag)
	SShiftR   = scalarOp("s_lshr_b32", binary, setsFlag)
	SShiftL64 = scalarOp("s_lshl_b64", form{2, 2, 1}, setsFlag)
	SSelect   = scalarOp("s_cselect_b32", binary, readsFlag)
	SSelect64 = scalarOp("s_cselect_b64", binary64, readsFlag)
	SExtend16 = scalarOp("s_sext_i32_i16", unary, 0)
	SField    = scalarOp("s_bfe_u32", binary, setsFlag)
	SLowBit   = scalarOp("s_ff1_i32_b32", unary, 0)
	SLeading0 = scalarOp("s_flbit_i32_b32", unary, 0)
	SPriority = scalarOp("s_setprio", form{0, 1}, 0)
)

// Logic on lane masks, whatever the width of the wave.
var (
	MaskAnd  = scalarOp("s_and_b64", form{laneMask, laneMask, laneMask}, setsFlag)
	MaskOr   = scalarOp("s_or_b64", form{laneMask, laneMask, laneMask}, setsFlag)
	MaskNot  = scalarOp("s_not_b64", form{laneMask, laneMask}, setsFlag)
	maskMove = scalarOp("s_mov_b64", form{laneMask, laneMask}, 0)
)

// Scalar comparisons, whose only result is the flag. They are unsigned unless named otherwise.
var (
	SEqual      = scalarOp("s_cmp_eq_u32", test, setsFlag)
	SNotEqual   = scalarOp("s_cmp_lg_u32", test, setsFlag)
	SLess       = scalarOp("s_cmp_lt_u32", test, setsFlag)
	SAtLeast    = scalarOp("s_cmp_ge_u32", test, setsFlag)
	SGreater    = scalarOp("s_cmp_gt_u32", test, setsFlag)
	SLessSigned = scalarOp("s_cmp_lt_i32", test, setsFlag)
	SEqual64    = scalarOp("s_cmp_eq_u64", test64, setsFlag)
	SNotEqual64 = scalarOp("s_cmp_lg_u64", test64, setsFlag)
)

// Vector integer arithmetic. The shifts take the distance first.
var (
	VMov          = vectorOp("v_mov_b32", unary, compact)
	VAdd          = vectorOp("v_add_u32", binary, compact|commutes)
	VAdd3         = vectorOp("v_add3_u32", ternary, 0)
	VSub          = vectorOp("v_sub_u32", binary, compact)
	VMul          = vectorOp("v_mul_lo_u32", binary, 0)
	VMul24        = vectorOp("v_mul_u32_u24", binary, compact|commutes)
	VMad24        = vectorOp("v_mad_u32_u24", ternary, 0)
	VAnd          = vectorOp("v_and_b32", binary, compact|commutes)
	VOr           = vectorOp("v_or_b32", binary, compact|commutes)
	VAndOr        = vectorOp("v_and_or_b32", ternary, 0)
	VXor          = vectorOp("v_xor_b32", binary, compact|commutes)
	VShiftL       = vectorOp("v_lshlrev_b32", binary, compact)
	VShiftR       = vectorOp("v_lshrrev_b32", binary, compact)
	VShiftL64     = vectorOp("v_lshlrev_b64", form{2, 1, 2}, 0)
	VShiftLAdd    = vectorOp("v_lshl_add_u32", ternary, 0)
	VField        = vectorOp("v_bfe_u32", ternary, 0)
	VFieldSigned  = vectorOp("v_bfe_i32", ternary, 0)
	VInsert       = vectorOp("v_bfi_b32", ternary, 0)
	VPermute      = vectorOp("v_perm_b32", ternary, 0)
	VMin          = vectorOp("v_min_u32", binary, compact|commutes)
	VMinSigned    = vectorOp("v_min_i32", binary, compact|commutes)
	VMaxSigned    = vectorOp("v_max_i32", binary, compact|commutes)
	VMedianSigned = vectorOp("v_med3_i32", ternary, 0)
	VSelect       = vectorOp("v_cndmask_b32", form{1, 1, 1, laneMask}, 0)
	VFirstLane    = newOp("v_readfirstlane_b32", unitVector, readsLane, unary.parameters(scalars, vectors)...)
	VReadAcc      = newOp("v_accvgpr_read_b32", unitVector, 0, unary.parameters(vectors, accumulators)...)
	VWriteAcc     = newOp("v_accvgpr_write_b32", unitVector, 0, unary.parameters(accumulators, vectors|scalars|constants)...)
)

// Vector floating-point arithmetic.
var (
	VAddF32    = vectorOp("v_add_f32", binary, compact|commutes)
	VSubF32    = vectorOp("v_sub_f32", binary, compact)
	VMulF32    = vectorOp("v_mul_f32", binary, compact|commutes)
	VFmaF32    = vectorOp("v_fma_f32", ternary, 0)
	VMinF32    = vectorOp("v_min_f32", binary, compact|commutes)
	VMaxF32    = vectorOp("v_max_f32", binary, compact|commutes)
	VMedianF32 = vectorOp("v_med3_f32", ternary, 0)
	VExp2      = vectorOp("v_exp_f32", unary, compact|transcendental)
	VRecip     = vectorOp("v_rcp_f32", unary, compact|transcendental)
	VLog2      = vectorOp("v_log_f32", unary, compact|transcendental)
	VSqrt      = vectorOp("v_sqrt_f32", unary, compact|transcendental)
	VRecipSqrt = vectorOp("v_rsq_f32", unary, compact|transcendental)
	VAddF64    = vectorOp("v_add_f64", binary64, 0)
	VMulF64    = vectorOp("v_mul_f64", binary64, 0)
	VFmaF64    = vectorOp("v_fma_f64", ternary64, 0)
	VMinF64    = vectorOp("v_min_f64", binary64, 0)
	VMaxF64    = vectorOp("v_max_f64", binary64, 0)
)

// The parts of a division. A fix-up takes quotient, divisor and dividend, and mends signs, zeros, infinities and NaNs.
var (
	VRecipF64    = vectorOp("v_rcp_f64", unary64, compact|transcendental)
	VFractionF64 = vectorOp("v_frexp_mant_f64", unary64, compact)
	VExponentF64 = vectorOp("v_frexp_exp_i32_f64", from64, compact)
	VScaleF64    = vectorOp("v_ldexp_f64", form{2, 2, 1}, 0)
	VFixUpF32    = vectorOp("v_div_fixup_f32", ternary, 0)
	VFixUpF64    = vectorOp("v_div_fixup_f64", ternary64, 0)
)

// Multiply-accumulates without the matrix core. Those named InPlace have no operand for the addend.
var (
	VFmaF32InPlace = vectorOp("v_fmac_f32", binary, compact|accumulates)
	VMad24Signed   = vectorOp("v_mad_i32_i24", ternary, 0)
	VDot4          = vectorOp("v_dot4_i32_i8", ternary, dotProduct)
	VDot4InPlace   = vectorOp("v_dot4c_i32_i8", binary, compact|accumulates|dotProduct)
)

// Vector comparisons, whose result is a lane mask. All but the unordered one fail on a NaN.
var (
	VLess         = vectorOp("v_cmp_lt_u32", compare, compact)
	VLessSigned   = vectorOp("v_cmp_lt_i32", compare, compact)
	VLessF32      = vectorOp("v_cmp_lt_f32", compare, compact)
	VLessF64      = vectorOp("v_cmp_lt_f64", compare64, compact)
	VAtMostSigned = vectorOp("v_cmp_le_i32", compare, compact)
	VAtMostF32    = vectorOp("v_cmp_le_f32", compare, compact)
	VAtMostF64    = vectorOp("v_cmp_le_f64", compare64, compact)
	VEqual        = vectorOp("v_cmp_eq_u32", compare, compact)
	VEqualF32     = vectorOp("v_cmp_eq_f32", compare, compact)
	VEqualF64     = vectorOp("v_cmp_eq_f64", compare64, compact)
	VUnorderedF32 = vectorOp("v_cmp_u_f32", compare, compact)
)

// Conversions.
var (
	VF32FromU32      = vectorOp("v_cvt_f32_u32", unary, compact)
	VU32FromF32      = vectorOp("v_cvt_u32_f32", unary, compact)
	VF32FromI32      = vectorOp("v_cvt_f32_i32", unary, compact)
	VI32FromF32      = vectorOp("v_cvt_i32_f32", unary, compact)
	VRoundF32        = vectorOp("v_rndne_f32", unary, compact)
	VRoundF64        = vectorOp("v_rndne_f64", unary64, compact)
	VF64FromF32      = vectorOp("v_cvt_f64_f32", to64, compact)
	VF32FromF64      = vectorOp("v_cvt_f32_f64", from64, compact)
	VF64FromI32      = vectorOp("v_cvt_f64_i32", to64, compact)
	VI32FromF64      = vectorOp("v_cvt_i32_f64", from64, compact) // truncates and saturates; a NaN gives 0
	VF16FromF32      = vectorOp("v_cvt_f16_f32", unary, compact)
	VF16HighFromF32  = vectorOp("v_cvt_f16_f32_sdwa", unary, partialWrite).with(" dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD")
	VF16PairFromF32  = vectorOp("v_cvt_pkrtz_f16_f32", binary, 0) // truncates
	VBF16PairFromF32 = vectorOp("v_cvt_pk_bf16_f32", binary, 0)

	// VF32FromF16 is indexed by the half that it reads.
	VF32FromF16 = [2]*Op{
		vectorOp("v_cvt_f32_f16", unary, compact),
		vectorOp("v_cvt_f32_f16_sdwa", unary, 0).with(" dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1"),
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
	f.WidenFirst = vectorOp("v_cvt_f32_"+format+"_sdwa", unary, 0).with(" src0_sel:BYTE_0")
	f.WidenPair[0] = vectorOp("v_cvt_pk_f32_"+format, to64, compact)
	f.WidenPair[1] = vectorOp("v_cvt_pk_f32_"+format+"_sdwa", to64, 0).with(" src0_sel:WORD_1")
	f.NarrowPair[0] = vectorOp("v_cvt_pk_"+format+"_f32", binary, 0)
	f.NarrowPair[1] = vectorOp("v_cvt_pk_"+format+"_f32", binary, partialWrite).with(" op_sel:[0,0,1]")
	f.Stochastic[0] = vectorOp("v_cvt_sr_"+format+"_f32", binary, 0)
	for i, selector := range []string{"1,0", "0,1", "1,1"} {
		f.Stochastic[i+1] = vectorOp("v_cvt_sr_"+format+"_f32", binary, partialWrite).with(" op_sel:[0,0," + selector + "]")
	}
	return f
}

// The 8-bit float formats, with four and five exponent bits.
var (
	FP8Ops = byteFloat("fp8")
	BF8Ops = byteFloat("bf8")
)

var (
	opLabel       = newOp("label", unitPseudo, 0)
	opDeclare     = newOp("declare", unitPseudo, 0, parameter{roleResult, registers, anyWidth})
	opAwait       = newOp("await", unitPseudo, 0, parameter{roleSource, registers, anyWidth})
	opAwaitDirect = newOp("await direct loads", unitPseudo, 0)
	opAwaitLoads  = newOp("await loads", unitPseudo, 0)
	opDrain       = newOp("drain", unitPseudo, 0)

	opJump          = newOp("s_branch", unitControl, branches)
	opBranchIfSet   = newOp("s_cbranch_scc1", unitControl, branches|readsFlag)
	opBranchIfClear = newOp("s_cbranch_scc0", unitControl, branches|readsFlag)
	opCall          = scalarOp("s_call_b64", form{2}, branches)
	opReturn        = scalarOp("s_setpc_b64", form{0, 2}, branches)
	opEnd           = newOp("s_endpgm", unitControl, 0)
	opBarrier       = newOp("s_barrier", unitControl, 0)
	opWait          = newOp("wait", unitControl, 0) // spelt by the target's counters
	opAwaitResults  = newOp("s_waitcnt_depctr", unitControl, 0)
	opNop           = newOp("s_nop", unitControl, 0)
)
