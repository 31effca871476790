package command

import (
	"maps"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/epilogue"
)

// value is a register, a run of registers or a constant. A condition is a lane mask.
type value = amdgpu.Operand

// sideBySide is how many elements go through the steps together, which hides the hazards between steps.
const sideBySide = 4

// lowering emits a graph's elementwise steps as a GEMM's epilogue.
type lowering struct {
	graph     *graph
	arguments ownArguments
	// frugal trades speed for registers: it loads a column at a time, and keeps nothing else from one element to the next.
	frugal bool

	b       *amdgpu.Builder
	patch   *epilogue.Patch
	steps   []*node // those that run for each patch
	views   map[*tensor]epilogue.View
	runs    map[*node]value // of nodes whose elements lie together: loads, the product and what is stored
	results map[cell]value
}

// A cell is a node at one row and column of the patch. Where the node does not vary, that is the first.
type cell struct {
	*node
	at [2]int
}

func (n *node) cell(at [2]int) cell {
	for side, varies := range n.varies {
		if !varies {
			at[side] = 0
		}
	}
	return cell{n, at}
}

func (n *node) isUniform() bool { return n.varies == [2]bool{} }

func (t dataType) words() int { return elements[t].Format().Words(1) }

func (l *lowering) ArgumentBytes() int { return l.arguments.bytes }

// SetUp computes what is the same throughout the tile.
func (l *lowering) SetUp(p *epilogue.Patch) {
	l.patch, l.b, l.steps = p, p.B, l.graph.steps()
	l.views, l.runs, l.results = map[*tensor]epilogue.View{}, map[*node]value{}, map[cell]value{}
	if l.frugal {
		return
	}
	uniform := slices.DeleteFunc(slices.Clone(l.steps), func(n *node) bool { return !n.isUniform() })
	for _, n := range l.steps {
		if n.operator == opLoad {
			l.views[n.tensor] = l.open(n.tensor)
		}
	}
	for _, s := range l.graph.stores {
		l.views[s.tensor] = l.open(s.tensor)
	}
	l.load(uniform)
	for _, n := range uniform {
		l.compute(cell{node: n})
	}
	l.steps = slices.DeleteFunc(l.steps, (*node).isUniform)
}

// Run emits the steps for the current patch.
func (l *lowering) Run() {
	if !l.frugal {
		l.runSteps()
		return
	}
	whole := l.patch
	for j := range whole.Shape.Size[columns] {
		l.patch = whole.Column(j)
		l.runSteps()
	}
	l.patch = whole
}

func (l *lowering) open(t *tensor) epilogue.View {
	if view, ok := l.views[t]; ok {
		return view
	}
	return l.patch.Open(l.arguments.offsets[t.name], l.graph.format(t.element).Format(), l.graph.variation(t.sizes...))
}

func (l *lowering) load(steps []*node) {
	loads := slices.DeleteFunc(slices.Clone(steps), func(n *node) bool { return n.operator != opLoad })
	together := max(len(loads), 1)
	if l.frugal {
		together = 1
	}
	for group := range slices.Chunk(loads, together) {
		var views []epilogue.View
		for _, n := range group {
			views = append(views, l.open(n.tensor))
		}
		for i, run := range l.patch.Load(views) {
			l.runs[group[i]] = run
		}
	}
}

// runSteps does all its loads before any store, so a tensor can be changed in place.
func (l *lowering) runSteps() {
	steps, shape := l.steps, l.patch.Shape.Size
	count, together := shape[rows]*shape[columns], sideBySide
	if l.frugal {
		together = 1
	}
	l.load(steps)
	for _, n := range steps {
		if n.operator == opContract {
			l.runs[n] = l.patch.Results
		} else if n.operator != opLoad && slices.ContainsFunc(l.graph.stores, func(s store) bool { return s.value == n }) {
			l.runs[n] = l.b.Vectors(count * n.result.words())
		}
	}
	for first := 0; first < count; first += together {
		for _, n := range steps {
			for i := first; i < min(first+together, count); i++ {
				l.compute(n.cell([2]int{i % shape[rows], i / shape[rows]}))
			}
		}
		// Lane masks take scalar registers, which are too few to keep one for each row and column.
		maps.DeleteFunc(l.results, func(e cell, _ value) bool { return l.frugal || e.result == condition && !e.isUniform() })
	}
	for _, s := range l.graph.stores {
		l.patch.Store(l.open(s.tensor), l.runs[s.value])
	}
}

// home gives the registers for an element.
func (l *lowering) home(e cell) value {
	run, ok := l.runs[e.node]
	switch {
	case e.result == condition:
		return l.b.Mask()
	case !ok:
		return l.b.Vectors(e.result.words())
	}
	height := 1
	if e.varies[rows] {
		height = l.patch.Shape.Size[rows]
	}
	return run.Slice((e.at[columns]*height+e.at[rows])*e.result.words(), e.result.words())
}

func (l *lowering) compute(e cell) {
	if l.results[e].Valid() {
		return
	}
	var x [3]value
	for i, operand := range e.operands {
		if operand != nil {
			x[i] = l.results[operand.cell(e.at)]
		}
	}
	switch e.operator {
	case opConstant:
		l.results[e] = l.constant(e.result, e.bits)
	case opArgument:
		l.results[e] = l.patch.Args.Words(l.arguments.offsets[e.name], e.result.words())
		if l.frugal {
			l.results[e] = l.inVectors(l.results[e], e.result)
		}
	case opLoad, opContract:
		l.results[e] = l.home(e)
	default:
		l.results[e] = l.home(e)
		if l.frugal {
			l.b.Pooled(func() { l.operate(e, l.results[e], x) })
		} else {
			l.operate(e, l.results[e], x)
		}
	}
}
