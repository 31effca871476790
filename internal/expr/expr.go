// Package expr parses, type-checks and evaluates the expressions of a launch manifest.
// Their syntax is a subset of Go's; docs/launch.md defines it.
package expr

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

// Kind is the type of an expression.
type Kind int

// The kinds. An Integer has 64 bits and a sign, and is widened where it meets a Real.
const (
	Integer Kind = iota
	Real
	Boolean
)

func (k Kind) String() string { return [...]string{"an integer", "a real number", "a condition"}[k] }

// Operators of nodes that have no operands. Others are spelt as in the text, with unary minus as 0 - x.
const (
	Literal  = "literal"
	Variable = "variable"
)

// Node is a checked expression.
type Node struct {
	Operator string
	Kind     Kind
	Operands []*Node
	Name     string // of a Variable
	Value    Value  // of a Literal
}

// MaxLength is the longest text that Parse reads, in bytes.
const MaxLength = 1 << 16

// Parse reads an expression over the given variables.
func Parse(text string, variables map[string]Kind) (*Node, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("an expression of %d bytes is longer than the limit of %d", len(text), MaxLength)
	}
	syntax, err := parser.ParseExpr(text)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", text, err)
	}
	node, err := build(syntax, variables)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", text, err)
	}
	return node, nil
}

func build(syntax ast.Expr, variables map[string]Kind) (*Node, error) {
	switch e := syntax.(type) {
	case *ast.ParenExpr:
		return build(e.X, variables)
	case *ast.Ident:
		kind, known := variables[e.Name]
		if !known {
			return nil, fmt.Errorf("%s is not a parameter", e.Name)
		}
		return &Node{Operator: Variable, Kind: kind, Name: e.Name}, nil
	case *ast.BasicLit:
		return literal(e)
	case *ast.BinaryExpr:
		return operation(e.Op.String(), variables, e.X, e.Y)
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return operation("-", variables, &ast.BasicLit{Kind: token.INT, Value: "0"}, e.X)
		}
		return operation(e.Op.String(), variables, e.X)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && !e.Ellipsis.IsValid() {
			return operation(name.Name, variables, e.Args...)
		}
	}
	return nil, fmt.Errorf("column %d: only numbers, parameters, operators and calls are allowed", syntax.Pos())
}

func literal(e *ast.BasicLit) (node *Node, err error) {
	node = &Node{Operator: Literal}
	switch e.Kind {
	case token.INT:
		node.Value.Integer, err = strconv.ParseInt(e.Value, 0, 64)
	case token.FLOAT:
		node.Kind = Real
		node.Value.Real, err = strconv.ParseFloat(e.Value, 64)
	default:
		err = fmt.Errorf("%s is not a number", e.Value)
	}
	return node, err
}

// A signature is the kinds of an operator's operands, and then of its result.
type signature []Kind

var (
	whole      = []signature{{Integer, Integer, Integer}}
	arithmetic = []signature{{Integer, Integer, Integer}, {Real, Real, Real}}
	comparison = []signature{{Integer, Integer, Boolean}, {Real, Real, Boolean}}
	logical    = []signature{{Boolean, Boolean, Boolean}}
)

var signatures = map[string][]signature{
	"+": arithmetic, "-": arithmetic, "*": arithmetic, "/": arithmetic,
	"%": whole, "<<": whole, ">>": whole, "&": whole, "|": whole, "min": whole, "max": whole, "ceilDiv": whole,
	"==": comparison, "!=": comparison, "<": comparison, "<=": comparison, ">": comparison, ">=": comparison,
	"&&": logical, "||": logical,
	"!":         {{Boolean, Boolean}},
	"bitLength": {{Integer, Integer}},
	"choose":    {{Boolean, Integer, Integer, Integer}, {Boolean, Real, Real, Real}},
}

// Widen is the operator that makes a Real of an Integer. It has no spelling.
const Widen = "widen"

func operation(operator string, variables map[string]Kind, syntax ...ast.Expr) (*Node, error) {
	candidates, known := signatures[operator]
	if !known {
		return nil, fmt.Errorf("there is no operator or function %s", operator)
	}
	operands := make([]*Node, len(syntax))
	kinds := make([]Kind, len(syntax))
	for i := range syntax {
		var err error
		if operands[i], err = build(syntax[i], variables); err != nil {
			return nil, err
		}
		kinds[i] = operands[i].Kind
	}
	for _, s := range candidates {
		wanted, result := s[:len(s)-1], s[len(s)-1]
		if !slices.EqualFunc(kinds, wanted, converts) {
			continue
		}
		for i := range operands {
			operands[i], _ = operands[i].As(wanted[i])
		}
		return &Node{Operator: operator, Kind: result, Operands: operands}, nil
	}
	return nil, fmt.Errorf("%s does not apply to %q", operator, kinds)
}

func converts(from, to Kind) bool { return from == to || from == Integer && to == Real }

// As returns the expression as one of the given kind, widening an Integer if need be.
func (n *Node) As(kind Kind) (*Node, error) {
	switch {
	case n.Kind == kind:
		return n, nil
	case converts(n.Kind, kind):
		return &Node{Operator: Widen, Kind: Real, Operands: []*Node{n}}, nil
	}
	return nil, fmt.Errorf("it is %s, not %s", n.Kind, kind)
}

// Variables lists the variables that the expression uses, sorted.
func (n *Node) Variables() []string {
	if n.Operator == Variable {
		return []string{n.Name}
	}
	var names []string
	for _, operand := range n.Operands {
		names = append(names, operand.Variables()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
