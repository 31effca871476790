// Package library gathers what each logic file was built into, for a host to arrange in a folder.
package library

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/memo"
	"rules_rocm/generator/internal/target"
)

// Input is one logic file, built for one target.
type Input struct{ Record, CodeObject string }

// Part is what one logic file gives a library: its entries and their code objects.
type Part struct {
	Header
	Record      string
	CodeObjects map[target.ID]string // one per variant of its architecture

	// Its Writer settles these.
	Prefix     string // its files' name
	FirstIndex int    // of its entries, which are numbered in order
}

// Library is the parts of a folder. Their order follows from the records' content, never from the order of the inputs.
type Library struct {
	Host    string
	Base    string  // the installed folder that it overlays, if any
	Parts   []*Part // in the order in which a host should try them
	Emptied []*Part // files whose every solution was left out
	Skipped []SkippedTarget

	Spares *memo.Spares // optional

	IsDraft   bool // its code objects are empty, and it is written only for the names of its files
	NextIndex int  // the first solution index that no part has yet

	servedBy map[string]string // the generic architecture whose code a device loads
}

// SkippedTarget is a target that was left out.
type SkippedTarget struct{ Target, Cause string }

func (s SkippedTarget) String() string { return "target " + s.Target + " is left out: " + s.Cause }

// SkipUnsupported notes targets that we cannot build for.
func (l *Library) SkipUnsupported(targets []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		l.Skipped = append(l.Skipped, SkippedTarget{name, "it is not supported"})
	}
}

// Skips reports whether a target was left out.
func (l *Library) Skips(id target.ID) bool {
	return slices.ContainsFunc(l.Skipped, func(s SkippedTarget) bool { return s.Target == id.String() })
}

// inOverlay replaces the kinds that answer for every size, and so would hide the base.
var inOverlay = map[Kind]Kind{GridBased: Equality, Euclidean: Equality, Prediction: FreeSize}

// Gather reads the records' headers.
func Gather(ctx context.Context, inputs []Input, base string) (*Library, error) {
	l := &Library{Base: base}
	if err := l.gather(ctx, inputs); err != nil {
		return nil, err
	}
	l.spreadOverMembers()
	for _, part := range l.Parts {
		if narrower, ok := inOverlay[part.Kind]; ok && base != "" {
			part.Kind = narrower
		}
	}
	slices.SortFunc(l.Parts, func(a, b *Part) int {
		if order := Precedence(a, b); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(stem(a.Source), stem(b.Source)), bytes.Compare(a.Digest[:], b.Digest[:]))
	})
	return l, checkNeeds(l.Parts)
}

// Precedence orders parts by architecture, then those for a CU count first, then by kind of table. Fallback logic comes last.
func Precedence(a, b *Part) int {
	last := func(p *Part) int {
		if p.IsFallback {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.Target.Arch, b.Target.Arch), last(a)-last(b), b.CUCount-a.CUCount, a.Kind.Rank()-b.Kind.Rank())
}

// PartsBy lists the parts that a host encoded.
func (l *Library) PartsBy(writer string) []*Part {
	return slices.DeleteFunc(slices.Clone(l.Parts), func(p *Part) bool { return p.Writer != writer })
}

// Number gives the parts' solutions the next indices.
func (l *Library) Number(parts []*Part) {
	for _, part := range parts {
		part.FirstIndex = l.NextIndex
		l.NextIndex += part.Count()
	}
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// gather makes one part of all the records with the same content: a file's xnack variants, or copies of a file.
func (l *Library) gather(ctx context.Context, inputs []Input) error {
	type content struct {
		arch   string
		digest [sha256.Size]byte
	}
	byContent := map[content]*Part{}
	served, maySkip, seen := map[target.ID]bool{}, map[target.ID]bool{}, map[string]bool{}
	for _, input := range inputs {
		header, err := readHeader(ctx, input.Record)
		if err != nil {
			return err
		}
		part := &Part{Header: header, Record: input.Record, CodeObjects: map[target.ID]string{}}
		if l.Host = cmp.Or(l.Host, part.Host); l.Host != part.Host {
			return fmt.Errorf("%s was built for host %s, and other files for %s; a library has one host", part.Source, part.Host, l.Host)
		}
		id := part.Target
		served[id] = served[id] || part.Count() > 0
		maySkip[id] = maySkip[id] || part.MaySkipTarget
		seen[part.Architecture] = true
		if part.Count() == 0 {
			if part.Architecture == id.Arch {
				l.Emptied = append(l.Emptied, part)
			}
			continue
		}
		key := content{id.Arch, part.Digest}
		if same := byContent[key]; same == nil {
			byContent[key] = part
		} else if part.Source < same.Source {
			same.Source, same.Record = part.Source, part.Record
		}
		byContent[key].CodeObjects[id] = input.CodeObject
	}
	l.Parts = slices.Collect(maps.Values(byContent))
	slices.SortFunc(l.Emptied, func(a, b *Part) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target.String(), b.Target.String()))
	})
	for _, id := range sortedTargets(served) {
		if !served[id] && maySkip[id] && len(l.Parts) > 0 {
			l.Skipped = append(l.Skipped, SkippedTarget{id.String(), "no solution can be built for it"})
			delete(served, id)
		}
	}
	return checkTargets(served, slices.Sorted(maps.Keys(seen)), l.Parts)
}

func sortedTargets(set map[target.ID]bool) []target.ID {
	return slices.SortedFunc(maps.Keys(set), func(a, b target.ID) int { return cmp.Compare(a.String(), b.String()) })
}

func checkTargets(served map[target.ID]bool, seen []string, parts []*Part) error {
	if len(served) == 0 {
		return fmt.Errorf("no logic file is for a supported target: %s", strings.Join(target.Supported(), ", "))
	}
	ids := sortedTargets(served)
	for i, id := range ids {
		if !served[id] {
			return fmt.Errorf("no logic file has a solution for target %s; the files are for %s", id, strings.Join(seen, ", "))
		}
		for _, other := range ids[:i] {
			if other.Arch == id.Arch && other.XNACK == id.XNACK {
				return fmt.Errorf("targets %s and %s would share file names: those tell variants apart by xnack alone", other, id)
			}
		}
		for _, part := range parts {
			if part.Target.Arch == id.Arch && part.CodeObjects[id] == "" {
				return fmt.Errorf("%s is not built alike for %s and for the other variants of %s, which share its catalog", part.Source, id, id.Arch)
			}
		}
	}
	return nil
}
