#include "go_asm.h"
#include "textflag.h"

#define ROW(offset, low, high) \
	VBROADCASTSS offset(SI), Y10 \
	VFMADD231PS  Y8, Y10, low    \
	VFMADD231PS  Y9, Y10, high

// func addTileAVX2(d *uint32, a, b *float32, k, stride int)
TEXT ·addTileAVX2(SB), NOSPLIT, $0-40
	MOVQ    d+0(FP), DI
	MOVQ    a+8(FP), SI
	MOVQ    b+16(FP), BX
	MOVQ    k+24(FP), CX
	MOVQ    stride+32(FP), DX
	SHLQ    $2, DX
	VMOVUPS (DI), Y0
	VMOVUPS 32(DI), Y1
	VMOVUPS 256(DI), Y2
	VMOVUPS 288(DI), Y3
	VMOVUPS 512(DI), Y4
	VMOVUPS 544(DI), Y5
	VMOVUPS 768(DI), Y6
	VMOVUPS 800(DI), Y7

product:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	ROW(0, Y0, Y1)
	ROW(4, Y2, Y3)
	ROW(8, Y4, Y5)
	ROW(12, Y6, Y7)
	ADDQ    DX, SI
	ADDQ    DX, BX
	DECQ    CX
	JNZ     product

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 256(DI)
	VMOVUPS Y3, 288(DI)
	VMOVUPS Y4, 512(DI)
	VMOVUPS Y5, 544(DI)
	VMOVUPS Y6, 768(DI)
	VMOVUPS Y7, 800(DI)
	VZEROUPPER
	RET

// func unpackHalfAVX2(values *[128]float32, register *Vector)
TEXT ·unpackHalfAVX2(SB), NOSPLIT, $0-16
	MOVQ values+0(FP), DI
	MOVQ register+8(FP), SI
	XORQ AX, AX

lanes:
	// Gather the low halves of eight lanes in X0 and the high halves in X1.
	VMOVDQU      (SI)(AX*1), Y0
	VPSHUFLW     $0xd8, Y0, Y0
	VPSHUFHW     $0xd8, Y0, Y0
	VPSHUFD      $0xd8, Y0, Y0
	VPERMQ       $0xd8, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VCVTPH2PS    X0, Y0
	VCVTPH2PS    X1, Y1
	VMOVUPS      Y0, (DI)(AX*1)
	VMOVUPS      Y1, 256(DI)(AX*1)
	ADDQ         $32, AX
	CMPQ         AX, $256
	JNE          lanes
	VZEROUPPER
	RET

// func unpackBFloatAVX2(values *[128]float32, register *Vector)
TEXT ·unpackBFloatAVX2(SB), NOSPLIT, $0-16
	MOVQ values+0(FP), DI
	MOVQ register+8(FP), SI
	XORQ AX, AX

