package gemm

import (
	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/tiling"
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
	header := e.args.Header()
	g := e.tiler.NewGrid(header, e.args.Sizes())
	workgroups := e.args.StreamGrid(header)
	s := &streamState{
		id: e.b.Entry.Workgroup, stepsPerTile: e.args.Load(abi.ArgStepsPerTile),
		share: e.args.Load(abi.ArgStepsPerWorkgroup), extra: number(0),
	}
	if dies := amdgpu.PowerOfTwoIn(e.spec.StreamXCC, e.spec.StreamXCC); dies > 1 {
		s.id = e.tiler.GatherByDie(s.id, workgroups, number(amdgpu.Log2(dies)))
	}
	tiles := e.tiler.Workgroups(g, number(1))
	streamed := tiles
	if e.spec.StreamK > 1 {
		streamed = e.args.Load(abi.ArgStreamTiles)
	}
	total := e.b.Value(amdgpu.SMul, streamed, s.stepsPerTile)
	if e.spec.StreamK > 1 {
		s.extra = e.b.Value(amdgpu.SSub, total, e.b.Value(amdgpu.SMul, s.share, workgroups))
	}
	s.next = e.tiler.ShareStart(s.id, s.share, s.extra)
	s.end = e.b.Value(amdgpu.SMin, e.tiler.ShareStart(e.b.Value(amdgpu.SAdd, s.id, number(1)), s.share, s.extra), total)

	// The other tiles are done whole, each workgroup taking every grid-th: after the streamed ones in mode 2, before them in mode 3.
	firstStreamed, whole, wholeEnd := number(0), e.b.Value(amdgpu.SAdd, streamed, s.id), e.b.Value(amdgpu.SMov, tiles)
	if e.spec.StreamK == 3 {
		firstStreamed = e.b.Value(amdgpu.SSub, tiles, streamed)
		whole, wholeEnd = e.b.Value(amdgpu.SMov, s.id), e.b.Value(amdgpu.SMov, firstStreamed)
	}
	e.stream = s
	w := &tiling.Work{Grid: g, Serial: e.b.Value(amdgpu.SMov, s.id), Steps: e.b.Value(amdgpu.SMov, s.stepsPerTile)}
	w.FirstStep, w.Slice, w.Slices = e.b.Value(amdgpu.SMov, number(0)), e.b.Value(amdgpu.SMov, number(0)), e.b.Value(amdgpu.SMov, number(1))
	assigned := e.b.NewLabel()
	if e.layout.writesSlices() {
		// Without flags the caller has chosen a plain split of K, with a conversion kernel to follow.
		e.b.If(amdgpu.SEqual64, e.args.Load(abi.ArgStreamFlags), number(0), func() {
			e.b.Copy(w.Slices, streamed)
			e.tiler.TakeSlice(w)
			e.b.Copy(s.end, number(0))
			e.b.Copy(wholeEnd, number(0))
			e.b.Jump(assigned)
		})
	}
	takeStreamed := func() {
		e.b.If(amdgpu.SLess, s.next, s.end, func() {
			tile, first := e.b.Divide(s.next, s.stepsPerTile)
			e.b.Do(amdgpu.SAdd, w.Serial, firstStreamed, tile)
			e.b.Copy(w.FirstStep, first)
			e.b.Do(amdgpu.SMin, w.Steps, e.b.Value(amdgpu.SSub, s.stepsPerTile, first), e.b.Value(amdgpu.SSub, s.end, s.next))
			e.b.Do(amdgpu.SAdd, s.next, s.next, w.Steps)
			e.b.Jump(assigned)
		})
	}
	takeWhole := func() {
		e.b.If(amdgpu.SLess, whole, wholeEnd, func() {
			e.b.Copy(w.Serial, whole)
			e.b.Copy(w.FirstStep, number(0))
			e.b.Copy(w.Steps, s.stepsPerTile)
			e.b.Do(amdgpu.SAdd, whole, whole, workgroups)
			e.b.Jump(assigned)
		})
	}
	again := e.b.Here()
	for _, take := range [][]func(){{takeStreamed}, {takeStreamed, takeWhole}, {takeWhole, takeStreamed}}[e.spec.StreamK-1] {
		take()
	}
	e.b.End()
	e.b.Mark(assigned)
	e.tiler.Locate(w)
	e.computeTile(w)
	e.b.Sync()
	e.b.Jump(again)
}

