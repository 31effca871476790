package simd

import "golang.org/x/sys/cpu"

func init() {
	// Every processor with AVX2 also has F16C.
	if !cpu.X86.HasAVX2 {
		return
	}
	Fill, Select, Add, Order, Bounds = fillAVX2, chooseAVX2, addAVX2, orderAVX2, boundsAVX2
	ShiftLeft, ShiftRight = shiftLeftAVX2, shiftRightAVX2
	Instructions = map[string]func(d, a, b, c *Vector){
		"add_u32":      addWords,
		"sub_u32":      subtract,
		"subrev_u32":   subtractReversed,
		"add3_u32":     addThree,
		"and_b32":      and,
		"or_b32":       or,
		"xor_b32":      xor,
		"and_or_b32":   andOr,
		"lshlrev_b32":  shiftWordsLeft,
		"lshrrev_b32":  shiftWordsRight,
		"ashrrev_i32":  shiftSignedRight,
		"lshl_add_u32": shiftAdd,
		"lshl_or_b32":  shiftOr,
		"add_lshl_u32": addShift,
		"alignbit_b32": alignBits,
		"bfe_u32":      extractBits,
		"mul_lo_u32":   multiplyLow,
		"mul_hi_u32":   multiplyHigh,
		"cvt_f32_i32":  signedToSingle,
		"cvt_f16_f32":  singleToHalf,
		"cvt_f32_f16":  halfToSingle,
		"perm_b32":     permuteBytes,
	}
}

func fillAVX2(d *Vector, x uint32)
func chooseAVX2(d, a, b *Vector, mask uint64)
func addAVX2(d, a, b *Vector, carries uint64, flip uint32) (out uint64)
func orderAVX2(a, b *Vector, flip uint32) (less, equal uint64)
func boundsAVX2(a *Vector) (least, greatest uint32)
func shiftLeftAVX2(d, a Pair, amounts *Vector)
func shiftRightAVX2(d, a Pair, amounts *Vector)

func addWords(d, a, b, c *Vector)
func subtract(d, a, b, c *Vector)
func subtractReversed(d, a, b, c *Vector)
func addThree(d, a, b, c *Vector)
func and(d, a, b, c *Vector)
func or(d, a, b, c *Vector)
func xor(d, a, b, c *Vector)
func andOr(d, a, b, c *Vector)
func shiftWordsLeft(d, a, b, c *Vector)
func shiftWordsRight(d, a, b, c *Vector)
func shiftSignedRight(d, a, b, c *Vector)
func shiftAdd(d, a, b, c *Vector)
func shiftOr(d, a, b, c *Vector)
func addShift(d, a, b, c *Vector)
func alignBits(d, a, b, c *Vector)
func extractBits(d, a, b, c *Vector)
func multiplyLow(d, a, b, c *Vector)
func multiplyHigh(d, a, b, c *Vector)
func signedToSingle(d, a, b, c *Vector)
func singleToHalf(d, a, b, c *Vector)
func halfToSingle(d, a, b, c *Vector)
func permuteBytes(d, a, b, c *Vector)
