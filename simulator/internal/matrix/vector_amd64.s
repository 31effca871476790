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
