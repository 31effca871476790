// Package kernel is what the steps of a build know about kernel families: named specifications, and
// the files that carry them from one step to the next.
package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"os"
	"slices"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/launch"
)

// Spec is a kernel or a helper. It holds all that shapes the code and nothing else.
type Spec struct {
	Name    string
	Group   string          `json:",omitempty"` // specs that share one go to the same shard
	Symbols []string        `json:",omitempty"` // what a helper defines
	Body    json.RawMessage `json:",omitempty"` // the family's own value; absent for a hand-written kernel
}

// IsHandWritten reports whether the code comes from the user's assembly file.
func (s Spec) IsHandWritten() bool { return len(s.Body) == 0 }

// Shard places s among count shards.
func (s Spec) Shard(count int) int {
	key := s.Group
	if key == "" {
		key = s.Name
	}
	hash := fnv.New64a()
	hash.Write([]byte(key))
	return int((hash.Sum64() >> 24) % uint64(count)) // FNV's low bits are poorly mixed
}

// Launch is what a kernel asks of the host, beyond what its solution says.
type Launch struct {
	Accumulation    int    // the catalog's globalAccumulation
	SingleSlice     bool   // K must not be split
	CountersPerTile int    // synchronizer words that a tile uses
	LeastFreeSize   [2]int // of M and N
}

// Design is how a family builds a solution.
type Design struct {
	Launch
	Kernel      Spec
	MayNotFit   bool     // Try may fail
	NotFollowed []string // the speed-only parameters that the kernel does not follow
	Notes       []string // choices made in the user's stead
}

// Family generates GEMM kernels and their helpers. Its methods may be called concurrently.
type Family interface {
	// Design is cheap. Its error names a feature that is refused or a resource that is exceeded.
	Design(p *logic.ProblemType, s *logic.Solution, t target.ID) (Design, error)
	// Helpers lists what must accompany a solution; there may be repeats.
	Helpers(p *logic.ProblemType, s *logic.Solution, accumulation int) []Spec
	// Steps takes the place of Helpers for classic logic. It also lists the solution's launches, in order.
	Steps(p *logic.ProblemType, s *logic.Solution, d Design) ([]launch.Kernel, []Spec)
	// Try generates a kernel, to find the faults that Design cannot foresee.
	Try(kernel Spec) error
	// WriteKernels writes one assembly file.
	WriteKernels(w io.Writer, t target.ID, kernels []Spec) error
	// WriteHelpers writes one self-contained HIP file.
	WriteHelpers(w io.Writer, helpers []Spec) error
}

// Set is specs by name.
type Set map[string]Spec

// Add adds s, unless another spec has its name.
func (set Set) Add(s Spec) error {
	if earlier, ok := set[s.Name]; ok && !bytes.Equal(earlier.Body, s.Body) {
		return fmt.Errorf("two different kernels are named %s: %s and %s", s.Name, earlier.Body, s.Body)
	}
	set[s.Name] = s
	return nil
}

// Sorted lists the specs by name.
func (set Set) Sorted() []Spec { return set.Shards(1)[0] }

// Shards spreads the specs over count lists, each sorted by name.
func (set Set) Shards(count int) [][]Spec {
	shards := make([][]Spec, count)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		shard := set[name].Shard(count)
		shards[shard] = append(shards[shard], set[name])
	}
	return shards
}

// WriteFile writes specs as one line of JSON each.
func WriteFile(path string, specs []Spec) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, s := range specs {
		if err := encoder.Encode(s); err != nil {
			return err
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

// ReadFiles merges what WriteFile wrote.
func ReadFiles(paths ...string) (Set, error) {
	set, seen := Set{}, map[string]bool{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			if seen[string(line)] {
				continue
			}
			seen[string(line)] = true
			var s Spec
			if err := json.Unmarshal(line, &s); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if err := set.Add(s); err != nil {
				return nil, err
			}
		}
	}
	return set, nil
}
