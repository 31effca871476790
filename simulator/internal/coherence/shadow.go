package coherence

import "math/bits"

const pageSize = 1024

func nextPage(at uint64) uint64 { return at/pageSize*pageSize + pageSize }

// A Shadow holds the last store to each byte of one allocation.
type Shadow struct {
	// chunks has only those that were written, by number. last is the one last used.
	chunks     map[uint64]*chunk
	last       *chunk
	lastNumber uint64
}

const chunkPages = 64

type chunk [chunkPages]page

// A page has a cell for each 1<<shift bytes, the largest pieces that no store has yet cut across.
type page struct {
	cells []uint32
	shift int
}

// NewShadow returns the shadow of an allocation that has not been written.
func NewShadow() *Shadow { return &Shadow{chunks: map[uint64]*chunk{}} }

// find returns the page that holds a byte, or nil if nothing near it was written.
func (s *Shadow) find(at uint64) *page {
	if number := at / pageSize / chunkPages; number != s.lastNumber {
		s.last, s.lastNumber = s.chunks[number], number
	}
	if s.last == nil {
		return nil
	}
	return &s.last[at/pageSize%chunkPages]
}

// read returns the cells of the bytes from at up to end, or to the end of their page. It has none if the page was never written.
func (s *Shadow) read(at, end uint64) []uint32 {
	p := s.find(at)
	if p == nil || p.cells == nil {
		return nil
	}
	last := min(end, nextPage(at)) - 1
	return p.cells[at%pageSize>>p.shift : last%pageSize>>p.shift+1]
}

// Unwritten reports whether none of size bytes has been stored to.
func (s *Shadow) Unwritten(offset, size uint64) bool {
	for at, end := offset, offset+size; at < end; at = nextPage(at) {
		for _, id := range s.read(at, end) {
			if id != 0 {
				return false
			}
		}
	}
	return true
}

// write returns the same cells as read, after making the page fine enough that they stand for no other bytes.
func (s *Shadow) write(at, end uint64) []uint32 {
	p := s.find(at)
	if p == nil {
		s.last = new(chunk)
		s.chunks[s.lastNumber], p = s.last, s.find(at)
	}
	if shift := bits.TrailingZeros64(at | end | pageSize); p.cells == nil || shift < p.shift {
		finer := page{make([]uint32, pageSize>>shift), shift}
		if p.cells != nil {
			for i := range finer.cells {
				finer.cells[i] = p.cells[i<<shift>>p.shift]
			}
		}
		*p = finer
	}
	return s.read(at, end)
}
