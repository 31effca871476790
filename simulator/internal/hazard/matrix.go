package hazard

import "rules_rocm/simulator/internal/isa"

func (p *pair) matrixThenMatrix() {
	if result := p.first.Writes[0]; p.second.Unit == isa.MFMA {
		p.need(touches(p.second.Factors[:], result), p.resultLatency(), "multiplying a matrix result")
		p.need(p.second.Accumulator.Overlaps(result), p.accumulatorLatency(), "accumulating onto a matrix result")
	}
}

func (p *pair) matrixThenUse() {
	first, second := p.first, p.second
	if second.Unit != isa.VALU && second.Unit != isa.LDS && second.Unit != isa.VMEM {
		return
	}
	result, read, write := first.Writes[0], p.resultLatency(), p.resultLatency()
	if first.Is(isa.DGEMM) {
		write = bySize(first, 6, 11)
		if second.Unit != isa.VALU {
			read = bySize(first, 9, 18)
		}
	}
	p.need(touches(second.Reads, result), read, "reading a matrix result")
	p.need(touches(second.Writes, result), write, "overwriting a matrix result")
	p.need(first.Is(isa.XDL) && touches(second.Writes, first.Accumulator), int(first.Passes)-1, "overwriting a matrix instruction's C operand")
}

// bySize chooses between the figures for the 4x4 and the 16x16 f64 instruction.
func bySize(double *isa.Inst, small, large int) int {
	if double.Passes == 4 {
		return small
	}
	return large
}

// resultLatency is how long the first instruction's result takes to reach the registers.
func (p *pair) resultLatency() int {
	passes := int(p.first.Passes)
	switch {
	case p.first.Is(isa.DGEMM):
		return bySize(p.first, 6, passes+3)
	case !p.first.Is(isa.XDL):
		return passes + 2
	case p.t.CDNA >= 4 && passes > 2:
		return passes + 4
	}
	return passes + 3
}

// accumulatorLatency is the wait before a matrix instruction whose C overlaps the first one's result.
func (p *pair) accumulatorLatency() int {
	first, second, cdna := p.first, p.second, p.t.CDNA
	passes := int(first.Passes)
	switch {
	case cdna == 2 && first.Is(isa.DGEMM) && !second.Is(isa.DGEMM):
		return 0
	case second.Accumulator == first.Writes[0] && (cdna == 2 || first.Passes == second.Passes):
		// The same registers are forwarded, except by the shortest instructions.
		if first.Is(isa.DGEMM) && second.Is(isa.DGEMM) && passes == 4 {
			return 4
		}
		if cdna >= 3 && passes == 2 {
			return 2
		}
		return 0
	case second.Is(isa.XDL) && first.Is(isa.DGEMM):
		return 0
	case first.Is(isa.DGEMM):
		return bySize(first, 4, passes+1)
	case cdna == 2 && second.Is(isa.DGEMM):
		return passes + 1
	case cdna == 2 || !first.Is(isa.XDL):
		return passes
	case cdna >= 4 && (second.Is(isa.XDL) || passes > 2):
		return passes + 2
	}
	return passes + 1
}
