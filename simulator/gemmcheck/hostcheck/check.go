package hostcheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"rules_rocm/simulator/hipruntime"
)

// A Reach says how a user comes by a solution.
type Reach int

// The ways, worst first.
const (
	Unreached Reach = iota
	// Listed solutions are among those that the heuristic gives when it is asked for many.
	Listed
	// Chosen solutions are its first choice for some request.
	Chosen
)

// An Outcome is what the check made of one solution.
type Outcome struct {
	Solution *Solution
	Reach    Reach
	// Faults is empty if the solution passed.
	Faults []error
	// Calls counts those that were right.
	Calls int
	// Used names the features and the ways to launch that those calls had. Refused names the optional ways that
	// the host declined, and Unasked what the solution offers but the host's API cannot ask for.
	Used, Refused, Unasked []string
	// Failed names the features or ways that the faults seem to come from.
	Failed []string
}

// solutionsPerProcess bounds the memory that a client and its device gather.
const solutionsPerProcess = 64

// Check tries each solution, in jobs processes at a time, and passes its outcome to report, one at a time.
// A solution for a certain number of compute units is tried on such a device.
func Check(h Host, solutions []*Solution, options hipruntime.Options, jobs int, report func(Outcome)) {
	const mostOffers = 1 << 17
	offers := 1
	for _, s := range solutions {
		offers = min(max(offers, s.Index+100), mostOffers)
	}
	jobs = max(1, jobs)
	var running sync.WaitGroup
	var reporting sync.Mutex
	slots := make(chan struct{}, jobs)
	for share := range slices.Chunk(solutions, min(solutionsPerProcess, len(solutions)/jobs+1)) {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			c := newChecker(h, options, offers)
			for i, s := range share {
				outcome := c.check(s)
				if i == len(share)-1 {
					outcome.fault(c.close())
				}
				reporting.Lock()
				report(outcome)
				reporting.Unlock()
			}
		})
	}
	running.Wait()
}

func (o *Outcome) fault(err error) {
	if err != nil {
		o.Faults = append(o.Faults, err)
	}
}

