// Package kernellib turns the YAML of a rocm_kernel_library into sources and a launch manifest.
// Each top-level key of a file names a kernel family, and holds a list of its entries.
package kernellib

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"rules_rocm/generator/internal/amdgpu"
	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/target"
	"rules_rocm/generator/internal/yamldoc"
	"rules_rocm/launch"
)

// A Family expands one entry into solutions. It reports faults to the document.
type Family func(doc *yamldoc.Doc, entry *yaml.Node, id target.ID) []Solution

// A Format is another tool's kind of file, which a family reads as one entry. A top-level key marks it.
type Format struct {
	Key    string
	Family Family
}

// A Kernel is a manifest entry and its code, which is HIP or assembly.
type Kernel struct {
	launch.Kernel
	kernel.Code
}

// A Solution is kernels to launch in order.
type Solution struct {
	Name       string
	Properties map[string]string
	Kernels    []Kernel
}

// A Library holds each kernel and solution of some files once.
type Library struct {
	Warnings  yamldoc.Diagnostics
	target    target.ID
	kernels   map[string]Kernel
	solutions map[string]launch.Solution
}

// Read reads files for a target. Its error holds the faults of them all.
func Read(paths []string, id target.ID, families map[string]Family, formats ...Format) (*Library, error) {
	l := &Library{target: id, kernels: map[string]Kernel{}, solutions: map[string]launch.Solution{}}
	var faults []error
	for _, path := range paths {
		doc, err := yamldoc.Open(path)
		if err == nil {
			l.read(doc, families, formats)
			l.Warnings = append(l.Warnings, doc.Diagnostics.Warnings()...)
			err = doc.Diagnostics.Err()
		}
		faults = append(faults, err)
	}
	if len(paths) == 0 {
		return nil, errors.New("a kernel library needs at least one file")
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Library) read(doc *yamldoc.Doc, families map[string]Family, formats []Format) {
	known := slices.Sorted(maps.Keys(families))
	fields, ok := doc.Fields(doc.Root, "a kernel file")
	if ok && len(fields) == 0 {
		doc.Errorf(doc.Root, "the file declares no kernels")
	}
	for _, format := range formats {
		if fields.Get(format.Key) != nil {
			l.expand(doc, doc.Root, format.Family)
			return
		}
	}
	for _, field := range fields {
		doc.Subject = ""
		name := field.Key.Value
		if families[name] == nil {
			doc.Errorf(field.Key, "%s is not one of the kernel families: %s%s",
				yamldoc.Describe(field.Key), strings.Join(known, ", "), yamldoc.Suggest(name, known))
			continue
		}
		for i, entry := range OneOrMore(doc, field.Value, name) {
			doc.Subject = fmt.Sprintf("%s entry %d", name, i)
			l.expand(doc, entry, families[name])
		}
	}
}

func (l *Library) expand(doc *yamldoc.Doc, entry *yaml.Node, family Family) {
	for _, s := range family(doc, entry, l.target) {
		if clash := l.add(s); clash != "" {
			doc.Errorf(entry, "%s is already the name of something different", clash)
		}
	}
}

// OneOrMore reads a list that may not be empty. A single value stands for a list of itself.
func OneOrMore(doc *yamldoc.Doc, n *yaml.Node, name string) []*yaml.Node {
	switch {
	case yamldoc.IsNull(n) || n.Kind == yaml.SequenceNode && len(n.Content) == 0:
		doc.Errorf(n, "%s is empty", name)
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

// add returns a name that is taken, if there is one.
func (l *Library) add(s Solution) (clash string) {
	solution := launch.Solution{Name: s.Name, Properties: s.Properties}
	for _, k := range s.Kernels {
		if !claim(l.kernels, k.Name, k) {
			return k.Name
		}
		solution.Kernels = append(solution.Kernels, k.Name)
	}
	if !claim(l.solutions, s.Name, solution) {
		return s.Name
	}
	return ""
}

func claim[T any](taken map[string]T, name string, value T) bool {
	if earlier, ok := taken[name]; ok {
		return reflect.DeepEqual(earlier, value)
	}
	taken[name] = value
	return true
}

func sortedValues[T any](byName map[string]T) []T {
	var values []T
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

// Manifest describes the library, whose code object has the given file name.
func (l *Library) Manifest(codeObject string) *launch.Manifest {
	m := &launch.Manifest{Version: launch.Version, Target: l.target.String(), CodeObject: codeObject, Solutions: sortedValues(l.solutions)}
	for _, k := range sortedValues(l.kernels) {
		m.Kernels = append(m.Kernels, k.Kernel)
	}
	return m
}

// WriteSources deals the kernels into assembly files and self-contained HIP files.
func (l *Library) WriteSources(assembly, hip []string) error {
	codes := map[string][]kernel.Code{}
	for _, k := range sortedValues(l.kernels) {
		files := hip
		if k.Assembly != nil {
			files = assembly
		}
		if len(files) == 0 {
			return fmt.Errorf("there is no file to write kernel %s to", k.Name)
		}
		file := files[kernel.Shard(k.Name, len(files))]
		codes[file] = append(codes[file], k.Code)
	}
	var errs []error
	for _, file := range slices.Concat(assembly, hip) {
		errs = append(errs, kernel.WriteSource(file, l.target, codes[file], amdgpu.Readable))
	}
	return errors.Join(errs...)
}
