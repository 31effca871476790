package command

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// Limits on one command.
const (
	maxExpressionBytes = 1 << 14
	maxTerms           = 1024
)

// checker turns expressions into the graph.
type checker struct {
	reader
	*graph
	symbols map[string]*symbol
	uses    map[*tensor][]*yaml.Node // outside the contraction
	terms   int
}

// A term is a checked expression. The zero term stands for one whose fault has been reported.
type term struct {
	t      dataType
	node   *node
	number float64 // if it is untyped
	at     *yaml.Node
}

func (x term) failed() bool { return x.t == "" }

func (c *checker) fail(at *yaml.Node, format string, args ...any) term {
	c.Errorf(at, format, args...)
	return term{}
}

func list(sizes []string) string { return "[" + strings.Join(sizes, ", ") + "]" }

func (c *checker) check(stores yamldoc.Fields) {
	before := c.Errors()
	// The code must not depend on the order of keys.
	slices.SortFunc(stores, func(a, b yamldoc.Field) int { return strings.Compare(a.Key.Value, b.Key.Value) })
	for _, f := range stores {
		c.addStore(f.Key)
	}
	if c.Errors() != before {
		return
	}
	for i, f := range stores {
		c.stores[i].value = c.stored(c.stores[i].tensor, c.expression(f.Value))
	}
	for _, n := range c.steps() {
		if n.operator == opLoad {
			c.checkLoad(n.tensor)
		}
	}
	if c.Errors() != before {
		return
	}
	for _, name := range sortedKeys(c.symbols) {
		if s := c.symbols[name]; !s.used && s.kind != aSize && s.kind != aParameter {
			c.Errorf(s.at, "%s is %s that no store depends on", name, s.kind)
		}
	}
}

func (c *checker) addStore(key *yaml.Node) {
	t := c.tensors[key.Value]
	switch {
	case t == nil:
		c.Errorf(key, "%s is not a tensor%s", yamldoc.Describe(key), yamldoc.Suggest(key.Value, sortedKeys(c.tensors)))
	case len(t.sizes) == 0:
		c.Errorf(key, "%s has no sizes, so it cannot be stored", t.name)
	case c.shape != nil && !slices.Equal(t.sizes, c.shape):
		c.Errorf(key, "%s has the sizes %s, and %s has %s; all stored tensors must have the same", t.name, list(t.sizes), c.stores[0].tensor.name, list(c.shape))
	default:
		c.shape, c.symbols[t.name].used = t.sizes, true
		c.stores = append(c.stores, store{tensor: t})
	}
}

// stored gives the node to write to a tensor.
func (c *checker) stored(t *tensor, x term) *node {
	if x.t == untyped {
		x = c.convert(x, t.element)
	}
	if x.failed() {
		return nil
	}
	if x.t != t.element {
		c.Errorf(x.at, "%s holds %s, and this is %s; convert it with %[2]s(...)", t.name, t.element, x.t)
		return nil
	}
	n, everywhere := x.beforeRounding(), [2]bool{true, true}
	if n.varies != everywhere {
		return c.add(node{operator: opSpread, result: n.result, operands: [3]*node{n}, varies: everywhere})
	}
	return n
}

// beforeRounding leaves out a last rounding to nearest, for a store or a contraction, which does that itself.
func (x term) beforeRounding() *node {
	if n := x.node; n.operator == opRound && n.narrow == x.t && n.operands[1] == nil {
		return n.operands[0]
	}
	return x.node
}

func (c *checker) checkLoad(t *tensor) {
	shared := slices.DeleteFunc(slices.Clone(c.shape), func(size string) bool { return !slices.Contains(t.sizes, size) })
	if !slices.Equal(shared, t.sizes) {
		c.Errorf(append(c.uses[t], t.at)[0], "%s has the sizes %s; outside contract, a tensor needs some or all of %s, in that order", t.name, list(t.sizes), list(c.shape))
	}
}

// source is the text of one expression.
type source struct{ *yaml.Node }

