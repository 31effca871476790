// Package gazelle is a Gazelle extension that writes and updates tensile_library targets.
package gazelle

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
)

const (
	languageName = "rocm"
	libraryKind  = "tensile_library"
	// hostDirective gives the host of new libraries, in its folder and below.
	hostDirective = "rocm_host"
)

type extension struct{ language.BaseLang }

// NewLanguage returns the extension, for gazelle_binary.
func NewLanguage() language.Language { return &extension{} }

func (*extension) Name() string { return languageName }

func (*extension) Kinds() map[string]rule.KindInfo {
	return map[string]rule.KindInfo{libraryKind: {
		NonEmptyAttrs:  map[string]bool{"srcs": true, "deps": true},
		MergeableAttrs: map[string]bool{"srcs": true, shardsAttr: true},
	}}
}

func (*extension) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	repository := apparentName("rules_rocm")
	if repository == "" {
		repository = "rules_rocm"
	}
	return []rule.LoadInfo{{Name: "@" + repository + "//rules:defs.bzl", Symbols: []string{libraryKind}}}
}

func (*extension) KnownDirectives() []string { return []string{hostDirective} }

// Configure notes the host, and whether the nearest package chooses its logic by hand, with a glob or from subfolders.
// A new BUILD file below it would take those files away from it.
func (*extension) Configure(c *config.Config, rel string, file *rule.File) {
	if file != nil {
		for _, directive := range file.Directives {
			if directive.Key == hostDirective {
				c.Exts[hostDirective] = directive.Value
			}
		}
		c.Exts[languageName] = slices.ContainsFunc(libraries(c, file), func(library *rule.Rule) bool {
			return reachesBeyondList(c, filepath.Join(c.RepoRoot, rel), library)
		})
	}
}

func isChosenByHand(c *config.Config) bool { return c.Exts[languageName] == true }

func reachesBeyondList(c *config.Config, dir string, library *rule.Rule) bool {
	srcs := library.Attr("srcs")
	if srcs == nil {
		return false
	}
	names := build.Strings(srcs)
	return names == nil || slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(name, "/") && !strings.Contains(name, "//") && !isLinked(c, dir, name)
	})
}

// libraries lists a file's tensile_library rules, under any name that map_kind gives them.
func libraries(c *config.Config, file *rule.File) []*rule.Rule {
	if file == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Rules), func(r *rule.Rule) bool {
		return r.Kind() != libraryKind && r.Kind() != c.KindMap[libraryKind].KindName
	})
}
