package command

import (
	"maps"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/family/gemm"
)

// value is a register, a run of registers or a constant. A condition is a lane mask.
type value = amdgpu.Operand

// sideBySide is how many elements go through the steps together, which hides the hazards between steps.
const sideBySide = 4

// lowering emits a graph's elementwise steps as a GEMM's epilogue.
type lowering struct {
	*graph
	*amdgpu.Builder
	arguments ownArguments
	// frugal trades speed for registers: it loads a column at a time, and keeps nothing else from one element to the next.
	frugal bool

	tile    gemm.Tile
	views   map[*tensor]gemm.View
	runs    map[*node]value // of nodes whose elements lie together: loads, the product and what is stored
	results map[element]value
}

// An element is a node at one row and column of the batch. Where the node does not vary, that is the first.
type element struct {
	*node
	at [2]int
}

func (n *node) element(at [2]int) element {
	for side, varies := range n.varies {
		if !varies {
			at[side] = 0
		}
	}
	return element{n, at}
}

func (n *node) isUniform() bool { return n.varies == [2]bool{} }

func (t dataType) words() int { return elements[t].Bytes() / wordBytes }

func (l *lowering) ArgumentBytes() int { return l.arguments.bytes }

// SetUp computes what is the same throughout the tile.
func (l *lowering) SetUp(t gemm.Tile) func() {
	l.tile, l.Builder = t, t.Builder()
	l.views, l.runs, l.results = map[*tensor]gemm.View{}, map[*node]value{}, map[element]value{}
	steps := l.steps()
	if l.frugal {
		return func() {
			for j := range t.Shape()[columns] {
				l.tile = t.Column(j)
				l.batch(steps)
			}
		}
	}
	uniform := slices.DeleteFunc(slices.Clone(steps), func(n *node) bool { return !n.isUniform() })
	for _, n := range steps {
		if n.operator == opLoad {
			l.views[n.tensor] = l.open(n.tensor)
		}
	}
	for _, s := range l.stores {
		l.views[s.tensor] = l.open(s.tensor)
	}
	l.load(uniform)
	for _, n := range uniform {
		l.compute(element{node: n})
	}
	return func() { l.batch(slices.DeleteFunc(slices.Clone(steps), (*node).isUniform)) }
}

func (l *lowering) open(t *tensor) gemm.View {
	if view, ok := l.views[t]; ok {
		return view
	}
	return l.tile.Open(l.arguments.offsets[t.name], l.format(t.element), l.variation(t.sizes...))
}

func (l *lowering) load(steps []*node) {
	loads := slices.DeleteFunc(slices.Clone(steps), func(n *node) bool { return n.operator != opLoad })
	together := max(len(loads), 1)
	if l.frugal {
		together = 1
	}
	for group := range slices.Chunk(loads, together) {
		var views []gemm.View
		for _, n := range group {
			views = append(views, l.open(n.tensor))
		}
		for i, run := range l.tile.Load(views) {
			l.runs[group[i]] = run
		}
	}
}

// batch does all its loads before any store, so a tensor can be changed in place.
func (l *lowering) batch(steps []*node) {
	shape := l.tile.Shape()
	count, together := shape[rows]*shape[columns], sideBySide
	if l.frugal {
		together = 1
	}
	l.load(steps)
	for _, n := range steps {
		if n.operator == opContract {
			l.runs[n] = l.tile.Sums()
		} else if n.operator != opLoad && slices.ContainsFunc(l.stores, func(s store) bool { return s.value == n }) {
			l.runs[n] = l.Vectors(count * n.result.words())
		}
	}
	for first := 0; first < count; first += together {
		for _, n := range steps {
			for i := first; i < min(first+together, count); i++ {
				l.compute(n.element([2]int{i % shape[rows], i / shape[rows]}))
			}
		}
		// Lane masks take scalar registers, which are too few to keep one for each row and column.
		maps.DeleteFunc(l.results, func(e element, _ value) bool { return l.frugal || e.result == condition && !e.isUniform() })
	}
	for _, s := range l.stores {
		l.tile.Store(l.open(s.tensor), l.runs[s.value])
	}
}

// home gives the registers for an element.
func (l *lowering) home(e element) value {
	run, ok := l.runs[e.node]
	switch {
	case e.result == condition:
		return l.Scalars(2)
	case !ok:
		return l.Vectors(e.result.words())
	}
	height := 1
	if e.varies[rows] {
		height = l.tile.Shape()[rows]
	}
	return run.Slice((e.at[columns]*height+e.at[rows])*e.result.words(), e.result.words())
}

func (l *lowering) compute(e element) {
	if l.results[e].Valid() {
		return
	}
	var x [3]value
	for i, operand := range e.operands {
		if operand != nil {
			x[i] = l.results[operand.element(e.at)]
		}
	}
	switch e.operator {
	case opConstant:
		l.results[e] = l.constant(e.result, e.bits)
	case opArgument:
		if l.results[e] = l.tile.Argument(l.arguments.offsets[e.name], e.result.words()); l.frugal {
			l.results[e] = l.inVectors(l.results[e], e.result)
		}
	case opLoad, opContract:
		l.results[e] = l.home(e)
	default:
		l.results[e] = l.home(e)
		if emit := func() { l.operate(e, l.results[e], x) }; l.frugal {
			l.Pooled(emit)
		} else {
			emit()
		}
	}
}
