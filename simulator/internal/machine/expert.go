package machine

import (
	"fmt"

	"rules_rocm/simulator/internal/isa"
)

// expertState follows a wave in RDNA 4's expert scheduling mode 2. There the hardware no longer holds a memory
// instruction back for the vector unit's results (va_vdst), nor a write for a memory instruction's sources (vm_vsrc).
type expertState struct {
	issued, finished [pipelines]uint32
	// written is the vector unit's last write to each register, and read each memory pipeline's last read.
	written [isa.A0 - isa.V0]pipelineEntry
	read    [pipelines - ldsPipeline][isa.A0 - isa.V0]pipelineEntry
}

// A pipeline finishes in order. Several share a counter, so a count of n leaves at most n in each.
type pipeline uint8

const (
	plainPipeline pipeline = iota
	transcendentalPipeline
	matrixPipeline
	ldsPipeline
	memoryPipeline
	pipelines
)

type pipelineEntry struct {
	pipeline     pipeline
	number, site uint32
	// ticket is a memory instruction's own. Once that has finished, it has read its sources.
	ticket ticket
}

func pipelineOf(in *inst) (p pipeline, ok bool) {
	switch {
	case in.Unit == isa.LDS:
		return ldsPipeline, true
	case in.Unit == isa.VMEM:
		return memoryPipeline, true
	case in.Unit == isa.MFMA:
		return matrixPipeline, true
	case in.Is(isa.Transcendental):
		return transcendentalPipeline, true
	}
	return plainPipeline, in.Unit == isa.VALU
}

// schedulingMode decodes a write to the SCHED_MODE register.
func (d *decoder) schedulingMode(mask, offset uint32) func(*wave) {
	const dependencyBits, normal, expert = 3, 0, 2
	value := d.scalarSource(word)
	return func(w *wave) {
		switch mode := uint32(w.scalar(value)) << offset & mask & dependencyBits; {
		case mask&dependencyBits == 0: // The other bits change only timing.
		case mode == normal:
			w.expert = nil
		case mode != expert:
			w.fail(fmt.Errorf("the simulator does not support scheduling mode %d", mode))
		case w.expert == nil:
			w.expert = new(expertState)
		}
	}
}

// wait leaves at most so many vector results, and so many memory instructions' sources, outstanding.
func (e *expertState) wait(results, sources uint32) {
	for p := range pipelines {
		left := results
		if p >= ldsPipeline {
			left = sources
		}
		e.finished[p] = max(e.finished[p], e.issued[p]-min(left, e.issued[p]))
	}
}

func (e *expertState) isPending(entry *pipelineEntry) bool {
	return entry.number > e.finished[entry.pipeline]
}

func (w *wave) checkExpert(in *inst) {
	p, ok := pipelineOf(in)
	if !ok {
		return
	}
	e, isMemory := w.expert, p >= ldsPipeline
	e.issued[p]++
	entry := pipelineEntry{p, e.issued[p], uint32(w.site), newTicket(in.queue, w.issued[in.queue]+1)}
	for r := range vectorRegisters(in.Writes) {
		for i := range e.read {
			if read := &e.read[i][r]; read.pipeline != p && e.isPending(read) && !w.isFinished(read.ticket) {
				w.reportExpert(r, "overwritten", "vm_vsrc", read)
			}
		}
		if !isMemory {
			e.written[r] = entry
		} else if e.isPending(&e.written[r]) {
			w.reportExpert(r, "overwritten", "va_vdst", &e.written[r])
		}
	}
	if !isMemory {
		return
	}
	for r := range vectorRegisters(in.Reads) {
		e.read[p-ldsPipeline][r] = entry
		if e.isPending(&e.written[r]) {
			w.reportExpert(r, "read", "va_vdst", &e.written[r])
		}
	}
}

func (w *wave) reportExpert(r isa.Reg, use, counter string, earlier *pipelineEntry) {
	w.report(MissingWait, "in expert scheduling mode, %v is %s before %s covers %s", isa.V0+r, use, counter, w.describe(uint64(earlier.site)))
	earlier.number = 0
}

// vectorRegisters yields the numbers of the vector registers among spans.
func vectorRegisters(spans []isa.Span) func(func(isa.Reg) bool) {
	return func(yield func(isa.Reg) bool) {
		for _, s := range spans {
			for r := max(s.First, isa.V0); r < s.End(); r++ {
				if !yield(r - isa.V0) {
					return
				}
			}
		}
	}
}
