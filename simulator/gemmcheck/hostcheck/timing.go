package hostcheck

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"rules_rocm/internal/number"
	"rules_rocm/simulator/hipruntime"
)

// A Timing compares two libraries at one size of a table, on D = alpha A B with tight strides.
type Timing struct {
	// Problem names the types and transposes.
	Problem string `json:"problem"`
	M       int    `json:"m"`
	N       int    `json:"n"`
	K       int    `json:"k"`
	Batch   int    `json:"batch"`

	Ours      Time `json:"library"`
	Installed Time `json:"installed"`
	// Candidates has each solution of the same logic that takes the size, if the Schedule asks for them.
	Candidates []Time `json:"candidates,omitempty"`
}

// A Time is how one library served a size. Without a Note, Microseconds is the median over the rounds of a call's time.
type Time struct {
	// Solution is the index of the one that was timed: the heuristic's first choice, or a candidate.
	Solution     *int    `json:"solution,omitempty"`
	Microseconds float64 `json:"microseconds,omitempty"`
	Note         string  `json:"note,omitempty"`
	// Kernel is given for a candidate.
	Kernel string `json:"kernel,omitempty"`
}

// A Schedule says how much to time.
type Schedule struct {
	// Each size is timed in Rounds rounds of Calls calls.
	Rounds, Calls int
	// MaxWork, unless 0, leaves out the sizes of more multiply-adds.
	MaxWork float64
	// Candidates times every solution that takes a size, beside the heuristic's choice.
	Candidates bool
}

// Compare times each size for which a table names one of the solutions, with one library and then the other.
// installed is nil if there is none to compare with. It returns how many sizes it left out, and the faults of ours.
func Compare(ours, installed Host, solutions []*Solution, options hipruntime.Options, schedule Schedule, report func(Timing)) (leftOut int, err error) {
	withOurs, withInstalled := newChecker(ours, options, 0), newChecker(installed, options, 0)
	seen := map[string]bool{}
	for _, s := range solutions {
		for _, size := range s.Rows {
			r := s.Request(size)
			key := fmt.Sprint(problemName(&r), size, s.ComputeUnits())
			if seen[key] {
				continue
			}
			seen[key] = true
			if schedule.MaxWork > 0 && size.Work() > schedule.MaxWork {
				leftOut++
				continue
			}
			row := Timing{Problem: problemName(&r), M: size.M, N: size.N, K: size.K, Batch: size.Batch, Installed: Time{Note: "no library"}}
			var fault error
			if row.Ours, fault = withOurs.time(s, r, schedule); fault != nil {
				err = errors.Join(err, fmt.Errorf("timing %s at %+v: %w", row.Problem, size, fault))
			}
			if installed != nil {
				row.Installed, _ = withInstalled.time(s, r, schedule) // Its note tells of the fault, which is not ours.
			}
			if schedule.Candidates {
				row.Candidates, fault = withOurs.timeCandidates(s, solutions, r, schedule)
				err = errors.Join(err, fault)
			}
			report(row)
		}
	}
	_ = withInstalled.close()
	return leftOut, errors.Join(err, withOurs.close())
}

func problemName(r *Request) string {
	t, g := &r.Type, &r.GEMMs[0]
	letters := map[bool]string{false: "N", true: "T"}
	name := fmt.Sprintf("%s*%s=%s %s%s", t.A, t.B, t.D, letters[t.TransA], letters[t.TransB])
	inputA, inputB := t.ComputeInput.Operands()
	for _, mark := range []struct {
		applies bool
		text    string
	}{
		{inputA != t.A || inputB != t.B, "as " + string(t.ComputeInput)}, {t.F32MathOp == number.XFloat32, "xf32"},
		{t.Compute == number.Half, "f16 sums"}, {t.SwizzleA, "swizzled A"}, {t.SwizzleB, "swizzled B"}, {t.Grouped, "grouped"}, {t.AmaxD, "amax"},
		{t.UseE, string(g.Activation) + " with " + string(t.E) + " E"}, {g.Bias != 0, "gradient of " + sourceNames[t.BiasSource()]},
	} {
		if mark.applies {
			name += " " + mark.text
		}
	}
	return name
}

func (c *checker) time(s *Solution, r Request, schedule Schedule) (result Time, err error) {
	err = c.use(s, 0, func(session *session) error {
		r.GEMMs = slices.Clone(r.GEMMs)
		addrs, err := session.fill(&r, c.options.Seed)
		defer session.free(addrs)
		if err != nil {
			return err
		}
		index, times, err := session.Time(r, schedule.Rounds, schedule.Calls)
		if err == nil {
			slices.Sort(times)
			result = Time{Solution: &index, Microseconds: float64(times[len(times)/2]) / float64(time.Microsecond)}
		}
		return err
	})
	if errors.Is(err, ErrRefused) {
		return Time{Note: "no solution"}, nil
	} else if err != nil {
		return Time{Note: "failed: " + err.Error()}, err
	}
	return result, nil
}

// fill gives each operand of a request's GEMM memory with random values, since zeros would let a GPU run faster.
func (s *session) fill(r *Request, seed uint64) (addrs []uint64, err error) {
	const patternElements = 1<<14 + 27
	t, g, rng := &r.Type, &r.GEMMs[0], rand.New(rand.NewPCG(seed, 2))
	if !t.UseE {
		g.E.Addr = 0
	}
	for _, operand := range []struct {
		addr     *uint64
		typ      number.Type
		elements int
	}{
		{&g.A.Addr, t.A, g.A.Stride * g.Batch}, {&g.B.Addr, t.B, g.B.Stride * g.Batch}, {&g.C.Addr, t.C, g.C.Stride * g.Batch},
		{&g.D.Addr, t.D, g.D.Stride * g.Batch}, {&g.E.Addr, t.E, g.E.Stride * g.Batch},
		{&g.Bias, cmp.Or(g.BiasType, t.Compute), max(g.M, g.N)}, {&g.Amax, t.Compute, 1},
	} {
		if *operand.addr == 0 {
			continue
		}
		format := operand.typ.Format()
		pattern := make([]byte, min(operand.elements, patternElements)*format.Size)
		for element := range slices.Chunk(pattern, format.Size) {
			x := 2*rng.Float64() - 1
			if format.Integer {
				x = float64(int(100 * x))
			}
			format.Put(element, x)
		}
		if *operand.addr, err = s.Upload(pattern, operand.elements*format.Size); err != nil {
			return addrs, err
		}
		addrs = append(addrs, *operand.addr)
	}
	return addrs, nil
}

// timeCandidates times a request with each solution that has the same catalog and problem type as named, the solution of its row.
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
