package amdgpu

// Threads is the size of the workgroup.
func (b *Builder) Threads() int { return b.kernel.Threads }

// Sync makes each wave's LDS accesses visible to the others. One wave's are in order anyway.
func (b *Builder) Sync() {
	if b.kernel.Threads > b.kernel.arch.WavefrontSize {
		b.Barrier()
	}
}

// ThreadDigit gives thread / unit % count, or no operand if that is always 0.
func (b *Builder) ThreadDigit(unit, count int) Operand {
	switch {
	case count == 1:
		return Operand{}
	case unit*count >= b.kernel.Threads:
		return b.LaneQuotient(b.Entry.Thread, unit)
	}
	return b.LaneDigit(b.Entry.Thread, unit, count)
}

// Weighted adds x times factor to sum, where no operand stands for 0.
func (b *Builder) Weighted(x Operand, factor int, sum Operand) Operand {
	if !x.Valid() {
		return sum
	}
	return b.LaneScaleAdd(x, factor, sum)
}

// OrZero gives a vector register for an operand that may be absent, which stands for 0.
func (b *Builder) OrZero(x Operand) Operand {
	if x.Valid() {
		return x
	}
	return b.Value(VMov, Int(0))
}

// KeepLanes switches off the lanes where x is not less than y, until AllLanes.
// Going through VCC and the scalar unit avoids the hazards of a vector write to EXEC.
func (b *Builder) KeepLanes(x, y Operand) {
	b.Do(VLessSigned, VCC, x, y)
	b.Do(maskMove, exec, VCC)
}

// JumpIfNoLane branches if neither mask has a lane.
func (b *Builder) JumpIfNoLane(x, y Operand, l Label) {
	b.JumpOnClear(b.Flag(MaskOr, b.Mask(), x, y), l)
}

// JumpIfLane branches if a mask has a lane.
func (b *Builder) JumpIfLane(mask Operand, l Label) {
	b.JumpOn(b.Flag(MaskOr, b.Mask(), mask, mask), l)
}

// FirstLaneOnly switches off all lanes but the first.
func (b *Builder) FirstLaneOnly() { b.Do(maskMove, exec, Int(1)) }

// AllLanes switches every lane on.
func (b *Builder) AllLanes() { b.Do(maskMove, exec, Int(-1)) }
