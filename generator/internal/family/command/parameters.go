package command

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/yamldoc"
)

const (
	maxThreads = 1024
	maxExtent  = 1 << 16
	maxDies    = 32
	noMapping  = -1
)

// streamModes is indexed by the GEMM family's number for the mode.
var streamModes = []string{"None", "Standard", "TwoTile", "TwoTileDPFirst"}

// parameters holds rocRoller's CommandParameters. A list that was not given is nil.
type parameters struct {
	tile, instruction               []int
	workgroupSize, waves, waveTiles []int

	unrollK    int
	prefetch   bool
	inFlight   int
	tailLoops  bool
	padding    []padding
	streamK    int
	mappingDim int
	dies       int

	given map[string]*yaml.Node
	whole *yaml.Node
}

// padding is a gap in LDS after each run of a tensor's bytes. Both are logic.Auto, or neither.
type padding struct {
	tensor, at *yaml.Node
	run, gap   int
}

// place locates the first of the keys that was given, or else the parameters as a whole.
func (p *parameters) place(keys ...string) *yaml.Node {
	for _, key := range keys {
		if n := p.given[key]; n != nil {
			return n
		}
	}
	return p.whole
}

// A setting reads one key.
type setting func(r reader, p *parameters, key string, n *yaml.Node)

var settings = map[string]setting{
	"tile": func(r reader, p *parameters, key string, n *yaml.Node) { p.tile = r.numbers(n, key, 1, 3, maxExtent) },
	"matrixInstruction": func(r reader, p *parameters, key string, n *yaml.Node) {
		p.instruction = r.numbers(n, key, 3, 4, maxThreads)
	},
	"workgroupSize": func(r reader, p *parameters, key string, n *yaml.Node) {
		p.workgroupSize = r.numbers(n, key, 1, 3, maxThreads)
	},
	"wavefrontCounts": func(r reader, p *parameters, key string, n *yaml.Node) { p.waves = r.numbers(n, key, 2, 2, maxThreads) },
	"waveTilesPerWavefront": func(r reader, p *parameters, key string, n *yaml.Node) {
		p.waveTiles = r.numbers(n, key, 2, 2, maxThreads)
	},
	"unrollK":          func(r reader, p *parameters, key string, n *yaml.Node) { p.unrollK, _ = r.Int(n, key, 0, 16) },
	"prefetch":         func(r reader, p *parameters, key string, n *yaml.Node) { p.prefetch, _ = r.Bool(n, key) },
	"prefetchInFlight": func(r reader, p *parameters, key string, n *yaml.Node) { p.inFlight, _ = r.Int(n, key, 1, 2) },
	"tailLoops":        func(r reader, p *parameters, key string, n *yaml.Node) { p.tailLoops, _ = r.Bool(n, key) },
	"ldsPadding":       reader.paddings,
	"streamK": func(r reader, p *parameters, key string, n *yaml.Node) {
		if !yamldoc.IsOff(n) {
			mode, _ := r.Choice(n, key, streamModes)
			p.streamK = slices.Index(streamModes, mode)
		}
	},
	"workgroupMappingDim": func(r reader, p *parameters, key string, n *yaml.Node) {
		p.mappingDim, _ = r.Int(n, key, noMapping, columns)
	},
	"workgroupRemapXCC": func(r reader, p *parameters, key string, n *yaml.Node) {
		dies, ok := r.Int(n, key, 0, maxDies)
		p.dies = dies
		if ok && dies != 0 && (dies == 1 || !amdgpu.IsPowerOfTwo(dies)) {
			r.Errorf(n, "%s must be the number of dies, a power of two from 2 to %d, not %s", key, maxDies, yamldoc.Describe(n))
		}
	},

	"workgroupClusterSize":             fixed(1, "workgroups are not clustered"),
	"kernelDimension":                  fixed(1, "the grid is always flat"),
	"splitStoreTileIntoWaveBlocks":     fixed(1, "each wave stores its own results"),
	"allowAmbiguousMemoryNodes":        fixed(0, "an element's loads always come before its stores"),
	"enableLongDwordInstructions":      fixed(1, "accesses are always as wide as the tile allows"),
	"packMultipleElementsInto1VGPR":    fixed(1, "narrow elements are always moved packed"),
	"transposeMemoryAccess":            fixed(0, "threads always read along the contiguous index"),
	"fuseLoops":                        fixed(1, "there is only one loop over K"),
	"prefetchLDSFactor":                fixed(0, "the scheduler places the LDS reads"),
	"prefetchMixMemOps":                fixed(0, "the scheduler places the loads"),
	"swizzleScale":                     fixed(0, noBlockScaling),
	"prefetchScale":                    fixed(0, noBlockScaling),
	"loopOverOutputTilesDimensions":    fixed(0, useStreamK),
	"loopOverOutputTilesCoordSizes":    fixed(0, useStreamK),
	"loopOverOutputTilesIteratedTiles": fixed(0, useStreamK),
	"loopOverOutputTilesTopLoop": func(r reader, p *parameters, key string, n *yaml.Node) {
		if !strings.EqualFold(n.Value, "XLoop") {
			fixed(0, useStreamK)(r, p, key, n)
		}
	},
}

