package gemmcheck

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"rules_rocm/internal/number"
	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck/internal/host"
)

// A memory allocates on a device, and keeps the first error.
type memory struct {
	device *simulator.Device
	// far is the number of tensors with batches far apart.
	far     uint64
	tensors []*tensor
	err     error
}

func (m *memory) keep(err error) {
	if m.err == nil {
		m.err = err
	}
}

// alloc returns size bytes, each 0xff. No bytes give a null pointer.
func (m *memory) alloc(size int) (uint64, []byte) {
	if size == 0 {
		return 0, nil
	}
	addr := m.device.Alloc(size)
	data, err := m.device.Bytes(addr, size)
	m.keep(err)
	return addr, data
}

func (m *memory) upload(data []byte) uint64 {
	addr, into := m.alloc(len(data))
	copy(into, data)
	return addr
}

// A tensor is a batch of matrices on the device. It ends with its last element, and its gaps hold NaN.
type tensor struct {
	name                   string
	format                 *number.Format
	rows, columns, batches int
	host.Matrix
	place placement
	// labels, if set, give the indices that each row, column and batch has in the larger tensor that this is a part of.
	labels [3][]int
	// regions are the allocations: one, or one for each batch.
	regions [][]byte
	// expected is what regions must hold after the call, wherever no result was checked.
	expected [][]byte
}

// A placement says where the batches of a tensor lie.
type placement int

const (
	together placement = iota
	farApart
	// behindPointers gives each batch an allocation, and the kernel an array of their addresses.
	behindPointers
)

func (m *memory) tensor(name string, typ number.Type, rows, columns, batches int, layout host.Matrix, place placement) *tensor {
	t := &tensor{name: name, format: typ.Format(), rows: rows, columns: columns, batches: batches, Matrix: layout, place: place}
	m.tensors = append(m.tensors, t)
	t.Addr = 0
	if rows*columns == 0 {
		return t
	}
	size := t.format.Size
	extent := t.Extent(rows, columns) * size
	switch place {
	case together:
		t.regions = make([][]byte, 1)
		t.Addr, t.regions[0] = m.alloc((batches-1)*t.Stride*size + extent)
	case farApart:
		// The first batch straddles a multiple of 4 GiB, where an address needs a carry.
		m.far++
		t.Addr = 0x6000_0000_0000 + m.far<<38 - uint64(extent/2&^15)
		for b := range batches {
			// A kernel may read into the gap after any batch but the last.
			region := make([]byte, extent+min(batches-1-b, 1)<<16)
			m.keep(m.device.Map(t.Addr+uint64(b*t.Stride*size), region))
			t.regions = append(t.regions, region)
		}
	case behindPointers:
		var pointers []byte
		for range batches {
			addr, region := m.alloc(extent)
			pointers, t.regions = binary.LittleEndian.AppendUint64(pointers, addr), append(t.regions, region)
		}
		t.Addr = m.upload(pointers)
	}
	for _, region := range t.regions {
		t.format.Put(region, math.NaN())
		for filled := size; filled < len(region); filled *= 2 {
			copy(region[filled:], region[:filled])
		}
	}
	return t
}

// offsetPointers changes the pointer arrays of tensors, so that adding an offset to a pointer gives its batch.
func (m *memory) offsetPointers(offsets map[*tensor]int64) {
	for t, offset := range offsets {
		if t.address() == 0 {
			continue
		}
		array, err := m.device.Bytes(t.Addr, 8*t.batches)
		m.keep(err)
		for pointer := range slices.Chunk(array, 8) {
			binary.LittleEndian.PutUint64(pointer, binary.LittleEndian.Uint64(pointer)-uint64(offset))
		}
	}
}

// locate returns the region and the byte offset of an element.
func (t *tensor) locate(row, column, batch int) (region, offset int) {
	if len(t.regions) > 1 {
		return batch, t.Offset(row, column, t.rows) * t.format.Size
	}
	return 0, (batch*t.Stride + t.Offset(row, column, t.rows)) * t.format.Size
}

func (t *tensor) at(row, column, batch int) float64 {
	region, offset := t.locate(row, column, batch)
	return t.format.Get(t.regions[region][offset:])
}

func (t *tensor) each(visit func(row, column, batch int)) {
	for batch := range t.batches {
		for column := range t.columns {
			for row := range t.rows {
				visit(row, column, batch)
			}
		}
	}
}

func (t *tensor) fill(draw func() float64) {
	t.each(func(row, column, batch int) {
		region, offset := t.locate(row, column, batch)
		t.format.Put(t.regions[region][offset:], draw())
	})
}

// address returns null for a tensor that is absent.
func (t *tensor) address() uint64 {
	if t == nil {
		return 0
	}
	return t.Addr
}

// snapshot records the tensors' bytes, just before the call.
func (m *memory) snapshot() {
	for _, t := range m.tensors {
		for _, region := range t.regions {
			t.expected = append(t.expected, bytes.Clone(region))
		}
	}
}

// take returns an element of a result, and excuses it from checkUntouched.
func (t *tensor) take(row, column, batch int) float64 {
	region, offset := t.locate(row, column, batch)
	copy(t.expected[region][offset:offset+t.format.Size], t.regions[region][offset:])
	return t.at(row, column, batch)
}

// checkUntouched reports the first byte that changed and is no result.
func (t *tensor) checkUntouched() error {
	for r, region := range t.regions {
		if bytes.Equal(region, t.expected[r]) {
			continue
		}
		offset := 0
		for region[offset] == t.expected[r][offset] {
			offset++
		}
		element, batch := offset/t.format.Size, r
		if len(t.regions) == 1 && t.batches > 1 {
			element, batch = element%t.Stride, element/t.Stride
		}
		return strayWrite(t.name, element%t.LD, element/t.LD, batch, t.rows, t.columns, t.LD)
	}
	return nil
}

func strayWrite(name string, row, column, batch, rows, columns, leading int) error {
	return fmt.Errorf("%s was written where it holds no result: row %d, column %d, batch %d (it is %d x %d, leading dimension %d)",
		name, row, column, batch, rows, columns, leading)
}
