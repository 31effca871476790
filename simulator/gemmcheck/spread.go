package gemmcheck

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// runLarge makes a small GEMM of just the window's rows, columns and batches, and has the reference compute that.
// Its operands are spread over the large GEMM's, whose other elements stay unwritten, and its results gathered from them.
func (k *Kernel) runLarge(module *simulator.Module, c *Case, options Options) error {
	if k.classic != nil {
		return errors.New("a classic solution cannot run chosen tiles alone")
	}
	window, err := c.window()
	if err != nil {
		return err
	}
	if !c.large.IgnorePredicates {
		if err := k.Admits(*c); err != nil {
			return err
		}
	}
	call := k.call(c)
	cover, err := c.solution.Cover(call, window, c.large.StreamKDies)
	if err != nil {
		return err
	}
	m, rng, err := k.newMemory(c, options, 0) // A large K needs the simulator's own limit of instructions.
	if err != nil {
		return err
	}
	small := *c
	small.large, small.sizes = nil, []host.Size{{M: len(window.Rows), N: len(window.Columns), K: c.sizes[0].K, Batch: len(window.Batches)}}
	o := newOperands(m, &small, &small.call(call.ComputeUnits).GEMMs[0], "", rng)
	results := o.expect(k.rounding())
	m.snapshot()
	spreads := o.spread(m, &call.GEMMs[0], window, cover)
	plan, synchronizer := prepare(m, c, call)
	if m.err != nil {
		return m.err
	}
	for _, launch := range plan.Launches {
		if err := k.launch(m.device, module, launch, cover.Workgroups(launch), options); err != nil {
			return err
		}
	}

	var faults []error
	for _, s := range spreads {
		isResult := slices.ContainsFunc(results, func(r result) bool { return r.tensor == s.small })
		faults = append(faults, s.checkUntouched(isResult))
		s.transfer(m.device.Read)
	}
	// Where only some workgroups ran, the last one has not written amax, and a Stream-K flag may not have been cleared.
	partial := small.sizes[0] != c.sizes[0]
	if partial && o.amax != nil {
		results = slices.DeleteFunc(results, func(r result) bool { return r.tensor == o.amax })
	} else if !partial || c.solution.Mapping.StreamK == 0 {
		faults = append(faults, checkSynchronizer(synchronizer))
	}
	return errors.Join(append(faults, m.verify(results), m.err)...)
}

// An axis is one dimension of a large tensor, and the indices along it that the small tensor has.
type axis struct {
	size int
	at   []int
}

func wholeAxis(size int) axis {
	a := axis{size, make([]int, size)}
	for i := range a.at {
		a.at[i] = i
	}
	return a
}

// A spread is a large tensor that holds the elements of a small one.
type spread struct {
	*memory
	small                  *tensor
	rows, columns, batches axis
	host.Matrix
	// before is what the allocation had committed before the call, by address.
	before map[uint64][]byte
}

// spread allocates the operands of the large GEMM g, and writes their addresses into it.
func (o *operands) spread(m *memory, g *host.GEMM, window host.Window, cover *host.Cover) []*spread {
	t := o.typ
	alongM, alongN, batches := axis{g.M, window.Rows}, axis{g.N, window.Columns}, axis{g.Batch, window.Batches}
	alongK, one := wholeAxis(g.K), wholeAxis(1)
	var spreads []*spread
	add := func(small *tensor, rows, columns, batches axis, layout host.Matrix) uint64 {
		if small == nil {
			return 0
		}
		s := &spread{memory: m, small: small, rows: rows, columns: columns, batches: batches, Matrix: layout}
		if !s.allocate() {
			return 0
		}
		spreads = append(spreads, s)
		if small.place == behindPointers {
			return s.pointers(cover.Batches())
		}
		return s.Addr
	}
	rows, columns := storedShape(alongM, alongK, t.TransA)
	g.A.Addr = add(o.a, rows, columns, batches, g.A)
	rows, columns = storedShape(alongK, alongN, t.TransB)
	g.B.Addr = add(o.b, rows, columns, batches, g.B)
	g.C.Addr = add(o.c, alongM, alongN, batches, g.C)
	g.D.Addr = add(o.d, alongM, alongN, batches, g.D)
	g.E.Addr = add(o.e, alongM, alongN, batches, g.E)

	vector := func(small *tensor, along axis) uint64 {
		return add(small, along, one, one, host.Matrix{LD: along.size})
	}
	alongA, alongB := one, one
	if t.UseScaleAB == "Vector" {
		alongA, alongB = alongM, alongN
	}
	g.ScaleA, g.ScaleB = vector(o.scaleA, alongA), vector(o.scaleB, alongB)
	g.ScaleC, g.ScaleD, g.Amax = vector(o.scaleC, one), vector(o.scaleD, one), vector(o.amax, one)
	sides := []axis{alongM, alongN}
	g.AlphaVector = vector(o.alphaVector, sides[o.along(t.UseAlphaVector, 0, 1)])
	if g.BiasStride == 0 {
		batches = one
	}
	alongBias := sides[o.biasLength(0, 1)]
	g.Bias = add(o.bias, alongBias, one, batches, host.Matrix{LD: alongBias.size, Stride: g.BiasStride})
	return spreads
}

