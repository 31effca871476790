package manifestcheck

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A term is a number in f32, f64 or i32, a condition, or a literal, which has no type.
type term struct {
	Value
	t Word
}

const (
	literal   Word = ""
	condition Word = "condition"
)

func wide(t Word) Word {
	switch t {
	case "f64":
		return t
	case "i32", "i8":
		return "i32"
	}
	return "f32"
}

// interpreter evaluates a command one element at a time, as docs/commands.md defines it.
type interpreter struct {
	Command
	*Problem
	shape   []string
	index   map[string]int
	known   map[string]term
	parsed  map[string]ast.Expr
	factors map[ast.Expr]*Tensor
	err     error
}

// interpret applies a command to what the problem's tensors should hold.
func (p *Problem) interpret(c Command) error {
	in := interpreter{Command: c, Problem: p, shape: c.shape(), known: map[string]term{}, parsed: map[string]ast.Expr{}, factors: map[ast.Expr]*Tensor{}}
	stores := sorted(c.Stores)
	results := make([]Value, len(stores))
	p.each(in.shape, func(index map[string]int) {
		if in.err != nil {
			return
		}
		in.index = index
		clear(in.known)
		for i, name := range stores {
			results[i] = in.convert(in.text(c.Stores[name]), c.Tensors[name].Type).Value
		}
		for i, name := range stores {
			p.Tensors[name].expected[p.Tensors[name].offset(index)] = results[i]
		}
	})
	return in.err
}

func (in *interpreter) fail(format string, args ...any) term {
	in.err = errors.Join(in.err, fmt.Errorf(format, args...))
	return term{}
}

// parse lets an expression span lines, at whose end Go's parser would stop.
func parse(text string) (ast.Expr, error) {
	return parser.ParseExpr(strings.ReplaceAll(text, "\n", " "))
}

func (in *interpreter) text(text string) term {
	if in.parsed[text] == nil {
		syntax, err := parse(text)
		if err != nil {
			return in.fail("%q: %w", text, err)
		}
		in.parsed[text] = syntax
	}
	return in.eval(in.parsed[text])
}

func (in *interpreter) eval(syntax ast.Expr) term {
	switch e := syntax.(type) {
	case *ast.ParenExpr:
		return in.eval(e.X)
	case *ast.BasicLit:
		if whole, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return term{Value: exactly(float64(whole))}
		}
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return term{Value: exactly(x)}
		}
	case *ast.Ident:
		return in.name(e.Name)
	case *ast.UnaryExpr:
		switch x := in.eval(e.X); e.Op {
		case token.NOT:
			return term{x.mapped(func(x float64) float64 { return 1 - x }), condition}
		case token.SUB:
			return calculate(x.t, func(x [3]float64) float64 { return -x[0] }, x.Value)
		default:
			return x
		}
	case *ast.BinaryExpr:
		return in.binary(e)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 && len(e.Args) <= 3 {
			return in.call(name.Name, e.Args)
		}
	}
	return in.fail("an expression has a part that commands lack")
}

func (in *interpreter) name(name string) term {
	if d, ok := in.Command.Tensors[name]; ok {
		x := in.Problem.Tensors[name]
		return term{x.expected[x.offset(in.index)], wide(d.Type)}
	}
	if t, ok := in.Scalars[name]; ok {
		return term{exactly(in.scalars[name]), t}
	}
	// Values come before sizes, since another command of the sequence may have a size of this name.
	if text, ok := in.Values[name]; ok {
		if _, ok := in.known[name]; !ok {
			in.known[name] = term{}
			in.known[name] = in.text(text)
		}
		return in.known[name]
	}
	if size, ok := in.Sizes[name]; ok {
		return term{exactly(float64(size)), "i32"}
	}
	return in.fail("nothing is named %s", name)
}

// typed rounds a real result, or wraps a whole one.
func typed(x float64, t Word) float64 {
	switch t {
	case "f32":
		return float64(float32(x))
	case "i32":
		return float64(int32(int64(x)))
	}
	return x
}

func anyInteger(x float64) term {
	return term{exactly(x).including(math.MinInt32).including(math.MaxInt32), "i32"}
}

// calculate applies a function whose result has the type t. Where an integer might wrap, it might be any.
func calculate(t Word, f func([3]float64) float64, operands ...Value) term {
	v := apply(f, operands...)
	if t == "i32" && !v.isPoint() && (v.Low < math.MinInt32 || v.High > math.MaxInt32) {
		return anyInteger(typed(v.X, t))
	}
	return term{v.mapped(func(x float64) float64 { return typed(x, t) }), t}
}

func rounded(v Value, t Word) term {
	return calculate(t, func(x [3]float64) float64 { return x[0] }, v)
}

