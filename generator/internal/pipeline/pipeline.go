// Package pipeline builds a library without Bazel, by the same steps as the rule and so to the same bytes.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"rules_rocm/generator/internal/catalog"
	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/report"
	"rules_rocm/generator/internal/target"
)

// The rule's counts. The library's bytes depend on both.
const (
	DefaultShards = 4
	helperUnits   = 8
)

// Progress hears how a build goes. Its methods are called concurrently.
type Progress interface {
	Step(phase string, done, total int)
	Message(text string)
}

// Build is a library to build.
type Build struct {
	Logic   []string
	Root    string      // the folder to which the report's paths are relative
	Targets []target.ID // if empty, each supported architecture that has logic
	Plan    plan.Options
	Base    string // the library folder to overlay, if any
	Shards  int
	Jobs    int
	Tools   *codeobject.Tools
	// KeepSources leaves the generated assembly in the work folder; otherwise each file goes once it is assembled.
	KeepSources bool
	Progress    Progress
}

// Result is a built library.
type Result struct {
	Layout                      *catalog.Layout
	Solutions, Kernels, Omitted int
}

// unit is one logic file for one target.
type unit struct {
	logic, dir                  string
	id                          target.ID
	outputs                     plan.Outputs
	solutions, kernels, omitted int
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
	out, err := openOutput(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, out.close(b.KeepSources)) }()
	result, err := b.run(ctx, out.work, out.staging)
	if err != nil {
		return nil, err
	}
	const asJSON, asHTML = "report.json", "report.html"
	if err := report.Write(result.Layout, filepath.Join(out.work, asJSON), filepath.Join(out.work, asHTML)); err != nil {
		return nil, err
	}
	return result, out.commit(asJSON, asHTML)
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
	result := &Result{}
	var inputs []catalog.Input
	for _, u := range units {
		inputs = append(inputs, catalog.Input{Record: u.outputs.Record, CodeObject: u.codeObject()})
		result.Solutions, result.Kernels, result.Omitted = result.Solutions+u.solutions, result.Kernels+u.kernels, result.Omitted+u.omitted
	}
	var err error
	if result.Layout, err = catalog.Lay(inputs, b.Base); err != nil {
		return nil, err
	}
	var compiles, links []func(context.Context) error
	helpers := map[target.ID]string{}
	for _, v := range variants {
		tasks, err := b.compileTasks(v)
		if err != nil {
			return nil, err
		}
		compiles, links = append(compiles, tasks...), append(links, b.linkTasks(v)...)
		if b.Base == "" {
			helpers[v.id] = v.helperCode()
		}
	}
	if err := b.untilFailure(ctx, "building", compiles); err != nil {
		return nil, err
	}
	if err := b.untilFailure(ctx, "linking", links); err != nil {
		return nil, err
	}
	if err := result.Layout.Write(ctx, dir, helpers); err != nil {
		return nil, err
	}
	return result, catalog.Verify(ctx, dir)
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

func (b *Build) phase(ctx context.Context, name string, total int, task func(int) error) error {
	var done atomic.Int64
	b.Progress.Step(name, 0, total)
	defer b.Progress.Step(name, total, total)
	return parallel.Each(ctx, b.Jobs, total, func(i int) error {
		err := task(i)
		b.Progress.Step(name, int(done.Add(1)), total)
		return err
	})
}

