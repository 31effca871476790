#include "textflag.h"

// NEXT ends a loop over eight lanes at a time, whose offset is in AX.
#define NEXT \
	ADDQ $32, AX  \
	CMPQ AX, $256 \
	JNE  lanes

// toSigns are the shifts that move each of a mask's low eight bits to the sign of its lane.
DATA toSigns<>+0(SB)/8, $0x18191a1b1c1d1e1f
GLOBL toSigns<>(SB), RODATA|NOPTR, $8

// SPREAD takes eight bits from mask and leaves them in the signs of Y3. Y14 holds toSigns.
#define SPREAD(mask) \
	VMOVQ        mask, X3    \
	VPBROADCASTD X3, Y3      \
	VPSLLVD      Y14, Y3, Y3 \
	SHRQ         $8, mask

// COLLECT adds eight signs to mask, which is in order after eight turns.
#define COLLECT(signs, mask) \
	VMOVMSKPS signs, R8 \
	ORQ       R8, mask  \
	RORQ      $8, mask

TEXT ·fillAVX2(SB), NOSPLIT, $0-12
	MOVQ         d+0(FP), DI
	MOVL         x+8(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	XORQ         AX, AX

lanes:
	VMOVDQU Y0, (DI)(AX*1)
	NEXT
	VZEROUPPER
	RET

TEXT ·chooseAVX2(SB), NOSPLIT, $0-32
	MOVQ      d+0(FP), DI
	MOVQ      a+8(FP), SI
	MOVQ      b+16(FP), BX
	MOVQ      mask+24(FP), CX
	VPMOVZXBD toSigns<>(SB), Y14
	XORQ      AX, AX

lanes:
	SPREAD(CX)
	VMOVDQU   (SI)(AX*1), Y0
	VBLENDVPS Y3, (BX)(AX*1), Y0, Y0
	VMOVDQU   Y0, (DI)(AX*1)
	NEXT
	VZEROUPPER
	RET

TEXT ·addAVX2(SB), NOSPLIT, $0-48
	MOVQ         d+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), BX
	MOVQ         carries+24(FP), CX
	MOVL         flip+32(FP), AX
	VMOVD        AX, X13
	VPBROADCASTD X13, Y13
	VPMOVZXBD    toSigns<>(SB), Y14
	XORQ         AX, AX
	XORQ         DX, DX

lanes:
	SPREAD(CX)
	VPSRLD  $31, Y3, Y3
	VMOVDQU (SI)(AX*1), Y0
	VPXOR   (BX)(AX*1), Y13, Y1
	VPADDD  Y0, Y3, Y3
	VPADDD  Y1, Y3, Y3
	VMOVDQU Y3, (DI)(AX*1)

	// The carry is the sign of a&b | (a|b)&^sum.
	VPAND  Y0, Y1, Y2
	VPOR   Y0, Y1, Y0
	VPANDN Y0, Y3, Y0
	VPOR   Y2, Y0, Y0
	COLLECT(Y0, DX)
	NEXT
	MOVQ   DX, out+40(FP)
	VZEROUPPER
	RET

TEXT ·orderAVX2(SB), NOSPLIT, $0-40
	MOVQ         a+0(FP), SI
	MOVQ         b+8(FP), BX
	MOVL         flip+16(FP), AX
	BTCL         $31, AX         // The host compares signed words.
	VMOVD        AX, X13
	VPBROADCASTD X13, Y13
	XORQ         AX, AX
	XORQ         CX, CX
	XORQ         DX, DX

lanes:
	VPXOR    (SI)(AX*1), Y13, Y0
	VPXOR    (BX)(AX*1), Y13, Y1
	VPCMPGTD Y0, Y1, Y2
	VPCMPEQD Y0, Y1, Y3
	COLLECT(Y2, CX)
	COLLECT(Y3, DX)
	NEXT
	MOVQ     CX, less+24(FP)
	MOVQ     DX, equal+32(FP)
	VZEROUPPER
	RET

// REDUCE leaves in AX what op makes of the eight lanes of y, whose low half is x.
#define REDUCE(op, y, x) \
	VEXTRACTI128 $1, y, X2    \
	op           X2, x, x     \
	VPSHUFD      $0x4e, x, X2 \
	op           X2, x, x     \
	VPSHUFD      $0xb1, x, X2 \
	op           X2, x, x     \
	VMOVD        x, AX

TEXT ·boundsAVX2(SB), NOSPLIT, $0-16
	MOVQ    a+0(FP), SI
	VMOVDQU (SI), Y0
	VMOVDQU Y0, Y1
	XORQ    AX, AX

lanes:
	VPMINUD (SI)(AX*1), Y0, Y0
	VPMAXUD (SI)(AX*1), Y1, Y1
	NEXT
	REDUCE(VPMINUD, Y0, X0)
	MOVL    AX, least+8(FP)
	REDUCE(VPMAXUD, Y1, X1)
	MOVL    AX, greatest+12(FP)
	VZEROUPPER
	RET

// SHIFT moves bits out of the word at from and into the word at to, by the amounts at CX, leaving them at DI and DX.
// AVX2 gives zero for an amount above 31, and so for a negative one.
#define SHIFT(forward, back, from, to) \
	VPCMPEQD Y13, Y13, Y13       \
	VPSRLD   $26, Y13, Y14       \
	VPSRLD   $31, Y13, Y13       \
	VPSLLD   $5, Y13, Y13        \
	XORQ     AX, AX              \
lanes:                           \
	VPAND    (CX)(AX*1), Y14, Y2 \
	VMOVDQU  (from)(AX*1), Y0    \
	VMOVDQU  (to)(AX*1), Y1      \
	VPSUBD   Y2, Y13, Y3         \
	VPSUBD   Y13, Y2, Y4         \
	back     Y3, Y0, Y3          \
	forward  Y4, Y0, Y4          \
	forward  Y2, Y0, Y0          \
	forward  Y2, Y1, Y1          \
	VPOR     Y3, Y1, Y1          \
	VPOR     Y4, Y1, Y1          \
	VMOVDQU  Y0, (DI)(AX*1)      \
	VMOVDQU  Y1, (DX)(AX*1)      \
	NEXT                         \
	VZEROUPPER

TEXT ·shiftLeftAVX2(SB), NOSPLIT, $0-40
	MOVQ d_Low+0(FP), DI
	MOVQ d_High+8(FP), DX
	MOVQ a_Low+16(FP), SI
	MOVQ a_High+24(FP), BX
	MOVQ amounts+32(FP), CX
	SHIFT(VPSLLVD, VPSRLVD, SI, BX)
	RET

TEXT ·shiftRightAVX2(SB), NOSPLIT, $0-40
	MOVQ d_Low+0(FP), DX
	MOVQ d_High+8(FP), DI
	MOVQ a_Low+16(FP), SI
	MOVQ a_High+24(FP), BX
	MOVQ amounts+32(FP), CX
	SHIFT(VPSRLVD, VPSLLVD, BX, SI)
	RET
