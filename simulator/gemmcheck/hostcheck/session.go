package hostcheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rules_rocm/simulator"
	"rules_rocm/simulator/gemmcheck"
	"rules_rocm/simulator/hipruntime"
)

// waveInstructions is far more than a wave runs in any trial, and stops an endless loop soon.
const waveInstructions = 10_000_000

// A session is a client with its device. It serves many solutions, until something goes wrong.
type session struct {
	Client
	// simulated is set if launches are seen.
	simulated bool
	// launches are those of the current call, and finished counts the ones that ran with no finding.
	launches []hipruntime.Launch
	finished int
	// offers remembers the heuristic's whole lists, which are slow to get, by request.
	offers map[string][]int
}

func startSession(h Host, options hipruntime.Options, streamKGrid int) (*session, error) {
	s := &session{simulated: h.Simulated(), offers: map[string][]int{}}
	var err error
	if s.simulated {
		options.Device, err = simulator.NewDevice(options.Target,
			simulator.Options{Seed: options.Seed, Unchecked: options.Unchecked, MaxInstructions: waveInstructions})
		if err != nil {
			return nil, err
		}
	}
	trace := options.Trace
	options.Trace = func(l hipruntime.Launch) {
		s.launches = append(s.launches, l)
		if trace != nil {
			trace(l)
		}
	}
	options.Inspect = func(hipruntime.Launch, *simulator.Device) { s.finished++ }
	s.Client, err = h.Start(options, streamKGrid)
	return s, err
}

func (s *session) allOffers(r Request, count int) ([]int, error) {
	key := fmt.Sprint(r)
	if known, ok := s.offers[key]; ok {
		return known, nil
	}
	indices, err := s.Offers(r, count)
	s.offers[key] = indices
	return indices, err
}

// run makes a call on random data, and checks its launches and its results.
func (s *session) run(solution *Solution, r Request, target string, seed uint64) error {
	asked := *solution.record
	// A client makes any arrays of pointers from the strides.
	asked.Type = r.Type
	asked.Type.StridedBatched = true
	processor, _, _ := strings.Cut(target, ":")
	unstaged := r.GEMMs
	staged := slices.Clone(unstaged)
	operands, verify, err := gemmcheck.Stage(processor, &asked, staged, seed)
	if err != nil {
		return err
	}
	onDevice := map[uint64]uint64{}
	defer func() { s.free(slices.Sorted(maps.Values(onDevice))) }()
	for _, addr := range slices.Sorted(maps.Keys(operands)) {
		if onDevice[addr], err = s.Upload(operands[addr], len(operands[addr])); err != nil {
			return err
		}
	}
	// The reference keeps the GEMMs as they were staged.
	r.GEMMs = slices.Clone(staged)
	for i := range r.GEMMs {
		g, before := &r.GEMMs[i], &unstaged[i]
		for _, addr := range []*uint64{
			&g.A.Addr, &g.B.Addr, &g.C.Addr, &g.D.Addr, &g.E.Addr, &g.Bias, &g.ScaleA, &g.ScaleB, &g.ScaleC, &g.ScaleD, &g.AlphaVector, &g.Amax,
		} {
			*addr = onDevice[*addr]
		}
		// An empty operand gets no memory, but the host wants a pointer to it.
		g.E.Addr, g.Bias, g.ScaleB = cmp.Or(g.E.Addr, before.E.Addr), cmp.Or(g.Bias, before.Bias), cmp.Or(g.ScaleB, before.ScaleB)
	}
	s.launches, s.finished = nil, 0
	if err := s.Run(r, solution.Index); err != nil {
		return err
	}
	if s.finished < len(s.launches) {
		return errors.New("a launch failed, though the host reports success")
	}
	for addr, data := range operands {
		if err := s.Download(onDevice[addr], data); err != nil {
			return err
		}
	}
	return errors.Join(s.checkLaunches(solution), verify())
}

func (s *session) free(addrs []uint64) {
	for _, addr := range addrs {
		s.Free(addr)
	}
}

func (s *session) checkLaunches(solution *Solution) error {
	if !s.simulated {
		return nil
	}
	var faults []error
	for _, l := range s.launches {
		if len(l.Args) != l.Declared {
			faults = append(faults, fmt.Errorf("the host packs %d bytes for %s, which declares %d", len(l.Args), l.Kernel, l.Declared))
		}
	}
	if !slices.ContainsFunc(s.launches, func(l hipruntime.Launch) bool { return l.Kernel == solution.Kernel }) {
		faults = append(faults, errors.New("the host did not launch the solution's kernel"))
	}
	return errors.Join(faults...)
}
