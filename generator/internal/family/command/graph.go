package command

import (
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
)

// dataType is the type of an expression, as commands spell it.
type dataType string

const (
	f64  dataType = "f64"
	f32  dataType = "f32"
	f16  dataType = "f16"
	bf16 dataType = "bf16"
	fp8  dataType = "fp8"
	bf8  dataType = "bf8"
	i32  dataType = "i32"
	i8   dataType = "i8"

	condition dataType = "a condition"
	untyped   dataType = "a number" // a literal, which takes the type of what it meets
)

// elements lists the types that tensors can have. The 8-bit floats' formats depend on the target: see graph.format.
var elements = map[dataType]logic.DataType{
	f64: logic.Double, f32: logic.Float, f16: logic.Half, bf16: logic.BFloat16,
	fp8: logic.Float8FNUZ, bf8: logic.BFloat8FNUZ, i32: logic.Int32, i8: logic.Int8,
}

var ocpElements = map[dataType]logic.DataType{fp8: logic.Float8, bf8: logic.BFloat8}

// wide is the type in which values of t are held and computed.
func (t dataType) wide() dataType {
	stored, ok := elements[t]
	if !ok {
		return t
	}
	return dataType(stored.Format().Widened().String())
}

func sortedKeys[K ~string, V any](m map[K]V) []string {
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		keys = append(keys, string(key))
	}
	return keys
}

// A tensor is an array in device memory.
type tensor struct {
	name    string
	at      *yaml.Node
	element dataType
	sizes   []string // from the contiguous index outwards
	strided bool     // the caller gives its strides
}

// The axes of the stored tensors.
const (
	rows = iota
	columns
	matrices
	axes
)

// An operator is what a node does. Those of two operands that are not listed are spelt as in expressions.
type operator string

const (
	opLoad     operator = "load"     // an element of the tensor
	opArgument operator = "argument" // the scalar or size of that name
	opIndex    operator = "index"    // the element's place along the size of that name
	opConstant operator = "constant"
	opContract operator = "contract"
	opCast     operator = "cast"   // from one wide type to another
	opRound    operator = "round"  // to the narrow type; a second operand gives random bits
	opSpread   operator = "spread" // its operand, at every row and column
	opNegate   operator = "negate"
	opShift    operator = "shift" // right, filling with zeros
	opAbs      operator = "abs"
	opExp      operator = "exp"
	opMin      operator = "min"
	opMax      operator = "max"
	opFma      operator = "fma"
	opChoose   operator = "choose"

	// The hardware's approximations, which take a subnormal number for zero.
	opSqrt       operator = "sqrt"
	opRsqrt      operator = "rsqrt"
	opLog2       operator = "log2"
	opReciprocal operator = "reciprocal"
)

// A node is one step of a command. Equal steps are one node.
type node struct {
	operator operator
	result   dataType // a wide type or a condition
	operands [3]*node
	varies   [2]bool // along the rows and the columns

	tensor *tensor
	name   string
	bits   uint64 // of a constant, in the result's type
	narrow dataType
}

// A store writes a node, which varies along both sides, to a tensor.
type store struct {
	tensor *tensor
	value  *node
}

// A factor is one input of the contraction.
type factor struct {
	*tensor
	input dataType // at the multiplier
}

// A graph is a command whose types and shapes are right.
type graph struct {
	arch    *amdgpu.Arch
	tensors map[string]*tensor
	scalars map[string]dataType
	shape   []string // the sizes of the stored tensors
	stores  []store

	depth   string    // the size that the contraction sums over; empty if there is none
	factors [2]factor // the one that has the rows, and the one that has the columns

	nodes map[node]*node
}

// format is the form of a type in the target's memory.
func (g *graph) format(t dataType) logic.DataType {
	if ocp, ok := ocpElements[t]; ok && g.arch.Converts(ocp.Format()) {
		return ocp
	}
	return elements[t]
}

func (g *graph) add(n node) *node {
	for _, operand := range n.operands {
		if operand != nil {
			n.varies = [2]bool{n.varies[0] || operand.varies[0], n.varies[1] || operand.varies[1]}
		}
	}
	if g.nodes[n] == nil {
		g.nodes[n] = &n
	}
	return g.nodes[n]
}

func (g *graph) apply(op operator, result dataType, operands ...*node) *node {
	n := node{operator: op, result: result}
	copy(n.operands[:], operands)
	return g.add(n)
}

// size names the size along an axis, or is 1 if the stored tensors have fewer.
func (g *graph) size(axis int) string {
	if axis < len(g.shape) {
		return g.shape[axis]
	}
	return "1"
}

// variation says along which sides something with these sizes varies. A list is a matrix of one column.
func (g *graph) variation(sizes ...string) [2]bool {
	return [2]bool{slices.Contains(sizes, g.size(rows)), slices.Contains(sizes, g.size(min(columns, len(g.shape)-1)))}
}

func (g *graph) isStored(t *tensor) bool {
	return slices.ContainsFunc(g.stores, func(s store) bool { return s.tensor == t })
}

// steps lists the nodes that the stores need, each after its operands.
func (g *graph) steps() []*node {
	var order []*node
	seen := map[*node]bool{nil: true}
	var visit func(n *node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, operand := range n.operands {
			visit(operand)
		}
		order = append(order, n)
	}
	for _, s := range g.stores {
		visit(s.value)
	}
	return order
}