// newFixup passes partial tiles to their owner. Slot and flag i belong to workgroup i.
func (e *resultLoop) newFixup() combiner {
	w, s := e.work, e.emitter.stream
	workspace, flags := e.args.Load(abi.ArgStreamWorkspace), e.args.Load(abi.ArgStreamFlags)
	peers := e.b.Value(amdgpu.SMov, number(0)) // workgroups whose sums the owner awaits; 0 for a whole tile
	first := e.b.Value(amdgpu.SMov, s.id)
	isOwner := e.b.Value(amdgpu.SOr, w.FirstStep, e.b.Value(amdgpu.SSub, w.Slices, number(1)))
	e.b.If(amdgpu.SEqual, isOwner, number(0), func() {
		e.b.Do(amdgpu.SAdd, first, first, number(1))
		tileEnd := e.b.Value(amdgpu.SAdd, s.next, e.b.Value(amdgpu.SSub, s.stepsPerTile, w.Steps))
		e.b.If(amdgpu.SLess, w.Steps, s.stepsPerTile, func() {
			again := e.b.Here()
			peer := e.b.Value(amdgpu.SAdd, first, peers)
			e.emitter.takeFlag(flags, peer)
			e.b.Do(amdgpu.SAdd, peers, peers, number(1))
			e.b.JumpIf(amdgpu.SLess, e.emitter.tiler.ShareStart(e.b.Value(amdgpu.SAdd, peer, number(1)), s.share, s.extra), tileEnd, again)
		})
	})
	slots := e.openSlots(workspace, first, e.b.Value(amdgpu.SMax, peers, number(1)))
	patch := func() {
		e.b.If(amdgpu.SNotEqual, w.FirstStep, number(0), func() {
			slots.deposit(number(0))
			e.b.Jump(e.next)
		})
		e.b.If(amdgpu.SNotEqual, peers, number(0), slots.collect)
	}
	after := func() {
		e.b.JumpIf(amdgpu.SGreater, w.Slices, number(1), e.done)
		e.b.If(amdgpu.SNotEqual, w.FirstStep, number(0), func() {
			e.b.Drain()
			e.emitter.setFlag(e.emitter.flag(flags, s.id), 1)
		})
	}
	return combiner{patch, after}
}

func (e *emitter) flag(flags, workgroup value) amdgpu.BufferAddress {
	descriptor := e.b.Descriptor(flags, number(wordBytes))
	e.b.Add64(amdgpu.DescriptorBase(descriptor), e.b.Scale(workgroup, wordBytes))
	return amdgpu.BufferAddress{Descriptor: descriptor, Cache: amdgpu.Coherent}
}

// setFlag writes a flag once all the workgroup's waves have come this far.
func (e *emitter) setFlag(at amdgpu.BufferAddress, state int) {
	e.b.Sync()
	e.b.KeepLanes(e.b.Entry.Thread, number(1))
	e.b.Store(wordBytes, e.b.Value(amdgpu.VMov, number(state)), at)
	e.b.AllLanes()
}

// takeFlag waits for a workgroup's flag, and clears it for the next launch.
func (e *emitter) takeFlag(flags, workgroup value) {
	at := e.flag(flags, workgroup)
	again := e.b.Here()
	state := e.b.Vectors(1)
	e.b.Load(wordBytes, state, at)
	e.b.JumpIf(amdgpu.SEqual, e.b.Value(amdgpu.VFirstLane, state), number(0), again)
	e.setFlag(at, 0)
}
