package machine

import (
	"slices"
	"sync"

	"rules_rocm/simulator/internal/coherence"
	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/lds"
)

// A group is a running workgroup.
type group struct {
	index  int
	waves  []*wave
	shared lds.Memory
	log    lds.Log
	order  coherence.Group
}

// Groups and waves are large, and a launch needs few at a time.
var (
	groupPool = sync.Pool{New: func() any { return new(group) }}
	wavePool  = sync.Pool{New: func() any { return new(wave) }}
)

// A resident is a workgroup that has a place on the device. It has no state until it first runs.
type resident struct {
	index int
	group *group
}

// schedule runs all workgroups. They get a place in the order of their ids, as many at once as the
// device holds, and those take turns in a seeded order.
func (l *launch) schedule() {
	total := l.groupCount()
	places := l.target.ComputeUnits / l.target.PooledUnits * ResidentGroups(l.target, l.kernel, l.ldsBytes(), volume(l.Block))
	var residents []resident
	for next := 0; !l.stopped; {
		for ; len(residents) < places && next < total; next++ {
			residents = append(residents, resident{index: next})
		}
		if len(residents) == 0 {
			break
		}
		i := l.choose(residents)
		if i < 0 {
			l.reportDeadlock(residents, total-next)
			break
		}
		r := &residents[i]
		if r.group == nil {
			r.group = l.startGroup(r.index)
		}
		if l.runGroup(r.group) {
			l.release(r.group)
			*r, residents = residents[len(residents)-1], residents[:len(residents)-1]
		}
	}
	for _, r := range residents {
		if r.group != nil {
			l.release(r.group)
		}
	}
}

// choose returns a resident that can get somewhere, or -1.
func (l *launch) choose(residents []resident) int {
	start := l.random.IntN(len(residents))
	for n := range residents {
		i := (start + n) % len(residents)
		if g := residents[i].group; g == nil || slices.ContainsFunc(g.waves, (*wave).canRun) {
			return i
		}
	}
	return -1
}

func (l *launch) startGroup(index int) *group {
	size := l.Block
	for axis, id := range l.groupID(index) {
		size[axis] = min(size[axis], l.Grid[axis]-id*size[axis])
	}
	waves := ceilDiv(volume(size), l.target.Lanes)
	g := groupPool.Get().(*group)
	g.index, g.waves = index, g.waves[:0]
	g.shared.Reset(l.ldsBytes())
	g.log.Reset()
	g.order.Reset(index, ceilDiv(volume(l.Block), l.target.Lanes), l.target.SplitL0 && !l.kernel.OneUnit)
	for i := range waves {
		w := wavePool.Get().(*wave)
		w.launch, w.group, w.index, w.order = l, g, i, &g.order.Waves[i]
		g.waves = append(g.waves, w)
	}
	for _, w := range g.waves {
		w.start(size)
	}
	return g
}

func (l *launch) release(g *group) {
	for _, w := range g.waves {
		l.counters.Instructions += w.executed
		l.counters.MFMAs += w.mfmas
		w.launch, w.code = nil, nil
		wavePool.Put(w)
	}
	groupPool.Put(g)
}

// runGroup runs a workgroup until it yields or ends, and reports which.
func (l *launch) runGroup(g *group) (done bool) {
	for !l.stopped {
		first := l.random.IntN(len(g.waves))
		var states [ended + 1]int
		for n := range g.waves {
			w := g.waves[(first+n)%len(g.waves)]
			if w.canRun() {
				w.run()
			}
			states[w.state]++
		}
		if l.stopped || states[yielded] > 0 {
			return false
		}
		// A barrier does not wait for waves that have ended.
		l.passBarrier(g)
		if states[atBarrier] == 0 {
			return true
		}
	}
	return false
}

// A poll is a wave's repeated reading of one flag while global memory does not change.
type poll struct {
	addr, site, progress uint64
	count                int
	// scalars tell a loop that counts its passes from one that only waits.
	scalars [isa.SCC + 1]uint32
}

// patience is how many identical polls show that a wave is waiting.
const patience = 64

func (w *wave) polled(addr uint64) {
	if w.poll.addr != addr || w.poll.progress != w.progress || w.poll.scalars != w.s {
		w.poll = poll{addr: addr, progress: w.progress, scalars: w.s}
	}
	w.poll.site = w.site
	w.poll.count++
	w.state = yielded
}

func (w *wave) isWaiting() bool {
	return w.state == yielded && w.poll.count >= patience && w.poll.progress == w.progress
}

func (w *wave) canRun() bool { return w.state <= yielded && !w.isWaiting() }

func (l *launch) reportDeadlock(residents []resident, unstarted int) {
	waves := residents[0].group.waves
	w := waves[slices.IndexFunc(waves, (*wave).isWaiting)]
	w.stopped = true
	w.reportAt(w.poll.site, Deadlock, "the wave polls %#x, and all %d workgroups on the device are waiting too, with %d still to start",
		w.poll.addr, len(residents), unstarted)
}
