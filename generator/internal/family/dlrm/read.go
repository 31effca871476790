// Package dlrm is the kernel family of DLRM's dot interaction: forward, and backward through a
// reconstruction of the symmetric gradient. The kernels are HIP, on the matrix instructions where the target has them.
package dlrm

import (
	"fmt"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/kernellib"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

const maxThreads = 1024

var dataTypes = map[string]logic.DataType{"f16": logic.Half, "bf16": logic.BFloat16, "f32": logic.Float}

// The ways to stage tiles. All but noLDS are double-buffered.
const (
	noLDS        = "none"
	registerFile = "register-file"
	rowMajor     = "row-major"
)

type block struct {
	x, y int
	node *yaml.Node
}

// Read expands an entry into a forward and a backward solution for each combination of its lists.
func Read(doc *yamldoc.Doc, entry *yaml.Node, id target.ID) []kernellib.Solution {
	before := doc.Errors()
	fields, ok := doc.Fields(entry, "an entry")
	if !ok {
		return nil
	}
	doc.Allow(fields, "types", "tiles", "lds", "blocks")
	arch, err := amdgpu.LookupArch(id.Arch)
	if err != nil {
		doc.Errorf(entry, "%v", err)
		return nil
	}
	r := reader{doc, entry, fields, machineOf(arch)}
	types := r.choices("types", slices.Sorted(maps.Keys(dataTypes)))
	tiles := r.tiles()
	stagings := r.choices("lds", []string{noLDS, registerFile, rowMajor})
	blocks := r.blocks()
	if doc.Errors() != before {
		return nil
	}
	var solutions []kernellib.Solution
	for _, dataType := range types {
		for _, tile := range tiles {
			for _, lds := range stagings {
				for _, b := range blocks {
					v := variant{dataType, tile, lds, b.x, b.y, r.machine}
					if bytes, limit := v.ldsBytes(), id.Processor().LDSBytes; bytes > limit {
						doc.Errorf(b.node, "block [%d, %d] needs %d bytes of LDS for %s tiles of %d, and %s has %d", b.x, b.y, bytes, dataType, tile, id.Arch, limit)
					}
					solutions = append(solutions, v.forward(), v.backward())
				}
			}
		}
	}
	return solutions
}

type reader struct {
	*yamldoc.Doc
	entry  *yaml.Node
	fields yamldoc.Fields
	machine
}

func (r reader) list(key string) []*yaml.Node {
	n := r.fields.Get(key)
	if n == nil {
		r.Errorf(r.entry, "%s is missing", key)
		return nil
	}
	return kernellib.OneOrMore(r.Doc, n, key)
}

// distinct reads a list and drops its repeats, so that a long one cannot multiply the work.
func distinct[T comparable](nodes []*yaml.Node, read func(*yaml.Node) (T, bool)) []T {
	var values []T
	for _, n := range nodes {
		if value, ok := read(n); ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func (r reader) choices(key string, choices []string) []string {
	return distinct(r.list(key), func(n *yaml.Node) (string, bool) { return r.Choice(n, "each of "+key, choices) })
}

func (r reader) tiles() []int {
	return distinct(r.list("tiles"), func(n *yaml.Node) (int, bool) {
		tile, _ := yamldoc.Number(n)
		if tile != 16 && tile != 32 {
			r.Errorf(n, "each of tiles must be 16 or 32, not %s", yamldoc.Describe(n))
			return 0, false
		}
		return int(tile), true
	})
}

func (r reader) blocks() []block {
	first := map[[2]int]*yaml.Node{}
	return distinct(r.list("blocks"), func(n *yaml.Node) (block, bool) {
		if n.Kind != yaml.SequenceNode || len(n.Content) != 2 {
			r.Errorf(n, "each of blocks must be [x, y], as in blocks: [[128, 1]], not %s", yamldoc.Describe(n))
			return block{}, false
		}
		sizes, ok := r.Ints(n, "a block's sizes", 1, maxThreads)
		if !ok {
			return block{}, false
		}
		x, y := sizes[0], sizes[1]
		if reason := r.unfit(x, y); reason != "" {
			r.Errorf(n, "block [%d, %d] cannot run: %s", x, y, reason)
			return block{}, false
		}
		if first[[2]int{x, y}] == nil {
			first[[2]int{x, y}] = n
		}
		return block{x, y, first[[2]int{x, y}]}, true
	})
}

func (r reader) unfit(x, y int) string {
	switch {
	case x%r.waveSize != 0:
		return fmt.Sprintf("x must be whole waves of %d threads", r.waveSize)
	case x*y > maxThreads:
		return fmt.Sprintf("it has %d threads, and the limit is %d", x*y, maxThreads)
	}
	return ""
}
