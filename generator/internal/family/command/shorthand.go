package command

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/yamldoc"
)

// ShorthandKey marks a mapping as the GEMM solution YAML of rocRoller's client.
const ShorthandKey = "mac_m"

var (
	// shorthandKeys are read below.
	shorthandKeys = strings.Fields(`name architecture types mac_m mac_n mac_k wave_m wave_n wave_k wave_b workgroup_size_x workgroup_size_y
		workgroupMapping workgroupMappingDim workgroupRemapXCC workgroupRemapXCCValue prefetch prefetchInFlight tailLoops betaInFma
		streamK streamKTwoTile streamKTwoTileDPFirst padLDS_A padLDS_B load_A load_B prefetchLDSFactor prefetchMixMemOps`)
	typeKeys = strings.Fields(`type_A type_B type_C type_D type_acc trans_A trans_B`)

	// idleKeys steer rocRoller's own back end, matter only with block scaling, or record a benchmark.
	idleKeys = strings.Fields(`version scheduler schedulerCost matchMemoryAccess storeLDS_D store
		loadLDSScale_A loadLDSScale_B loadScale_A loadScale_B swizzleTileSize
		scaleType_A scaleType_B scaleBlockSize scaleSkipPermlane scaleShuffleTileA scaleShuffleTileB scalePreTileA scalePreTileB
		resultType device M N K alpha beta scaleValue_A scaleValue_B initMode_A initMode_B initMode_C workgroupMappingValue numWGs
		numWarmUp numOuter numInner kernelGenerate kernelAssemble kernelExecute checked correct rnorm sgprCount vgprCount agprCount ldsBytes`)

	fixedKeys = map[string]setting{
		"loadLDS_A": fixed(1, throughLDS), "loadLDS_B": fixed(1, throughLDS), "direct2LDS_A": fixed(0, throughLDS), "direct2LDS_B": fixed(0, throughLDS),
		"unroll_x": fixed(0, useStreamK), "unroll_y": fixed(0, useStreamK), "ldsBankSwizzle": fixed(0, "use padLDS_A and padLDS_B"),
		"scale_A": fixed(0, noBlockScaling), "scale_B": fixed(0, noBlockScaling), "pretileScale": fixed(0, noBlockScaling),
		"swizzleScale": fixed(0, noBlockScaling), "prefetchScale": fixed(0, noBlockScaling),
		"pretileA": fixed(0, "tensors are plain matrices"), "pretileB": fixed(0, "tensors are plain matrices"),
	}

	rocRollerTypes = map[string]dataType{
		"double": f64, "float": f32, "half": f16, "bf16": bf16, "bfloat16": bf16, "fp8": fp8, "bf8": bf8, "int32": i32, "int8": i8,
	}
)

const throughLDS = "operands always go through registers to LDS"

// shorthand reads one such solution. It writes the command as YAML nodes that keep the places of their sources.
type shorthand struct {
	reader
	entry  *yaml.Node
	fields yamldoc.Fields
}

