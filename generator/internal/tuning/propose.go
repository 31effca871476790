package tuning

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"rules_rocm/generator/internal/abi"
	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/shapes"
)

// Group is the shapes that one problem type serves.
type Group struct {
	Type    shapes.Type
	Problem logic.ProblemType
	Shapes  []*shapes.Shape // one for each size
}

// GroupShapes sorts calls into problem types. Calls that differ only in options share one, which has them all.
func GroupShapes(all []*shapes.Shape, arch *amdgpu.Arch) (groups []*Group, err error) {
	type groupKey struct {
		shapes.Type
		hasRowScales bool
	}
	byKey, options, sizes := map[groupKey]*Group{}, map[*Group]*logic.ProblemType{}, map[*Group]map[logic.Size]*shapes.Shape{}
	for _, s := range all {
		call := s.On(arch)
		if slices.Contains(call.Size[:], 0) {
			continue
		}
		key := groupKey{call.Type, call.ScaleAB == logic.ScaleVector}
		g := byKey[key]
		if g == nil {
			g = &Group{Type: call.Type}
			groups, byKey[key], options[g], sizes[g] = append(groups, g), g, &logic.ProblemType{}, map[logic.Size]*shapes.Shape{}
		}
		addOptions(options[g], call.Options)
		if same := sizes[g][call.Size]; same != nil {
			same.Count += s.Count
		} else {
			sizes[g][call.Size] = &shapes.Shape{Call: call, Count: s.Count, File: s.File, Line: s.Line}
			g.Shapes = append(g.Shapes, sizes[g][call.Size])
		}
	}
	for _, g := range groups {
		if g.Problem, err = problemKeys(g.Type, options[g]).Problem(); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", g.Shapes[0].Place(), g.Type, err)
		}
	}
	return groups, nil
}

// addOptions gives a bias an activation too, since TunableOp does not record which one follows it.
func addOptions(p *logic.ProblemType, o shapes.Options) {
	if o.Bias && !slices.Contains(p.BiasDataTypeList, o.BiasType) {
		p.UseBias, p.BiasDataTypeList = 1, append(p.BiasDataTypeList, o.BiasType)
	}
	if o.Activation == abi.Sigmoid {
		p.ActivationType = logic.ActivationAll
	} else if o.Activation != "" || o.Bias {
		p.ActivationType = cmp.Or(p.ActivationType, logic.ActivationCommon)
	}
	if o.AlphaVector {
		p.UseScaleAlphaVec = 1
	}
	p.UseScaleAB, p.UseScaleCD = cmp.Or(p.UseScaleAB, o.ScaleAB), p.UseScaleCD || o.ScaleCD
}

func problemKeys(t shapes.Type, options *logic.ProblemType) logic.Keys {
	keys := logic.Keys{}
	for name, value := range map[string]any{
		"DataType": t.Input, "DataTypeA": t.A, "DataTypeB": t.B, "DestDataType": t.D, "ComputeDataType": t.Compute,
		"TransposeA": t.TransposeA, "TransposeB": t.TransposeB, "ComplexConjugateA": t.ConjugateA, "ComplexConjugateB": t.ConjugateB,
		"SwizzleTensorA": t.SwizzleA, "SwizzleTensorB": t.SwizzleB, "GroupedGemm": t.Grouped, "StridedBatched": !t.Pointers,
		"UseE": t.UseE, "Gradient": t.Gradient, "OutputAmaxD": t.Amax, "BiasSrc": cmp.Or(t.BiasSource, "D"),
		"UseBias": options.UseBias, "BiasDataTypeList": options.BiasDataTypeList, "UseScaleAlphaVec": options.UseScaleAlphaVec,
		"UseScaleAB": cmp.Or(options.UseScaleAB, "false"), "UseScaleCD": options.UseScaleCD,
	} {
		keys.Set(name, value)
	}
	if options.UseBias == 0 {
		delete(keys, "BiasDataTypeList")
	}
	if options.ActivationType != "" && t.BiasSource == "" {
		keys.Set("ActivationType", options.ActivationType)
	}
	if t.UseE {
		keys.Set("DataTypeE", t.E)
	}
	if t.XFloat32 {
		keys.Set("F32XdlMathOp", logic.XFloat32)
	}
	return keys
}

// Source is tuned logic from which to draw further candidates.
type Source struct {
	Type      shapes.Type
	Solutions map[int]logic.Keys // by position
	Winners   map[logic.Size]int
}

// NewSources keeps, of a file, the generated solutions that multiply as one of the groups does.
func NewSources(file *logic.File, groups []*Group, wavefrontSize int) (sources []Source) {
	for i := range file.Groups {
		problem := &file.Groups[i].Problem
		source := Source{shapes.TypeOf(problem), map[int]logic.Keys{}, map[logic.Size]int{}}
		if !slices.ContainsFunc(groups, func(g *Group) bool { return multipliesAlike(g.Type, source.Type) }) {
			continue
		}
		for s := range file.Solutions(i) {
			if s.Unsupported == "" && s.CustomKernelName == "" && s.AssertAIGreaterThanEqual <= 0 && s.AssertAILessThanEqual <= 0 {
				source.Solutions[s.Position] = s.Keys(problem, wavefrontSize)
			}
		}
		for _, row := range file.Table {
			source.Winners[row.Size] = row.Position
		}
		sources = append(sources, source)
	}
	return sources
}

