package hipblaslt

import (
	"cmp"
	"slices"

	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

// The nodes of a selection tree.
type (
	rowsNode struct {
		Type string `msgpack:"type"`
		Rows []any  `msgpack:"rows"`
	}
	row struct {
		Predicate any `msgpack:"predicate"`
		Library   any `msgpack:"library"`
	}
	mapNode struct {
		Type     string         `msgpack:"type"`
		Property bare           `msgpack:"property"`
		Map      map[string]any `msgpack:"map"`
	}
	tableNode struct {
		Type       string     `msgpack:"type"`
		Properties []bare     `msgpack:"properties,omitempty"`
		Distance   string     `msgpack:"distance,omitempty"`
		Table      []tableRow `msgpack:"table"`
	}
	predictionNode struct {
		Type  string `msgpack:"type"`
		Table []int  `msgpack:"table"`
	}
	tableRow struct {
		Key   []int `msgpack:"key,omitempty"`
		Index int   `msgpack:"index"`
	}
)

// plainestFirst lists the part's groups in the order in which the host tries them.
func plainestFirst(p *library.Part) []library.Group {
	groups := slices.Clone(p.Groups)
	slices.SortStableFunc(groups, func(a, b library.Group) int { return a.Problem.Features() - b.Problem.Features() })
	return groups
}

// tree selects among the part's own solutions.
func (r *Release) tree(p *library.Part) any {
	if len(p.Groups) == 1 {
		return groupTree(p, p.Groups[0])
	}
	byType := rowsNode{Type: "Problem"}
	for _, g := range plainestFirst(p) {
		byType.Rows = append(byType.Rows, row{and(r.problemPredicates(&g.Problem)...), groupTree(p, g)})
	}
	return byType
}

func groupTree(p *library.Part, g library.Group) rowsNode {
	tree := rowsNode{Type: "Problem"}
	if p.Kind == library.Prediction && !g.Problem.GroupedGemm { // that node offers nothing for a group
		node := predictionNode{Type: "Prediction"}
		for entry := range g.Count {
			node.Table = append(node.Table, p.FirstIndex+g.First+entry)
		}
		tree.Rows = []any{row{bare{Type: "PredictionMatching"}, node}}
		return tree
	}
	listed := map[int]bool{}
	if len(g.Table) > 0 {
		table := tableNode{Type: "Matching", Distance: p.Kind.String()}
		for _, property := range []string{"FreeSizeA", "FreeSizeB", "BatchSize", "BoundSize"} {
			table.Properties = append(table.Properties, bare{Type: property, Index: new(0)})
			if p.Kind == library.Range { // once for each bound
				table.Properties = append(table.Properties, bare{Type: property, Index: new(0)})
			}
		}
		for _, r := range g.Table {
			table.Table = append(table.Table, tableRow{r.Key(p.Kind), p.FirstIndex + r.Entry})
			listed[r.Entry] = true
		}
		condition := "TruePred"
		if p.Kind == library.Equality {
			condition = "EqualityMatching"
		}
		tree.Rows = append(tree.Rows, row{bare{Type: condition}, table})
	}
	// The host lists, for benchmarking and as a last resort, only the solutions that some table names.
	rest := tableNode{Type: "FreeSize"}
	for entry := g.First; entry < g.First+g.Count; entry++ {
		if !listed[entry] {
			rest.Table = append(rest.Table, tableRow{Index: p.FirstIndex + entry})
		}
	}
	if len(rest.Table) > 0 {
		tree.Rows = append(tree.Rows, row{bare{Type: "FreeSizeMatching"}, rest})
	}
	return tree
}

// hardwareRows makes the master catalog's rows for parts of one architecture, those with a CU count first.
func (r *Release) hardwareRows(parts []*library.Part) []any {
	var rows []any
	for len(parts) > 0 {
		first := parts[0]
		end := slices.IndexFunc(parts, func(p *library.Part) bool { return p.CUCount != first.CUCount })
		if end < 0 {
			end = len(parts)
		}
		rows = append(rows, row{tensile.Hardware(first.Target.Arch, first.CUCount), r.operationMap(parts[:end])})
		parts = parts[end:]
	}
	return rows
}

// offer is a part's claim to the requests of one operation.
type offer struct {
	part     *library.Part
	features int
	problems []*logic.ProblemType
	grids    []grid // the merged grid for each of the problems, which has no rows unless the part is a grid
}

func (r *Release) operationMap(parts []*library.Part) mapNode {
	offers, grids := map[string][]*offer{}, sharedGrids(parts)
	for _, part := range parts {
		for i := range part.Groups {
			problem := &part.Groups[i].Problem
			operation := problem.OperationIdentifier()
			if list := offers[operation]; len(list) == 0 || list[len(list)-1].part != part {
				offers[operation] = append(list, &offer{part: part})
			}
			o := offers[operation][len(offers[operation])-1]
			o.features, o.problems = max(o.features, problem.Features()), append(o.problems, problem)
			var merged grid
			if part.Kind == library.GridBased {
				merged = grids[gridKey(problem)]
			}
			o.grids = append(o.grids, merged)
		}
	}
	node := mapNode{"ProblemMap", bare{Type: "OperationIdentifier"}, map[string]any{}}
	for operation, list := range offers {
		node.Map[operation] = r.typeRows(list)
	}
	return node
}

// typeRows leads from the problem types of one operation to their parts.
func (r *Release) typeRows(offers []*offer) rowsNode {
	shared := func(o *offer) (rows int) {
		if slices.ContainsFunc(o.grids, grid.isShared) {
			return easyRows(o.part)
		}
		return 0
	}
	// A grid answers for every size, so all exact tables precede it.
	slices.SortStableFunc(offers, func(a, b *offer) int {
		if order := cmp.Or(a.part.Kind.Rank()-b.part.Kind.Rank(), a.features-b.features); order != 0 {
			return order
		}
		return shared(a) - shared(b)
	})
	byType := rowsNode{Type: "Problem"}
	var tried []*library.Part
	for _, o := range offers {
		tried = append(tried, o.part)
		var alternatives []any
		for i, problem := range o.problems {
			condition := r.typePredicates(problem)
			if o.grids[i].isShared() {
				condition = append(condition, o.grids[i].region(tried, 0))
			}
			alternatives = append(alternatives, and(condition...))
		}
		byType.Rows = append(byType.Rows, row{anyOf(alternatives), is("Placeholder", o.part.Prefix)})
	}
	return byType
}