func addNames(list *[]string, names ...string) {
	for _, name := range names {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
}

// A checker tries solutions one after another.
type checker struct {
	host    Host
	options hipruntime.Options
	// offers is how many solutions to ask for to get them all.
	offers   int
	sessions map[sessionKey]*session
}

func newChecker(h Host, options hipruntime.Options, offers int) *checker {
	return &checker{h, options, offers, map[sessionKey]*session{}}
}

// A sessionKey is what a process cannot change once it runs.
type sessionKey struct{ computeUnits, streamKGrid int }

func (c *checker) device(s *Solution) hipruntime.Options {
	options := c.options
	options.ComputeUnits = cmp.Or(s.ComputeUnits(), options.ComputeUnits)
	return options
}

// use calls action with a session for the solution. An error ends the session, so that its fault harms no later call.
func (c *checker) use(s *Solution, streamKGrid int, action func(*session) error) error {
	options := c.device(s)
	key := sessionKey{options.ComputeUnits, streamKGrid}
	if c.sessions[key] == nil {
		started, err := startSession(c.host, options, streamKGrid)
		if err != nil {
			return err
		}
		c.sessions[key] = started
	}
	err := action(c.sessions[key])
	if err != nil && !errors.Is(err, ErrRefused) {
		err = errors.Join(err, c.sessions[key].Close())
		delete(c.sessions, key)
	}
	return err
}

func (c *checker) close() (err error) {
	for _, s := range c.sessions {
		err = errors.Join(err, s.Close())
	}
	return err
}

func (c *checker) check(s *Solution) Outcome {
	p := newPlan(c.host, s)
	o := Outcome{Solution: s, Unasked: p.unasked}
	simplest := p.plain.request([]Size{s.fit(roomySize, 0)}, 0)
	if err := c.host.Express(simplest); err != nil {
		o.fault(fmt.Errorf("no request reaches it: %w", err))
		return o
	}
	err := c.use(s, 0, func(session *session) (err error) {
		o.Reach, err = c.reach(session, s, p)
		return err
	})
	if err != nil || o.Reach == Unreached {
		o.Reach = Unreached
		o.fault(c.whyUnreached(s, simplest, err))
		return o
	}
	for i, t := range p.trials(s) {
		c.try(&o, t, c.options.Seed^uint64(s.Index)<<8^uint64(i)<<48)
	}
	if o.Calls > 0 {
		o.Failed = c.culprits(&o, p)
	}
	return o
}

// culprits tries alone each feature that was in a wrong call and in no right one, and returns those that fail again.
// If none does, it returns all that was never right.
func (c *checker) culprits(o *Outcome, p plan) []string {
	suspects := slices.DeleteFunc(o.Failed, func(name string) bool { return slices.Contains(o.Used, name) })
	alone := Outcome{Solution: o.Solution}
	for _, f := range o.Solution.features() {
		if slices.Contains(suspects, f.name) {
			c.try(&alone, trial{wish: p.plain.with(f), size: Size{M: 60, N: 36, K: 9, Batch: 1}, optional: true}, c.options.Seed)
		}
	}
	if len(alone.Failed) > 0 {
		return alone.Failed
	}
	return suspects
}

// whyUnreached explains a heuristic that failed with an error or, with none, never offered the solution.
func (c *checker) whyUnreached(s *Solution, r Request, failure error) error {
	var loader error
	if reasons := c.host.ExplainLoad(c.device(s), r); len(reasons) > 0 {
		loader = fmt.Errorf("its loader says: %s", strings.Join(reasons, "; "))
	}
	switch {
	case failure != nil:
		return errors.Join(fmt.Errorf("asking the heuristic: %w", failure), loader)
	case loader != nil:
		return fmt.Errorf("no request reaches it: %w", loader)
	}
	return fmt.Errorf("no request reaches it: %s", c.cause(s, r, "its own conditions are met, so the catalogs hide it"))
}

func (c *checker) cause(s *Solution, r Request, otherwise string) string {
	if unmet := c.host.Explain(c.device(s), r, s.Index); len(unmet) > 0 {
		return strings.Join(unmet, "; ")
	}
	return otherwise
}

// roomySize suits nearly every solution.
var roomySize = Size{M: 1024, N: 1024, K: 8192, Batch: 1}

// reach asks the heuristic at the solution's own sizes and at some others. Nothing is allocated, so they may be large.
func (c *checker) reach(session *session, s *Solution, p plan) (Reach, error) {
	var requests []Request
	others := []Size{s.fit(roomySize, 0), s.fit(Size{M: 1, N: 1, K: 1, Batch: 1}, 0)}
	for _, size := range slices.Concat(s.Rows, others) {
		requests = append(requests, p.rich[0].request([]Size{size}, 0), p.plain.request([]Size{size}, 0))
	}
	for _, r := range requests {
		if first, err := session.Offers(r, 1); err != nil || slices.Contains(first, s.Index) {
			return Chosen, err
		}
	}
	// Here the other sizes come first, since the session may have their lists already from another solution.
	for _, r := range slices.Concat(requests[2*len(s.Rows):], requests[:2*len(s.Rows)]) {
		if all, err := session.allOffers(r, c.offers); err != nil || slices.Contains(all, s.Index) {
			return Listed, err
		}
	}
	return Unreached, nil
}

func (c *checker) try(o *Outcome, t trial, seed uint64) {
	s := o.Solution
	requests := t.requests(s)
	r, launches := requests[0], 0
	err := c.use(s, t.streamKGrid, func(session *session) (err error) {
		for _, candidate := range requests {
			if err = session.Admits(candidate, s.Index); err == nil {
				r = candidate
				err = session.run(s, r, c.options.Target, seed)
				launches = len(session.launches)
				return err
			} else if !errors.Is(err, ErrRefused) {
				break
			}
		}
		return err
	})
	switch {
	case err == nil:
		o.Calls++
		if t.path != "" && launches > 1 {
			t.path += ", with a helper kernel"
		}
		addNames(&o.Used, t.names()...)
	case !errors.Is(err, ErrRefused):
		o.fault(fmt.Errorf("%s: %w", t.describe(r), err))
		addNames(&o.Failed, t.names()...)
	case !t.optional:
		o.fault(fmt.Errorf("%s: %w what the solution offers: %s", t.describe(r), err, c.cause(s, r, "it does not say why")))
	case t.path != "":
		addNames(&o.Refused, t.path)
	}
}