// untilFailure is a phase that ends at its first error.
func (b *Build) untilFailure(ctx context.Context, name string, tasks []func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if b.phase(ctx, name, len(tasks), func(i int) error {
		if err := tasks[i](ctx); err != nil {
			stop(err)
		}
		return nil
	}) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// expand plans the logic file at place i for each target.
func (b *Build) expand(i int, work string) ([]*unit, error) {
	path := b.Logic[i]
	source, err := logic.Open(path)
	if err != nil {
		return nil, err
	}
	targets := b.Targets
	if len(targets) == 0 {
		arch := source.Architecture()
		if arch == "" {
			return nil, cmp.Or(source.Read(logic.Options{}).Diagnostics.Err(), fmt.Errorf("%s names no architecture, so the build must", path))
		}
		if _, err := target.Lookup(arch); err != nil {
			b.Progress.Message(fmt.Sprintf("%s: skipped: %v", path, err))
			return nil, nil
		}
		targets = []target.ID{{Arch: arch}}
	}
	var units []*unit
	for _, id := range targets {
		p, err := plan.ExpandFile(source.Read(b.Plan.Reading(id)), id, b.Plan)
		for _, message := range p.Messages {
			b.Progress.Message(message)
		}
		if err != nil {
			return nil, err
		}
		if relative, err := filepath.Rel(b.Root, path); err == nil && relative != "." {
			p.Record.Source = relative
		} else {
			p.Record.Source = filepath.Base(path)
		}
		u := &unit{logic: path, id: id, dir: filepath.Join(work, id.String(), fmt.Sprintf("%d_%.50s", i, filepath.Base(path)))}
		u.solutions, u.kernels, u.omitted = len(p.Record.Entries), len(p.Kernels), len(p.Record.Provenance.Omitted)
		u.outputs = plan.Outputs{Record: filepath.Join(u.dir, "records"), Helpers: filepath.Join(u.dir, "helpers")}
		for shard := range b.Shards {
			u.outputs.Shards = append(u.outputs.Shards, filepath.Join(u.dir, fmt.Sprint("shard", shard)))
		}
		if err := errors.Join(os.MkdirAll(u.dir, 0o777), p.Write(u.outputs)); err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	return units, nil
}

// compileTasks puts the helpers first, because they are the longest tasks.
func (b *Build) compileTasks(v *variant) ([]func(context.Context) error, error) {
	var tasks []func(context.Context) error
	var needs, sources []string
	for i := range helperUnits {
		name := fmt.Sprint("helpers", i)
		stem := filepath.Join(v.dir, name)
		sources, v.helperObjects = append(sources, stem+".hip"), append(v.helperObjects, stem+".o")
		tasks = append(tasks, func(ctx context.Context) error {
			return b.assemble(ctx, v.id, stem, b.Tools.Compile(ctx, v.id, name, stem+".hip", stem+".s"))
		})
	}
	for i, name := range slices.Sorted(maps.Keys(b.Plan.CustomKernels)) {
		stem := filepath.Join(v.dir, fmt.Sprintf("custom%d_%.100s", i, name))
		v.customObjects = append(v.customObjects, stem+".o")
		tasks = append(tasks, func(ctx context.Context) error {
			return b.assemble(ctx, v.id, stem, plan.EmitCustom(v.id, b.Plan.CustomKernels[name], stem+".s"))
		})
	}
	for _, u := range v.units {
		needs = append(needs, u.outputs.Helpers)
		for _, shard := range u.filledShards() {
			tasks = append(tasks, func(ctx context.Context) error { return b.assemble(ctx, v.id, shard, b.emit(u, shard)) })
		}
	}
	return tasks, plan.EmitHelpers(b.Plan.Family, needs, sources)
}

// filledShards leaves out the empty shards, whose objects would add nothing to the link.
func (u *unit) filledShards() []string {
	return slices.DeleteFunc(slices.Clone(u.outputs.Shards), func(shard string) bool {
		info, err := os.Stat(shard)
		return err == nil && info.Size() == 0
	})
}

// emit looks for a failure again in the logic file, since a shard knows no lines.
func (b *Build) emit(u *unit, shard string) error {
	err := plan.Emit(b.Plan.Family, u.id, shard, shard+".s")
	if err != nil {
		thorough := b.Plan
		thorough.Thorough = true
		if _, located := plan.Expand(u.logic, u.id, thorough); located != nil {
			return located
		}
	}
	return err
}

// assemble turns stem.s into stem.o, unless writing it failed.
func (b *Build) assemble(ctx context.Context, id target.ID, stem string, written error) error {
	if written != nil {
		return written
	}
	if err := b.Tools.Assemble(ctx, id, stem+".s", stem+".o"); err != nil || b.KeepSources {
		return err
	}
	return os.Remove(stem + ".s")
}

func (b *Build) linkTasks(v *variant) []func(context.Context) error {
	var tasks []func(context.Context) error
	if b.Base == "" {
		tasks = append(tasks, func(ctx context.Context) error { return b.Tools.Link(ctx, v.helperObjects, nil, v.helperCode()) })
	}
	for _, u := range v.units {
		var objects []string
		for _, shard := range u.filledShards() {
			objects = append(objects, shard+".o")
		}
		if len(objects) == 0 {
			continue
		}
		tasks = append(tasks, func(ctx context.Context) error {
			linked := objects
			if b.Base != "" { // the base's Kernels.so stays, so an overlay's helpers live beside its kernels
				linked = slices.Concat(objects, v.helperObjects)
			}
			errs := []error{b.Tools.Link(ctx, linked, v.customObjects, u.codeObject())}
			for _, object := range objects {
				errs = append(errs, os.Remove(object))
			}
			return errors.Join(errs...)
		})
	}
	return tasks
}
