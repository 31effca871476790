package logic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
)

// newestVersion is the last major version of Tensile whose files are understood.
const newestVersion = 5

type reader struct {
	*yamldoc.Doc
	options Options
	file    *File
	version int // the major part of MinimumRequiredVersion; 0 if the file has none

	altImpl, altImplRound bool                        // as the end of a classic list says
	customConfigs         map[string]*yaml.Node       // by path
	soundCopies           map[*ProblemType]*yaml.Node // the last copy of each that a solution has had without an error
}

// Source is a parsed file, which can be read for several targets.
type Source struct{ doc *yamldoc.Doc }

// Open parses a logic file or a sweep.
func Open(path string) (Source, error) {
	data, err := yamldoc.ReadFile(path)
	if err != nil {
		return Source{}, err
	}
	doc, err := yamldoc.ParseLazily(path, data)
	return Source{doc}, err
}

// Read opens and reads a file. The error is for one whose outline cannot be parsed.
func Read(path string, options Options) (*File, error) {
	source, err := Open(path)
	if err != nil {
		return nil, err
	}
	return source.Read(options), nil
}

// Parse is Read for a file's content.
func Parse(path string, data []byte, options Options) (*File, error) {
	doc, err := yamldoc.ParseLazily(path, data)
	if err != nil {
		return nil, err
	}
	return Source{doc}.Read(options), nil
}

// HasKey reports whether the file is a mapping with the given key.
func (s Source) HasKey(key string) bool {
	fields, _ := (&yamldoc.Doc{}).Fields(s.doc.Root, "the file")
	return fields.Get(key) != nil
}

// Outline reads no further than the architecture, if the file names one.
func (s Source) Outline(strict bool) *File {
	return s.Read(Options{Architecture: "none", Strict: strict}) // no file is for that one, so reading stops early
}

// Read puts every fault in the File's Diagnostics, and returns the parts that have none.
func (s Source) Read(options Options) *File {
	doc := s.doc.Fresh(options.Strict)
	r := &reader{Doc: doc, options: options, file: &File{Path: doc.Path}, customConfigs: map[string]*yaml.Node{}, soundCopies: map[*ProblemType]*yaml.Node{}}
	switch root := doc.Root; root.Kind {
	case yaml.SequenceNode:
		r.logic(r.positional(root))
	case yaml.MappingNode:
		isSweep := s.HasKey("BenchmarkProblems")
		r.LaterWins = isSweep // as in Tensile, where people write these by hand
		if fields, _ := r.Fields(root, "the file"); isSweep {
			r.sweep(fields)
		} else {
			r.logic(r.keyed(fields))
		}
	default:
		r.Errorf(root, "a logic file is a list or a mapping, not %s", yamldoc.Describe(root))
	}
	if r.isForAnotherTarget() {
		doc.Diagnostics = nil
		at := &yaml.Node{Line: r.file.ArchitecturePos.Line, Column: r.file.ArchitecturePos.Column}
		if name := r.file.Architecture; r.file.IsPassedOver {
			r.Warnf(at, "the file is passed over, as in AMD's build: its architecture is a mapping in quotes; remove them to build it")
		} else if name != FallbackArchitecture && !target.Exists(name) {
			r.Warnf(at, "the file is passed over: no GPU is named %s%s", name, yamldoc.Suggest(name, target.Supported()))
		}
	}
	r.file.Diagnostics = doc.Diagnostics
	return r.file
}

func (r *reader) isForAnotherTarget() bool {
	if r.options.WithFallback && r.file.Architecture == FallbackArchitecture {
		return false
	}
	accepted := []string{"", r.options.Architecture, r.options.Sibling}
	return r.file.IsPassedOver || r.options.Architecture != "" && !slices.Contains(accepted, r.file.Architecture)
}

func (r *reader) isClassic() bool { return r.file.Dialect == Classic }

func (r *reader) predates5() bool { return r.version != 0 && r.version < 5 }

// processor is the one that the file was written for, as far as that is known.
func (r *reader) processor() target.Processor {
	for _, arch := range []string{r.file.Architecture, r.options.Architecture} {
		if processor, err := target.Lookup(arch); err == nil {
			return processor
		}
	}
	return target.Processor{WavefrontSize: 64}
}

