package logic

import (
	"math"
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// readSelection reads the library type and the size table.
func (r *reader) readSelection(s *sections, solutions int, batched bool) {
	r.file.LibraryType = "Euclidean"
	if !yamldoc.IsNull(s.kind) {
		var known []string
		for _, t := range slices.Concat([]LibraryType{Equality, Range, FreeSize}, distances, learnedSelectors) {
			known = append(known, string(t))
		}
		name, ok := r.Choice(s.kind, "the library type", slices.Sorted(slices.Values(known)))
		if !ok {
			return
		}
		r.file.LibraryType = LibraryType(name)
	}
	if !r.file.LibraryType.HasTable() {
		return
	}
	if !yamldoc.IsOff(s.rangeLogic) {
		r.Warnf(s.rangeLogic, "RangeLogic is ignored: solutions are selected from the exact table alone")
	}
	if order, ok := r.Ints(s.indexOrder, "the index order", 0, 3); ok && batched && len(order) > 0 && !slices.Equal(order, []int{2, 3, 0, 1}) {
		r.Errorf(s.indexOrder, "the index order must be [2, 3, 0, 1], for sizes of M, N, batch and K, not %s", spelling(s.indexOrder))
	}
	if s.table == nil {
		r.Errorf(r.lastNode(r.Root), "the file is cut short: library type %s needs ExactLogic", r.file.LibraryType)
		return
	}
	rows, _, _ := r.Items(s.table, "the size table")
	earlier := map[string]Row{}
	for _, n := range rows {
		if row, ok := r.row(n, solutions, batched); ok {
			r.checkRow(n, row, earlier)
			r.file.Table = append(r.file.Table, row)
		}
	}
}

// row reads [sizes, [solution, speed]]. The speed, or the list around the solution, may be left out.
func (r *reader) row(n *yaml.Node, solutions int, batched bool) (Row, bool) {
	if n.Kind != yaml.SequenceNode || len(n.Content) != 2 || yamldoc.IsNull(n.Content[1]) {
		r.Errorf(n, "a table row must be [[M, N, batch, K], [solution, speed]], not %s", yamldoc.Describe(n))
		return Row{}, false
	}
	choice := n.Content[1]
	if choice.Kind == yaml.SequenceNode && len(choice.Content) > 0 {
		choice = choice.Content[0]
	}
	position, positionOK := r.Int(choice, "a table row's solution", math.MinInt32, math.MaxInt32)
	if positionOK && (position < 0 || position >= solutions) {
		r.Errorf(choice, "the table row names solution %d, but the file has %d, counted from 0", position, solutions)
		positionOK = false
	}
	row := Row{Position: position}
	if choices := n.Content[1].Content; r.isClassic() && len(choices) > 1 {
		row.Speed, _ = yamldoc.Number(choices[1])
	}
	var sizeOK bool
	if r.file.LibraryType == Range {
		row.Size, row.UpTo, sizeOK = r.bounds(n.Content[0])
	} else {
		row.Size, sizeOK = r.size(n.Content[0], batched)
	}
	return row, positionOK && sizeOK
}

func (r *reader) bounds(n *yaml.Node) (least, greatest Size, ok bool) {
	values, ok := r.Ints(n, "a table row's bounds", Auto, math.MaxUint32)
	if ok && len(values) != 2*len(least) {
		r.Errorf(n, "a Range row needs the least and the greatest of M, N, batch and K: 8 numbers, not %d", len(values))
		ok = false
	}
	for i := 0; ok && i < len(least); i++ {
		least[i], greatest[i] = values[2*i], values[2*i+1]
	}
	return least, greatest, ok
}

func (r *reader) size(n *yaml.Node, batched bool) (Size, bool) {
	values, ok := r.Ints(n, "a table row's sizes", 0, math.MaxUint32)
	switch {
	case !ok:
	case len(values) == 4 || len(values) == 8: // leading dimensions may follow
		return Size(values), true
	case !batched && (len(values) == 3 || len(values) == 7):
		return Size{values[0], values[1], 1, values[2]}, true
	default:
		r.Errorf(n, "a table row needs M, N, batch and K, and may add 4 leading dimensions; this has %d numbers", len(values))
	}
	return Size{}, false
}