func multipliesAlike(a, b shapes.Type) bool {
	loop := func(t shapes.Type) [8]any {
		return [8]any{t.A, t.B, t.Input, t.XFloat32, t.TransposeA, t.TransposeB, t.SwizzleA, t.SwizzleB}
	}
	return loop(a) == loop(b)
}

// Propose writes logic with some candidates for each of a group's shapes, and a row for the one with the least estimate.
// A source's own winner for a size is always among the candidates.
func Propose(d Device, g *Group, count int, sources []Source) (*Logic, error) {
	p, err := newPool(d, &g.Problem)
	if err != nil {
		return nil, err
	}
	if err := p.fill(); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", g.Shapes[0].Place(), g.Type, err)
	}
	p.addStreamed()
	winners, err := p.draw(g, sources)
	if err != nil {
		return nil, err
	}
	chosen := choice{launches: map[launch]bool{}, kernels: map[*kernel]bool{}}
	for _, s := range g.Shapes {
		best, err := p.shortlist(s.Size, count, chosen.kernels)
		if err != nil {
			return nil, err
		}
		for _, l := range append(best, winners[s.Size]...) {
			chosen.add(l)
		}
	}
	return p.write(g, chosen.sorted())
}

// draw adds the sources' kernels, and returns their solutions for the group's very sizes.
func (p *pool) draw(g *Group, sources []Source) (map[logic.Size][]launch, error) {
	winners := map[logic.Size][]launch{}
	for _, source := range sources {
		if !multipliesAlike(g.Type, source.Type) {
			continue
		}
		launches := map[int]launch{}
		for _, position := range slices.Sorted(maps.Keys(source.Solutions)) {
			keys := maps.Clone(source.Solutions[position])
			split, _ := strconv.Atoi(keys["GlobalSplitU"])
			delete(keys, "GlobalSplitU")
			k, err := p.add(keys)
			if err != nil {
				return nil, err
			}
			if launches[position] = (launch{k, 1}); split > 1 && p.splits != nil {
				launches[position] = launch{k, split}
			}
		}
		for _, s := range g.Shapes {
			if position, isTuned := source.Winners[s.Size]; isTuned && launches[position].kernel != nil {
				l := launches[position]
				if err := p.generate(l.kernel); err != nil {
					return nil, err
				} else if !math.IsInf(p.cycles(l, s.Size), 1) {
					winners[s.Size] = append(winners[s.Size], l)
				}
			}
		}
	}
	return winners, nil
}

// shortlist finds the best launches for a size that differ in their tile. It generates only the kernels that get that far.
func (p *pool) shortlist(size logic.Size, count int, chosen map[*kernel]bool) (best []launch, err error) {
	// The estimate cannot tell so small a gain, and a kernel that serves several shapes keeps the logic short.
	const priceOfAnotherKernel = 1.03
	launches, costs := make([]launch, len(p.kernels)), make([]float64, len(p.kernels))
	rate := func(i int) {
		launches[i], costs[i] = p.bestLaunch(p.kernels[i], size)
		if costs[i] *= p.kernels[i].price(); !chosen[p.kernels[i]] {
			costs[i] *= priceOfAnotherKernel
		}
	}
	for i := range p.kernels {
		rate(i)
	}
	for least := slices.Min(costs); len(best) < count && !math.IsInf(least, 1); least = slices.Min(costs) {
		i := slices.Index(costs, least)
		k := p.kernels[i]
		switch {
		case slices.ContainsFunc(best, func(l launch) bool { return l.conditions.Tile == k.conditions.Tile }):
			costs[i] = math.Inf(1)
		case k.isGenerated:
			best, costs[i] = append(best, launches[i]), math.Inf(1)
		default:
			if err := p.generate(k); err != nil {
				return nil, err
			}
			rate(i)
		}
	}
	return best, nil
}

// choice is a set of launches.
type choice struct {
	launches map[launch]bool
	kernels  map[*kernel]bool
}

func (c *choice) add(l launch) { c.launches[l], c.kernels[l.kernel] = true, true }

func (c *choice) sorted() []launch { return slices.SortedFunc(maps.Keys(c.launches), bySize) }

// bySize puts small tiles first.
func bySize(a, b launch) int {
	x, y := a.conditions.Tile, b.conditions.Tile
	if order := cmp.Or(x[0]*x[1]-y[0]*y[1], slices.Compare(x[:], y[:]), cmp.Compare(a.price(), b.price())); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.kernel.keys.String(), b.kernel.keys.String()), a.slices-b.slices)
}

func (p *pool) write(g *Group, launches []launch) (*Logic, error) {
	l := &Logic{
		Draft: logic.Draft{Architecture: p.Target.Arch, CUCount: p.CUCount, LibraryType: logic.Equality, Problem: g.Problem.Keys()},
		Name:  g.Problem.Name(), Origin: "propose. Each row names the solution with the least estimate; nothing was measured.",
	}
	for _, each := range launches {
		l.Solutions, l.Remarks = append(l.Solutions, each.keys()), append(l.Remarks, each.remark())
	}
	for _, s := range g.Shapes {
		best, least := 0, math.Inf(1)
		for position, each := range launches {
			if cycles := math.Floor(p.cycles(each, s.Size)); cycles < least {
				best, least = position, cycles
			}
		}
		if math.IsInf(least, 1) {
			return nil, fmt.Errorf("%s: no kernel takes %s", s.Place(), s.Call)
		}
		l.Rows = append(l.Rows, Row{s.Size, best, fmt.Sprintf("estimate: %.0f cycles", least)})
	}
	return l, nil
}
