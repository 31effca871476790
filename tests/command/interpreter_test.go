package command_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strconv"

	"rules_rocm/internal/number"
	"rules_rocm/internal/testenv"
)

// command is an entry of a kernel file.
type command struct {
	Name       string
	Tensors    map[string]declaration `yaml:",omitempty"`
	Scalars    map[string]string      `yaml:",omitempty"`
	Values     map[string]string      `yaml:",omitempty"`
	Stores     map[string]string      `yaml:",omitempty"`
	Parameters map[string]any         `yaml:",omitempty,flow"`
	Sequence   []command              `yaml:",omitempty"`
}

type declaration struct {
	Type    string
	Sizes   []string `yaml:",flow"`
	Strided bool
}

func (c command) kernels() []command {
	if c.Sequence != nil {
		return c.Sequence
	}
	return []command{c}
}

func format(arch, t string) *number.Format {
	types := map[string]number.Type{
		"f64": number.Double, "f32": number.Float, "f16": number.Half, "bf16": number.BFloat16,
		"i32": number.Int32, "i8": number.Int8, "fp8": number.Float8FNUZ, "bf8": number.BFloat8FNUZ,
	}
	if arch == "gfx950" {
		types["fp8"], types["bf8"] = number.Float8, number.BFloat8
	}
	return types[t].Format()
}

// A scalar is a number in f32, f64 or i32, a "bool", or a literal, which has no type.
type scalar struct {
	x float64
	t string
}

func wide(t string) string {
	switch t {
	case "f64":
		return t
	case "i32", "i8":
		return "i32"
	}
	return "f32"
}

func truth(holds bool) scalar {
	if holds {
		return scalar{1, "bool"}
	}
	return scalar{0, "bool"}
}

// interpreter evaluates a command one element at a time, as docs/commands.md defines it.
type interpreter struct {
	command
	*problem
	shape  []string
	index  map[string]int
	known  map[string]scalar
	parsed map[string]ast.Expr
}

// interpret applies a command to the problem's tensors.
func (p *problem) interpret(c command) {
	in := interpreter{command: c, problem: p, parsed: map[string]ast.Expr{}}
	for name := range c.Stores {
		in.shape = c.Tensors[name].Sizes
	}
	p.each(in.shape, func(index map[string]int) {
		in.index, in.known = index, map[string]scalar{}
		results := map[string]float64{}
		for name, text := range c.Stores {
			results[name] = in.convert(in.text(text), c.Tensors[name].Type).x
		}
		for name, x := range results {
			p.tensors[name].expect(index, x)
		}
	})
}

func (in *interpreter) text(text string) scalar {
	if in.parsed[text] == nil {
		syntax, err := parser.ParseExpr(text)
		testenv.Must(in.T, err)
		in.parsed[text] = syntax
	}
	return in.eval(in.parsed[text])
}

func (in *interpreter) eval(syntax ast.Expr) scalar {
	switch e := syntax.(type) {
	case *ast.ParenExpr:
		return in.eval(e.X)
	case *ast.BasicLit:
		if whole, err := strconv.ParseInt(e.Value, 0, 64); err == nil {
			return scalar{x: float64(whole)}
		}
		x, err := strconv.ParseFloat(e.Value, 64)
		testenv.Must(in.T, err)
		return scalar{x: x}
	case *ast.Ident:
		return in.name(e.Name)
	case *ast.UnaryExpr:
		x := in.eval(e.X)
		if e.Op == token.NOT {
			return truth(x.x == 0)
		}
		return typed(-x.x, x.t)
	case *ast.BinaryExpr:
		x, t := in.operands("", e.X, e.Y)
		return binary(e.Op, x[0], x[1], t)
	}
	call := syntax.(*ast.CallExpr)
	return in.call(call.Fun.(*ast.Ident).Name, call.Args)
}

func (in *interpreter) name(name string) scalar {
	if t, ok := in.Tensors[name]; ok {
		return scalar{in.tensors[name].at(in.index), wide(t.Type)}
	}
	if t, ok := in.Scalars[name]; ok {
		return scalar{in.scalars[name], t}
	}
	if size, ok := in.sizes[name]; ok {
		return scalar{float64(size), "i32"}
	}
	if _, ok := in.known[name]; !ok {
		in.known[name] = in.text(in.Values[name])
	}
	return in.known[name]
}

