package amdgpu

import (
	"fmt"
	"slices"
)

// Builder collects a kernel's instructions on virtual registers. Its user never picks a
// register, counts a wait or formats an instruction: Finish does all that.
type Builder struct {
	arch      *Arch
	code      []instruction
	virtuals  []virtual
	labels    int
	preloaded int
	pool      *constantPool
}

// constantPool gathers the literals that a stretch of code needs in scalar registers.
type constantPool struct {
	registers map[Operand]Operand
	moves     []instruction
}

type virtual struct {
	kind  operandKind
	count int
	fixed int // the physical register that the hardware fills at entry, or -1
}

// Entry holds the registers that the hardware fills before a kernel starts.
type Entry struct {
	Arguments Operand // address of the argument block
	Preloaded Operand // its first words, if any were asked for
	Workgroup Operand // index in the one-dimensional grid
	Thread    Operand // index in the one-dimensional workgroup
}

// NewBuilder starts a kernel whose first preload argument words arrive in registers.
func NewBuilder(arch *Arch, preload int) (*Builder, Entry) {
	b := &Builder{arch: arch, preloaded: preload, code: make([]instruction, 0, 1024)}
	entry := Entry{
		Arguments: b.fixed(kindScalar, 2, 0),
		Workgroup: b.fixed(kindScalar, 1, 2+preload),
		Thread:    b.fixed(kindVector, 1, firstVector),
	}
	if preload > 0 {
		entry.Preloaded = b.fixed(kindScalar, preload, 2)
	}
	return b, entry
}

func (b *Builder) fixed(kind operandKind, count, register int) Operand {
	o := b.fresh(kind, count)
	b.virtuals[o.virtual].fixed = register
	b.Declare(o)
	return o
}

func (b *Builder) fresh(kind operandKind, count int) Operand {
	b.virtuals = append(b.virtuals, virtual{kind: kind, count: count, fixed: -1})
	return Operand{kind: kind, count: int16(count), virtual: int32(len(b.virtuals) - 1)}
}

// Scalars makes a run of n scalar registers.
func (b *Builder) Scalars(n int) Operand { return b.fresh(kindScalar, n) }

// Vectors makes a run of n vector registers.
func (b *Builder) Vectors(n int) Operand { return b.fresh(kindVector, n) }

// Accumulators makes a run of n accumulator registers.
func (b *Builder) Accumulators(n int) Operand { return b.fresh(kindAccumulator, n) }

// Declare starts the life of registers without writing them. A value that one pass of a loop
// leaves for a later pass must be written or declared before the loop.
func (b *Builder) Declare(registers Operand) { b.add(newInstruction(opDeclare, registers)) }

func (b *Builder) add(in instruction) { b.code = append(b.code, in) }

// Do appends an arithmetic instruction; its result, if it has one, is the first operand.
// Sources that the encoding cannot hold are moved to registers first.
func (b *Builder) Do(op *Op, operands ...Operand) {
	in := newInstruction(op, operands...)
	switch op.unit {
	case unitScalar:
		b.fitScalarSources(&in)
	case unitVector:
		b.fitVectorSources(&in)
	}
	b.add(in)
}

// Value appends an arithmetic instruction and returns the new registers that hold its result.
func (b *Builder) Value(op *Op, sources ...Operand) Operand {
	kind := kindVector
	if op.unit == unitScalar || op.has(readsLane) {
		kind = kindScalar
	}
	var operands [4]Operand
	operands[0] = b.fresh(kind, int(op.width))
	b.Do(op, operands[:1+copy(operands[1:], sources)]...)
	return operands[0]
}

// fitScalarSources keeps to one literal an instruction.
func (b *Builder) fitScalarSources(in *instruction) {
	if s := in.sources(); len(s) == 2 && s[0].isLiteral() && s[1].isLiteral() && s[0] != s[1] {
		s[0] = b.Value(SMov, s[0])
	}
}

