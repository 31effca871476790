package hostcheck

import (
	"fmt"
	"reflect"
)

// timeCandidates times a request with each solution that has the catalog and the problem type of the one that its row names.
func (c *checker) timeCandidates(named *Solution, solutions []*Solution, r Request, schedule Schedule) (times []Time, err error) {
	for _, s := range solutions {
		if s.Catalog != named.Catalog || !reflect.DeepEqual(s.record.Type, named.record.Type) {
			continue
		}
		r.Timed = &s.Index
		t, err := c.time(s, r, schedule)
		switch {
		case err != nil:
			return times, fmt.Errorf("timing solution %d at %+v: %w", s.Index, r.GEMMs[0].Size, err)
		case t.Solution == nil: // it refuses the size
		case *t.Solution != s.Index:
			return times, fmt.Errorf("this host cannot be made to time solution %d, and chose %d", s.Index, *t.Solution)
		default:
			t.Kernel = s.Kernel
			times = append(times, t)
		}
	}
	return times, nil
}
