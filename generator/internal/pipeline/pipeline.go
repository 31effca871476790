// Package pipeline builds a library without Bazel, by the same steps as the rule and so to the same bytes.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/target"
)

// These must equal tensile_library's counts of shards and of helper files, since the library's bytes depend on both.
const (
	DefaultShards = 4
	helperUnits   = 8
)

// Progress hears how a build goes. Its methods are called concurrently.
type Progress interface {
	Step(phase string, done, total int)
	Message(text string)
}

// Goal is how far a build goes.
type Goal int

// The goals.
const (
	WholeLibrary Goal = iota
	SourcesOnly       // the kept work folder, with no LLVM run
	ListOnly          // TensileManifest.txt
)

// Build is a library to build.
type Build struct {
	Logic   []string
	Root    string      // the folder to which the report's paths are relative
	Targets []target.ID // if empty, each supported architecture that has logic
	Skipped []string    // the targets that were asked for, and are not supported
	Plan    plan.Options
	Base    string // the library folder to overlay, if any
	Shards  int
	Jobs    int
	Tools   *codeobject.Tools
	// KeepSources keeps the work folder, with the generated HIP and readable assembly.
	KeepSources bool
	Progress    Progress
	Goal        Goal
	// WithList adds TensileManifest.txt, for CMake, even to a folder that has none yet.
	WithList bool

	mutex sync.Mutex // guards Skipped
}

// Result is a built library.
type Result struct {
	Library            *library.Library
	Solutions, Kernels int
	LeftOut            plan.Tally
}

// unit is one logic file for one target.
type unit struct {
	dir                string
	id                 target.ID
	outputs            plan.Outputs
	solutions, kernels int
	leftOut            plan.Tally
}

// variant is what the units of one target share.
type variant struct {
	id            target.ID
	dir           string
	units         []*unit
	helperObjects []string
	customObjects []string
}

func (u *unit) codeObject() string    { return filepath.Join(u.dir, "kernels.co") }
func (v *variant) helperCode() string { return filepath.Join(v.dir, "helpers.co") }

// Into builds and verifies dir/library, and reports on it beside that. Nothing is replaced on failure.
func (b *Build) Into(ctx context.Context, dir string) (_ *Result, err error) {
	out, err := b.openOutput(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	result, err := b.run(ctx, out.Work, out.Staging)
	switch {
	case err != nil || b.Goal == SourcesOnly:
		return result, err
	case b.Goal == ListOnly:
		return result, out.CommitList()
	}
	if err := report.Write(result.Library, out.ReportJSON, out.ReportHTML); err != nil {
		return nil, err
	}
	return result, out.Commit(ctx)
}

// run passes each step's results on through files in work, so memory does not grow with the number of logic files.
func (b *Build) run(ctx context.Context, work, dir string) (*Result, error) {
	perFile := make([][]*unit, len(b.Logic))
	if err := b.phase(ctx, "reading", len(b.Logic), func(i int) (err error) {
		perFile[i], err = b.expand(i, work)
		return err
	}); err != nil {
		return nil, err
	}
	units := slices.Concat(perFile...)
	variants := groupByTarget(units, work)
	result := &Result{LeftOut: plan.Tally{}}
	var inputs []library.Input
	for _, u := range units {
		inputs = append(inputs, library.Input{Record: u.outputs.Record, CodeObject: u.codeObject()})
		result.Solutions, result.Kernels = result.Solutions+u.solutions, result.Kernels+u.kernels
		for cause, count := range u.leftOut {
			result.LeftOut[cause] += count
		}
	}
	var err error
	if result.Library, err = hosts.Arrange(ctx, inputs, b.Base); err != nil {
		return nil, err
	}
	result.Library.SkipUnsupported(b.Skipped)
	for _, skipped := range result.Library.Skipped {
		b.Progress.Message(skipped.String())
	}
	variants = slices.DeleteFunc(variants, func(v *variant) bool { return result.Library.Skips(v.id) })
	helpers := map[target.ID]string{}
	for _, v := range variants {
		if b.Base == "" {
			helpers[v.id] = v.helperCode()
		}
	}
	if b.Goal == ListOnly { // the host alone knows its file names, so it lays out a folder of empty code objects
		result.Library.IsDraft = true
		return result, cmp.Or(writeEmptyCode(variants), hosts.Write(ctx, result.Library, dir, helpers))
	}
	if err := b.buildCode(ctx, variants); err != nil || b.Goal == SourcesOnly {
		return result, err
	}
	if err := hosts.Write(ctx, result.Library, dir, helpers); err != nil {
		return nil, err
	}
	if b.Base != "" { // the base's catalogs may be those of an earlier release
		return result, hosts.Verify(ctx, nil, dir)
	}
	return result, hosts.Verify(ctx, b.Plan.Host, dir)
}

func (b *Build) buildCode(ctx context.Context, variants []*variant) error {
	var compiles, links []func(context.Context) error
	for _, v := range variants {
		tasks, err := b.compileTasks(v)
		if err != nil {
			return err
		}
		compiles, links = append(compiles, tasks...), append(links, b.linkTasks(v)...)
	}
	if err := b.untilFailure(ctx, "building", compiles); err != nil || b.Goal == SourcesOnly {
		return err
	}
	return b.untilFailure(ctx, "linking", links)
}

func writeEmptyCode(variants []*variant) error {
	var errs []error
	for _, v := range variants {
		errs = append(errs, os.WriteFile(v.helperCode(), nil, 0o666))
		for _, u := range v.units {
			errs = append(errs, os.WriteFile(u.codeObject(), nil, 0o666))
		}
	}
	return errors.Join(errs...)
}

func groupByTarget(units []*unit, work string) []*variant {
	var variants []*variant
	for _, u := range units {
		i := slices.IndexFunc(variants, func(v *variant) bool { return v.id == u.id })
		if i < 0 {
			i, variants = len(variants), append(variants, &variant{id: u.id, dir: filepath.Join(work, u.id.String())})
		}
		variants[i].units = append(variants[i].units, u)
	}
	return variants
}
