package rocblas

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"time"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/hipruntime"
)

// A client makes calls in a process that has rocBLAS loaded.
type client struct {
	*process
	judge   Judge
	options hipruntime.Options
	// chooser runs no kernel, and tells what it would have run. It starts when it is first needed.
	chooser *process
}

func (c *client) Close() error {
	if c.chooser == nil {
		return c.process.Close()
	}
	return errors.Join(c.process.Close(), c.chooser.Close())
}

// Offers gives all the solutions, in no order, for any count above 1. The API has no ranked list.
func (c *client) Offers(r hostcheck.Request, count int) ([]int, error) {
	if count == 1 {
		return c.firstChoice(r)
	}
	return c.allOffers(r)
}

func (c *client) allOffers(r hostcheck.Request) (indices []int, err error) {
	k := c.describe(r, unlimited)
	count := k.Alloc(8)
	k.listSolutions(0, count)
	list := k.Alloc(4 * int(count.Word(0)))
	k.listSolutions(list, count)
	for word := range slices.Chunk(list.Bytes, 4) {
		// Other numbers stand for kernels of rocBLAS's own.
		if index := (int(int32(binary.LittleEndian.Uint32(word))) - c.judge.line.first) * c.judge.line.step; index >= 0 {
			indices = append(indices, index)
		}
	}
	return indices, k.end(nil)
}

var winner = regexp.MustCompile(`index of winning solution: (\d+)\s+Running kernel: (\w+)`)

// firstChoice may return two solutions that are the same kernel, at the same place in two logic files.
func (c *client) firstChoice(r hostcheck.Request) (indices []int, err error) {
	if c.chooser == nil {
		options, settings := c.options, []string{"TENSILE_DB=0x28000"}
		options.DryRun, options.Device, options.Inspect = true, nil, nil
		if !c.judge.Simulated() {
			settings = append(settings, "TENSILE_DB2=1")
		}
		if c.chooser, err = c.judge.start(options, settings...); err != nil {
			return nil, err
		}
	}
	k := c.chooser.describe(r, unlimited)
	if k.gemm(standardAlgorithm, 0, 0); k.Err() != nil {
		return nil, k.end(nil)
	}
	if named := winner.FindStringSubmatch(k.printed()); named != nil {
		for _, s := range c.judge.solutions {
			if s.Kernel == named[2] && strconv.Itoa(s.Position()) == named[1] {
				indices = append(indices, s.Index)
			}
		}
	}
	return indices, k.end(nil)
}

// number returns what the API calls a solution.
func (c *client) number(index int) int { return c.judge.line.first + index*c.judge.line.step }

func (c *client) Admits(r hostcheck.Request, index int) error { return c.admits(r, index, unlimited) }

func (c *client) admits(r hostcheck.Request, index int, w workspace) error {
	k := c.describe(r, w)
	if k.gemm(indexedAlgorithm, c.number(index), onlyCheckIndex) != 0 {
		return k.end(hostcheck.ErrRefused)
	}
	return k.end(nil)
}

func (c *client) Run(r hostcheck.Request, index int) error {
	if err := c.Admits(r, index); err != nil {
		return err
	}
	at := slices.IndexFunc(c.judge.solutions, func(s *hostcheck.Solution) bool { return s.Index == index })
	if at < 0 {
		return fmt.Errorf("the folder has no solution %d", index)
	}
	s := c.judge.solutions[at]
	// The host learns which code object has a solution only when it chooses or lists it, as it would for a user.
	for _, size := range s.Rows[:min(1, len(s.Rows))] {
		if _, err := c.allOffers(s.Request(size)); err != nil {
			return err
		}
	}
	w, err := c.workspaceFor(r, s)
	if err != nil {
		return err
	}
	defer c.Free(w.addr)
	if !r.Type.StridedBatched {
		g := r.GEMMs[0]
		for _, m := range operandsOf(&r.Type, &g) {
			var pointers []byte
			for batch := range g.Batch {
				pointers = binary.LittleEndian.AppendUint64(pointers, m.Addr+uint64(batch*m.Stride*m.typ.Format().Size))
			}
			if m.Addr, err = c.Upload(pointers, len(pointers)); err != nil {
				return err
			}
			defer c.Free(m.Addr)
		}
		r.GEMMs = []hostcheck.GEMM{g}
		if g.InPlace {
			r.GEMMs[0].C = g.D
		}
	}
	k := c.describe(r, w)
	return k.end(k.Finish(k.gemm(indexedAlgorithm, c.number(index), 0)))
}

// workspaceFor allocates the least with which the host admits a call, full of garbage.
// Its query for that size answers 0 for most types, so this searches.
func (c *client) workspaceFor(r hostcheck.Request, s *hostcheck.Solution) (w workspace, err error) {
	const granule, mostGranules = 256, 1 << 22
	suffices := func(size int) bool { return c.admits(r, s.Index, workspace{unlimited.addr, size}) == nil }
	if w.size = leastWorkspace; !suffices(w.size) {
		w.size = granule * (1 + sort.Search(mostGranules, func(i int) bool { return suffices(granule * (1 + i)) }))
	}
	room := w.size
	if s.IsStreamK() {
		// The host clears a flag for each workgroup of each batch, and asks for those of one. A flag is at most a 64th of its tile.
		room += w.size / 64 * (r.GEMMs[0].Batch - 1)
	}
	w.addr, err = c.Upload([]byte{0xff}, room)
	return w, err
}

// Time is left to rocblas-bench.
func (*client) Time(hostcheck.Request, int, int) (int, []time.Duration, error) {
	return 0, nil, errors.ErrUnsupported
}
