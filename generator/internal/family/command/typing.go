package command

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// A rule types one operator or function.
type rule struct {
	operands int
	types    []dataType // the operands must agree on one of these; the first is the default. Empty: build checks them.
	build    func(c *checker, at *yaml.Node, x []term) term
}

var (
	numbers    = []dataType{f32, f64, i32}
	integers   = []dataType{i32}
	conditions = []dataType{condition}
)

// same is an operator whose result has its operands' type.
func same(op operator, operands int, types []dataType) rule {
	return rule{operands, types, func(c *checker, _ *yaml.Node, x []term) term {
		var nodes []*node
		for _, operand := range x {
			nodes = append(nodes, operand.node)
		}
		return term{t: x[0].t, node: c.apply(op, x[0].t, nodes...)}
	}}
}

// comparison gives op its operands in their order if first is 0, and swapped if it is 1.
func comparison(op operator, first int) rule {
	return rule{2, numbers, func(c *checker, _ *yaml.Node, x []term) term {
		return term{t: condition, node: c.apply(op, condition, x[first].node, x[1-first].node)}
	}}
}

func conversion(t dataType) []rule {
	nearest := rule{1, nil, func(c *checker, _ *yaml.Node, x []term) term { return c.convert(x[0], t) }}
	if !elements[t].IsFloat8() {
		return []rule{nearest}
	}
	return []rule{nearest, {2, nil, func(c *checker, _ *yaml.Node, x []term) term {
		value, bits := c.convert(x[0], f32), c.require(x[1], i32, "the random bits")
		if value.failed() || bits.failed() {
			return term{}
		}
		return term{t: t, node: c.add(node{operator: opRound, result: f32, narrow: t, operands: [3]*node{value.node, bits.node}})}
	}}}
}

var rules = func() map[string][]rule {
	all := map[string][]rule{
		"+": {same("+", 2, numbers)}, "-": {same("-", 2, numbers), same(opNegate, 1, numbers)},
		"*": {same("*", 2, numbers)}, "/": {same("/", 2, numbers)},
		"&": {same("&", 2, integers)}, "|": {same("|", 2, integers)}, "^": {same("^", 2, integers)},
		"&&": {same("&&", 2, conditions)}, "||": {same("||", 2, conditions)}, "!": {same("!", 1, conditions)},
		"<": {comparison("<", 0)}, ">": {comparison("<", 1)}, "<=": {comparison("<=", 0)}, ">=": {comparison("<=", 1)},
		"==": {comparison("==", 0)},
		"!=": {{2, numbers, func(c *checker, _ *yaml.Node, x []term) term {
			return term{t: condition, node: c.apply("!", condition, c.apply("==", condition, x[0].node, x[1].node))}
		}}},
		"abs": {same(opAbs, 1, numbers)}, "min": {same(opMin, 2, numbers)}, "max": {same(opMax, 2, numbers)},
		"exp": {same(opExp, 1, []dataType{f32})}, "fma": {same(opFma, 3, []dataType{f32, f64})},
		"sqrt": elementary(formula.sqrt), "rsqrt": elementary(formula.rsqrt), "log": elementary(formula.log),
		"tanh": elementary(formula.tanh), "erf": elementary(formula.erf),
		"choose":   {{3, nil, (*checker).choose}},
		"contract": {{2, nil, (*checker).contract}},
		"index":    {{1, nil, (*checker).index}},
		"random":   {{1, integers, (*checker).random}},
	}
	for t := range elements {
		all[string(t)] = conversion(t)
	}
	return all
}()

func (c *checker) operation(at *yaml.Node, name string, x []term) term {
	candidates := rules[name]
	i := slices.IndexFunc(candidates, func(r rule) bool { return r.operands == len(x) })
	switch {
	case candidates == nil && !nameSyntax.MatchString(name):
		return c.fail(at, "there is no operator %s", name)
	case candidates == nil:
		return c.fail(at, "there is no function %s%s", name, yamldoc.Suggest(name, slices.DeleteFunc(sortedKeys(rules), isOperator)))
	case i < 0:
		return c.fail(at, "%s takes %d operands, not %d", name, candidates[0].operands, len(x))
	}
	c.checkType(at, dataType(name))
	if number, ok := fold(name, x); ok {
		return term{t: untyped, number: number}
	}
	if types := candidates[i].types; types != nil && !c.unify(at, name, x, types) {
		return term{}
	}
	return candidates[i].build(c, at, x)
}

