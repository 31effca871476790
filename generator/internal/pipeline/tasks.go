package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/plan"
	"rules_rocm/generator/internal/target"
)

// expand plans the logic file at place i for each target.
func (b *Build) expand(i int, work string) ([]*unit, error) {
	path := b.Logic[i]
	source, err := logic.Open(path)
	if err != nil {
		return nil, err
	}
	targets := b.Targets
	if len(targets) == 0 {
		if targets, err = b.ownTargets(source); err != nil {
			return nil, err
		}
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
		u := &unit{id: id, dir: filepath.Join(work, id.String(), fmt.Sprintf("%d_%.50s", i, filepath.Base(path)))}
		u.solutions, u.kernels, u.leftOut = len(p.Record.Entries), len(p.Kernels), p.LeftOut()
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

// ownTargets is the target that a file names, unless that is passed over.
func (b *Build) ownTargets(source logic.Source) ([]target.ID, error) {
	file := source.Outline(b.Plan.Strict)
	for _, warning := range file.Diagnostics.Warnings() {
		b.Progress.Message(warning.Error())
	}
	if err := file.Diagnostics.Err(); err != nil || file.IsPassedOver {
		return nil, err
	}
	if file.Architecture == "" || file.Architecture == logic.FallbackArchitecture && b.Plan.Host.TakesSource() {
		return nil, fmt.Errorf("%s names no architecture, so the build must", file.Path)
	}
	if _, err := target.Lookup(file.Architecture); err != nil {
		b.Progress.Message(fmt.Sprintf("%s: skipped: %v", file.Path, err))
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.Skipped = append(b.Skipped, file.Architecture)
		return nil, nil
	}
	return []target.ID{{Arch: file.Architecture}}, nil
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
			if b.Goal == SourcesOnly {
				return nil
			}
			return b.Tools.Compile(ctx, v.id, name, stem+".hip", stem+".o")
		})
	}
	for i, name := range slices.Sorted(maps.Keys(b.Plan.CustomKernels)) {
		stem := filepath.Join(v.dir, fmt.Sprintf("custom%d_%.100s", i, name))
		v.customObjects = append(v.customObjects, stem+".o")
		tasks = append(tasks, func(ctx context.Context) error {
			if err := plan.EmitCustom(v.id, b.Plan.CustomKernels[name], stem+".s"); err != nil || b.Goal == SourcesOnly {
				return err
			}
			return b.Tools.Assemble(ctx, v.id, stem+".s", stem+".o")
		})
	}
	for _, u := range v.units {
		needs = append(needs, u.outputs.Helpers)
		for _, shard := range u.filledShards() {
			if b.Goal != SourcesOnly {
				tasks = append(tasks, func(context.Context) error { return plan.Emit(v.id, shard, encoded(shard), amdgpu.Encoded) })
			}
			if b.keepsSources() {
				tasks = append(tasks, func(context.Context) error { return plan.Emit(v.id, shard, shard+".s", amdgpu.Readable) })
			}
		}
	}
	return tasks, plan.EmitHelpers(v.id, needs, sources)
}

func encoded(shard string) string { return shard + ".encoded.s" }

func (b *Build) keepsSources() bool { return b.KeepSources || b.Goal == SourcesOnly }

// filledShards leaves out the empty shards, whose objects would add nothing to the link.
func (u *unit) filledShards() []string {
	return slices.DeleteFunc(slices.Clone(u.outputs.Shards), func(shard string) bool {
		info, err := os.Stat(shard)
		return err == nil && info.Size() == 0
	})
}

func (b *Build) linkTasks(v *variant) []func(context.Context) error {
	var tasks []func(context.Context) error
	if b.Base == "" {
		tasks = append(tasks, func(ctx context.Context) error { return b.Tools.Link(ctx, v.helperObjects, nil, v.helperCode()) })
	}
	for _, u := range v.units {
		if len(u.filledShards()) > 0 {
			tasks = append(tasks, func(ctx context.Context) error { return b.link(ctx, v, u) })
		}
	}
	return tasks
}

// link assembles a unit's shards in one run, since starting the assembler costs more than a shard does.
func (b *Build) link(ctx context.Context, v *variant, u *unit) error {
	joined, object := filepath.Join(u.dir, "kernels.s"), filepath.Join(u.dir, "kernels.o")
	var text []byte
	for _, shard := range u.filledShards() {
		part, err := os.ReadFile(encoded(shard))
		if err := errors.Join(err, os.Remove(encoded(shard))); err != nil {
			return err
		}
		text = append(text, part...)
	}
	if err := os.WriteFile(joined, text, 0o666); err != nil {
		return err
	}
	if err := b.Tools.Assemble(ctx, v.id, joined, object); err != nil {
		return err
	}
	objects := []string{object}
	if b.Base != "" { // the base's Kernels.so stays, so an overlay's helpers live beside its kernels
		objects = append(objects, v.helperObjects...)
	}
	return errors.Join(b.Tools.Link(ctx, objects, v.customObjects, u.codeObject()), os.Remove(joined), os.Remove(object))
}