// operands gives literals the type of the others, or t if there are none.
func (in *interpreter) operands(t Word, syntax ...ast.Expr) ([]Value, Word) {
	values := make([]Value, len(syntax))
	for i, e := range syntax {
		x := in.eval(e)
		values[i] = x.Value
		if x.t != literal {
			t = x.t
		}
	}
	for i := range values {
		values[i] = values[i].mapped(func(x float64) float64 { return typed(x, t) })
	}
	return values, t
}

var (
	arithmetic = map[token.Token]func(x [3]float64) float64{
		token.ADD: func(x [3]float64) float64 { return x[0] + x[1] },
		token.SUB: func(x [3]float64) float64 { return x[0] - x[1] },
		token.MUL: func(x [3]float64) float64 { return x[0] * x[1] },
		token.QUO: func(x [3]float64) float64 { return x[0] / x[1] },
	}
	// These cannot be worked out in float64. Where an operand is a range, their result may be any integer.
	integerOperators = map[token.Token]func(i, j int32) int32{
		token.MUL: func(i, j int32) int32 { return i * j },
		token.AND: func(i, j int32) int32 { return i & j },
		token.OR:  func(i, j int32) int32 { return i | j },
		token.XOR: func(i, j int32) int32 { return i ^ j },
		token.QUO: func(i, j int32) int32 {
			if j == 0 {
				return 0
			}
			return int32(min(int64(i)/int64(j), math.MaxInt32))
		},
	}
	tests = map[token.Token]func(x, y float64) bool{
		token.LSS: func(x, y float64) bool { return x < y }, token.LEQ: func(x, y float64) bool { return x <= y },
		token.GTR: func(x, y float64) bool { return x > y }, token.GEQ: func(x, y float64) bool { return x >= y },
		token.EQL: func(x, y float64) bool { return x == y }, token.NEQ: func(x, y float64) bool { return x != y },
		token.LAND: func(x, y float64) bool { return x+y == 2 }, token.LOR: func(x, y float64) bool { return x+y > 0 },
	}
)

func (in *interpreter) binary(e *ast.BinaryExpr) term {
	if holds := tests[e.Op]; holds != nil {
		operands, _ := in.operands("f32", e.X, e.Y)
		return calculate(condition, func(x [3]float64) float64 {
			if holds(x[0], x[1]) {
				return 1
			}
			return 0
		}, operands...)
	}
	t := literal
	if arithmetic[e.Op] == nil {
		t = "i32"
	}
	x, t := in.operands(t, e.X, e.Y)
	if f := integerOperators[e.Op]; f != nil && t == "i32" {
		result := float64(f(int32(x[0].X), int32(x[1].X)))
		if !x[0].isPoint() || !x[1].isPoint() {
			return anyInteger(result)
		}
		return term{exactly(result), t}
	}
	if f := arithmetic[e.Op]; f != nil {
		return calculate(t, f, x...)
	}
	return in.fail("there is no operator %s", e.Op)
}

// passingOverNaN makes min or max.
func passingOverNaN(pick func(x, y float64) float64) func([3]float64) float64 {
	return func(x [3]float64) float64 {
		switch {
		case math.IsNaN(x[0]):
			return x[1]
		case math.IsNaN(x[1]):
			return x[0]
		}
		return pick(x[0], x[1])
	}
}

var (
	exactFunctions = map[string]func(x [3]float64) float64{
		"abs": func(x [3]float64) float64 { return math.Abs(x[0]) },
		"fma": func(x [3]float64) float64 { return math.FMA(x[0], x[1], x[2]) },
		"min": passingOverNaN(math.Min),
		"max": passingOverNaN(math.Max),
	}
	approximateFunctions = map[string]func(float64) float64{
		"erf": math.Erf, "exp": math.Exp, "log": math.Log, "sqrt": math.Sqrt, "tanh": math.Tanh,
		"rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
	}
)

// approximate allows the error that docs/commands.md gives.
func approximate(name string, x Value) term {
	relative, absolute := 0x1p-21, 0x1p-149
	if name == "exp" {
		const noLongerFinite = 128
		relative, absolute = (min(max(-x.Low, x.High, 0), noLongerFinite)+2)*0x1p-23, 0x1p-126
	}
	y := x.mapped(approximateFunctions[name]).widened(relative, absolute)
	if name != "erf" && name != "tanh" && name != "log" && y.Low < 0 && y.High >= 0 {
		y.Low = 0
	}
	return rounded(y, "f32")
}

