package amdgpu

// Logic on lane masks.
var (
	SAnd64 = scalarOp("s_and_b64", 2)
	SOr64  = scalarOp("s_or_b64", 2)
	SNot64 = scalarOp("s_not_b64", 2)
)

// The vector comparisons that complete the sets with VLessSigned, VLessF32 and VLessF64. All fail on a NaN.
var (
	VAtMostSigned = vectorOp("v_cmp_le_i32", 2, compact)
	VAtMostF32    = vectorOp("v_cmp_le_f32", 2, compact)
	VAtMostF64    = vectorOp("v_cmp_le_f64", 2, compact)
	VEqual        = vectorOp("v_cmp_eq_u32", 2, compact)
	VEqualF32     = vectorOp("v_cmp_eq_f32", 2, compact)
	VEqualF64     = vectorOp("v_cmp_eq_f64", 2, compact)
)

// Arithmetic that only users' expressions need.
var (
	VOr       = vectorOp("v_or_b32", 1, compact|commutes)
	VSubF32   = vectorOp("v_sub_f32", 1, compact)
	VRoundF64 = vectorOp("v_rndne_f64", 2, compact)

	VF64FromF32 = vectorOp("v_cvt_f64_f32", 2, compact)
	VF32FromF64 = vectorOp("v_cvt_f32_f64", 1, compact)
	VF64FromI32 = vectorOp("v_cvt_f64_i32", 2, compact)
	VI32FromF64 = vectorOp("v_cvt_i32_f64", 1, compact) // truncates and saturates; a NaN gives 0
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
