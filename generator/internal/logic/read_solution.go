package logic

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/refusal"
	"rules_rocm/generator/internal/yamldoc"
)

// solutionDraft is a solution as written. Its own fields hold the keys that only feed others, and hide
// those of Solution that a file spells in a wider type.
type solutionDraft struct {
	Solution
	MatrixInstruction, MIBlock                                            []int
	DirectToLds, NonTemporal, LdsBlockSizePerPad, PersistentXCCMapping    int
	GlobalReadVectorWidth, GlobalLoadVectorWidthA, GlobalLoadVectorWidthB int
	VectorWidth, LocalReadVectorWidthA, LocalReadVectorWidthB             int
	Fp16AltImpl, Fp16AltImplRound                                         bool
	TileProcessingStrategy                                                string

	given map[string]*yaml.Node
}

var solutionSchema = newSchema[solutionDraft](SolutionParameters)

func (r *reader) defaultSolution() solutionDraft {
	d := solutionDraft{given: map[string]*yaml.Node{}}
	d.InternalSupportParams = InternalSupportParams{2, true, true, true, true}
	r.setDefaults(solutionSchema(), &d)
	if r.isClassic() {
		r.setClassicDefaults(&d)
	}
	return d
}

// NewSolution completes a solution that a program states, as if a file had set the same keys.
// set gets the defaults, and must give MatrixInstruction with MIWaveTile and MIWaveGroup, or else WorkGroup and ThreadTile.
func NewSolution(p *ProblemType, wavefrontSize int, set func(*Solution)) (Solution, error) {
	d := newKeyReader().defaultSolution()
	set(&d.Solution)
	if d.UsesMatrixInstruction() {
		d.MatrixInstruction = d.Solution.MatrixInstruction[:]
	}
	return d.deriveOrRefuse(p, wavefrontSize)
}

// deriveOrRefuse is derive for a solution that has no place in a file to report a fault at.
func (d *solutionDraft) deriveOrRefuse(p *ProblemType, wavefrontSize int) (Solution, error) {
	s, fault := d.derive(p, wavefrontSize)
	if fault != nil {
		return s, refusal.Unsupported("%s", fault.text)
	}
	return s, nil
}

func (d *solutionDraft) clone() solutionDraft {
	copied := *d
	copied.given = maps.Clone(d.given)
	return copied
}

// set lays one key over the draft.
func (r *reader) set(d *solutionDraft, f yamldoc.Field) {
	schema := solutionSchema()
	switch p := schema.byKey[f.Key.Value]; {
	case p == nil && isToolNote(f.Key.Value, schema.keys):
	case p == nil:
		r.UnknownKey(f.Key, schema.keys)
	case p.Key == "CustomKernel":
		r.setCustomKernel(d, f.Value)
	case (p.Class != Derived || isPromise(p.Key)) && !yamldoc.IsNull(f.Value):
		r.checkSupport(&d.Unsupported, p, f.Value)
		r.assign(p, d, f.Value)
		d.given[p.Key] = f.Value
	}
}

// isToolNote recognises Tensile's private keys, which start with _ or in lower case, unless it is a known key miscased.
func isToolNote(name string, known []string) bool {
	if strings.HasPrefix(name, "_") {
		return true
	}
	return slices.ContainsFunc(privatePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) &&
		!slices.ContainsFunc(known, func(key string) bool { return strings.EqualFold(key, name) })
}

var privatePrefixes = []string{"allowLRVW", "enable", "fractionalPerp", "ldsNumBytes", "numSubTiles", "reorderGR", "tailLoopOpt"}

// setCustomKernel reads the mapping that replaced CustomKernelName. Generated kernels have one too.
func (r *reader) setCustomKernel(d *solutionDraft, n *yaml.Node) {
	fields, _ := r.Fields(n, "CustomKernel")
	if name := fields.Get("name"); !yamldoc.IsOff(name) && yamldoc.IsOff(fields.Get("generated")) {
		d.CustomKernelName, _ = r.Text(name, "CustomKernel's name")
		d.given["CustomKernelName"] = name
	}
}

var supportKeys = []string{
	"KernArgsVersion", "SupportUserGSU", "SupportCustomWGM", "SupportCustomStaggerU", "UseUniversalArgs",
	"UseSFC", "PersistentLoopArgsVersion", "SupportStreamKPerTileExtraIters", "SupportOccupancyProbe",
}

func (r *reader) supportParams(n *yaml.Node, p *InternalSupportParams) {
	flags := map[string]*bool{
		"SupportUserGSU": &p.SupportUserGSU, "SupportCustomWGM": &p.SupportCustomWGM,
		"SupportCustomStaggerU": &p.SupportCustomStaggerU, "UseUniversalArgs": &p.UseUniversalArgs,
	}
	fields, _ := r.Fields(n, "InternalSupportParams")
	for _, f := range fields {
		switch name := f.Key.Value; {
		case !slices.Contains(supportKeys, name):
			r.UnknownKey(f.Key, supportKeys)
		case yamldoc.IsNull(f.Value):
		case name == "KernArgsVersion":
			p.KernArgsVersion, _ = r.Int(f.Value, name, 0, 255)
		case flags[name] != nil:
			*flags[name], _ = r.Bool(f.Value, name)
		}
	}
}

// addSolution reads one entry of a logic file's list into every group.
func (r *reader) addSolution(n *yaml.Node, position int, defaults *solutionDraft) {
	before := r.Errors()
	if yamldoc.IsNull(n) {
		r.Errorf(n, "the solution is empty")
	}
	fields, _ := r.Fields(n, "a solution")
	if len(r.file.Groups) > 0 && !slices.ContainsFunc(r.file.Groups, func(g Group) bool { return g.Unsupported == "" }) {
		fields = nil // a feature that we lack brings values that we do not know
	}
	written := *defaults
	written.given = make(map[string]*yaml.Node, len(defaults.given)+len(fields))
	maps.Copy(written.given, defaults.given)
	for _, f := range fields {
		r.set(&written, f)
	}
	r.checkISA(fields)
	for i := range r.file.Groups {
		group, d := &r.file.Groups[i], written
		r.checkOwnProblemType(fields.Get("ProblemType"), &group.Problem)
		r.applyCustomConfig(&d, &group.Problem)
		if r.Errors() != before {
			return
		}
		if r.isClassic() {
			d.settleClassicSolution()
		}
		s, fault := d.derive(&group.Problem, r.processor().WavefrontSize)
		if s.Unsupported = cmp.Or(group.Unsupported, d.Unsupported); s.Unsupported == "" {
			if fault != nil {
				r.Errorf(cmp.Or(d.given[fault.key], n), "%s", fault.text)
				return
			}
			r.warnOfOverridden(&written, fields, &s)
		}
		s.Places, s.Position = placesOf(n, d.given, solutionSchema()), position
		group.Solutions = append(group.Solutions, s)
	}
}

var symbolSyntax = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
