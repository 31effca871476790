package amdgpu

import "slices"

// Builder collects a kernel's instructions on virtual registers. Its user never picks a
// register, counts a wait or formats an instruction: Finish does all that.
type Builder struct {
	Entry Entry

	kernel Kernel
	pool   *constantPool
}

// constantPool gathers the literals that a stretch of code needs in scalar registers.
type constantPool struct {
	registers map[Operand]Operand
	moves     []instruction
}

type virtual struct {
	kind      operandKind
	count     int
	fixed     int  // the physical register that the hardware fills at entry, or -1
	isWatched bool // it is a scalar that a vector instruction reads
}

// Entry holds the registers that the hardware fills before a kernel starts.
type Entry struct {
	Arguments Operand // address of the argument block
	Preloaded Operand // its first words, if any were asked for
	Workgroup Operand // index along the grid's first axis
	Thread    Operand // index in the one-dimensional workgroup
}

// NewBuilder starts a kernel of some threads a workgroup, whose first preload argument words arrive in registers.
func NewBuilder(arch *Arch, threads, preload int) *Builder {
	b := &Builder{kernel: Kernel{Threads: threads, arch: arch, preloaded: preload, code: spareCode(), setUps: map[Label][2]int32{}}}
	b.Entry = Entry{
		Arguments: b.fixed(kindScalar, 2, 0),
		Workgroup: arch.workgroupID(b, 0),
		Thread:    b.fixed(kindVector, 1, firstVector),
	}
	if preload > 0 {
		b.Entry.Preloaded = b.fixed(kindScalar, preload, 2)
	}
	return b
}

// OuterWorkgroups gives the workgroup's indices along a grid's second and third axes. It must come before any instruction.
func (b *Builder) OuterWorkgroups() (y, z Operand) {
	b.kernel.hasOuterAxes = true
	return b.kernel.arch.workgroupID(b, 1), b.kernel.arch.workgroupID(b, 2)
}

// Arch is the target.
func (b *Builder) Arch() *Arch { return b.kernel.arch }

func (b *Builder) fixed(kind operandKind, count, register int) Operand {
	o := b.fresh(kind, count)
	b.kernel.virtuals[o.virtual].fixed = register
	b.Declare(o)
	return o
}

func (b *Builder) fresh(kind operandKind, count int) Operand {
	b.kernel.virtuals = append(b.kernel.virtuals, virtual{kind: kind, count: count, fixed: -1})
	return Operand{kind: kind, count: int16(count), virtual: int32(len(b.kernel.virtuals) - 1)}
}

// Scalars makes a run of n scalar registers.
func (b *Builder) Scalars(n int) Operand { return b.fresh(kindScalar, n) }

// Vectors makes a run of n vector registers.
func (b *Builder) Vectors(n int) Operand { return b.fresh(kindVector, n) }

// Accumulators makes a run of n accumulator registers.
func (b *Builder) Accumulators(n int) Operand { return b.fresh(kindAccumulator, n) }

// Mask makes the scalar registers for a bit of each lane.
func (b *Builder) Mask() Operand { return b.Scalars(b.kernel.arch.maskWords) }

// Declare starts the life of registers without writing them. A value that one pass of a loop
// leaves for a later pass must be written or declared before the loop.
func (b *Builder) Declare(registers Operand) { b.add(newInstruction(opDeclare, registers)) }

func (b *Builder) add(in instruction) { b.kernel.code = append(b.kernel.code, in) }

// Do appends an arithmetic instruction; its result, if it has one, is the first operand, and the flag that
// it reads is the last. Sources that the encoding cannot hold are moved to registers first.
func (b *Builder) Do(op *Op, operands ...Operand) {
	in := newInstruction(op, operands...)
	switch op.unit {
	case unitScalar:
		b.fitScalarSources(&in)
	case unitVector:
		b.fitVectorSources(&in)
	}
	if op.has(setsFlag) {
		b.kernel.flags++
		in.number = b.kernel.flags
	}
	b.add(in)
}

// Flag is Do for an instruction that sets SCC, and returns that value. It lasts until another instruction sets SCC.
func (b *Builder) Flag(op *Op, operands ...Operand) Operand {
	b.Do(op, operands...)
	if !op.has(setsFlag) {
		return Operand{}
	}
	return Operand{kind: kindFlag, virtual: b.kernel.flags}
}

