package gemmcheck

import (
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"rules_rocm/simulator"
)

// batchSize is how many kernels share one run of the disassembler.
const batchSize = 16

// Sweep runs the chosen cases of each kernel, on as many cores as Go may use, and yields the
// results of one kernel at a time. It holds few code objects in memory at once.
func Sweep(kernels []*Kernel, cases func(*Kernel) []Case, options Options) iter.Seq[[]Result] {
	return func(yield func([]Result) bool) {
		jobs, results, stop := make(chan func() []Result), make(chan []Result), make(chan struct{})
		var workers sync.WaitGroup
		workers.Go(func() {
			defer close(jobs)
			for job := range sweepJobs(kernels, cases, options) {
				select {
				case jobs <- job:
				case <-stop:
					return
				}
			}
		})
		for range runtime.GOMAXPROCS(0) {
			workers.Go(func() {
				for job := range jobs {
					results <- job()
				}
			})
		}
		go func() {
			workers.Wait()
			close(results)
		}()
		wanted := true
		for r := range results {
			if wanted && len(r) > 0 && !yield(r) {
				wanted = false
				close(stop)
			}
		}
	}
}

func sweepJobs(kernels []*Kernel, cases func(*Kernel) []Case, options Options) iter.Seq[func() []Result] {
	return func(yield func(func() []Result) bool) {
		for len(kernels) > 0 {
			n := 1
			for n < min(batchSize, len(kernels)) && kernels[n].CodeObject == kernels[0].CodeObject {
				n++
			}
			module, err := decode(kernels[:n])
			for _, k := range kernels[:n] {
				job := func() (results []Result) {
					for _, c := range cases(k) {
						if err != nil {
							return []Result{{Kernel: k, Case: c, Err: err}}
						}
						results = append(results, k.Run(module, c, options))
					}
					return results
				}
				if !yield(job) {
					return
				}
			}
			kernels = kernels[n:]
		}
	}
}

// decode opens the code object that the kernels share, and disassembles them.
func decode(kernels []*Kernel) (*simulator.Module, error) {
	module, err := kernels[0].Load()
	if err != nil {
		return nil, err
	}
	var present []*simulator.Kernel
	for _, k := range kernels {
		if code := module.Kernel(k.Name); code != nil {
			present = append(present, code)
		}
	}
	// A kernel that cannot be decoded fails by itself when it is launched.
	_ = module.Decode(present...)
	return module, nil
}

// Sample returns n of the kernels, chosen by the seed and in their order. It takes one of every
// problem type first, even if that makes more than n.
func Sample(kernels []*Kernel, n int, seed uint64) []*Kernel {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(kernels))
	chosen, covered := map[*Kernel]bool{}, map[string]bool{}
	for _, i := range order {
		if typ := kernels[i].ProblemType(); !covered[typ] {
			covered[typ], chosen[kernels[i]] = true, true
		}
	}
	for _, i := range order {
		if len(chosen) < n {
			chosen[kernels[i]] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(kernels), func(k *Kernel) bool { return !chosen[k] })
}