func (in *interpreter) call(name string, args []ast.Expr) term {
	switch size, _ := ast.Unparen(args[0]).(*ast.Ident); {
	case name == "contract" && len(args) == 2:
		return in.contract(args[0], args[1])
	case name == "index" && size != nil:
		return term{exactly(float64(in.index[size.Name])), "i32"}
	case name == "random":
		return in.hash(in.eval(args[0]).Value)
	case name == "choose" && len(args) == 3:
		x, t := in.operands("f32", args[1:]...)
		return calculate(t, func(x [3]float64) float64 { return x[2-int(min(math.Abs(x[0]), 1))] }, in.eval(args[0]).Value, x[0], x[1])
	case exactFunctions[name] != nil:
		x, t := in.operands("f32", args...)
		return calculate(t, exactFunctions[name], x...)
	case approximateFunctions[name] != nil:
		x, _ := in.operands("f32", args[0])
		return approximate(name, x[0])
	case types[Word(name)] == "":
		return in.fail("there is no function %s of %d operands", name, len(args))
	case len(args) == 2:
		return in.roundAtRandom(in.convert(in.eval(args[0]), "f32"), Word(name))
	}
	return in.convert(in.eval(args[0]), Word(name))
}

func (in *interpreter) hash(seed Value) term {
	mix := func(h uint32) uint32 {
		h = (h ^ h>>16) * 0x85ebca6b
		h = (h ^ h>>13) * 0xc2b2ae35
		return h ^ h>>16
	}
	h := mix(uint32(int64(seed.X)) + 0x9e3779b9)
	for _, size := range slices.Backward(in.shape) {
		h = mix(h + uint32(in.index[size]))
	}
	if !seed.isPoint() {
		return anyInteger(float64(int32(h)))
	}
	return term{exactly(float64(int32(h))), "i32"}
}

func (in *interpreter) convert(from term, t Word) term {
	f := Format(in.Target, t)
	hasOneZero := f.Size == 1 && f != types[t].Format()
	return term{from.mapped(func(x float64) float64 {
		if from.t == literal {
			x = typed(x, wide(t))
		}
		switch {
		case f.Integer && math.IsNaN(x):
			return 0
		case f.Integer:
			return float64(int64(f.Round(x)))
		case t == "f64":
			return x
		case f.Size == 1 && math.IsInf(typed(x, "f32"), 0):
			return math.NaN()
		}
		if x = f.Round(typed(x, "f32")); x == 0 && hasOneZero {
			return 0
		}
		return x
	}), wide(t)}
}

// roundAtRandom allows either neighbour, whatever the random bits.
func (in *interpreter) roundAtRandom(from term, t Word) term {
	result := in.convert(from, t)
	for _, x := range []float64{from.Low, from.High} {
		if !math.IsInf(x, 0) {
			below, above := Format(in.Target, t).Neighbours(x)
			result.Value = result.including(below).including(above)
		}
	}
	return result
}

// factor returns the elements of an operand of contract as the multiplier gets them. It is a tensor, a conversion or a value's name.
func (in *interpreter) factor(syntax ast.Expr) *Tensor {
	if x, ok := in.factors[syntax]; ok {
		return x
	}
	in.factors[syntax] = nil
	switch e := ast.Unparen(syntax).(type) {
	case *ast.Ident:
		if text, ok := in.Values[e.Name]; ok {
			inner, _ := parse(text)
			in.factors[syntax] = in.factor(inner)
		} else {
			in.factors[syntax] = in.Problem.Tensors[e.Name]
		}
	case *ast.CallExpr:
		name, _ := e.Fun.(*ast.Ident)
		if name == nil || len(e.Args) != 1 || types[Word(name.Name)] == "" || in.factor(e.Args[0]) == nil {
			break
		}
		converted := *in.factor(e.Args[0])
		converted.Format, converted.expected = Format(in.Target, Word(name.Name)), slices.Clone(converted.expected)
		for i, x := range converted.expected {
			converted.expected[i] = in.convert(term{x, "f32"}, Word(name.Name)).Value
		}
		in.factors[syntax] = &converted
	}
	return in.factors[syntax]
}

func (in *interpreter) contract(first, second ast.Expr) term {
	a, b := in.factor(first), in.factor(second)
	if a == nil || b == nil {
		return in.fail("contract takes tensors")
	}
	i := slices.IndexFunc(a.sizes, func(size string) bool { return !slices.Contains(in.shape, size) })
	if i < 0 || !slices.Contains(b.sizes, a.sizes[i]) {
		return in.fail("the operands of contract share no size to sum over")
	}
	j := slices.Index(b.sizes, a.sizes[i])
	var sum dotProduct
	startA, startB := a.offset(in.index), b.offset(in.index)
	for k := range in.Sizes[a.sizes[i]] {
		sum.add(a.expected[startA+k*a.strides[i]], b.expected[startB+k*b.strides[j]])
	}
	t := Word("f32")
	if a.Format.Integer {
		t = "i32"
	} else if a.Format.Size == 8 {
		t = "f64"
	}
	return rounded(sum.in(Format(in.Target, t)), t)
}
