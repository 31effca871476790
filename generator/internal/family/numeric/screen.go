package numeric

import (
	"cmp"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/element"
)

// Screen tests many f32 values for NaNs all at once, so that rounding them to bf16 need not test each.
// A NaN survives any multiply-add. One that an overflow makes only costs the long way.
type Screen struct {
	b           *amdgpu.Builder
	sum, factor value // factor is a value that waits for the next
}

// Screens reports whether a Screen saves instructions for count values on their way to a format.
func (c *Converter) Screens(count int, t element.Format) bool {
	return t == element.BF16 && !c.B.Arch().Has(amdgpu.BF16Conversion) && count >= 8
}

// NewScreen starts a test. Every lane must hold values, since the test decides a branch.
func (c *Converter) NewScreen() *Screen { return &Screen{b: c.B} }

// Add takes in more values.
func (s *Screen) Add(values []value) {
	for _, x := range values {
		switch {
		case !s.sum.Valid():
			s.sum = x
		case !s.factor.Valid():
			s.factor = x
		default:
			s.sum, s.factor = s.b.Value(amdgpu.VFmaF32, s.factor, x, s.sum), value{}
		}
	}
}

// NaNs ends the test, and gives the mask of the lanes that may have one.
func (s *Screen) NaNs() value { return s.b.Value(amdgpu.VUnorderedF32, s.sum, cmp.Or(s.factor, s.sum)) }

// TameNaNs makes a run of values safe to round as Screened.
func (c *Converter) TameNaNs(values value) {
	screen, done := c.NewScreen(), c.B.NewLabel()
	screen.Add(values.Words())
	found := screen.NaNs()
	c.B.JumpIfNoLane(found, found, done)
	// These are the greatest NaNs of either sign from which rounding cannot carry. Arithmetic makes only quiet ones, which are far from infinity.
	math := In(c.B, element.F32)
	math.Apply(amdgpu.VMinSigned, values, number(0x7fff0000))
	math.Apply(amdgpu.VMin, values, number(0xffff0000))
	c.B.Mark(done)
}
