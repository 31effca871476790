package rocblas

import (
	"slices"

	"rules_rocm/generator/internal/host/tensile"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
)

func row(predicate, library any) node { return node{"predicate": predicate, "library": library} }

// firstOf tries its rows in order, until one yields a solution.
func firstOf(rows []any) node { return node{"type": "Problem", "rows": rows} }

func single(index int) node { return node{"type": "Single", "index": index} }

var always = node{"type": "TruePred"}

// tree selects among the part's own solutions.
func tree(p *library.Part) node {
	var rows []any
	for _, g := range altFirst(p.Groups, isAlt) {
		rows = append(rows, row(is("And", problemPredicates(&g.Problem)), firstOf(groupRows(p, g))))
	}
	return firstOf(rows)
}

func isAlt(g library.Group) bool { return g.Problem.Fp16AltImpl }

// altFirst puts first what serves Fp16AltImpl, since plain f16 solutions take such calls too.
func altFirst[T any](all []T, isAlt func(T) bool) []T {
	return slices.Concat(slices.DeleteFunc(slices.Clone(all), func(x T) bool { return !isAlt(x) }), slices.DeleteFunc(slices.Clone(all), isAlt))
}

func groupRows(p *library.Part, g library.Group) []any {
	rows := []any{}
	switch {
	case len(g.Table) == 0:
	case p.Kind == library.Range:
		for _, r := range g.Table {
			rows = append(rows, row(within(r), single(p.FirstIndex+r.Entry)))
		}
	case p.Kind == library.Equality:
		rows = append(rows, row(always, table(p, g, "Equality", sizeM, sizeN, sizeBatch, sizeK)))
	default: // the distance leaves the batch out, so rows that differ only in that need the exact table too
		rows = append(rows, row(always, table(p, g, "Equality", sizeM, sizeN, sizeBatch, sizeK)), row(always, table(p, g, "Euclidean", sizeM, sizeN, sizeK)))
	}
	if p.Kind == library.Equality || p.Kind == library.Range { // other sizes belong to other files
		return rows
	}
	inTable := map[int]bool{}
	for _, r := range g.Table {
		inTable[r.Entry] = true
	}
	for entry := g.First; entry < g.First+g.Count; entry++ {
		if !inTable[entry] {
			rows = append(rows, row(always, single(p.FirstIndex+entry)))
		}
	}
	return rows
}

var properties = [...]string{sizeM: "FreeSizeA", sizeN: "FreeSizeB", sizeBatch: "BatchSize", sizeK: "BoundSize"}

// tableRow's speed settles ties between equal keys, which the host sorts anew.
type tableRow struct {
	Key   []int   `msgpack:"key"`
	Index int     `msgpack:"index"`
	Speed float64 `msgpack:"speed"`
}

func table(p *library.Part, g library.Group, distance string, sizes ...int) node {
	var measured []any
	for _, size := range sizes {
		measured = append(measured, node{"type": properties[size], "index": 0})
	}
	rows := make([]tableRow, len(g.Table))
	for i, r := range g.Table {
		rows[i] = tableRow{Index: p.FirstIndex + r.Entry, Speed: float64(len(rows) - i)}
		for _, size := range sizes {
			rows[i].Key = append(rows[i].Key, r.Size[size])
		}
	}
	slices.SortStableFunc(rows, func(a, b tableRow) int { return slices.Compare(a.Key, b.Key) })
	return node{"type": "Matching", "properties": measured, "distance": distance, "table": rows}
}

func within(r library.Row) any {
	all := []any{always}
	for size := range r.Size {
		if r.Size[size] > 0 {
			all = append(all, atLeast(size, r.Size[size]))
		}
		if r.UpTo[size] != logic.Auto {
			all = append(all, atMost(size, r.UpTo[size]))
		}
	}
	return is("And", all)
}

// isLastResort tells the parts that answer for every size without being tuned for it. They follow even a base's.
func isLastResort(p *library.Part) bool { return p.IsFallback || p.Kind == library.FreeSize }

func hardware(p *library.Part) any {
	if p.IsAPU == nil {
		return tensile.Hardware(p.Target.Arch, p.CUCount)
	}
	return tensile.Hardware(p.Target.Arch, p.CUCount, is("IsAPU", bit(*p.IsAPU)))
}

func bit(b bool) int { return map[bool]int{true: 1}[b] }

// hardwareRows makes the master catalog's rows for the parts of one architecture, around those of a base.
func hardwareRows(parts []*library.Part, ofBase []any) []any {
	rowsOf := func(lastResort bool) (rows []any) {
		for _, p := range altFirst(parts, func(p *library.Part) bool { return slices.ContainsFunc(p.Groups, isAlt) }) {
			if isLastResort(p) == lastResort {
				var types []any
				for _, g := range p.Groups {
					types = append(types, is("And", problemPredicates(&g.Problem)))
				}
				rows = append(rows, row(hardware(p), firstOf([]any{row(is("Or", types), is("Placeholder", p.Prefix))})))
			}
		}
		return rows
	}
	return slices.Concat(rowsOf(false), ofBase, rowsOf(true))
}