// Value appends an arithmetic instruction and returns the new registers that hold its result.
func (b *Builder) Value(op *Op, sources ...Operand) Operand {
	var operands [maxOperands]Operand
	switch result := op.parameters[0]; {
	case result.width == laneMask:
		operands[0] = b.Mask()
	case result.kinds == scalars:
		operands[0] = b.Scalars(result.width)
	default:
		operands[0] = b.Vectors(result.width)
	}
	b.Do(op, operands[:1+copy(operands[1:], sources)]...)
	return operands[0]
}

// fitScalarSources keeps to one literal an instruction.
func (b *Builder) fitScalarSources(in *instruction) {
	if s := in.inRole(roleSource); len(s) == 2 && s[0].isLiteral() && s[1].isLiteral() && s[0] != s[1] {
		s[0] = b.Value(SMov, s[0])
	}
}

// fitVectorSources keeps to one scalar value an instruction, which can be a literal only
// as the first source of a compact encoding.
func (b *Builder) fitVectorSources(in *instruction) {
	s := in.inRole(roleSource)
	if in.op.has(commutes) && s[1].kind != kindVector {
		s[0], s[1] = s[1], s[0]
	}
	isCompact := in.op.has(compact) && in.operand(roleResult).kind != kindScalar
	for i, o := range s {
		isCompact = isCompact && !o.isModified() && (i == 0 || o.kind == kindVector)
	}
	var onBus Operand
	// Backwards, because a lane mask comes last and cannot leave the scalar registers.
	for i := len(s) - 1; i >= 0; i-- {
		plain := s[i]
		plain.negate, plain.absolute = false, false
		if !plain.isScalar() && !plain.isLiteral() {
			continue
		}
		moved := plain
		switch {
		case onBus.Valid() && (onBus != plain || plain.isLiteral()):
			moved = b.Vectors(max(plain.Len(), 1))
			b.Copy(moved, plain)
		case plain.isLiteral() && !isCompact:
			moved, onBus = b.inScalar(plain), plain
		default:
			onBus = plain
		}
		moved.negate, moved.absolute = s[i].negate, s[i].absolute
		s[i] = moved
	}
}

// Pooled runs emit, and loads the literals that its code needs in registers once, ahead of it.
// That code must be entered from its start.
func (b *Builder) Pooled(emit func()) {
	outer, start := b.pool, len(b.kernel.code)
	b.pool = &constantPool{registers: map[Operand]Operand{}}
	emit()
	b.kernel.code, b.pool = slices.Insert(b.kernel.code, start, b.pool.moves...), outer
}

func (b *Builder) inScalar(literal Operand) Operand {
	if b.pool == nil {
		return b.Value(SMov, literal)
	}
	register, ok := b.pool.registers[literal]
	if !ok {
		register = b.Scalars(1)
		b.pool.registers[literal] = register
		b.pool.moves = append(b.pool.moves, newInstruction(SMov, register, literal))
	}
	return register
}

// Copy moves a run of registers, or fills it with a constant.
func (b *Builder) Copy(to, from Operand) {
	op := VMov
	switch {
	case to.isScalar():
		op = SMov
	case to.kind == kindAccumulator:
		op = VWriteAcc
	case from.kind == kindAccumulator:
		op = VReadAcc
	}
	for i := range to.Len() {
		source := from
		if from.kind != kindConstant {
			source = from.At(i)
		}
		b.Do(op, to.At(i), source)
	}
}

// InVector gives a register that vector arithmetic can read: x itself, or a copy if it is an accumulator.
func (b *Builder) InVector(x Operand) Operand {
	if x.kind == kindAccumulator {
		return b.Value(VReadAcc, x)
	}
	return x
}

// Gather gives registers as one aligned run: where they are, if they form one, and otherwise in a copy.
func (b *Builder) Gather(words []Operand) Operand {
	run := words[0]
	run.count = int16(len(words))
	if int(run.value)%min(run.Len(), 2) == 0 && slices.Equal(run.Words(), words) {
		return run
	}
	run = b.Vectors(len(words))
	for i, word := range words {
		b.Copy(run.At(i), word)
	}
	return run
}

