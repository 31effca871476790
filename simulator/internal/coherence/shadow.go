package coherence

import "math/bits"

const pageSize = 1024

func nextPage(at uint64) uint64 { return at/pageSize*pageSize + pageSize }

// A Shadow holds the last store to each byte of one allocation.
type Shadow struct{ pages []page }

// A page has a cell for each 1<<shift bytes, which is as many as all its stores have treated alike.
type page struct {
	cells []uint32
	shift int
}

// NewShadow returns the shadow of an allocation that has not been written.
func NewShadow(size int) *Shadow { return &Shadow{make([]page, size/pageSize+1)} }

// read returns the cells of the bytes from at up to end, or to the end of their page. It has none if the page was never written.
func (s *Shadow) read(at, end uint64) []uint32 {
	p := &s.pages[at/pageSize]
	if p.cells == nil {
		return nil
	}
	last := min(end, nextPage(at)) - 1
	return p.cells[at%pageSize>>p.shift : last%pageSize>>p.shift+1]
}

// write is read for cells that stand for no other bytes.
func (s *Shadow) write(at, end uint64) []uint32 {
	p := &s.pages[at/pageSize]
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