// sections are the parts of a logic file, whatever its layout.
type sections struct {
	version, architecture, cuCount, problemType, defaults, solutions, indexOrder, table, rangeLogic, kind *yaml.Node
}

// Places in the positional layout.
const (
	versionItem      = 0
	architectureItem = 2
	problemTypeItem  = 4
	solutionsItem    = 5
	indexOrderItem   = 6
	tableItem        = 7
	rangeLogicItem   = 8
	kindItem         = 11
	defaultsItem     = 12
)

func (r *reader) positional(root *yaml.Node) *sections {
	items := root.Content
	item := func(i int) *yaml.Node {
		if i < len(items) {
			return items[i]
		}
		return nil
	}
	if len(items) <= rangeLogicItem {
		r.Errorf(r.lastNode(root), "the file is cut short: its list has %d items, and a logic file has at least %d", len(items), rangeLogicItem+1)
		return nil
	}
	if isClassicList(items) {
		items = r.classicList(items)
	}
	if extra := item(defaultsItem + 1); extra != nil {
		r.Errorf(extra, "the file's list has %d items, and a logic file has at most %d", len(items), defaultsItem+1)
		return nil
	}
	s := &sections{
		version: items[versionItem], architecture: items[architectureItem], problemType: items[problemTypeItem], solutions: items[solutionsItem],
		indexOrder: items[indexOrderItem], table: items[tableItem], rangeLogic: items[rangeLogicItem], kind: item(kindItem), defaults: item(defaultsItem),
	}
	if s.version.Kind == yaml.MappingNode {
		fields, _ := r.Fields(s.version, "the version")
		s.version = fields.Get("MinimumRequiredVersion")
	}
	if yamldoc.IsNull(s.kind) && !r.isClassic() {
		r.Errorf(r.lastNode(root), "the file is cut short: item %d of its list, the library type, is missing", kindItem+1)
		s.defaults = nil
	}
	return s
}

// Problem type keys that only one dialect writes.
var (
	tensileLiteKeys = []string{"Activation", "ActivationType", "UseBias", "GroupedGemm", "UseScaleAlphaVec", "UseScaleAB", "SupportUserArgs"}
	classicKeys     = []string{"Fp16AltImpl", "Fp8NoPackUpConversion", "UseInitialStrides", "ConvolutionConfig"}
)

func hasAnyKey(n *yaml.Node, keys []string) bool {
	if n != nil && n.Kind == yaml.SequenceNode {
		return slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return hasAnyKey(item, keys) })
	}
	fields, _ := new(yamldoc.Doc).Fields(n, "")
	return slices.ContainsFunc(keys, func(key string) bool { return fields.Get(key) != nil })
}

func (r *reader) lastNode(n *yaml.Node) *yaml.Node {
	for len(n.Content) > 0 {
		last := n.Content[len(n.Content)-1]
		if n.Kind == yaml.SequenceNode {
			items, _, _ := r.Items(n, "")
			for _, item := range items {
				last = item
			}
		}
		n = last
	}
	return n
}

var fileKeys = []string{
	"MinimumRequiredVersion", "ScheduleName", "ArchitectureName", "CUCount", "IsAPU", "DeviceNames", "ProblemType", "DefaultSolution", "Solutions",
	"IndexOrder", "ExactLogic", "RangeLogic", "TileSelectionIndices", "PerfMetric", "LibraryType", "Library", "UseKdTree", "Fp16AltImpl",
}

func (r *reader) keyed(fields yamldoc.Fields) *sections {
	r.warnOfUnknown(fields, fileKeys)
	s := &sections{
		version: fields.Get("MinimumRequiredVersion"), architecture: fields.Get("ArchitectureName"), cuCount: fields.Get("CUCount"),
		problemType: fields.Get("ProblemType"), defaults: fields.Get("DefaultSolution"), solutions: fields.Get("Solutions"),
		indexOrder: fields.Get("IndexOrder"), table: fields.Get("ExactLogic"), rangeLogic: fields.Get("RangeLogic"), kind: fields.Get("LibraryType"),
	}
	missing := slices.DeleteFunc([]string{"ArchitectureName", "ProblemType", "Solutions", "LibraryType"},
		func(key string) bool { return !yamldoc.IsNull(fields.Get(key)) })
	if len(missing) > 0 {
		r.Errorf(r.Root, "the file has no %s; it is cut short, or is neither logic nor a sweep", strings.Join(missing, ", "))
		return nil
	}
	if s.kind.Value == "Matching" {
		library, _ := r.Fields(fields.Get("Library"), "Library")
		s.kind, s.table, s.indexOrder = library.Get("distance"), library.Get("table"), library.Get("indexOrder")
	}
	if hasAnyKey(s.problemType, classicKeys) && !hasAnyKey(s.problemType, tensileLiteKeys) {
		r.file.Dialect = Classic
	}
	return s
}

