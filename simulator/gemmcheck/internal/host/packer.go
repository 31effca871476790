package host

import (
	"encoding/binary"
	"math/bits"

	"rules_rocm/internal/number"
)

// A packer holds kernel arguments as the host lays them out, with no alignment.
type packer []byte

func (p *packer) words(values ...int) {
	for _, v := range values {
		*p = binary.LittleEndian.AppendUint32(*p, uint32(v))
	}
}

func (p *packer) pointers(addrs ...uint64) {
	for _, addr := range addrs {
		*p = binary.LittleEndian.AppendUint64(*p, addr)
	}
}

func (p *packer) offsets(values ...int64) {
	for _, v := range values {
		p.pointers(uint64(v))
	}
}

func (p *packer) strides(matrices ...Matrix) {
	for _, m := range matrices {
		p.words(m.LD, m.Stride)
	}
}

// usedStrides is strides with 0 along a dimension of one element.
func (p *packer) usedStrides(size Size, matrices ...Matrix) {
	for _, m := range matrices {
		p.words(m.LD*bit(size.N > 1), m.Stride*bit(size.Batch > 1))
	}
}

// divisor appends the multiplier and the shift that divide by d. Nothing divides by 0.
func (p *packer) divisor(d int) {
	var multiplier, shift uint32
	if d > 0 {
		multiplier, shift = magicDivisor(uint32(d))
	}
	p.words(int(multiplier), int(shift))
}

// align pads to a multiple of a power of two.
func (p *packer) align(bytes int) { *p = append(*p, make([]byte, -len(*p)&(bytes-1))...) }

// value appends x in a field of the given width.
func (p *packer) value(t number.Type, x float64, width int) {
	field := make([]byte, width)
	t.Format().Put(field, x)
	*p = append(*p, field...)
}

func (p *packer) scalars(t number.Type, values ...float64) {
	for _, x := range values {
		p.value(t, x, t.Format().Size)
	}
}

func (p *packer) scales(t *ProblemType, g *GEMM) {
	if t.UseScaleAB != "" {
		p.pointers(g.ScaleA, g.ScaleB)
	}
	if t.UseScaleCD {
		p.pointers(g.ScaleC, g.ScaleD)
	}
	if t.UseAlphaVector != 0 {
		p.pointers(g.AlphaVector)
	}
}

func (p *packer) activation(s *Solution, g *GEMM) {
	t := &s.Type
	if t.Activation == "None" {
		return
	}
	argType := t.ActivationCompute
	if argType == number.BFloat16 {
		argType = number.Float
	}
	p.scalars(argType, g.ActivationArgs[:t.ActivationArgs]...)
	if t.ChoosesActivation() {
		p.words(int(s.Release().activations[g.Activation]))
	}
}

// biasFormat returns the type that the host names for the bias, which is Float when there is none.
func (g *GEMM) biasFormat() *number.Format {
	if g.BiasType == "" {
		return number.Float.Format()
	}
	return g.BiasType.Format()
}

// packed returns the layout of D's elements at addr, without padding.
func (g *GEMM) packed(addr uint64) Matrix { return Matrix{Addr: addr, LD: g.M, Stride: g.M * g.N} }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// magicDivisor returns the multiplier and the least shift that divide any 32-bit number by d
// (Warren, Hacker's Delight, chapter 10). Bit 31 of the shift is the multiplier's bit 32.
func magicDivisor(d uint32) (multiplier, shift uint32) {
	divisor := uint64(d)
	worst := 1<<32 - 1 - (1<<32)%divisor
	for ; ; shift++ {
		// below is 2^(32+shift) - 1.
		below := uint64(1<<32)<<shift - 1
		if high, low := bits.Mul64(worst, divisor-1-below%divisor); high == 0 && low <= below {
			m := below/divisor + 1
			return uint32(m), shift | uint32(m>>32)<<31
		}
	}
}
