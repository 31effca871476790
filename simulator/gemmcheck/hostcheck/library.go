package hostcheck

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A Solution is one of a library's solutions.
type Solution struct {
	Index  int
	Kernel string
	// Catalog is the path of the file that lists it.
	Catalog string
	// Rows are the sizes for which a table names it.
	Rows []Size

	record *host.Solution
	folder Folder
	prefix string
}

// ComputeUnits returns the size of the only devices that may use the solution, or 0 if any may.
func (s *Solution) ComputeUnits() int { return bound(&s.record.HardwarePredicate, "CUCount") }

// Host returns the host that the solution's catalog is for, such as "rocblas".
func (s *Solution) Host() string { return s.record.Release().Name }

// Position returns its place in its logic file, by which rocBLAS names its first choice.
func (s *Solution) Position() int { return s.record.Position }

// IsStreamK reports whether its workgroups share out the steps of all tiles.
func (s *Solution) IsStreamK() bool { return s.record.Mapping.StreamK != 0 }

// Request returns the plainest request of a size that is meant for the solution.
func (s *Solution) Request(size Size) Request { return plainest(s).request([]Size{size}, 0) }

// Open returns the solutions that a library folder has for a processor, by index. Of an overlay it returns
// only the overlay's own, unless withBase is set, and counts the base's catalogs that it left out.
func Open(dir, processor string, withBase bool) (solutions []*Solution, leftOut int, err error) {
	folder, err := FindFolder(dir, processor)
	if err != nil {
		return nil, 0, err
	}
	master, err := folder.ReadMaster()
	if err != nil {
		return nil, 0, err
	}
	prefixes := master.Placeholders
	if len(master.Overlay) > 0 && !withBase {
		prefixes = master.Overlay
	}
	for _, prefix := range prefixes {
		listed, err := readCatalog(folder, prefix)
		if err != nil {
			return nil, 0, err
		}
		solutions = append(solutions, listed...)
	}
	if len(solutions) == 0 {
		return nil, 0, fmt.Errorf("%s has no solution for %s", dir, processor)
	}
	slices.SortFunc(solutions, func(a, b *Solution) int { return cmp.Compare(a.Index, b.Index) })
	return solutions, len(master.Placeholders) - len(prefixes), nil
}

// A node is a part of a catalog's tree, as far as it leads to size tables.
type node struct {
	Rows []struct {
		Predicate host.Predicate `msgpack:"predicate"`
		Library   node           `msgpack:"library"`
	} `msgpack:"rows"`
	// Index is that of a node with a single solution.
	Index *int `msgpack:"index"`
	// Table is a list of rows or, for a model of speeds, of indices.
	Table []msgpack.RawMessage `msgpack:"table"`
}

func readCatalog(folder host.Folder, prefix string) ([]*Solution, error) {
	path := filepath.Join(folder.Dir, prefix+".dat")
	records, err := folder.ReadSolutions(prefix)
	if err != nil {
		return nil, err
	}
	var catalog struct {
		Library node `msgpack:"library"`
	}
	if err := folder.Decode(prefix+".dat", &catalog); err != nil {
		return nil, err
	}
	rows, ranges := map[int][]Size{}, map[int][]Size{}
	catalog.Library.collect(rows, ranges)
	var solutions []*Solution
	for i, record := range records {
		if i > 0 && rows[record.Index] == nil && repeats(record, records[i-1]) {
			continue
		}
		s := &Solution{record.Index, record.KernelName, path, rows[record.Index], record, folder, prefix}
		for _, least := range ranges[s.Index] {
			s.Rows = append(s.Rows, s.fit(least, 0))
		}
		solutions = append(solutions, s)
	}
	return solutions, nil
}

// repeats reports whether a record only repeats the one before it. Such records pad a library to a round number of indices.
func repeats(record, previous *host.Solution) bool {
	renumbered := *record
	renumbered.Index = previous.Index
	return reflect.DeepEqual(&renumbered, previous)
}

// collect adds, by solution, the sizes of tables, and the starts of the ranges that predicates spell out.
func (n node) collect(rows, ranges map[int][]Size) {
	for _, row := range n.Rows {
		row.Library.collect(rows, ranges)
		if row.Library.Index != nil && row.Predicate.Find("SizeGreaterThan") != nil {
			ranges[*row.Library.Index] = append(ranges[*row.Library.Index], leastSize(&row.Predicate))
		}
	}
	for _, raw := range n.Table {
		var row struct {
			Key   []int `msgpack:"key"`
			Index int   `msgpack:"index"`
		}
		if msgpack.Unmarshal(raw, &row) != nil || len(row.Key) != 4 && len(row.Key) != 8 {
			continue
		}
		// A range has two bounds for each size, of which the first is the least.
		size := func(i int) int { return max(1, row.Key[i*len(row.Key)/4]) }
		rows[row.Index] = append(rows[row.Index], Size{M: size(0), N: size(1), Batch: size(2), K: size(3)})
	}
}

func leastSize(p *host.Predicate) Size {
	size := Size{M: 1, N: 1, K: 1, Batch: 1}
	for _, child := range p.Children {
		if n := size.Dimension(child.Index); n != nil && child.Type == "SizeGreaterThan" {
			*n = bound(&child, child.Type) + 1
		}
	}
	return size
}

// Sample returns count of the solutions, chosen by the seed and in their order. A count of 0 keeps all.
func Sample(solutions []*Solution, count int, seed uint64) []*Solution {
	if count <= 0 || count >= len(solutions) {
		return solutions
	}
	var chosen []*Solution
	for _, i := range slices.Sorted(slices.Values(rand.New(rand.NewPCG(seed, 0)).Perm(len(solutions))[:count])) {
		chosen = append(chosen, solutions[i])
	}
	return chosen
}

// bound returns the first value of a predicate that the tree requires, or 0 if it requires no such predicate.
func bound(tree *host.Predicate, name string) int {
	if p := tree.Required(name); p != nil && len(p.Values) > 0 {
		value, _ := p.Values[0].(int)
		return value
	}
	return 0
}

// fit grows a size to the multiples and minima that the solution states. It only proposes: the host decides.
func (s *Solution) fit(size Size, splitK int) Size {
	p := &s.record.ProblemPredicate
	grow := func(n, least int, multipleOf string) int {
		step := max(1, bound(p, multipleOf))
		return (max(n, least) + step - 1) / step * step
	}
	if size.N > 0 {
		size.N = grow(size.N, bound(p, "LeadingFree1SizesGreaterOrEqual"), "Free1SizeMultiple")
	}
	size.M = grow(size.M, bound(p, "LeadingFree0SizesGreaterOrEqual"), "Free0SizeMultiple")
	size.K = grow(size.K, s.record.LeastK(cmp.Or(splitK, s.record.Mapping.GSU)), "BoundSizeMultiple")
	return size
}
