package catalog

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Input is one logic file, built for one target.
type Input struct{ Record, CodeObject string }

// Part is one catalog of a library and its code objects.
type Part struct {
	Header
	Record      string
	Prefix      string               // its files' name
	FirstIndex  int                  // of its entries, which are numbered in order
	CodeObjects map[target.ID]string // one per variant of its architecture

	identity [sha256.Size]byte
	padding  int // further indices, which repeat its last entry and which no table names
}

// Layout is where every solution of a library goes. It follows from the records' content, never from their order.
type Layout struct {
	Parts   []*Part // in the order in which the host should try them
	Classic []*Part // those with a manifest, which the host never sees
	Emptied []*Part // files whose every solution was left out
	base    *base
}

// Lay reads the records' headers. If baseDir is not empty, the library overlays the one there.
func Lay(inputs []Input, baseDir string) (*Layout, error) {
	parts, emptied, err := gather(inputs)
	if err != nil {
		return nil, err
	}
	layout := &Layout{Parts: parts, Emptied: emptied}
	if layout.base, err = readBase(baseDir); err != nil {
		return nil, err
	}
	for _, part := range parts {
		if baseDir != "" && part.Kind == logic.GridBased {
			part.Kind = logic.Equality // a grid answers for every size, and would hide the base
		}
		if part.identity, err = identify(&part.Header); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(parts, func(a, b *Part) int {
		return cmp.Or(
			cmp.Compare(a.Target.Arch, b.Target.Arch), b.CUCount-a.CUCount, int(a.Kind-b.Kind),
			cmp.Compare(stem(a.Source), stem(b.Source)), bytes.Compare(a.Digest[:], b.Digest[:]))
	})
	layout.name()
	// File names only settle which of two files for the same problem types comes first.
	slices.SortFunc(parts, func(a, b *Part) int {
		return cmp.Or(cmp.Compare(a.Target.Arch, b.Target.Arch), b.CUCount-a.CUCount, int(a.Kind-b.Kind), cmp.Compare(a.Prefix, b.Prefix))
	})
	if err := layout.setClassicAside(); err != nil {
		return nil, err
	}
	return layout, layout.number()
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// gather makes one part of the records that say the same: a file's xnack variants, or copies of a file.
func gather(inputs []Input) (parts, emptied []*Part, err error) {
	type content struct {
		arch   string
		digest [sha256.Size]byte
	}
	byContent := map[content]*Part{}
	served, seen := map[target.ID]bool{}, map[string]bool{}
	for _, input := range inputs {
		part := &Part{Record: input.Record, CodeObjects: map[target.ID]string{}}
		if err := readRecord(input.Record, &part.Header); err != nil {
			return nil, nil, err
		}
		id := part.Target
		served[id] = served[id] || part.entries() > 0
		seen[part.Architecture] = true
		if part.entries() == 0 {
			if part.Architecture == id.Arch {
				emptied = append(emptied, part)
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
	parts = slices.Collect(maps.Values(byContent))
	slices.SortFunc(emptied, func(a, b *Part) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target.String(), b.Target.String()))
	})
	return parts, emptied, checkTargets(served, slices.Sorted(maps.Keys(seen)), parts)
}

func checkTargets(served map[target.ID]bool, seen []string, parts []*Part) error {
	if len(served) == 0 {
		return fmt.Errorf("no logic file is for a supported target: %s", strings.Join(target.Supported(), ", "))
	}
	ids := slices.SortedFunc(maps.Keys(served), func(a, b target.ID) int { return cmp.Compare(a.String(), b.String()) })
	for i, id := range ids {
		if !served[id] {
			return fmt.Errorf("no logic file has a solution for target %s; the files are for %s", id, strings.Join(seen, ", "))
		}
		for _, other := range ids[:i] {
			if other.Arch == id.Arch && other.XNACK == id.XNACK {
				return fmt.Errorf("targets %s and %s would share file names: hipBLASLt tells variants apart by xnack alone", other, id)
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

// identify digests what a part is for. Editing its solutions leaves that alone.
func identify(h *Header) ([sha256.Size]byte, error) {
	what := []any{h.Target.Arch, h.CUCount, h.Kind}
	for i := range h.Groups {
		what = append(what, describeProblem(&h.Groups[i].Problem))
	}
	encoded, err := marshal(what)
	return sha256.Sum256(encoded), err
}

func (l *Layout) name() {
	taken := map[string]bool{}
	for _, part := range l.Parts {
		what := fmt.Sprintf("%s_%s_%x", strings.TrimPrefix(part.Groups[0].Problem.Name(), "Cijk_"), part.Kind, part.identity[:4])
		where := part.Target.Arch
		if part.CUCount != 0 {
			where = fmt.Sprintf("CU%d_%s", part.CUCount, where)
		}
		for ordinal := 0; part.Prefix == "" || taken[part.Prefix] || l.base.has(part.Prefix+".dat"); ordinal++ {
			part.Prefix = fmt.Sprintf("TensileLibrary_%s_%03d_%s", what, ordinal, where)
		}
		taken[part.Prefix] = true
	}
}

// indexBatch is how many indices AMD's test and sample programs ask for at once. They count up from 0,
// and drop the first batch that is not whole.
const indexBatch = 100

// number gives the solutions indices without a gap, after any of the base's, up to a whole batch.
func (l *Layout) number() error {
	next, err := l.base.nextIndex()
	for _, part := range l.Parts {
		part.FirstIndex = next
		next += part.entries()
	}
	if len(l.Parts) > 0 {
		l.Parts[len(l.Parts)-1].padding = (indexBatch - next%indexBatch) % indexBatch
		next += l.Parts[len(l.Parts)-1].padding
	}
	for _, part := range l.Classic { // only reports show these
		part.FirstIndex = next
		next += part.entries()
	}
	if err == nil && next > math.MaxInt32-indexBatch {
		return fmt.Errorf("the base library leaves too few solution indices: they end at %d", math.MaxInt32)
	}
	return err
}