func (r *reader) warnOfUnknown(fields yamldoc.Fields, known []string) {
	for _, f := range fields {
		if !slices.Contains(known, f.Key.Value) {
			r.UnknownKey(f.Key, known)
		}
	}
}

func (r *reader) logic(s *sections) {
	if s == nil {
		return
	}
	r.readVersion(s.version)
	r.readArchitecture(s.architecture, s.cuCount)
	if r.isForAnotherTarget() {
		return
	}
	_, batched := r.addGroups(s.problemType)
	defaults := r.defaultSolution()
	before := r.Errors()
	defaultFields, _ := r.Fields(s.defaults, "DefaultSolution")
	for _, f := range defaultFields {
		r.set(&defaults, f)
	}
	if r.Errors() != before {
		r.file.Groups = nil
	}
	entries, count, isList := r.Items(s.solutions, "the solutions")
	if total := count * max(len(r.file.Groups), 1); total > MaxSolutions {
		r.Errorf(s.solutions, "the file has %d solutions; the limit is %d", total, MaxSolutions)
		return
	}
	if isList && count == 0 {
		r.Errorf(s.solutions, "the file has no solutions")
	}
	for position, entry := range entries {
		r.Subject = SolutionSubject(position)
		r.addSolution(entry, position, &defaults)
		r.Subject = ""
	}
	r.readSelection(s, count, batched)
}

// SolutionSubject is how messages name the solution at a position.
func SolutionSubject(position int) string { return fmt.Sprintf("solution %d", position) }

func (r *reader) readVersion(n *yaml.Node) {
	if yamldoc.IsNull(n) {
		return
	}
	major, _, _ := strings.Cut(strings.TrimSpace(n.Value), ".")
	version, err := strconv.Atoi(major)
	switch {
	case err != nil:
		r.Errorf(n, "MinimumRequiredVersion must be a version such as 5.0.0, not %s", yamldoc.Describe(n))
	case version > newestVersion:
		r.Errorf(n, "the file needs Tensile %s; versions up to %d are understood", yamldoc.Describe(n), newestVersion)
	}
	r.version = version
}

// FallbackArchitecture is what classic logic for HIP source kernels names instead of a target.
const FallbackArchitecture = "fallback"

func (r *reader) readArchitecture(n, cuCount *yaml.Node) {
	if n.Kind == yaml.MappingNode {
		fields, _ := r.Fields(n, "the architecture")
		r.warnOfUnknown(fields, []string{"Architecture", "CUCount", "IsAPU", "UseKdTree"})
		if fields.Get("Architecture") != nil {
			n = fields.Get("Architecture")
		}
		if fields.Get("CUCount") != nil {
			cuCount = fields.Get("CUCount")
		}
		if given := fields.Get("IsAPU"); !yamldoc.IsNull(given) {
			isAPU := !yamldoc.IsOff(given)
			r.file.IsAPU = &isAPU
		}
	}
	if !yamldoc.IsNull(cuCount) {
		r.file.CUCount, _ = r.Int(cuCount, "CUCount", 1, 1<<16)
	}
	name := strings.ToLower(strings.TrimSpace(n.Value))
	if strings.HasPrefix(name, "{architecture:") {
		r.file.IsPassedOver, r.file.ArchitecturePos = true, yamldoc.At(n)
		return
	}
	if !target.IsArch(name) && name != FallbackArchitecture {
		r.Errorf(n, "the architecture must be a name such as gfx942, not %s", yamldoc.Describe(n))
		return
	}
	r.file.Architecture, r.file.ArchitecturePos = name, yamldoc.At(n)
}
