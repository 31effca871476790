package gemmcheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"rules_rocm/launch"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A Large is a GEMM of any size and strides, of which only some tiles are computed and compared.
type Large struct {
	// A Batch of 0 counts as 1.
	M, N, K, Batch int
	A, B, C, D, E  Strides
	// Plain asks for D = A B. Otherwise beta is not 0, and the epilogue has all its operands.
	Plain bool
	// GSU is the number of slices of K, or 0 for the solution's own.
	GSU int

	// StreamKGrid is a Stream-K kernel's number of workgroups. With 0 each tile has one, as when the host has no workspace.
	StreamKGrid int
	// StreamKSlices, if above 1, takes the host's parallel path, with so many workgroups for each tile.
	StreamKSlices int
	// StreamKDies is the solution's StreamKXCCMapping, which catalogs do not record.
	StreamKDies int

	// TilesM, TilesN and Batches choose what runs: every combination of them. An index below 0 counts
	// from the end, and an empty list means the first and the last.
	TilesM, TilesN, Batches []int
	// IgnorePredicates runs the GEMM even if the host would not give it to the solution.
	IgnorePredicates bool
}

// Strides lay out a batch of matrices, in elements. Zero leaves no gap.
type Strides struct{ Leading, Batch int }

func (s Strides) layout(rows, columns int) host.Matrix {
	leading := cmp.Or(s.Leading, max(1, rows))
	return host.Matrix{LD: leading, Stride: cmp.Or(s.Batch, leading*columns)}
}

// ErrExcluded is wrapped by the error of a case that a solution's predicates do not admit.
var ErrExcluded = errors.New("the solution's predicates exclude the case")

// EachSolution returns the kernel once for each of its solutions, in catalog order.
func (k *Kernel) EachSolution() []*Kernel {
	kernels := make([]*Kernel, len(k.solutions))
	for i := range kernels {
		one := *k
		one.solutions = k.solutions[i : i+1]
		kernels[i] = &one
	}
	return kernels
}

// LargeCase returns a case named "large" for the kernel's first solution. Its sizes are never changed to suit a predicate.
func (k *Kernel) LargeCase(large Large) Case {
	s := k.newSuite()
	add := s.full
	if large.Plain {
		add = s.plain
	}
	c := add("large", large.M, large.N, large.K)
	c.large, c.padded, c.userArguments = &large, false, false
	size := host.Size{M: large.M, N: large.N, K: large.K, Batch: cmp.Or(large.Batch, 1)}
	if s.Mapping.StreamK == 0 {
		c.settings.GSU = cmp.Or(large.GSU, s.Mapping.GSU)
	} else {
		c.streamKGrid = cmp.Or(large.StreamKGrid, s.Tiles(size))
		if large.StreamKSlices > 1 {
			c.streamKSlices = large.StreamKSlices
		}
	}
	c.sizes[0] = size
	conformed := s.finish()[0]
	conformed.sizes[0] = size
	return conformed
}

// Admits returns nil if the solution's predicates admit the case exactly as it is. If they do not,
// the error wraps ErrExcluded and names the predicate. Nothing is run or allocated.
func (k *Kernel) Admits(c Case) error {
	if k.classic != nil {
		err := k.classic.check(&c)
		if errors.As(err, new(*launch.Refusal)) {
			return fmt.Errorf("%w: %w", ErrExcluded, err)
		}
		return err
	}
	refusal, _, err := c.solution.Refusal(c.call(k.computeUnits(&c)))
	if refusal != nil {
		return fmt.Errorf("%w: %v", ErrExcluded, refusal)
	}
	return err
}

// window returns the rows, columns and batches of the chosen tiles, and of those that a bias gradient needs beside them.
func (c *Case) window() (host.Window, error) {
	size, tile := c.sizes[0], c.solution.Mapping.MacroTile
	if min(size.M, size.N, size.Batch) < 1 || size.K < 0 || c.streamKGrid < 0 {
		return host.Window{}, errors.New("only K may be 0, and nothing negative")
	}
	orEnds := func(chosen []int) []int {
		if len(chosen) == 0 {
			return []int{0, -1}
		}
		return slices.Clone(chosen)
	}
	tilesM, tilesN := orEnds(c.large.TilesM), orEnds(c.large.TilesN)
	if t := &c.solution.Type; t.Gradient && c.bias != "" {
		const longestSum = 1 << 14
		switch source := t.BiasSource(); {
		case size.Batch > 1:
			return host.Window{}, errors.New("a bias gradient is checked with one batch")
		case source == host.SourceA:
			tilesN = append(tilesN, 0)
		case source == host.SourceB:
			tilesM = append(tilesM, 0)
		case size.N > longestSum:
			return host.Window{}, fmt.Errorf("a bias gradient of D needs whole rows, so N may be %d at most", longestSum)
		default:
			for n := 0; n*tile[1] < size.N; n++ {
				tilesN = append(tilesN, n)
			}
		}
	}
	rows, errM := indices("tile along M", tilesM, tile[0], size.M)
	columns, errN := indices("tile along N", tilesN, tile[1], size.N)
	batches, errBatch := indices("batch", orEnds(c.large.Batches), 1, size.Batch)
	return host.Window{Rows: rows, Columns: columns, Batches: batches}, errors.Join(errM, errN, errBatch)
}

// indices returns, sorted, the indices below size that lie in the chosen runs of the given length.
func indices(what string, chosen []int, length, size int) ([]int, error) {
	var all []int
	count := (size + length - 1) / length
	for _, run := range chosen {
		if run < -count || run >= count {
			return nil, fmt.Errorf("there is no %s %d, of %d", what, run, count)
		}
		first := (run + count) % count * length
		for i := first; i < min(first+length, size); i++ {
			all = append(all, i)
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
