package hipblaslt

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"rules_rocm/simulator/gemmcheck/hostcheck"
	"rules_rocm/simulator/internal/remote"
)

// Time puts HIP events around each round of calls. A first call, which is not timed, loads the kernel.
func (c *client) Time(r hostcheck.Request, rounds, calls int) (index int, times []time.Duration, err error) {
	err = c.with(r, func(k *call) error {
		if r.Timed != nil {
			index = *r.Timed
		} else if choice := k.heuristic(1); len(choice) > 0 {
			index = indexOf(choice)
		} else {
			return hostcheck.ErrRefused
		}
		if err := k.admit(index); err != nil {
			return err
		}
		events, milliseconds, status := k.Alloc(16), k.Alloc(4*rounds), 0
		start, stop := remote.At(events.Addr), remote.At(events.Addr+8)
		k.Queue("hipEventCreate", events.Addr)
		k.Queue("hipEventCreate", events.Addr+8)
		k.withWorkspace(func(workspace remote.At) {
			status = k.launch(workspace)
			for round := 0; round < rounds && status == 0; round++ {
				k.Queue("hipEventRecord", start, 0)
				for range calls {
					k.launchAgain(workspace)
				}
				k.Queue("hipEventRecord", stop, 0)
				k.Queue("hipEventSynchronize", stop)
				k.Queue("hipEventElapsedTime", milliseconds.Addr+uint64(4*round), start, stop)
			}
		})
		k.Queue("hipEventDestroy", start)
		k.Queue("hipEventDestroy", stop)
		if err := k.Finish(status); err != nil {
			return err
		}
		for word := range slices.Chunk(milliseconds.Bytes, 4) {
			round := float64(math.Float32frombits(binary.LittleEndian.Uint32(word))) * float64(time.Millisecond)
			times = append(times, time.Duration(round/float64(calls)))
		}
		return nil
	})
	return index, times, err
}

// launchAgain queues a call that launch has made once, so that no switch of processes comes between two.
func (k *call) launchAgain(workspace remote.At) {
	if k.usesInstance() {
		k.Queue(extRun, k.instance, 0, 0, 0)
	} else {
		k.Queue("hipblasLtMatmul", k.matmulArguments(workspace)...)
	}
}
