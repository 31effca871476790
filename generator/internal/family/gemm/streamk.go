package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
)

// streamState shares the steps of the streamed tiles evenly among a fixed number of workgroups.
// A workgroup that begins a tile owns it; one that begins within a tile hands its sums to the owner.
type streamState struct {
	id           value
	stepsPerTile value
	share, extra value // each workgroup has share steps, and the first extra have one more
	next, end    value // its steps still to do
}

func (e *emitter) streamTiles() {
	header := e.launchWords(0, e.ABI.Header.Bytes/wordBytes)
	g := e.newGrid(header, e.launchWords(e.ABI.Header.Bytes, 4))
	workgroups := header.At(3)
	s := &streamState{
		id: e.entry.Workgroup, stepsPerTile: e.argument(abi.ArgStepsPerTile),
		share: e.argument(abi.ArgStepsPerWorkgroup), extra: number(0),
	}
	if dies := powerOfTwoIn(e.StreamXCC, e.StreamXCC); dies > 1 {
		s.id = e.gatherByDie(s.id, workgroups, number(amdgpu.Log2(dies)))
	}
	tiles := e.workgroups(g, number(1))
	streamed := tiles
	if e.StreamK > 1 {
		streamed = e.argument(abi.ArgStreamTiles)
	}
	total := e.Value(amdgpu.SMul, streamed, s.stepsPerTile)
	if e.StreamK > 1 {
		s.extra = e.Value(amdgpu.SSub, total, e.Value(amdgpu.SMul, s.share, workgroups))
	}
	s.next = e.shareStart(s.id, s.share, s.extra)
	s.end = e.Value(amdgpu.SMin, e.shareStart(e.Value(amdgpu.SAdd, s.id, number(1)), s.share, s.extra), total)

	// The other tiles are done whole, each workgroup taking every grid-th: after the streamed ones in mode 2, before them in mode 3.
	firstStreamed, whole, wholeEnd := number(0), e.Value(amdgpu.SAdd, streamed, s.id), e.Value(amdgpu.SMov, tiles)
	if e.StreamK == 3 {
		firstStreamed = e.Value(amdgpu.SSub, tiles, streamed)
		whole, wholeEnd = e.Value(amdgpu.SMov, s.id), e.Value(amdgpu.SMov, firstStreamed)
	}
	w := &work{grid: g, stream: s, serial: e.Value(amdgpu.SMov, s.id), steps: e.Value(amdgpu.SMov, s.stepsPerTile)}
	w.firstStep, w.slice, w.slices = e.Value(amdgpu.SMov, number(0)), e.Value(amdgpu.SMov, number(0)), e.Value(amdgpu.SMov, number(1))
	assigned := e.NewLabel()
	if e.writesSlices() {
		// Without flags the host has chosen a plain split of K, with a conversion kernel to follow.
		e.If(amdgpu.SEqual64, e.argument(abi.ArgStreamFlags), number(0), func() {
			e.Copy(w.slices, streamed)
			e.takeSlice(w)
			e.Copy(s.end, number(0))
			e.Copy(wholeEnd, number(0))
			e.Jump(assigned)
		})
	}
	takeStreamed := func() {
		e.If(amdgpu.SLess, s.next, s.end, func() {
			tile, first := e.Divide(s.next, s.stepsPerTile)
			e.Do(amdgpu.SAdd, w.serial, firstStreamed, tile)
			e.Copy(w.firstStep, first)
			e.Do(amdgpu.SMin, w.steps, e.Value(amdgpu.SSub, s.stepsPerTile, first), e.Value(amdgpu.SSub, s.end, s.next))
			e.Do(amdgpu.SAdd, s.next, s.next, w.steps)
			e.Jump(assigned)
		})
	}
	takeWhole := func() {
		e.If(amdgpu.SLess, whole, wholeEnd, func() {
			e.Copy(w.serial, whole)
			e.Copy(w.firstStep, number(0))
			e.Copy(w.steps, s.stepsPerTile)
			e.Do(amdgpu.SAdd, whole, whole, workgroups)
			e.Jump(assigned)
		})
	}
	again := e.Here()
	for _, take := range [][]func(){{takeStreamed}, {takeStreamed, takeWhole}, {takeWhole, takeStreamed}}[e.StreamK-1] {
		take()
	}
	e.End()
	e.Mark(assigned)
	e.locateTile(w)
	e.computeTile(w)
	e.sync()
	e.Jump(again)
}

