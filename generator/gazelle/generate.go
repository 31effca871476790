package gazelle

import (
	"cmp"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// A logicFile is what a BUILD file needs to know of one file.
type logicFile struct {
	architecture string
	solutions    int
}

// A library is a tensile_library as it should be.
type library struct {
	name     string
	host     string
	targets  []string
	srcs     []string
	existing *rule.Rule // nil for a new one
}

func (l *library) hasArchitecture(architecture string) bool {
	return slices.ContainsFunc(l.targets, func(id string) bool {
		processor, _, _ := strings.Cut(id, ":")
		return processor == architecture || cmp.Or(l.logicFrom(processor), target.ID{Arch: processor}.Processor().Sibling()) == architecture
	})
}

// logicFrom is the sibling that the rule's attribute names for a processor, if any.
func (l *library) logicFrom(processor string) string {
	if l.existing == nil {
		return ""
	}
	siblings, _ := l.existing.Attr("logic_from").(*build.DictExpr)
	for _, entry := range cmp.Or(siblings, &build.DictExpr{}).List {
		key, isText := entry.Key.(*build.StringExpr)
		if sibling, ok := entry.Value.(*build.StringExpr); ok && isText && key.Value == processor {
			return sibling.Value
		}
	}
	return ""
}

// GenerateRules leaves each logic file in the libraries that list it, and puts the others in one library per architecture.
func (*extension) GenerateRules(args language.GenerateArgs) (result language.GenerateResult) {
	if isChosenByHand(args.Config) {
		return result
	}
	files := readLogic(args.Dir, slices.Concat(args.RegularFiles, linkedFiles(args)))
	unlisted := maps.Clone(files)
	var all []*library
	for _, existing := range libraries(args.Config, args.File) {
		l := &library{name: existing.Name(), host: existing.AttrString("host"), targets: existing.AttrStrings("targets"), existing: existing}
		if existing.Attr("srcs") == nil {
			continue
		}
		for _, src := range existing.AttrStrings("srcs") {
			name := strings.TrimPrefix(src, ":")
			file, isLogic := files[name]
			moved := isLogic && file.architecture != logic.FallbackArchitecture && len(l.targets) > 0 && !l.hasArchitecture(file.architecture)
			if !moved && (isLogic || !isDeleted(args, name)) {
				l.srcs = append(l.srcs, src)
				delete(unlisted, name)
			}
		}
		all = append(all, l)
	}

	host, _ := args.Config.Exts[hostDirective].(string)
	var fallbacks []string
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		architecture := files[name].architecture
		if strings.HasPrefix(name, "@") {
			name = ":" + name
		}
		if architecture == logic.FallbackArchitecture {
			fallbacks = append(fallbacks, name)
			continue
		}
		i := slices.IndexFunc(all, func(l *library) bool { return l.name == architecture || l.hasArchitecture(architecture) })
		if i < 0 {
			i = len(all)
			all = append(all, &library{name: freeName(args, architecture), host: host, targets: []string{architecture}})
		}
		all[i].srcs = append(all[i].srcs, name)
	}

	// Fallback logic is for every target, and only rocBLAS takes it.
	isRocBLAS := func(l *library) bool { return l.host == "rocblas" }
	if len(fallbacks) > 0 && !slices.ContainsFunc(all, isRocBLAS) {
		all = append(all, &library{name: freeName(args, logic.FallbackArchitecture), host: "rocblas"})
	}
	for _, l := range all {
		if isRocBLAS(l) {
			l.srcs = append(l.srcs, fallbacks...)
		}
		if len(l.srcs) == 0 {
			result.Empty = append(result.Empty, l.rule(args, files))
		} else {
			result.Gen = append(result.Gen, l.rule(args, files))
			result.Imports = append(result.Imports, nil)
		}
	}
	return result
}

func (l *library) rule(args language.GenerateArgs, files map[string]logicFile) *rule.Rule {
	r := rule.NewRule(libraryKind, l.name)
	if len(l.srcs) > 0 {
		r.SetAttr("srcs", l.srcs)
	}
	if l.existing == nil {
		if len(l.targets) > 0 {
			r.SetAttr("targets", l.targets)
		}
		if l.host != "" {
			r.SetAttr("host", l.host)
		}
		if args.File == nil || !args.File.HasDefaultVisibility() {
			r.SetAttr("visibility", []string{"//visibility:public"})
		}
	}
	counts := fitShards(l, files)
	if len(counts) > 0 || l.existing != nil && l.existing.Attr(shardsAttr) != nil {
		r.SetAttr(shardsAttr, counts)
	}
	return r
}

// isDeleted reports whether an entry of srcs names a logic file of this folder that is gone.
func isDeleted(args language.GenerateArgs, name string) bool {
	return hasLogicExtension(name) && !strings.Contains(name, "//") &&
		!slices.Contains(args.RegularFiles, name) && !slices.Contains(args.GenFiles, name) &&
		(!strings.Contains(name, "/") || !isFile(filepath.Join(args.Dir, name)))
}

// freeName avoids the names of other rules, and of subfolders, whose outputs would fall inside the library's folder.
func freeName(args language.GenerateArgs, name string) string {
	for slices.Contains(args.Subdirs, name) ||
		args.File != nil && slices.ContainsFunc(args.File.Rules, func(r *rule.Rule) bool { return r.Name() == name }) {
		name += "_library"
	}
	return name
}

func hasLogicExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

// readLogic reads the files that name an architecture. Other YAML is none of our business, and faults are the build's to report.
func readLogic(dir string, names []string) map[string]logicFile {
	files := map[string]logicFile{}
	for _, name := range names {
		if !hasLogicExtension(name) {
			continue
		}
		read, err := logic.Read(filepath.Join(dir, name), logic.Options{})
		if err != nil || read.Architecture == "" || len(read.Groups) == 0 {
			continue
		}
		if strings.ContainsAny(name, ":\\\n") {
			log.Printf("%q is left out: a Bazel label cannot hold its name", filepath.Join(dir, name))
			continue
		}
		file := logicFile{architecture: read.Architecture}
		for _, group := range read.Groups {
			file.solutions += len(group.Solutions)
		}
		files[name] = file
	}
	return files
}
