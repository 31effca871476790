package command_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/manifestcheck"
)

var (
	graphs = flag.Int("graphs", 48, "how many random graphs to try on gfx942; the other targets get an eighth")
	seed   = flag.Uint64("seed", 1, "the seed of the first graph")
)

var tensorTypes = map[string][]string{"f32": {"f32", "f16", "bf16", "fp8", "bf8"}, "f64": {"f64"}, "i32": {"i32", "i8"}}

// grower makes a random command. It declares things as it comes to use them.
type grower struct {
	*rand.Rand
	command
	arch   string
	shape  []string
	named  map[string][]string // by wide type, or "bool"
	serial int
}

func pick[T any](g *grower, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *grower) newName(prefix, t string) string {
	g.serial++
	name := fmt.Sprint(prefix, g.serial)
	g.named[t] = append(g.named[t], name)
	return name
}

func (g *grower) elementType(wide string) string {
	types := tensorTypes[wide]
	if g.arch == "gfx90a" {
		types = types[:min(3, len(types))]
	}
	return pick(g, types...)
}

func (g *grower) declare(t string, sizes ...string) manifestcheck.Declaration {
	return manifestcheck.Declaration{Type: manifestcheck.Word(t), Sizes: sizes, Strided: g.IntN(2) == 0}
}

func wide(t string) string {
	for wide, types := range tensorTypes {
		if slices.Contains(types, t) {
			return wide
		}
	}
	return ""
}

func (g *grower) leaf(t string) string {
	const manyTensors = 16
	switch choice := g.IntN(10); {
	case (choice < 4 || len(g.Tensors) > manyTensors) && len(g.named[t]) > 0:
		return pick(g, g.named[t]...)
	case choice == 4:
		name := g.newName("s", t)
		g.Scalars[name] = manifestcheck.Word(t)
		return name
	case choice == 5 && t == "i32":
		return fmt.Sprintf(pick(g, "index(%s)", "%s", "random(%s)"), pick(g, g.shape...))
	}
	sizes := slices.Clone(g.shape)
	if g.IntN(2) == 0 {
		sizes = slices.DeleteFunc(sizes, func(string) bool { return g.IntN(2) == 0 })
	}
	name := g.newName("t", t)
	g.Tensors[name] = g.declare(g.elementType(t), sizes...)
	return name
}

// operand may be a literal, so another operand must give the type.
func (g *grower) operand(t string, depth int) string {
	switch {
	case g.IntN(4) > 0:
		return g.expression(t, depth, "")
	case t == "i32":
		return pick(g, "0", "1", "(-7)", "100", "0xff00ff00")
	}
	return pick(g, "0", "1", "(-0.5)", "0.1", "(1 / 3)", "1e3")
}

// expression has type t. If given is not empty it is an expression of that type, on which the result depends.
func (g *grower) expression(t string, depth int, given string) string {
	if depth == 0 && given != "" {
		return given
	} else if depth == 0 {
		return g.leaf(t)
	}
	x := g.expression(t, depth-1, given)
	pair := func(form string) string {
		y := g.operand(t, g.IntN(depth))
		if g.IntN(2) == 0 {
			return fmt.Sprintf(form, y, x)
		}
		return fmt.Sprintf(form, x, y)
	}
	switch choice := g.IntN(12); {
	case choice == 0:
		return fmt.Sprintf(pick(g, "(-%s)", "abs(%s)"), x)
	case choice == 1:
		return pair(pick(g, "min(%s, %s)", "max(%s, %s)"))
	case choice == 2:
		return pair("choose(" + g.condition(depth-1) + ", %s, %s)")
	case choice == 3:
		return fmt.Sprintf("%s(%s(%s))", t, g.elementType(pick(g, "f32", "f32", "f64", "i32")), x)
	case choice == 4:
		return fmt.Sprintf("(%s + %s(%s))", x, t, g.expression(pick(g, "f32", "f64", "i32"), depth-1, ""))
	case choice == 5:
		return fmt.Sprintf("(%s - %s(%s))", x, t, g.condition(depth-1))
	case choice == 6 && t == "i32":
		return pair(pick(g, "(%s & %s)", "(%s | %s)", "(%s ^ %s)"))
	case choice == 6:
		return pair("fma(%s, " + g.operand(t, 0) + ", %s)")
	case choice == 7:
		name := fmt.Sprint("v", len(g.Values))
		g.Values[name], g.named[t] = x, append(g.named[t], name)
		return name
	}
	return pair("(%s " + pick(g, "+", "-", "*", "/") + " %s)")
}