func isOperator(name string) bool { return !nameSyntax.MatchString(name) }

// fold does arithmetic on literals, so that -1 and 1/3 are literals too.
func fold(name string, x []term) (float64, bool) {
	if slices.ContainsFunc(x, func(x term) bool { return x.t != untyped }) {
		return 0, false
	}
	switch {
	case name == "-" && len(x) == 1:
		return -x[0].number, true
	case name == "-":
		return x[0].number - x[1].number, true
	case name == "+":
		return x[0].number + x[1].number, true
	case name == "*":
		return x[0].number * x[1].number, true
	case name == "/":
		return x[0].number / x[1].number, true
	}
	return 0, false
}

// unify widens the operands in place, and gives literals the others' type.
func (c *checker) unify(at *yaml.Node, name string, x []term, allowed []dataType) bool {
	var typed []dataType
	for _, operand := range x {
		if operand.t != untyped {
			typed = append(typed, operand.t)
		}
	}
	common := allowed[0]
	for _, t := range typed {
		switch common = typed[0].wide(); {
		case !slices.Contains(allowed, t.wide()):
			c.Errorf(at, "%s does not apply to %s", name, t)
			return false
		case t.wide() != common:
			first := slices.IndexFunc(numbers, func(u dataType) bool { return u == common || u == t.wide() })
			c.Errorf(at, "%s cannot mix %s and %s; convert one of them, as in %s(...)", name, typed[0], t, numbers[first])
			return false
		}
	}
	for i := range x {
		x[i] = c.require(x[i], common, "each operand of "+name)
	}
	return !slices.ContainsFunc(x, term.failed)
}

// require gives x as a wide type or a condition, if that needs no conversion.
func (c *checker) require(x term, t dataType, what string) term {
	switch {
	case x.t == untyped && t != condition:
		return c.constant(x, t)
	case x.t.wide() != t:
		return c.fail(x.at, "%s must be %s, not %s", what, t, x.t)
	}
	x.t = t
	return x
}

func (c *checker) constant(x term, t dataType) term {
	n := node{operator: opConstant, result: t, bits: math.Float64bits(x.number)}
	fits := !math.IsNaN(x.number)
	switch t {
	case f32:
		n.bits = uint64(math.Float32bits(float32(x.number)))
		fits = fits && math.IsInf(float64(float32(x.number)), 0) == math.IsInf(x.number, 0)
	case i32:
		// Masks are written without a sign.
		n.bits = uint64(uint32(int64(x.number)))
		fits = x.number == math.Trunc(x.number) && x.number >= math.MinInt32 && x.number <= math.MaxUint32
	}
	if !fits {
		return c.fail(x.at, "%v is not a value of %s", x.number, t)
	}
	return term{t: t, node: c.add(n), at: x.at}
}

func (c *checker) convert(x term, t dataType) term {
	wide := t.wide()
	switch x.t {
	case t:
		return x
	case untyped:
		if x = c.constant(x, wide); x.failed() {
			return x
		}
	case condition:
		x.node = c.apply(opChoose, wide, x.node, c.constant(term{number: 1}, wide).node, c.constant(term{}, wide).node)
	}
	if x.node.result != wide {
		x.node = c.apply(opCast, wide, x.node)
	}
	if t != wide {
		x.node = c.add(node{operator: opRound, result: wide, narrow: t, operands: [3]*node{x.node}})
	}
	x.t = t
	return x
}

func (c *checker) choose(at *yaml.Node, x []term) term {
	test, t := c.require(x[0], condition, "the first operand of choose"), x[1].t
	keepsType := t == x[2].t && t != untyped
	if !c.unify(at, "choose", x[1:], numbers) || test.failed() {
		return term{}
	}
	if !keepsType {
		t = x[1].t
	}
	return term{t: t, node: c.apply(opChoose, t.wide(), test.node, x[1].node, x[2].node)}
}

func (c *checker) index(_ *yaml.Node, x []term) term {
	if n := x[0].node; n == nil || n.operator != opArgument || !slices.Contains(c.shape, n.name) {
		return c.fail(x[0].at, "index takes one of the stored tensors' sizes, %s", list(c.shape))
	}
	return term{t: i32, node: c.indexAlong(x[0].node.name)}
}