// fitVectorSources keeps to one scalar value an instruction, which can be a literal only
// as the first source of a compact encoding.
func (b *Builder) fitVectorSources(in *instruction) {
	s := in.operands[in.op.results:in.arity]
	if in.op.has(commutes) && s[1].kind != kindVector {
		s[0], s[1] = s[1], s[0]
	}
	isCompact := in.op.has(compact) && in.operands[0].kind != kindScalar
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
	outer, start := b.pool, len(b.code)
	b.pool = &constantPool{registers: map[Operand]Operand{}}
	emit()
	b.code, b.pool = slices.Insert(b.code, start, b.pool.moves...), outer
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

// NewLabel makes a label, to be placed with Mark.
func (b *Builder) NewLabel() Label {
	b.labels++
	return Label(b.labels - 1)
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

// JumpIf branches if a scalar comparison holds.
func (b *Builder) JumpIf(compare *Op, x, y Operand, l Label) {
	b.Do(compare, x, y)
	b.add(instruction{op: opBranchIfSet, number: int32(l)})
}

// JumpUnless branches if a scalar comparison fails.
func (b *Builder) JumpUnless(compare *Op, x, y Operand, l Label) {
	b.Do(compare, x, y)
	b.JumpIfClear(l)
}

// JumpIfClear branches if the last scalar instruction cleared SCC.
func (b *Builder) JumpIfClear(l Label) { b.add(instruction{op: opBranchIfClear, number: int32(l)}) }

// If runs then only when a scalar comparison holds.
func (b *Builder) If(compare *Op, x, y Operand, then func()) {
	done := b.NewLabel()
	b.JumpUnless(compare, x, y, done)
	then()
	b.Mark(done)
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

// SetLanes switches on the lanes in a mask, VCC or a small constant, and switches off the rest.
// Going through the scalar unit avoids the hazards of a vector write to EXEC.
func (b *Builder) SetLanes(mask Operand) {
	if b.arch.WavefrontSize == 32 {
		b.Do(SMov, exec, mask)
	} else {
		b.Do(SMov64, exec, mask)
	}
}

// End ends the wave.
func (b *Builder) End() { b.add(instruction{op: opEnd}) }

// Await asks that loads into registers be complete from here on, so that one wait serves several later uses.
func (b *Builder) Await(registers Operand) { b.add(newInstruction(opAwait, registers)) }

// Drain waits until all the wave's earlier buffer loads are complete, and with the SharedMemoryModel its stores too.
func (b *Builder) Drain() { b.add(instruction{op: opDrain}) }

// Launch describes how a kernel is started.
type Launch struct {
	Name          string
	Threads       int
	LDSBytes      int
	ArgumentBytes int
}

// Kernel is finished code, ready to print.
type Kernel struct {
	Launch
	Registers Registers

	arch      *Arch
	code      []instruction
	preloaded int
}

// Finish runs the passes. It fails if the registers, the LDS or the reach of a branch do not suffice.
func (b *Builder) Finish(launch Launch) (*Kernel, error) {
	if launch.LDSBytes > b.arch.LDSBytes {
		return nil, fmt.Errorf("the kernel needs %d bytes of LDS, and %s has %d", launch.LDSBytes, b.arch.Arch, b.arch.LDSBytes)
	}
	registers, err := allocate(b.code, b.virtuals, b.labels)
	if err != nil {
		return nil, err
	}
	if err := b.arch.CheckFit(registers, launch.Threads); err != nil {
		return nil, err
	}
	// Waits go in first: each is a wait state that the hazard pass can count.
	code := insertWaits(b.code, b.labels, b.arch)
	code = insertNops(code, b.labels, b.arch)
	if err := checkBranches(code, b.labels); err != nil {
		return nil, err
	}
	return &Kernel{Launch: launch, Registers: registers, arch: b.arch, code: code, preloaded: b.preloaded}, nil
}