func (g *grower) condition(depth int) string {
	switch choice := g.IntN(5); {
	case depth > 0 && choice == 0:
		return "!" + g.condition(depth-1)
	case depth > 0 && choice <= 2:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), pick(g, "&&", "||"), g.condition(depth-1))
	}
	t := pick(g, "f32", "f32", "f64", "i32")
	return fmt.Sprintf("(%s %s %s)", g.expression(t, 0, ""), pick(g, "<", "<=", ">", ">=", "==", "!="), g.operand(t, 0))
}

// contraction declares A and B, and returns the type of their product.
func (g *grower) contraction() string {
	t := pick(g, "f16", "f16", "bf16", "f32", "f64", "i8", g.elementType("f32"))
	operands := []string{"A", "B"}
	for side, name := range operands {
		d := g.declare(t, g.shape[side], "K")
		g.Shuffle(2, func(i, j int) { d.Sizes[i], d.Sizes[j] = d.Sizes[j], d.Sizes[i] })
		if len(g.shape) == 3 && g.IntN(3) > 0 {
			d.Sizes = append(d.Sizes, g.shape[2])
		}
		if wide(t) == "f32" && g.IntN(5) == 0 {
			d.Type, operands[side] = manifestcheck.Word(g.elementType("f32")), t+"("+name+")"
		}
		g.Tensors[name] = d
	}
	if g.IntN(4) == 0 {
		slices.Reverse(operands)
	}
	g.Values["product"] = "contract(" + strings.Join(operands, ", ") + ")"
	instructions := map[int][][]int{8: {{16, 16, 4}}, 4: {{16, 16, 4}, {32, 32, 2}}, 2: {{16, 16, 16}, {32, 32, 8}}, 1: {{16, 16, 32}, {32, 32, 16}}}
	instruction := pick(g, instructions[manifestcheck.Format(g.arch, manifestcheck.Word(t)).Size]...)
	if t == "i8" && g.arch == "gfx90a" {
		instruction = []int{16, 16, 16}
	}
	most := 48 / instruction[0]
	g.Parameters = map[string]any{
		"matrixInstruction": instruction, "wavefrontCounts": []int{1 + g.IntN(2), 1 + g.IntN(2)},
		"waveTilesPerWavefront": []int{1 + g.IntN(most+1), 1 + g.IntN(most)},
		"streamK":               pick(g, "None", "None", "None", "Standard", "TwoTile", "TwoTileDPFirst"),
		"ldsPadding":            map[string]any{"A": pick(g, []int{0, 0}, []int{-1, -1})},
	}
	waves, tiles := g.Parameters["wavefrontCounts"].([]int), g.Parameters["waveTilesPerWavefront"].([]int)
	g.Parameters["tile"] = []int{instruction[0] * waves[0] * tiles[0], instruction[0] * waves[1] * tiles[1], max(16, instruction[2])}
	if inFlight := g.IntN(3); inFlight > 0 {
		g.Parameters["prefetch"], g.Parameters["prefetchInFlight"] = true, inFlight
	}
	return wide(t)
}

func (g *grower) elementwiseTile() {
	threads := pick(g, []int{64, 1}, []int{16, 4}, []int{4, 32}, []int{24, 8})
	tile := []int{threads[0] * pick(g, 1, 2, 3, 8, 16), threads[1] * pick(g, 1, 2, 3, 4)}
	if len(g.shape) == 1 {
		threads, tile = []int{64}, []int{64 * pick(g, 1, 3, 4, 16)}
	}
	g.Parameters = map[string]any{"workgroupSize": threads, "tile": tile}
}

