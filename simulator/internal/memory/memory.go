// Package memory is a device's address space: separate, bounds-checked allocations.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	// firstAddress is far from where hosts put the mappings that Map is given,
	// and has bits set above the low 32 so that a dropped high word faults.
	firstAddress = 0x1000_0000_0000
	// Allocations lie further apart than a 32-bit offset reaches, so that an overrun cannot
	// land in a neighbour.
	spacing = 8 << 30
	// lastAddress keeps allocations below where hosts put their own mappings.
	lastAddress = 0x5000_0000_0000
	// Every allocation starts just under a 4 GiB boundary, so that a dropped carry faults too.
	belowBoundary = 256
)

// A Space is a set of blocks. The zero value is empty and ready.
type Space struct {
	blocks []*Block // by address
	next   uint64
}

// Alloc adds a block of size bytes, each 0xff.
func (s *Space) Alloc(size int) *Block { return s.place(newBlock(uint64(size))) }

// Place adds a block backed by data at an address of its own choice.
func (s *Space) Place(data []byte) *Block {
	return s.place(&Block{Size: uint64(len(data)), Data: data})
}

func (s *Space) place(b *Block) *Block {
	for {
		if s.next < firstAddress || s.next >= lastAddress {
			s.next = firstAddress
		}
		b.Base = s.next - belowBoundary
		s.next += (b.Size/spacing + 1) * spacing
		if s.insert(b) {
			return b
		}
	}
}

// Map adds a block backed by data at base.
func (s *Space) Map(base uint64, data []byte) (*Block, error) {
	b := &Block{Base: base, Size: uint64(len(data)), Data: data}
	if !s.insert(b) {
		return nil, fmt.Errorf("%d bytes at %#x overlap an allocation", len(data), base)
	}
	return b, nil
}

// insert adds a block unless it overlaps another.
func (s *Space) insert(b *Block) bool {
	i, taken := s.search(b.Base)
	if taken || i > 0 && s.blocks[i-1].Holds(b.Base, 1) || i < len(s.blocks) && s.blocks[i].Base-b.Base < b.Size {
		return false
	}
	s.blocks = slices.Insert(s.blocks, i, b)
	return true
}

// Free removes the block that starts at base.
func (s *Space) Free(base uint64) error {
	i, ok := s.search(base)
	if !ok {
		return fmt.Errorf("no allocation starts at %#x", base)
	}
	s.blocks = slices.Delete(s.blocks, i, i+1)
	return nil
}

// Find returns the block that holds the n bytes at addr, or nil.
func (s *Space) Find(addr, n uint64) *Block {
	i, exact := s.search(addr)
	if !exact {
		i--
	}
	if i >= 0 && s.blocks[i].Holds(addr, n) {
		return s.blocks[i]
	}
	return nil
}

// Require is Find with an error in place of nil.
func (s *Space) Require(addr uint64, n int) (*Block, error) {
	b := s.Find(addr, uint64(n))
	if b == nil {
		return nil, errors.New(s.DescribeMiss(addr, uint64(n)))
	}
	return b, nil
}

// DescribeMiss says where an access that Find refused lies, relative to the nearest block.
func (s *Space) DescribeMiss(addr, n uint64) string {
	for _, b := range s.blocks {
		if offset := int64(addr - b.Base); offset > -spacing/2 && offset < int64(b.Size)+spacing/2 {
			return fmt.Sprintf("%d bytes at offset %d are outside the %d-byte allocation at %#x", n, offset, b.Size, b.Base)
		}
	}
	return fmt.Sprintf("%d bytes at %#x are near no allocation", n, addr)
}

func (s *Space) search(addr uint64) (int, bool) {
	return slices.BinarySearchFunc(s.blocks, addr, func(b *Block, addr uint64) int { return cmp.Compare(b.Base, addr) })
}

// Remove takes blocks out of the space.
func (s *Space) Remove(blocks ...*Block) {
	s.blocks = slices.DeleteFunc(s.blocks, func(b *Block) bool { return slices.Contains(blocks, b) })
}