// fixup passes partial tiles to their owner. Slot and flag i belong to workgroup i.
type fixup struct {
	*slots
	flags value
	peers value // workgroups whose sums the owner awaits; 0 for a whole tile
}

func (e *epilogue) newFixup() *fixup {
	w, s := e.work, e.work.stream
	workspace, flags := e.argument(abi.ArgStreamWorkspace), e.argument(abi.ArgStreamFlags)
	f := &fixup{peers: e.Value(amdgpu.SMov, number(0))}
	first := e.Value(amdgpu.SMov, s.id)
	isOwner := e.Value(amdgpu.SOr, w.firstStep, e.Value(amdgpu.SSub, w.slices, number(1)))
	e.If(amdgpu.SEqual, isOwner, number(0), func() {
		e.Do(amdgpu.SAdd, first, first, number(1))
		tileEnd := e.Value(amdgpu.SAdd, s.next, e.Value(amdgpu.SSub, s.stepsPerTile, w.steps))
		e.If(amdgpu.SLess, w.steps, s.stepsPerTile, func() {
			again := e.Here()
			peer := e.Value(amdgpu.SAdd, first, f.peers)
			e.takeFlag(flags, peer)
			e.Do(amdgpu.SAdd, f.peers, f.peers, number(1))
			e.JumpIf(amdgpu.SLess, e.shareStart(e.Value(amdgpu.SAdd, peer, number(1)), s.share, s.extra), tileEnd, again)
		})
	})
	f.flags, f.slots = flags, e.openSlots(workspace, first, e.Value(amdgpu.SMax, f.peers, number(1)))
	return f
}

func (e *emitter) flag(flags, workgroup value) amdgpu.BufferAddress {
	descriptor := e.Descriptor(flags, number(wordBytes))
	e.Add64(amdgpu.DescriptorBase(descriptor), e.Scale(workgroup, wordBytes))
	return amdgpu.BufferAddress{Descriptor: descriptor, Cache: amdgpu.Coherent}
}

// setFlag writes a flag once all the workgroup's waves have come this far.
func (e *emitter) setFlag(at amdgpu.BufferAddress, state int) {
	e.sync()
	e.keepLanes(e.entry.Thread, number(1))
	e.Store(wordBytes, e.Value(amdgpu.VMov, number(state)), at)
	e.allLanes()
}

// takeFlag waits for a workgroup's flag, and clears it for the next launch.
func (e *emitter) takeFlag(flags, workgroup value) {
	at := e.flag(flags, workgroup)
	again := e.Here()
	state := e.Vectors(1)
	e.Load(wordBytes, state, at)
	e.JumpIf(amdgpu.SEqual, e.Value(amdgpu.VFirstLane, state), number(0), again)
	e.setFlag(at, 0)
}

func (f *fixup) batch() {
	f.If(amdgpu.SNotEqual, f.work.firstStep, number(0), func() {
		f.deposit(number(0))
		f.Jump(f.next)
	})
	f.If(amdgpu.SNotEqual, f.peers, number(0), f.collect)
}

func (f *fixup) after() {
	f.JumpIf(amdgpu.SGreater, f.work.slices, number(1), f.done)
	f.If(amdgpu.SNotEqual, f.work.firstStep, number(0), func() {
		f.Drain()
		f.setFlag(f.flag(f.flags, f.work.stream.id), 1)
	})
}