// at locates an offset in the text. In a block scalar it gives the start.
func (s source) at(offset int) *yaml.Node {
	place := &yaml.Node{Line: s.Line, Column: s.Column}
	switch s.Style {
	case 0:
		place.Column += offset
	case yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle:
		place.Column += offset + 1
	}
	return place
}

func (c *checker) expression(n *yaml.Node) term {
	switch {
	case n.Kind != yaml.ScalarNode || yamldoc.IsNull(n):
		return c.fail(n, "there must be an expression here, not %s", yamldoc.Describe(n))
	case len(n.Value) > maxExpressionBytes:
		return c.fail(n, "the expression has %d bytes, and the limit is %d", len(n.Value), maxExpressionBytes)
	}
	s := source{n}
	// Go's parser would skip the rest as a comment, and end the expression with the line.
	if i := max(strings.Index(n.Value, "//"), strings.Index(n.Value, "/*")); i >= 0 {
		return c.fail(s.at(i), "there is no operator %s", n.Value[i:i+2])
	}
	syntax, err := parser.ParseExpr(strings.ReplaceAll(n.Value, "\n", " "))
	if faults := (scanner.ErrorList{}); errors.As(err, &faults) {
		return c.fail(s.at(faults[0].Pos.Offset), "%s is not an expression: %s", yamldoc.Describe(n), faults[0].Msg)
	}
	return c.term(s, syntax)
}

func (c *checker) term(s source, syntax ast.Expr) term {
	at := s.at(int(syntax.Pos()) - 1)
	if c.terms++; c.terms == maxTerms+1 {
		return c.fail(at, "the command has more than %d terms, which is the limit", maxTerms)
	} else if c.terms > maxTerms {
		return term{}
	}
	var x term
	switch e := syntax.(type) {
	case *ast.ParenExpr:
		x = c.term(s, e.X)
	case *ast.Ident:
		x = c.resolve(at, e.Name)
	case *ast.BasicLit:
		number, ok := yamldoc.Number(&yaml.Node{Kind: yaml.ScalarNode, Value: e.Value})
		x = term{t: untyped, number: number}
		if !ok {
			x = c.fail(at, "%s is not a plain, finite number", e.Value)
		}
	case *ast.UnaryExpr:
		x = c.call(s, at, e.Op.String(), e.X)
	case *ast.BinaryExpr:
		x = c.call(s, s.at(int(e.OpPos)-1), e.Op.String(), e.X, e.Y)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && e.Ellipsis == token.NoPos {
			x = c.call(s, at, name.Name, e.Args...)
		} else {
			c.Errorf(at, "only a function can be called")
		}
	default:
		c.Errorf(at, "only numbers, names, operators and calls are allowed")
	}
	x.at = at
	return x
}

func (c *checker) call(s source, at *yaml.Node, name string, syntax ...ast.Expr) term {
	operands := make([]term, len(syntax))
	for i := range syntax {
		operands[i] = c.term(s, syntax[i])
	}
	if slices.ContainsFunc(operands, term.failed) {
		return term{}
	}
	return c.operation(at, name, operands)
}

func (c *checker) resolve(at *yaml.Node, name string) term {
	s := c.symbols[name]
	switch {
	case s == nil:
		return c.fail(at, "%s is not declared%s", name, yamldoc.Suggest(name, sortedKeys(c.symbols)))
	case s.kind == aParameter:
		return c.fail(at, "%s is %s, which expressions cannot use", name, s.kind)
	case s.resolving:
		return c.fail(at, "%s depends on itself", name)
	case s.used && s.kind == aValue:
		return s.term
	}
	s.used = true
	switch s.kind {
	case aValue:
		s.resolving = true
		s.term, s.resolving = c.expression(s.definition), false
		return s.term
	case aTensor:
		t := c.tensors[name]
		n := c.add(node{operator: opLoad, result: t.element.wide(), tensor: t, varies: c.variation(t.sizes...)})
		c.uses[t] = append(c.uses[t], at)
		return term{t: t.element, node: n}
	case aSize:
		return term{t: i32, node: c.add(node{operator: opArgument, result: i32, name: name})}
	}
	return term{t: c.scalars[name], node: c.add(node{operator: opArgument, result: c.scalars[name], name: name})}
}
