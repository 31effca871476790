#include "textflag.h"

// BEGIN and END run what lies between them on eight lanes at a time, with a, b and c in Y0, Y1 and Y2,
// and the result in Y0. Each lane of Y13 is all ones, and of Y14 is 31.
#define BEGIN \
	MOVQ     d+0(FP), DI    \
	MOVQ     a+8(FP), SI    \
	MOVQ     b+16(FP), BX   \
	MOVQ     c+24(FP), CX   \
	XORQ     AX, AX         \
	VPCMPEQD Y13, Y13, Y13  \
	VPSRLD   $27, Y13, Y14  \
lanes:                      \
	VMOVDQU  (SI)(AX*1), Y0 \
	VMOVDQU  (BX)(AX*1), Y1 \
	VMOVDQU  (CX)(AX*1), Y2

#define END \
	VMOVDQU Y0, (DI)(AX*1) \
	ADDQ    $32, AX        \
	CMPQ    AX, $256       \
	JNE     lanes          \
	VZEROUPPER             \
	RET

TEXT ·addWords(SB), NOSPLIT, $0-32
	BEGIN
	VPADDD Y1, Y0, Y0
	END

TEXT ·subtract(SB), NOSPLIT, $0-32
	BEGIN
	VPSUBD Y1, Y0, Y0
	END

TEXT ·subtractReversed(SB), NOSPLIT, $0-32
	BEGIN
	VPSUBD Y0, Y1, Y0
	END

TEXT ·addThree(SB), NOSPLIT, $0-32
	BEGIN
	VPADDD Y1, Y0, Y0
	VPADDD Y2, Y0, Y0
	END

TEXT ·and(SB), NOSPLIT, $0-32
	BEGIN
	VPAND Y1, Y0, Y0
	END

TEXT ·or(SB), NOSPLIT, $0-32
	BEGIN
	VPOR Y1, Y0, Y0
	END

TEXT ·xor(SB), NOSPLIT, $0-32
	BEGIN
	VPXOR Y1, Y0, Y0
	END

TEXT ·andOr(SB), NOSPLIT, $0-32
	BEGIN
	VPAND Y1, Y0, Y0
	VPOR  Y2, Y0, Y0
	END

TEXT ·shiftWordsLeft(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y0, Y0
	VPSLLVD Y0, Y1, Y0
	END

TEXT ·shiftWordsRight(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y0, Y0
	VPSRLVD Y0, Y1, Y0
	END

TEXT ·shiftSignedRight(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y0, Y0
	VPSRAVD Y0, Y1, Y0
	END

TEXT ·shiftAdd(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y1, Y1
	VPSLLVD Y1, Y0, Y0
	VPADDD  Y2, Y0, Y0
	END

TEXT ·shiftOr(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y1, Y1
	VPSLLVD Y1, Y0, Y0
	VPOR    Y2, Y0, Y0
	END

TEXT ·addShift(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y2, Y2
	VPADDD  Y1, Y0, Y0
	VPSLLVD Y2, Y0, Y0
	END

TEXT ·alignBits(SB), NOSPLIT, $0-32
	BEGIN
	VPANDN  Y14, Y2, Y3
	VPAND   Y14, Y2, Y2
	VPADDD  Y0, Y0, Y0
	VPSLLVD Y3, Y0, Y0
	VPSRLVD Y2, Y1, Y1
	VPOR    Y1, Y0, Y0
	END

TEXT ·extractBits(SB), NOSPLIT, $0-32
	BEGIN
	VPAND   Y14, Y1, Y1
	VPAND   Y14, Y2, Y2
	VPSRLVD Y1, Y0, Y0
	VPSLLVD Y2, Y13, Y2
	VPANDN  Y0, Y2, Y0
	END

TEXT ·multiplyLow(SB), NOSPLIT, $0-32
	BEGIN
	VPMULLD Y1, Y0, Y0
	END

TEXT ·multiplyHigh(SB), NOSPLIT, $0-32
	BEGIN
	VPMULUDQ Y1, Y0, Y2
	VPSRLQ   $32, Y0, Y0
	VPSRLQ   $32, Y1, Y1
	VPMULUDQ Y1, Y0, Y0
	VPSRLQ   $32, Y2, Y2
	VPBLENDD $0xaa, Y0, Y2, Y0
	END

TEXT ·signedToSingle(SB), NOSPLIT, $0-32
	BEGIN
	VCVTDQ2PS Y0, Y0
	END

TEXT ·singleToHalf(SB), NOSPLIT, $0-32
	BEGIN
	VCVTPS2PH $0, Y0, X0
	VPMOVZXWD X0, Y0
	END

TEXT ·halfToSingle(SB), NOSPLIT, $0-32
	BEGIN
	VPSRLD       $16, Y13, Y1
	VPAND        Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSDW    X1, X0, X0
	VCVTPH2PS    X0, Y0
	END

// The byte that each selector reads, the first byte of each lane, and four constants.
DATA permuting<>+0(SB)/8, $0x0706050403020100
DATA permuting<>+8(SB)/8, $0x0000000007050301
DATA permuting<>+16(SB)/8, $0x0404040400000000
DATA permuting<>+24(SB)/8, $0x0c0c0c0c08080808
DATA permuting<>+32(SB)/4, $0x0d0b0703
GLOBL permuting<>(SB), RODATA|NOPTR, $36

TEXT ·permuteBytes(SB), NOSPLIT, $0-32
	VBROADCASTI128 permuting<>+0(SB), Y7
	VBROADCASTI128 permuting<>+16(SB), Y8
	VPBROADCASTB   permuting<>+32(SB), Y9
	VPBROADCASTB   permuting<>+33(SB), Y10
	VPBROADCASTB   permuting<>+34(SB), Y11
	VPBROADCASTB   permuting<>+35(SB), Y12
	BEGIN
	VPMINUB   Y12, Y2, Y2
	VPSHUFB   Y2, Y7, Y3
	VPAND     Y9, Y3, Y4
	VPOR      Y8, Y4, Y4
	VPSHUFB   Y4, Y0, Y0
	VPSHUFB   Y4, Y1, Y1
	VPCMPGTB  Y9, Y3, Y3
	VPBLENDVB Y3, Y0, Y1, Y0

	// Selectors above 7 spread the byte's sign, and those above 11 are constants.
	VPXOR     Y1, Y1, Y1
	VPCMPGTB  Y0, Y1, Y1
	VPCMPGTB  Y10, Y2, Y3
	VPBLENDVB Y3, Y1, Y0, Y0
	VPCMPEQB  Y12, Y2, Y1
	VPCMPGTB  Y11, Y2, Y3
	VPBLENDVB Y3, Y1, Y0, Y0
	END