// typed rounds a real result, or wraps a whole one.
func typed(x float64, t string) scalar {
	switch t {
	case "f32":
		x = float64(float32(x))
	case "i32":
		x = float64(int32(int64(x)))
	}
	return scalar{x, t}
}

func (in *interpreter) operands(t string, syntax ...ast.Expr) ([]float64, string) {
	var values []float64
	for _, e := range syntax {
		x := in.eval(e)
		if values = append(values, x.x); x.t != "" {
			t = x.t
		}
	}
	for i := range values {
		values[i] = typed(values[i], t).x
	}
	return values, t
}

func binary(op token.Token, x, y float64, t string) scalar {
	i, j := int32(x), int32(y)
	switch {
	case op == token.MUL && t == "i32":
		return scalar{float64(i * j), t}
	case op == token.QUO && t == "i32" && y == 0:
		return scalar{0, t}
	case op == token.QUO && t == "i32":
		return scalar{float64(min(int64(i)/int64(j), math.MaxInt32)), t}
	}
	switch op {
	case token.ADD:
		return typed(x+y, t)
	case token.SUB:
		return typed(x-y, t)
	case token.MUL:
		return typed(x*y, t)
	case token.QUO:
		return typed(x/y, t)
	case token.AND, token.LAND:
		return scalar{float64(i & j), t}
	case token.OR, token.LOR:
		return scalar{float64(i | j), t}
	case token.XOR:
		return scalar{float64(i ^ j), t}
	}
	return truth(map[token.Token]bool{token.LSS: x < y, token.LEQ: x <= y, token.GTR: x > y, token.GEQ: x >= y, token.EQL: x == y, token.NEQ: x != y}[op])
}

func (in *interpreter) call(name string, args []ast.Expr) scalar {
	switch name {
	case "contract":
		return in.contract(args)
	case "index":
		return scalar{float64(in.index[args[0].(*ast.Ident).Name]), "i32"}
	case "random":
		h := mix(uint32(int64(in.eval(args[0]).x)) + 0x9e3779b9)
		for _, size := range slices.Backward(in.shape) {
			h = mix(h + uint32(in.index[size]))
		}
		return scalar{float64(int32(h)), "i32"}
	case "choose":
		x, t := in.operands("f32", args[1:]...)
		return scalar{x[1-int(in.eval(args[0]).x)], t}
	case "abs", "exp", "fma", "min", "max":
		x, t := in.operands("f32", args...)
		return typed(function(name, x), t)
	}
	return in.convert(in.eval(args[0]), name) // with random bits too, to within one step
}

func function(name string, x []float64) float64 {
	switch {
	case name == "abs":
		return math.Abs(x[0])
	case name == "exp":
		return math.Exp(x[0])
	case name == "fma":
		return math.FMA(x[0], x[1], x[2])
	case math.IsNaN(x[0]):
		return x[1]
	case math.IsNaN(x[1]):
		return x[0]
	case name == "min":
		return min(x[0], x[1])
	}
	return max(x[0], x[1])
}

func mix(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func (in *interpreter) convert(from scalar, t string) scalar {
	f, x := format(in.arch, t), from.x
	switch {
	case f.Integer && math.IsNaN(x):
		x = 0
	case f.Integer:
		x = float64(int64(f.Round(x)))
	case t == "f64":
	case f.Size == 1 && math.IsInf(float64(float32(x)), 0):
		x = math.NaN()
	default:
		x = f.Round(float64(float32(x)))
	}
	if x == 0 && f.Size == 1 && in.arch == "gfx942" {
		x = 0 // its 8-bit floats have one zero
	}
	return scalar{x, wide(t)}
}

func (in *interpreter) contract(args []ast.Expr) scalar {
	var depth string
	ast.Inspect(args[0], func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			for _, size := range in.Tensors[name.Name].Sizes {
				if !slices.Contains(in.shape, size) {
					depth = size
				}
			}
		}
		return true
	})
	sum := 0.0
	for k := range in.sizes[depth] {
		in.index[depth] = k
		sum += in.eval(args[0]).x * in.eval(args[1]).x
	}
	in.index[depth] = 0
	factor, ok := args[0].(*ast.Ident)
	if !ok {
		return typed(sum, "f32")
	}
	return typed(sum, wide(in.Tensors[factor.Name].Type))
}