// NewLabel makes a label, to be placed with Mark.
func (b *Builder) NewLabel() Label {
	b.kernel.labels++
	return Label(b.kernel.labels - 1)
}

// Mark places a label.
func (b *Builder) Mark(l Label) { b.add(instruction{op: opLabel, number: int32(l)}) }

// Here makes and places a label.
func (b *Builder) Here() Label {
	l := b.NewLabel()
	b.Mark(l)
	return l
}

// Jump always branches.
func (b *Builder) Jump(l Label) { b.add(instruction{op: opJump, number: int32(l)}) }

func (b *Builder) branch(op *Op, operand Operand, l Label) {
	in := newInstruction(op, operand)
	in.number = int32(l)
	b.add(in)
}

// JumpOn branches if a flag is set.
func (b *Builder) JumpOn(flag Operand, l Label) { b.branch(opBranchIfSet, flag, l) }

// JumpOnClear branches if a flag is not set.
func (b *Builder) JumpOnClear(flag Operand, l Label) { b.branch(opBranchIfClear, flag, l) }

// JumpIf branches if a scalar comparison holds.
func (b *Builder) JumpIf(compare *Op, x, y Operand, l Label) {
	b.branch(opBranchIfSet, b.Flag(compare, x, y), l)
}

// JumpUnless branches if a scalar comparison fails.
func (b *Builder) JumpUnless(compare *Op, x, y Operand, l Label) {
	b.branch(opBranchIfClear, b.Flag(compare, x, y), l)
}

// JumpIfNoBit branches if a scalar has none of the bits of a mask.
func (b *Builder) JumpIfNoBit(x, mask Operand, l Label) {
	b.JumpOnClear(b.Flag(SAnd, b.Scalars(1), x, mask), l)
}

// If runs then only when a scalar comparison holds.
func (b *Builder) If(compare *Op, x, y Operand, then func()) {
	done := b.NewLabel()
	b.JumpUnless(compare, x, y, done)
	then()
	b.Mark(done)
}

// IfAnyBit runs then if a scalar has any of the bits of a mask.
func (b *Builder) IfAnyBit(x, mask Operand, then func()) {
	done := b.NewLabel()
	b.JumpIfNoBit(x, mask, done)
	then()
	b.Mark(done)
}

// IfGiven runs then if a pointer is not null.
func (b *Builder) IfGiven(pointer Operand, then func()) { b.If(SNotEqual64, pointer, Int(0), then) }

// SetUpIf is If for code whose new registers are read later on. The caller promises that those
// reads run only when the comparison held, which the verifier cannot see from the branches.
func (b *Builder) SetUpIf(compare *Op, x, y Operand, then func()) {
	done, first := b.NewLabel(), len(b.kernel.virtuals)
	b.JumpUnless(compare, x, y, done)
	then()
	b.Mark(done)
	b.kernel.setUps[done] = [2]int32{int32(first), int32(len(b.kernel.virtuals))}
}

// IfElse runs then when a scalar comparison holds, and otherwise when it fails.
func (b *Builder) IfElse(compare *Op, x, y Operand, then, otherwise func()) {
	done := b.NewLabel()
	b.If(compare, x, y, func() {
		then()
		b.Jump(done)
	})
	otherwise()
	b.Mark(done)
}

// Barrier waits for the wave's own LDS accesses, and then for the workgroup's other waves.
func (b *Builder) Barrier() { b.add(instruction{op: opBarrier}) }

// End ends the wave.
func (b *Builder) End() { b.add(instruction{op: opEnd}) }

// Await asks that loads into registers be complete from here on, so that one wait serves several later uses.
func (b *Builder) Await(registers Operand) { b.add(newInstruction(opAwait, registers)) }

// AwaitLoads waits until all the wave's earlier buffer loads are complete, and the stores that share their counter.
func (b *Builder) AwaitLoads() { b.add(instruction{op: opAwaitLoads}) }

// Drain waits until all the wave's earlier buffer loads are complete, and with the SharedMemoryModel its stores too.
func (b *Builder) Drain() { b.add(instruction{op: opDrain}) }