func (r reader) expandShorthand(entry *yaml.Node, fields yamldoc.Fields) yamldoc.Fields {
	// Early releases have the types at the top level.
	types, _ := r.Fields(fields.Get("types"), "types")
	for _, f := range types {
		if n := fields.Get(f.Key.Value); n != nil {
			r.Errorf(n, "%s is also among the types", f.Key.Value)
		}
	}
	s := shorthand{r, entry, slices.Concat(types, fields)}
	s.Allow(s.fields, slices.Concat(shorthandKeys, typeKeys, idleKeys, sortedKeys(fixedKeys))...)
	for _, f := range s.fields {
		if check := fixedKeys[f.Key.Value]; check != nil && !yamldoc.IsNull(f.Value) {
			check(r, nil, f.Key.Value, f.Value)
		}
	}
	for _, key := range []string{"load_A", "load_B"} {
		if n := s.get(key); n != nil && !strings.EqualFold(n.Value, "BufferToLDSViaVGPR") {
			r.Errorf(n, "%s is not supported with this value: %s (BufferToLDSViaVGPR)", key, throughLDS)
		}
	}
	s.checkArchitecture()
	command := s.graph()
	command["name"], command["parameters"] = cmp.Or(s.get("name"), located(entry, nameOfFile(r.Path))), s.parameters()
	expanded, _ := r.Fields(located(entry, command), "the command")
	return expanded
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]`)

func nameOfFile(path string) string {
	name := notInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "_")
	if !nameSyntax.MatchString(name) {
		return "gemm_" + name
	}
	return name
}

// located makes a node of nodes, texts, numbers, lists and maps. The new parts get the place of at.
func located(at *yaml.Node, content any) *yaml.Node {
	n := &yaml.Node{}
	switch content := content.(type) {
	case *yaml.Node:
		return content
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, key := range sortedKeys(content) {
			n.Content = append(n.Content, located(at, key), located(at, content[key]))
		}
	default:
		_ = n.Encode(content) // texts, numbers and lists of them always encode
		for _, item := range n.Content {
			item.Line, item.Column = at.Line, at.Column
		}
	}
	// In a block scalar, faults are reported at its start.
	n.Line, n.Column, n.Style = at.Line, at.Column, yaml.LiteralStyle
	return n
}

// get returns the value of a key, or nil if it is absent or null.
func (s shorthand) get(key string) *yaml.Node {
	if n := s.fields.Get(key); !yamldoc.IsNull(n) {
		return n
	}
	return nil
}

func (s shorthand) place(key string) *yaml.Node { return cmp.Or(s.get(key), s.entry) }

// number reads a key for which the client takes -1 to mean its default.
func (s shorthand) number(key string, usual int) int {
	if n := s.get(key); n != nil {
		if value, ok := s.Int(n, key, -1, maxExtent); ok && value >= 0 {
			return value
		}
	}
	return usual
}

func (s shorthand) flag(key string, usual bool) bool {
	if n := s.get(key); n != nil {
		usual, _ = s.Bool(n, key)
	}
	return usual
}

func (s shorthand) choice(key string, choices ...string) string {
	n := s.Required(s.place("types"), s.fields, key)
	if n == nil {
		return ""
	}
	choice, _ := s.Choice(n, key, choices)
	return choice
}

func (s shorthand) checkArchitecture() {
	fields, _ := s.Fields(s.get("architecture"), "architecture")
	s.Allow(fields, "ArchString", "Xnack", "Sramecc", "AsicRevisionId")
	if n := fields.Get("ArchString"); !yamldoc.IsOff(n) && !strings.EqualFold(n.Value, "gfxunknown") && !strings.EqualFold(n.Value, s.target.Arch) {
		s.Errorf(n, "the solution is for %s, and the target is %s", yamldoc.Describe(n), s.target.Arch)
	}
}

func (s shorthand) dataType(key string) dataType {
	return rocRollerTypes[s.choice(key, sortedKeys(rocRollerTypes)...)]
}

// graph is D = alpha A B + beta C.
func (s shorthand) graph() map[string]any {
	tensors, types := map[string]any{}, map[string]dataType{}
	for _, t := range []struct {
		name  string
		sizes []string
	}{{"A", []string{"M", "K"}}, {"B", []string{"K", "N"}}, {"C", []string{"M", "N"}}, {"D", []string{"M", "N"}}} {
		if key := "trans_" + t.name; slices.Contains(typeKeys, key) && s.choice(key, "N", "T") == "T" {
			slices.Reverse(t.sizes)
		}
		types[t.name] = s.dataType("type_" + t.name)
		tensors[t.name] = map[string]any{"type": types[t.name], "sizes": t.sizes, "strided": true}
	}
	sum := types["A"].wide()
	if s.get("type_acc") != nil {
		if asked := s.dataType("type_acc"); asked != sum && asked != "" && sum != "" {
			s.Errorf(s.place("type_acc"), "type_acc is %s, and products of %s are summed in %s", asked, types["A"], sum)
		}
	}
	compute, result := f32, "fma(alpha, AB, beta * wideC)"
	if sum == f64 {
		compute = f64
	}
	if s.flag("betaInFma", true) {
		result = "fma(beta, wideC, alpha * AB)"
	}
	return map[string]any{
		"tensors": tensors, "scalars": map[string]any{"alpha": compute, "beta": compute},
		"values": map[string]any{"AB": located(s.place("type_A"), compute+"(contract(A, B))"), "wideC": compute + "(C)"},
		"stores": map[string]any{"D": string(types["D"]) + "(" + result + ")"},
	}
}

func (s shorthand) parameters() map[string]any {
	const usualExtent, usualDies = 64, 8
	p := map[string]any{}
	set := func(key, source string, content any) { p[key] = located(s.place(source), content) }
	set("tile", "mac_m", []int{s.number("mac_m", usualExtent), s.number("mac_n", usualExtent), s.number("mac_k", usualExtent)})
	set("workgroupSize", "workgroup_size_x", []int{s.number("workgroup_size_x", 128), s.number("workgroup_size_y", 2)})
	if a := s.get("type_A"); a != nil {
		shape := [4]int{3: 1}
		copy(shape[:], usualInstructions[rocRollerTypes[strings.ToLower(strings.TrimSpace(a.Value))]])
		for i, key := range []string{"wave_m", "wave_n", "wave_k", "wave_b"} {
			shape[i] = cmp.Or(s.number(key, 0), shape[i])
		}
		set("matrixInstruction", "wave_m", shape)
	}
	same := []string{"prefetch", "tailLoops", "workgroupMappingDim"}
	if s.flag("prefetch", false) {
		same = append(same, "prefetchLDSFactor", "prefetchMixMemOps")
		set("prefetchInFlight", "prefetchInFlight", max(s.number("prefetchInFlight", 1), 1))
	}
	if pair, _ := s.List(s.get("workgroupMapping"), "workgroupMapping"); len(pair) > 0 {
		p["workgroupMappingDim"] = pair[0]
	}
	for _, key := range same {
		if n := s.get(key); n != nil {
			p[key] = n
		}
	}
	if s.flag("workgroupRemapXCC", false) {
		set("workgroupRemapXCC", "workgroupRemapXCCValue", s.number("workgroupRemapXCCValue", usualDies))
	}
	pads := map[string]any{}
	for _, name := range []string{"A", "B"} {
		if n := s.get("padLDS_" + name); n != nil {
			pads[name] = n
		}
	}
	p["ldsPadding"], p["streamK"] = pads, s.streamMode()
	return p
}

// streamMode reads a mode's name, or the booleans that came before it.
func (s shorthand) streamMode() any {
	n := s.get("streamK")
	if n == nil {
		return false
	}
	switch number, _ := yamldoc.Number(n); {
	case number != 1:
		return n
	case s.flag("streamKTwoTileDPFirst", false):
		return streamModes[3]
	case s.flag("streamKTwoTile", false):
		return streamModes[2]
	}
	return streamModes[1]
}