func (c *checker) indexAlong(size string) *node {
	return c.add(node{operator: opIndex, result: i32, name: size, varies: c.variation(size)})
}

// random hashes the seed with the element's indices, so the numbers do not depend on the tiles.
// Each round is MurmurHash3's finalizer; the outer indices go first, so a column shares their rounds.
func (c *checker) random(_ *yaml.Node, x []term) term {
	constant := func(n uint32) *node { return c.constant(term{number: float64(n)}, i32).node }
	mix := func(h *node) *node {
		fold := func(distance uint32) { h = c.apply("^", i32, h, c.apply(opShift, i32, h, constant(distance))) }
		fold(16)
		h = c.apply("*", i32, h, constant(0x85ebca6b))
		fold(13)
		h = c.apply("*", i32, h, constant(0xc2b2ae35))
		fold(16)
		return h
	}
	const goldenRatio = 0x9e3779b9 // keeps a seed of 0 from staying 0
	h := mix(c.apply("+", i32, x[0].node, constant(goldenRatio)))
	for _, size := range slices.Backward(c.shape) {
		h = mix(c.apply("+", i32, h, c.indexAlong(size)))
	}
	return term{t: i32, node: h}
}

func (c *checker) contract(at *yaml.Node, x []term) term {
	var factors [2]factor
	for i, operand := range x {
		if operand.node == nil || operand.beforeRounding().operator != opLoad {
			return c.fail(operand.at, "contract takes tensors, each as it is or converted to another float type of up to 32 bits")
		}
		factors[i] = factor{operand.beforeRounding().tensor, operand.t}
		uses := c.uses[factors[i].tensor]
		c.uses[factors[i].tensor] = uses[:max(len(uses)-1, 0)]
		if c.isStored(factors[i].tensor) {
			return c.fail(operand.at, "%s is stored, so it cannot be contracted", factors[i].name)
		}
	}
	if _, ok := c.productType(factors); !ok {
		return c.fail(at, "contract cannot multiply %s by %s; convert one of them, as in %[1]s(%[3]s)", x[0].t, x[1].t, factors[1].name)
	}
	if x[0].t == i32 {
		return c.fail(at, "contract cannot multiply i32; its integers are i8")
	}
	if len(c.shape) <= columns {
		return c.fail(at, "a contraction has rows and columns, and the stored tensors have only %s", list(c.shape))
	}
	if !slices.Contains(factors[0].sizes, c.shape[rows]) {
		factors[0], factors[1] = factors[1], factors[0]
	}
	depth, fault := c.summedSize(factors)
	switch {
	case fault != "":
		return c.fail(at, "%s", fault)
	case c.depth != "" && c.factors != factors:
		return c.fail(at, "a command has one contraction, and this is a second; use a sequence of commands")
	}
	c.depth, c.factors = depth, factors
	t := x[0].t.wide()
	return term{t: t, node: c.add(node{operator: opContract, result: t, varies: [2]bool{true, true}})}
}

// summedSize finds the size that the factors share and the result lacks, or says why they do not fit.
func (c *checker) summedSize(factors [2]factor) (depth, fault string) {
	for _, size := range factors[0].sizes {
		if slices.Contains(factors[1].sizes, size) && !slices.Contains(c.shape, size) {
			depth = size
		}
	}
	if depth == "" {
		return "", fmt.Sprintf("%s %s and %s %s share no size to sum over that the result %s lacks",
			factors[0].name, list(factors[0].sizes), factors[1].name, list(factors[1].sizes), list(c.shape))
	}
	for side, f := range factors {
		forms := [][]string{{c.shape[side], depth}, {depth, c.shape[side]}}
		if len(c.shape) > matrices {
			forms = append(forms, append(slices.Clone(forms[0]), c.shape[matrices]), append(slices.Clone(forms[1]), c.shape[matrices]))
		}
		if !slices.ContainsFunc(forms, func(form []string) bool { return slices.Equal(form, f.sizes) }) {
			var texts []string
			for _, form := range forms {
				texts = append(texts, list(form))
			}
			return "", fmt.Sprintf("%s has the sizes %s, and a result of %s needs %s", f.name, list(f.sizes), list(c.shape), strings.Join(texts, " or "))
		}
	}
	return depth, ""
}