func grow(arch string, seed uint64) (command, map[string]int) {
	g := &grower{Rand: rand.New(rand.NewPCG(seed, 0)), arch: arch, named: map[string][]string{}, command: command{
		Name:    fmt.Sprint("graph", seed),
		Tensors: map[string]manifestcheck.Declaration{}, Scalars: map[string]manifestcheck.Word{}, Values: map[string]string{}, Stores: map[string]string{},
	}}
	all, t, given := []string{"M", "N", "L"}, pick(g, "f32", "f64", "i32"), ""
	if g.IntN(4) == 0 {
		g.shape = all[:1+g.IntN(3)]
		g.elementwiseTile()
	} else {
		g.shape = all[:2+g.IntN(2)]
		t, given = g.contraction(), "product"
	}
	g.Parameters["workgroupMappingDim"], g.Parameters["workgroupRemapXCC"] = g.IntN(3)-1, pick(g, 0, 0, 2, 8)
	for i := range 1 + g.IntN(2) {
		name, element := fmt.Sprint("D", i), g.elementType(pick(g, t, t, "f32"))
		text := g.expression(t, 2+g.IntN(4), given)
		if g.IntN(5) == 0 {
			text = fmt.Sprintf("(%s + %s(%s))", text, t, name)
		}
		g.Tensors[name], g.Stores[name] = g.declare(element, g.shape...), element+"("+text+")"
	}
	return g.command, map[string]int{
		"M": pick(g, 2+g.IntN(90), 8+8*g.IntN(10)), "N": 2 + g.IntN(50), "L": 1 + g.IntN(2), "K": g.IntN(50), "WGM": 1 + g.IntN(3), "numWGs": 1 + g.IntN(7),
	}
}

// awkward now and then gives a value at the edge of a type, or one that rounds as a tie.
func awkward(random *rand.Rand, name string, f *number.Format) float64 {
	edges := []float64{0, 1, 0.5, 2.5, f.Max, -f.Max - 1, math.Inf(1), math.NaN(), 1e-40, 1e-6}
	if isElement := name[0] != 's'; isElement && random.IntN(12) == 0 {
		return edges[random.IntN(len(edges))]
	}
	return 4 * uniform(random, name, f)
}

// The sums are exact, so every result must be the interpreter's, bit for bit but for the signs of zeros and NaNs.
func TestRandomGraphsMatchTheInterpreter(t *testing.T) {
	for arch, count := range map[string]int{"gfx942": *graphs, "gfx90a": *graphs / 8, "gfx950": *graphs / 8} {
		t.Run(arch, func(t *testing.T) {
			commands, sizes := make([]command, count), make([]map[string]int, count)
			for i := range commands {
				commands[i], sizes[i] = grow(arch, *seed+uint64(i))
			}
			l := build(t, arch, commands...)
			for i, c := range commands {
				t.Run(c.Name, func(t *testing.T) { l.newProblem(t, c, sizes[i], exactProducts(awkward)).check(exact) })
			}
		})
	}
}

// More tensors than there are scalar registers to describe them, or vector registers to hold a batch of each.
func TestManyTensors(t *testing.T) {
	c := gemm(t, "many", "{streamK: TwoTile}")
	c.Stores["D"] += " + f32(index(M) * index(N))"
	for i := range 60 {
		name := fmt.Sprint("t", i)
		c.Tensors[name] = manifestcheck.Declaration{Type: "f32", Sizes: [][]string{{"M"}, {"N"}, {"N"}, {"M", "N"}, {}}[i%5]}
		c.Stores["D"] += " + choose(" + name + " < 0.25, " + name + ", 0.125)"
	}
	build(t, "gfx942", c).newProblem(t, c, map[string]int{"M": 70, "N": 9, "K": 70, "numWGs": 3}, exactProducts(uniform)).check(exact)
}

func TestDivisionIsCorrectlyRounded(t *testing.T) {
	for _, element := range []string{"f32", "f64", "i32"} {
		c := parse(t, strings.ReplaceAll("{name: divide, tensors: {x: &t {type: T, sizes: [n]}, y: *t, q: *t}, stores: {q: x / y}}", "T", element))
		anyMagnitude := func(random *rand.Rand, name string, f *number.Format) float64 {
			exponent := random.IntN(math.Ilogb(f.Max))
			if !f.Integer {
				exponent = 2*exponent - math.Ilogb(f.Max) - random.IntN(30)
			}
			return math.Ldexp(uniform(random, name, number.Float.Format()), exponent)
		}
		l := build(t, "gfx942", c)
		for _, draw := range []manifestcheck.Source{anyMagnitude, awkward} {
			l.newProblem(t, c, map[string]int{"n": 8192}, draw).check(exact)
		}
	}
}
