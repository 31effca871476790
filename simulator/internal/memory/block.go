package memory

import (
	"bytes"
	"iter"
	"maps"
	"slices"
)

const (
	// unwritten is the content of new memory.
	unwritten = 0xff
	pageSize  = 4096
	// pagedSize is the size from which a block commits memory only for the pages that are written.
	pagedSize = 16 << 20
)

var blankPage = bytes.Repeat([]byte{unwritten}, pageSize)

// A Block is one allocation.
type Block struct {
	Base, Size uint64
	ReadOnly   bool
	// Data is all the block's bytes, unless it is paged.
	Data []byte
	// pages holds what has been written of a paged block, by offset.
	pages map[uint64][]byte
	// last is the page last used.
	last      []byte
	lastStart uint64
}

func newBlock(size uint64) *Block {
	if size >= pagedSize {
		return &Block{Size: size, pages: map[uint64][]byte{}}
	}
	return &Block{Size: size, Data: bytes.Repeat([]byte{unwritten}, int(size))}
}

// Paged reports whether the block is reached only through Read and Write.
func (b *Block) Paged() bool { return b.pages != nil }

// Holds reports whether the n bytes at addr are all inside b.
func (b *Block) Holds(addr, n uint64) bool {
	offset := addr - b.Base
	return offset <= b.Size && n <= b.Size-offset
}

// Around returns, for reading, the piece of the block that holds addr and lies in one slice, and where it starts.
func (b *Block) Around(addr uint64) (base uint64, piece []byte) {
	if !b.Paged() {
		return b.Base, b.Data
	}
	start := (addr - b.Base) &^ (pageSize - 1)
	if piece = b.page(start); piece == nil {
		piece = blankPage[:min(pageSize, b.Size-start)]
	}
	return b.Base + start, piece
}

// page returns the page at an offset, or nil if it was never written.
func (b *Block) page(start uint64) []byte {
	if b.last == nil || b.lastStart != start {
		b.last, b.lastStart = b.pages[start], start
	}
	return b.last
}

// Read fills p from addr, which the block must hold.
func (b *Block) Read(addr uint64, p []byte) {
	if !b.Paged() {
		copy(p, b.Data[addr-b.Base:])
		return
	}
	for at := addr - b.Base; len(p) > 0; {
		page := b.page(at &^ (pageSize - 1))
		if page == nil {
			page = blankPage
		}
		n := copy(p, page[at%pageSize:])
		p, at = p[n:], at+uint64(n)
	}
}

// Write copies p to addr, which the block must hold.
func (b *Block) Write(addr uint64, p []byte) {
	if !b.Paged() {
		copy(b.Data[addr-b.Base:], p)
		return
	}
	for at := addr - b.Base; len(p) > 0; {
		start := at &^ (pageSize - 1)
		page := b.page(start)
		if page == nil {
			page = bytes.Clone(blankPage[:min(pageSize, b.Size-start)])
			b.pages[start] = page
		}
		n := copy(page[at%pageSize:], p)
		p, at = p[n:], at+uint64(n)
	}
}

// Flatten commits the whole block, so that Data holds it.
func (b *Block) Flatten() {
	if b.Paged() {
		data := make([]byte, b.Size)
		b.Read(b.Base, data)
		b.Data, b.pages = data, nil
	}
}

// Committed yields the parts of the block that take memory, with their addresses, in order.
func (b *Block) Committed() iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		if !b.Paged() {
			yield(b.Base, b.Data)
			return
		}
		for _, start := range slices.Sorted(maps.Keys(b.pages)) {
			if !yield(b.Base+start, b.pages[start]) {
				return
			}
		}
	}
}
