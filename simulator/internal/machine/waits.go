package machine

import (
	"fmt"
	"math"

	"rules_rocm/simulator/internal/isa"
	"rules_rocm/simulator/internal/lds"
)

// A queue is a set of memory operations that a wait counter can tell about.
type queue uint8

const (
	// vmQueue, ldsQueue and storeQueue each finish in order.
	vmQueue queue = iota + 1
	ldsQueue
	storeQueue
	// scalarQueue, and flatQueue for flat accesses to LDS, finish in any order, so that only a count of 0 says
	// anything of them. Sharing a counter with ldsQueue is still sound: at most n unfinished operations
	// in all means at most n in LDS.
	scalarQueue
	flatQueue
	queues
)

func (q queue) isOrdered() bool { return q < scalarQueue }

// counter names the wait counter that covers the queue.
func (q queue) counter(t *isa.Target) string {
	c := &t.Counters
	return [queues]string{vmQueue: c.Loads, ldsQueue: c.LDS, storeQueue: c.Stores, scalarQueue: c.Scalar, flatQueue: c.LDS}[q]
}

// limits are how many operations a wait leaves unfinished in each queue.
type limits [queues]int

// limitsOf returns the limits of a wait for the counts of the named counters.
func limitsOf(t *isa.Target, counts map[string]int) (l limits) {
	for q := range queues {
		count, named := counts[q.counter(t)]
		l[q] = math.MaxInt
		if named && (q.isOrdered() || count == 0) {
			l[q] = count
		}
	}
	return l
}

// A ticket is an operation's queue and its number there, counted from 1.
type ticket = uint64

func newTicket(q queue, number uint64) ticket { return number<<3 | uint64(q) }
func queueOf(t ticket) queue                  { return queue(t & 7) }
func numberOf(t ticket) uint64                { return t >> 3 }

// waitCounters tracks what a wave's waits have proved finished. The simulator itself finishes
// every operation at once, so a missing wait is found whatever the timing.
type waitCounters struct {
	issued, finished [8]uint64
	// arriving is the last load into each register. If that fills only half of it, otherHalf is the last into the rest.
	arriving  [isa.Regs]arrival
	otherHalf [isa.A0 - isa.V0]arrival
	// loadedEnd is above every register that has an arrival.
	loadedEnd isa.Reg
	// inbound is the loads straight into LDS that may be unfinished.
	inbound []lds.Access
	// scratchStore is the last store to scratch memory.
	scratchStore ticket
	// timed is the loads whose distance to their wait is being measured.
	timed []timedLoad
}

// resetWaits clears only the arrivals that were used, since a short wave would spend much of its time on the rest.
func (c *waitCounters) resetWaits() {
	clear(c.arriving[:c.loadedEnd])
	clear(c.otherHalf[:min(max(c.loadedEnd, isa.V0), isa.A0)-isa.V0])
	c.issued, c.finished, c.loadedEnd = [8]uint64{}, [8]uint64{}, 0
	c.inbound, c.scratchStore, c.timed = nil, 0, c.timed[:0]
}

// An arrival is a load on its way into a register.
type arrival struct {
	ticket ticket
	site   uint32
	skips  isa.Halves
}

func (w *wave) isFinished(t ticket) bool { return numberOf(t) <= w.finished[queueOf(t)] }

// issue enters an operation in a queue. dst is where its result will arrive.
func (w *wave) issue(q queue, dst isa.Span) ticket {
	w.issued[q]++
	// The hardware holds back an operation that would overflow its counter.
	if q == ldsQueue {
		w.allowUnfinished(q, w.target.MaxLGKM)
	} else if q.isOrdered() {
		w.allowUnfinished(q, w.target.MaxVM)
	}
	t := newTicket(q, w.issued[q])
	if dst.Skips != 0 && w.arriving[dst.First].skips != dst.Skips {
		w.otherHalf[dst.First-isa.V0] = w.arriving[dst.First]
	}
	w.loadedEnd = max(w.loadedEnd, dst.End())
	for r := dst.First; r < dst.End(); r++ {
		w.arriving[r] = arrival{t, uint32(w.site), dst.Skips}
	}
	return t
}

func (w *wave) allowUnfinished(q queue, n int) {
	if w.issued[q]-w.finished[q] > uint64(n) {
		w.finished[q] = w.issued[q] - uint64(n)
	}
}

func (w *wave) wait(l *limits) {
	for q := vmQueue; q < queues; q++ {
		w.allowUnfinished(q, l[q])
	}
	w.order.Settle(w.isFinished)
	for len(w.inbound) > 0 && w.isFinished(w.inbound[0].Ticket) {
		w.inbound = w.inbound[1:]
	}
	if len(w.timed) > 0 {
		w.measureWait()
	}
}

func (w *wave) checkWaits(in *inst) {
	if w.issued == w.finished {
		return
	}
	for _, span := range in.Reads {
		for r := span.First; r < span.End(); r++ {
			if !w.isFinished(w.arriving[r].ticket) {
				w.requireArrived(r, span.Skips, "read")
			}
		}
	}
	for _, span := range in.Writes {
		for r := span.First; r < span.End(); r++ {
			switch t := w.arriving[r].ticket; {
			case w.isFinished(t):
			case queueOf(t) != in.queue:
				// A 16-bit load may write back the half that it keeps, so no half is safe.
				w.requireArrived(r, 0, "overwritten")
			case in.queue == vmQueue && w.target.UnorderedLoadWrites:
				w.requireArrived(r, span.Skips, "overwritten")
			}
		}
	}
}

// requireArrived reports an unfinished load into r, unless it fills only a half that the use skips.
func (w *wave) requireArrived(r isa.Reg, skips isa.Halves, use string) {
	a := &w.arriving[r]
	if a.skips != 0 && a.skips|skips == isa.BothHalves {
		a = &w.otherHalf[r-isa.V0]
	}
	if !w.isFinished(a.ticket) && skips != isa.BothHalves {
		w.report(MissingWait, "%v is %s before %s covers %s", r, use, w.neededWait(a.ticket), w.describe(uint64(a.site)))
		a.ticket = 0
	}
}

func (w *wave) neededWait(t ticket) string {
	q, later := queueOf(t), w.issued[queueOf(t)]-numberOf(t)
	if !q.isOrdered() {
		later = 0
	}
	return fmt.Sprintf("%s(%d)", q.counter(w.target), later)
}
