// Package report shows what a build made: as JSON, as a page, and in answer to a question.
package report

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"rules_rocm/generator/internal/codeobject"
	"rules_rocm/generator/internal/host/hosts"
	"rules_rocm/generator/internal/library"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Version is that of the JSON format.
const Version = 1

// classicKind is the Kind of a file whose solutions are chosen from a launch manifest.
const classicKind = "Classic"

// Report describes a library.
type Report struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`

	SkippedTargets []SkippedTarget `json:"skippedTargets,omitempty"`
}

// SkippedTarget is a target that was left out.
type SkippedTarget struct {
	Target string `json:"target"`
	Cause  string `json:"cause"`
}

// File is what became of one logic file.
type File struct {
	Source   string            `json:"source"`
	Catalog  string            `json:"catalog"` // the name of its .dat and .co, without the extension
	Target   target.ID         `json:"target"`
	CUCount  int               `json:"cuCount,omitempty"`
	Kind     string            `json:"kind"`
	Host     string            `json:"host,omitempty"`
	Overlays bool              `json:"overlays,omitempty"` // a base library serves what it does not
	Problems []Problem         `json:"problems"`
	Kernels  map[string]Kernel `json:"kernels"`
	Omitted  []Omitted         `json:"omitted,omitempty"`
}

// Problem is a problem type's solutions and size table.
type Problem struct {
	Name        string     `json:"name"`
	Keys        logic.Keys `json:"keys,omitempty"`
	Solutions   []Solution `json:"solutions"`
	Table       []Row      `json:"table,omitempty"`
	NeverChosen string     `json:"neverChosen,omitempty"` // why no request reaches them
}

// Solution is one entry of a catalog.
type Solution struct {
	Index    int    `json:"index"`
	Position int    `json:"position"`
	Line     int    `json:"line"`
	Name     string `json:"name"`
	Kernel   string `json:"kernel"`
	library.Conditions
	NotFollowed []string   `json:"notFollowed,omitempty"`
	Notes       []string   `json:"notes,omitempty"`
	Keys        logic.Keys `json:"keys,omitempty"` // that rebuild it; absent for a hand-written kernel
}

// Row gives a size, as M, N, batch and K, to the solution with an index.
type Row struct {
	Size  [4]int `json:"size"`
	UpTo  [4]int `json:"upTo,omitzero"` // in a Range table, where Size is the least; a bound of -1 is none
	Index int    `json:"index"`
}

// Kernel is what one kernel takes, and what it was generated from.
type Kernel struct {
	codeobject.Resources
	WavesPerSIMD int             `json:"wavesPerSIMD"`
	Spec         json.RawMessage `json:"spec,omitempty"`   // opaque; absent for a hand-written kernel
	Layout       string          `json:"layout,omitempty"` // opaque, and goes with Spec
}

// Omitted is a solution that was left out.
type Omitted struct {
	Position int    `json:"position"`
	Line     int    `json:"line"`
	Kernel   string `json:"kernel"` // the custom kernel, if that is what it lacks
	Cause    string `json:"cause"`
}

//go:embed page.html
var page []byte

// Write writes the report in both forms. It holds one logic file in memory at a time.
func Write(l *library.Library, jsonPath, htmlPath string) (err error) {
	beforeData, afterData, _ := bytes.Cut(page, []byte("REPORT_DATA"))
	var outputs [2]*bufio.Writer
	for i, path := range []string{jsonPath, htmlPath} {
		file, createErr := os.Create(path)
		if createErr != nil {
			return createErr
		}
		outputs[i] = bufio.NewWriter(file)
		defer func() { err = errors.Join(err, outputs[i].Flush(), file.Close()) }()
	}
	asJSON, asHTML := outputs[0], outputs[1] // a bufio.Writer keeps its first error for Flush
	fmt.Fprintf(asJSON, "{\"version\":%d,\"files\":[\n", Version)
	fmt.Fprintf(asHTML, "%s{\"files\":[\n", beforeData)
	for i, part := range slices.Concat(l.Parts, l.Emptied) {
		file, err := describe(part)
		if err != nil {
			return err
		}
		file.Overlays = l.Base != ""
		if i > 0 {
			fmt.Fprint(asJSON, ",")
			fmt.Fprint(asHTML, ",")
		}
		if err := json.NewEncoder(asJSON).Encode(file); err != nil {
			return err
		}
		file.dropRecipes()
		// The encoder escapes <, > and &, so no name can end the script element.
		if err := json.NewEncoder(asHTML).Encode(file); err != nil {
			return err
		}
	}
	if err := writeSkippedTargets(io.MultiWriter(asJSON, asHTML), l.Skipped); err != nil {
		return err
	}
	fmt.Fprint(asJSON, "]}\n")
	fmt.Fprintf(asHTML, "]}%s", afterData)
	return nil
}

// dropRecipes leaves out what the page does not show.
func (f *File) dropRecipes() {
	for name, k := range f.Kernels {
		k.Spec = nil
		f.Kernels[name] = k
	}
	for _, p := range f.Problems {
		for i := range p.Solutions {
			p.Solutions[i].Keys = nil
		}
	}
}

// writeSkippedTargets closes the list of files and opens that of targets, if there are any.
func writeSkippedTargets(w io.Writer, targets []library.SkippedTarget) error {
	separator := `],"skippedTargets":[` + "\n"
	for _, skipped := range targets {
		fmt.Fprint(w, separator)
		if err := json.NewEncoder(w).Encode(SkippedTarget(skipped)); err != nil {
			return err
		}
		separator = ","
	}
	return nil
}

func describe(part *library.Part) (*File, error) {
	provenance, err := part.Provenance()
	if err != nil {
		return nil, err
	}
	file := &File{
		Source: part.Source, Catalog: part.Prefix, Target: part.Target, CUCount: part.CUCount, Kind: part.Kind.String(), Host: part.Host,
		Problems: []Problem{}, Kernels: map[string]Kernel{},
	}
	if part.Writer == hosts.Manifest.Name() {
		file.Kind = classicKind
	}
	for _, o := range provenance.Omitted {
		file.Omitted = append(file.Omitted, Omitted(o))
	}
	if len(part.Groups) == 0 {
		return file, nil
	}
	file.Target = slices.MinFunc(slices.Collect(maps.Keys(part.CodeObjects)), func(a, b target.ID) int { return cmp.Compare(a.String(), b.String()) })
	resources, err := codeobject.ReadResources(part.CodeObjects[file.Target])
	if err != nil {
		return nil, err
	}
	for _, k := range provenance.Kernels {
		r := resources[k.Name]
		file.Kernels[k.Name] = Kernel{r, file.Target.Processor().Occupancy(r.VGPRs, r.LDSBytes, r.Threads), k.Body, k.Layout}
	}
	for i, g := range part.Groups {
		problem := Problem{Name: g.Problem.Name(), Keys: provenance.Problems[i], NeverChosen: g.NeverChosen}
		for entry := g.First; entry < g.First+g.Count; entry++ {
			o := provenance.Solutions[entry]
			problem.Solutions = append(problem.Solutions, Solution{
				part.FirstIndex + entry, o.Position, o.Line, o.Name, o.Kernel, o.Conditions, o.NotFollowed, o.Notes, o.Keys,
			})
		}
		for _, r := range g.Table {
			problem.Table = append(problem.Table, Row{r.Size, r.UpTo, part.FirstIndex + r.Entry})
		}
		file.Problems = append(file.Problems, problem)
	}
	return file, nil
}

// Read reads a report's JSON.
func Read(path string) (*Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, fmt.Errorf("%s is not a build report: %w", path, err)
	}
	if r.Version != Version {
		return nil, fmt.Errorf("%s is not a build report of version %d", path, Version)
	}
	return &r, nil
}
