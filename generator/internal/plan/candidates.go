package plan

import (
	"cmp"
	"iter"
	"slices"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/refusal"
)

// batchSize keeps the cores busy, although the few kernels that must be generated take far longer than the rest.
const batchSize = 256

// candidate is a solution that stands for count of a sweep's combinations.
type candidate struct {
	written logic.Solution
	count   int
	prepared
}

// candidates yields a group's solutions in order, and prepares them a batch at a time.
func (p *planner) candidates(place int, adapted *logic.ProblemType, notes []string) iter.Seq[*candidate] {
	g := &p.file.Groups[place]
	prepare := func(c *candidate) {
		if cause := cmp.Or(g.Unsupported, c.written.Unsupported); cause != "" {
			c.designErr = refusal.Unsupported("%s", cause)
			return
		}
		e := p.newEntry(g, adapted, &c.written)
		e.Notes = slices.Clone(notes)
		c.prepared = p.recallOrPrepare(place, e)
	}
	size := batchSize
	if p.file.Sweep != nil { // its progress messages count the solutions so far
		size = 1
	}
	return func(yield func(*candidate) bool) {
		for batch := range batches(p.file.Solutions(place), size) {
			parallel.Do(p.Jobs, len(batch), func(i int) { prepare(batch[i]) })
			for _, c := range batch {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func batches(solutions iter.Seq2[logic.Solution, int], size int) iter.Seq[[]*candidate] {
	return func(yield func([]*candidate) bool) {
		var batch []*candidate
		for s, count := range solutions {
			if batch = append(batch, &candidate{written: s, count: count}); len(batch) == size {
				if !yield(batch) {
					return
				}
				batch = nil
			}
		}
		yield(batch)
	}
}