const (
	noBlockScaling = "there is no block scaling"
	useStreamK     = "streamK gives a workgroup several tiles"
)

// contractionKeys mean nothing in a purely elementwise command.
var contractionKeys = []string{
	"matrixInstruction", "wavefrontCounts", "waveTilesPerWavefront", "unrollK", "prefetch", "prefetchInFlight", "tailLoops", "ldsPadding", "streamK",
}

// fixed is a parameter that is refused unless it has rocRoller's default, which is 0 or 1 throughout.
func fixed(usual float64, reason string) setting {
	return func(r reader, _ *parameters, key string, n *yaml.Node) {
		if !isAll(n, usual) {
			r.Errorf(n, "%s is not supported with this value: %s", key, reason)
		}
	}
}

func isAll(n *yaml.Node, usual float64) bool {
	if n.Kind == yaml.ScalarNode {
		number, ok := yamldoc.Number(n)
		return ok && number == usual || usual == 0 && (yamldoc.IsOff(n) || strings.EqualFold(n.Value, "None"))
	}
	if usual == 0 && n.Kind == yaml.SequenceNode {
		return len(n.Content) == 0 // its entries name things, and 0 can be one
	}
	for i, item := range n.Content {
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; !isKey && !isAll(item, usual) {
			return false
		}
	}
	return true
}

func (r reader) parameters(entry, n *yaml.Node) *parameters {
	p := &parameters{inFlight: 1, tailLoops: true, mappingDim: noMapping, given: map[string]*yaml.Node{}, whole: cmp.Or(n, entry)}
	fields, _ := r.Fields(n, "parameters")
	r.Allow(fields, sortedKeys(settings)...)
	for _, f := range fields {
		if read := settings[f.Key.Value]; read != nil && !yamldoc.IsNull(f.Value) {
			p.given[f.Key.Value] = f.Value
			read(r, p, f.Key.Value, f.Value)
		}
	}
	if p.inFlight > 1 && !p.prefetch {
		r.Errorf(p.place("prefetchInFlight"), "prefetchInFlight needs prefetch: true")
	}
	return p
}

// numbers reads a short list of positive numbers. One number stands for a list of itself.
func (r reader) numbers(n *yaml.Node, key string, fewest, most, limit int) []int {
	if n.Kind == yaml.ScalarNode {
		n = &yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Column: n.Column, Content: []*yaml.Node{n}}
	}
	values, ok := r.Ints(n, key, 1, limit)
	switch {
	case !ok || len(values) >= fewest && len(values) <= most:
	case fewest == most:
		r.Errorf(n, "%s must have %d numbers, not %d", key, most, len(values))
	default:
		r.Errorf(n, "%s must have %d to %d numbers, not %d", key, fewest, most, len(values))
	}
	return values
}

func (r reader) paddings(p *parameters, key string, n *yaml.Node) {
	fields, _ := r.Fields(n, key)
	for _, f := range fields {
		pair, ok := r.Ints(f.Value, "a padding", logic.Auto, maxExtent)
		switch {
		case !ok:
		case len(pair) != 2 || min(pair[0], 1) != min(pair[1], 1):
			r.Errorf(f.Value, "a padding must be [bytes, gap], [0, 0] for none, or [-1, -1] for the best")
		default:
			p.padding = append(p.padding, padding{f.Key, f.Value, pair[0], pair[1]})
		}
	}
}
