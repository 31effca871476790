package machine

import (
	"errors"

	"rules_rocm/simulator/internal/lds"
)

// A signal is a wave's arrival at a split barrier, for which it waits later. What it does in
// between may happen on either side of the barrier.
type signal struct {
	given bool
	// finished is what the wave's waits had proved by then.
	finished [8]uint64
}

// splitBarrier decodes s_barrier_signal and s_barrier_wait, which do nothing in a workgroup of one wave.
func (d *decoder) splitBarrier(step func(*wave)) func(*wave) {
	const workgroup = -1
	if int16(d.next().Value) != workgroup {
		d.refuse(errors.New("the simulator supports only the workgroup's barrier, -1"))
	}
	return func(w *wave) {
		if len(w.group.waves) > 1 {
			step(w)
		}
	}
}

func (w *wave) signalBarrier() {
	if w.signal.given {
		w.report(MissingWait, "the wave signals the barrier again with no s_barrier_wait between")
	}
	w.signal = signal{true, w.finished}
	w.order.Signal()
}

func (w *wave) awaitBarrier() {
	if !w.signal.given {
		w.stop(Deadlock, "the wave waits for a barrier that it has not signalled")
	}
	w.state = atBarrier
}

func (l *launch) passBarrier(g *group) {
	finished := func(a *lds.Access) bool {
		w := g.waves[a.Wave]
		if w.signal.given {
			return numberOf(a.Ticket) <= w.signal.finished[queueOf(a.Ticket)]
		}
		return w.state == ended || w.isFinished(a.Ticket)
	}
	g.log.Barrier(len(g.shared.Data), len(g.waves), finished, func(r lds.Race) {
		why := "with no barrier between"
		if r.Write.Carried {
			why = "which was not waited for before the barrier"
		} else if r.Access.Carried {
			why = "and this access was not waited for before the barrier"
		}
		g.waves[r.Access.Wave].reportAt(r.Access.Site, LDSRace, "wave %d writes LDS at %d by %s, %s", r.Write.Wave, r.Addr, l.describe(r.Write.Site), why)
	})
	g.order.Barrier()
	for _, w := range g.waves {
		w.signal.given = false
		if w.state == atBarrier {
			w.state = running
		}
	}
}
