package tuning

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/shapes"
)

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
	launches, kernels := map[launch]bool{}, map[*kernel]bool{}
	for _, s := range g.Shapes {
		best, err := p.shortlist(s.Size, count, kernels)
		if err != nil {
			return nil, err
		}
		for _, l := range append(best, winners[s.Size]...) {
			launches[l], kernels[l.kernel] = true, true
		}
	}
	return p.write(g, slices.SortedFunc(maps.Keys(launches), bySize))
}

// draw adds the sources' kernels, and returns the winners that they name for the group's exact sizes.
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
			if p.splits == nil {
				split = 1
			}
			launches[position] = launch{k, max(split, 1)}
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
		costs[i] *= p.kernels[i].price()
		if !chosen[p.kernels[i]] {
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
