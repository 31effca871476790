// Package kernel carries every family's kernels through a build. It names their specs, deals those into shards,
// and writes their code to source files.
package kernel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"slices"
)

// Spec is a kernel or a helper that is yet to be generated. It holds all that shapes the code and nothing else.
type Spec struct {
	Name   string
	Group  string          `json:",omitempty"` // specs that share one go to the same shard
	Layout string          `json:",omitempty"` // the ID of a GEMM's abi.Layout
	Body   json.RawMessage `json:",omitempty"` // the family's own value; absent for a hand-written kernel
	Claim  Claim           `json:",omitempty"`
}

// Claim is a spec's right to its name. A host's names for helpers leave some options out, so two may want one.
type Claim int

// The claims. Of two helpers, the one with the greater gets the name.
const (
	Sole     Claim = iota // the name ends in a digest of the spec
	Idle                  // the helper is never launched
	Launched              // the helper may be launched; package library refuses two that differ, with their lines
)

// IsHandWritten reports whether the code comes from the user's assembly file.
func (s Spec) IsHandWritten() bool { return len(s.Body) == 0 }

// Shard places a kernel among count shards by its name alone, so that adding another moves none.
func Shard(name string, count int) int {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return int((hash.Sum64() >> 24) % uint64(count)) // FNV's low bits are poorly mixed
}

// Set is specs by name.
type Set map[string]Spec

// Add adds s, unless a spec with as good a claim has its name. The result does not depend on the order of adding.
func (set Set) Add(s Spec) error {
	earlier, taken := set[s.Name]
	order := cmp.Or(int(s.Claim-earlier.Claim), bytes.Compare(s.Body, earlier.Body))
	if taken && order != 0 && s.Claim == Sole {
		return fmt.Errorf("two different kernels are named %s", s.Name)
	}
	if !taken || order > 0 {
		set[s.Name] = s
	}
	return nil
}

// Sorted lists the specs by name.
func (set Set) Sorted() []Spec { return set.Shards(1)[0] }

// Shards spreads the specs over count lists, each sorted by name.
func (set Set) Shards(count int) [][]Spec {
	shards := make([][]Spec, count)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		shard := Shard(cmp.Or(set[name].Group, name), count)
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
