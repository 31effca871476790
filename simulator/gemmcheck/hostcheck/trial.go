package hostcheck

import (
	"fmt"
	"slices"
	"strings"
)

// A trial is one call to make with a solution.
type trial struct {
	wish
	size Size
	// path names an unusual way to launch.
	path string
	// optional lets the host refuse. If it does not, the result must be right all the same.
	optional bool

	splitK, streamKGrid        int
	userArguments, noWorkspace bool
}

// names returns what the trial exercises.
func (t trial) names() []string {
	if t.path == "" {
		return t.features
	}
	return append(slices.Clone(t.features), t.path)
}

func (t trial) describe(r Request) string {
	var parts []string
	for _, g := range r.GEMMs {
		parts = append(parts, fmt.Sprintf("M=%d N=%d K=%d batch=%d", g.M, g.N, g.K, g.Batch))
	}
	return strings.Join(append(parts, t.names()...), ", ")
}

// A plan is what to ask of a solution.
type plan struct {
	plain wish
	// rich are wishes that between them use every offered feature, each with one of every kind.
	rich []wish
	// absent are the features that the solution does not offer.
	absent []feature
	// unasked names the offered features that the API cannot ask for.
	unasked []string
}

func newPlan(h Host, s *Solution) plan {
	p := plan{plain: plainest(s), unasked: s.unaskable()}
	var kinds []string
	offered, rounds := map[string][]feature{}, 1
	for _, f := range s.features() {
		switch asked := h.Express(p.plain.with(f).request([]Size{{M: 1, N: 1, K: 1, Batch: 1}}, 0)) == nil; {
		case asked && f.offered:
			if offered[f.kind] = append(offered[f.kind], f); len(offered[f.kind]) == 1 {
				kinds = append(kinds, f.kind)
			}
			rounds = max(rounds, len(offered[f.kind]))
		case asked:
			p.absent = append(p.absent, f)
		case f.offered:
			p.unasked = append(p.unasked, f.name)
		}
	}
	for round := range rounds {
		w := p.plain
		for _, kind := range kinds {
			w = w.with(offered[kind][round%len(offered[kind])])
		}
		p.rich = append(p.rich, w)
	}
	return p
}

// trials returns small calls that use every feature, and every way in which the host can launch the solution.
func (p plan) trials(s *Solution) []trial {
	m := &s.record.Mapping
	// The second and third have enough elements for the helpers' wide forms.
	sizes := []Size{
		{M: m.MacroTile[0] + 3, N: 19, K: 2*m.DepthU + 5, Batch: 2},
		{M: 60, N: 36, K: m.DepthU + 8, Batch: 1},
		{M: 34, N: max(m.MacroTile[1]+1, 61), K: m.DepthU - 1, Batch: 1},
		{M: 13, N: 6, K: 7, Batch: 3},
	}
	var list []trial
	for i, w := range p.rich {
		list = append(list, trial{wish: w, size: sizes[i%len(sizes)]})
	}
	list = append(list, trial{wish: p.plain, size: sizes[len(list)%len(sizes)]})
	for _, f := range p.absent {
		list = append(list, trial{wish: p.plain.with(f), size: sizes[3], optional: true})
	}

	other := func(applies bool, t trial) {
		if applies {
			t.wish, t.optional = p.rich[len(list)%len(p.rich)], true
			list = append(list, t)
		}
	}
	streamK := m.StreamK != 0
	deep := Size{M: 20, N: 12, K: 64*m.DepthU + 3, Batch: 1}
	fourTiles := Size{M: m.MacroTile[0] + 3, N: 9, K: 4*m.DepthU + 5, Batch: 2}
	other(s.record.Type.Grouped, trial{path: "arguments in device memory", size: sizes[0], userArguments: true})
	other(s.record.Support.GSU, trial{path: "K split by the caller", size: sizes[1], splitK: 3})
	other(s.record.Support.GSU && m.GSU != 1, trial{path: "K left whole by the caller", size: sizes[1], splitK: 1})
	other(m.GSU == -1, trial{path: "K split by the host", size: Size{M: 20, N: 12, K: 12*m.DepthU + 3, Batch: 1}})
	other(streamK, trial{path: "Stream-K with one deep tile", size: deep})
	other(streamK, trial{path: "Stream-K with whole and partial tiles", size: fourTiles, streamKGrid: 3})
	other(streamK || m.GSU != 1, trial{path: "no workspace", size: fourTiles, noWorkspace: true})
	return list
}

// mostWork bounds the multiply-adds of a call, to a few seconds of simulation.
const mostWork = 1 << 30

// requests returns the trial at its own size and then, in case the solution wants another shape, at others.
func (t trial) requests(s *Solution) []Request {
	group := []Size{s.fit(t.size, t.splitK)}
	var groups [][]Size
	if t.typ.Grouped {
		empty, last := t.size, s.fit(Size{M: t.size.N, N: t.size.M, K: t.size.K + 9, Batch: 1}, t.splitK)
		empty.N = 0
		groups = append(groups, []Size{group[0], s.fit(empty, t.splitK), last})
		group = append(group, last)
	}
	groups = append(groups, group)
	if !t.optional {
		cube := func(n int) Size { return s.fit(Size{M: n, N: n, K: n, Batch: 1}, 0) }
		for _, size := range slices.Concat([]Size{cube(1), cube(256)}, s.Rows, []Size{cube(1024)}) {
			if size.Work() <= mostWork {
				groups = append(groups, slices.Repeat([]Size{size}, len(group)))
			}
		}
	}
	var list []Request
	for _, sizes := range groups {
		r := t.request(sizes, 1)
		r.SplitK, r.UserArguments, r.NoWorkspace = t.splitK, t.userArguments, t.noWorkspace
		list = append(list, r)
	}
	return list
}