lanes:
	VMOVDQU (SI)(AX*1), Y0
	VPSRLD  $16, Y0, Y1
	VPSLLD  $16, Y0, Y0
	VPSLLD  $16, Y1, Y1
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 256(DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, $256
	JNE     lanes
	VZEROUPPER
	RET

// func fusedMultiplyAddAVX2(d, a, b, c *Vector)
TEXT ·fusedMultiplyAddAVX2(SB), NOSPLIT, $0-32
	MOVQ d+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ c+24(FP), CX
	XORQ AX, AX

lanes:
	VMOVUPS     (CX)(AX*1), Y0
	VMOVUPS     (SI)(AX*1), Y1
	VFMADD231PS (BX)(AX*1), Y1, Y0
	VMOVUPS     Y0, (DI)(AX*1)
	ADDQ        $32, AX
	CMPQ        AX, $256
	JNE         lanes
	VZEROUPPER
	RET

// byPosition sorts the bytes of four lanes by their position in the lane.
DATA byPosition<>+0(SB)/8, $0x0d0905010c080400
DATA byPosition<>+8(SB)/8, $0x0f0b07030e0a0602
GLOBL byPosition<>(SB), RODATA|NOPTR, $16

// WIDEN converts the 16 bytes in x, which are two positions of eight lanes.
#define WIDEN(x, offset) \
	VPMOVSXBW    x, Y2                  \
	VPAND        Y9, Y2, Y3             \
	VPSLLW       X10, Y3, Y3            \
	VPSRLW       $15, Y2, Y2            \
	VPSLLW       $15, Y2, Y2            \
	VPOR         Y3, Y2, Y2             \
	VEXTRACTI128 $1, Y2, X3             \
	VCVTPH2PS    X2, Y2                 \
	VCVTPH2PS    X3, Y3                 \
	VMULPS       Y11, Y2, Y2            \
	VMULPS       Y11, Y3, Y3            \
	VMOVUPS      Y2, offset(DI)(AX*1)   \
	VMOVUPS      Y3, offset+256(DI)(AX*1)

// func unpackFloat8AVX2(values *[256]float32, register *Vector, format *asHalf) (ok bool)
TEXT ·unpackFloat8AVX2(SB), NOSPLIT, $0-25
	MOVQ           values+0(FP), DI
	MOVQ           register+8(FP), SI
	MOVQ           format+16(FP), BX
	VBROADCASTI128 byPosition<>(SB), Y7
	VPCMPEQW       Y9, Y9, Y9
	VPSRLW         $9, Y9, Y9           // 0x7f in each half
	VPACKUSWB      Y9, Y9, Y8           // and in each byte
	VMOVQ          asHalf_shift(BX), X10
	VBROADCASTSS   asHalf_scale(BX), Y11
	VPBROADCASTB   asHalf_largest(BX), Y12
	VPBROADCASTB   asHalf_nan(BX), Y13
	VPXOR          Y14, Y14, Y14        // the bytes that cannot be read this way
	XORQ           AX, AX

lanes:
	VMOVDQU      (SI)(AX*1), Y0
	VPAND        Y8, Y0, Y1
	VPCMPGTB     Y12, Y1, Y1
	VPCMPEQB     Y13, Y0, Y2
	VPOR         Y1, Y14, Y14
	VPOR         Y2, Y14, Y14
	VPSHUFB      Y7, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPUNPCKLDQ   X1, X0, X4
	VPUNPCKHDQ   X1, X0, X5
	WIDEN(X4, 0)
	WIDEN(X5, 512)
	ADDQ         $32, AX
	CMPQ         AX, $256
	JNE          lanes
	VPTEST       Y14, Y14
	SETEQ        ok+24(FP)
	VZEROUPPER
	RET

// func flushBelowAVX2(values *[128]float32, limit uint32)
TEXT ·flushBelowAVX2(SB), NOSPLIT, $0-12
	MOVQ         values+0(FP), DI
	MOVL         limit+8(FP), AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	VPCMPEQD     Y5, Y5, Y5
	VPSRLD       $1, Y5, Y5
	XORQ         AX, AX

lanes:
	VMOVDQU  (DI)(AX*1), Y0
	VPAND    Y5, Y0, Y1
	VPCMPGTD Y1, Y4, Y2
	VPSIGND  Y1, Y2, Y2 // A zero keeps its sign.
	VPANDN   Y0, Y2, Y0
	VMOVDQU  Y0, (DI)(AX*1)
	ADDQ     $32, AX
	CMPQ     AX, $512
	JNE      lanes
	VZEROUPPER
	RET

// JOIN makes doubles of eight lanes of a register pair: lanes 0, 1, 4 and 5 in first, and the rest in second.
#define JOIN(offset, base, first, second) \
	VMOVDQU    offset(base), second             \
	VPUNPCKLDQ offset+256(base), second, first  \
	VPUNPCKHDQ offset+256(base), second, second

#define PRODUCT(k, first, second) \
	VBROADCASTSD (k*128)(R8), Y10 \
	VFMADD231PD  first, Y10, Y8   \
	VFMADD231PD  second, Y10, Y9

// func multiplyDoublesAVX2(d *[8]Vector, a, b *[2]Vector, c *[8]Vector)
// It is the 16x16x4 shape: row i of C and D is 16 lanes of pair i/4. The frame holds A as doubles.
TEXT ·multiplyDoublesAVX2(SB), $512-32
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	XORQ AX, AX

lanesOfA:
	JOIN(0, SI, Y0, Y1)
	VPERM2I128 $0x20, Y1, Y0, Y2
	VPERM2I128 $0x31, Y1, Y0, Y3
	VMOVDQU    Y2, (SP)(AX*1)
	VMOVDQU    Y3, 32(SP)(AX*1)
	ADDQ       $32, SI
	ADDQ       $64, AX
	CMPQ       AX, $512
	JNE        lanesOfA
	XORQ       AX, AX

eightColumns:
	JOIN(0, BX, Y0, Y1)
	JOIN(64, BX, Y2, Y3)
	JOIN(128, BX, Y4, Y5)
	JOIN(192, BX, Y6, Y7)
	MOVQ d+0(FP), DI
	MOVQ c+24(FP), SI
	ADDQ AX, DI
	ADDQ AX, SI
	MOVQ SP, R8
	XORQ CX, CX

row:
	JOIN(0, SI, Y8, Y9)
	PRODUCT(0, Y0, Y1)
	PRODUCT(1, Y2, Y3)
	PRODUCT(2, Y4, Y5)
	PRODUCT(3, Y6, Y7)
	VSHUFPS $0x88, Y9, Y8, Y10
	VSHUFPS $0xdd, Y9, Y8, Y11
	VMOVDQU Y10, (DI)
	VMOVDQU Y11, 256(DI)
	ADDQ    $8, R8
	ADDQ    $64, SI
	ADDQ    $64, DI
	INCQ    CX
	TESTQ   $3, CX
	JNE     row
	ADDQ    $256, SI
	ADDQ    $256, DI
	CMPQ    CX, $16
	JNE     row
	ADDQ    $32, BX
	ADDQ    $32, AX
	CMPQ    AX, $64
	JNE     eightColumns
	VZEROUPPER
	RET