// allocate makes the large tensor and fills it, and reports whether it could.
func (s *spread) allocate() bool {
	const maxBytes = 1 << 43
	name, size := s.small.name, s.small.format.Size
	extent := float64(s.columns.size-1)*float64(s.LD) + float64(s.rows.size)
	if s.Run > 0 && extent < maxBytes {
		extent = float64(s.Extent(s.rows.size, s.columns.size))
	}
	total := (float64(s.batches.size-1)*float64(s.Stride) + extent) * float64(size)
	switch {
	case s.LD < s.rows.size || s.batches.size > 1 && float64(s.Stride) < extent:
		s.keep(fmt.Errorf("%s's strides %d and %d make its columns or batches overlap", name, s.LD, s.Stride))
		return false
	case total > maxBytes:
		s.keep(fmt.Errorf("%s would take %.3g bytes, and a tensor may have 2^43", name, total))
		return false
	}
	s.Addr, s.before = s.device.Alloc(int(total)), map[uint64][]byte{}
	s.small.labels = [3][]int{s.rows.at, s.columns.at, s.batches.at}
	s.transfer(s.device.Write)
	for addr, data := range s.committed() {
		s.before[addr] = bytes.Clone(data)
	}
	return true
}

func (s *spread) committed() iter.Seq2[uint64, []byte] { return s.device.Committed(s.Addr) }

func (s *spread) address(row, column, batch int) uint64 {
	return s.Addr + uint64((batch*s.Stride+s.Offset(row, column, s.rows.size))*s.small.format.Size)
}

// pointers returns an array of the batches' addresses, in which only the given entries are written.
func (s *spread) pointers(batches []int) uint64 {
	const pointerBytes = 8
	array := s.device.Alloc(pointerBytes * s.batches.size)
	for _, batch := range batches {
		if batch < s.batches.size {
			s.keep(s.device.Write(array+uint64(pointerBytes*batch), binary.LittleEndian.AppendUint64(nil, s.address(0, 0, batch))))
		}
	}
	return array
}

// transfer calls move with each run of the small tensor's bytes and its address in the large one.
func (s *spread) transfer(move func(addr uint64, p []byte) error) {
	rows := s.rows.at
	for b, batch := range s.batches.at {
		for j, column := range s.columns.at {
			for i, n := 0, 0; i < len(rows); i += n {
				for n = 1; i+n < len(rows) && rows[i+n] == rows[i]+n && (s.Run == 0 || n < s.Run); {
					n++
				}
				region, offset := s.small.locate(i, j, b)
				s.keep(move(s.address(rows[i], column, batch), s.small.regions[region][offset:][:n*s.small.format.Size]))
			}
		}
	}
}

// checkUntouched reports the first byte that changed in an input, or in a gap of a result. A result's
// elements outside the window may hold anything, since a helper's workgroup does not stop at a tile's edge.
func (s *spread) checkUntouched(isResult bool) error {
	const unwritten = 0xff
	for addr, data := range s.committed() {
		before := s.before[addr]
		for i, b := range data {
			if before == nil && b == unwritten || before != nil && b == before[i] {
				continue
			}
			element, batch := (int(addr-s.Addr)+i)/s.small.format.Size, 0
			if s.batches.size > 1 {
				element, batch = element%s.Stride, element/s.Stride
			}
			if row, column := element%s.LD, element/s.LD; !isResult || row >= s.rows.size || column >= s.columns.size {
				return strayWrite(s.small.name, row, column, batch, s.rows.size, s.columns.size, s.LD)
			}
		}
	}
	return nil
}
