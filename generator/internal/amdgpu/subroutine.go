package amdgpu

// Repeat emits body once, and runs it count times, each after the code that prepare emits for that turn.
func (b *Builder) Repeat(count int, prepare func(turn int), body func()) {
	if count == 1 {
		prepare(0)
		body()
		return
	}
	link, start, done := b.Scalars(2), b.NewLabel(), b.NewLabel()
	// The return names its targets as a range, so their labels are made together.
	back := newInstruction(opReturn, link)
	back.number, back.returns = int32(b.kernel.labels), int16(count)
	b.kernel.labels += count
	for turn := range count {
		prepare(turn)
		b.branch(opCall, link, start)
		b.Mark(back.label() + Label(turn))
	}
	b.Jump(done)
	b.Mark(start)
	body()
	b.add(back)
	b.Mark(done)
}
