package host

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// A catalog lists its solutions, or has them in a blob with an index, an offset and a length for each.
type catalog struct {
	Solutions []msgpack.RawMessage `msgpack:"solutions"`
	Format    int                  `msgpack:"format_version"`
	Index     []int                `msgpack:"solutions_index"`
	Blob      []byte               `msgpack:"solutions_blob"`
}

const indexedFormat = 2

func (c *catalog) unpack() error {
	if c.Format > indexedFormat || len(c.Index)%3 != 0 {
		return fmt.Errorf("format_version %d with %d numbers in solutions_index is no known form", c.Format, len(c.Index))
	}
	for entry := range slices.Chunk(c.Index, 3) {
		offset, length := entry[1], entry[2]
		if offset < 0 || length < 0 || length > len(c.Blob)-offset {
			return fmt.Errorf("solution %d lies outside solutions_blob", entry[0])
		}
		c.Solutions = append(c.Solutions, c.Blob[offset:][:length])
	}
	return nil
}

// A record is a solution with the keys that it was read from.
type record struct {
	*Solution
	keys map[string]bool
	// indexed is set if it came from a blob.
	indexed bool
}

// eachRecord visits the solutions of a placeholder's catalog, each with the newest release that shows in its keys or the folder's files.
func (f Folder) eachRecord(prefix string, visit func(record) error) error {
	var c catalog
	if err := f.Decode(prefix+".dat", &c); err != nil {
		return err
	}
	path, oldest := filepath.Join(f.Dir, prefix+".dat"), Releases[0]
	if err := c.unpack(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, r := range Releases {
		if r.mapping != oldest.mapping && f.has(f.mapping(r)) {
			oldest = r
		}
	}
	for i, raw := range c.Solutions {
		r, err := readRecord(raw, oldest)
		r.indexed = c.Format == indexedFormat
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			return fmt.Errorf("%s: solution at position %d: %w", path, i, err)
		}
	}
	return nil
}

func readRecord(raw []byte, oldest *Release) (record, error) {
	r := record{Solution: &Solution{release: oldest}, keys: map[string]bool{}}
	var parts map[string]msgpack.RawMessage
	if len(raw) == 0 {
		return r, errors.New("the record is empty")
	} else if err := errors.Join(msgpack.Unmarshal(raw, &parts), msgpack.Unmarshal(raw, r.Solution)); err != nil {
		return r, err
	}
	for name, part := range parts {
		var fields map[string]msgpack.RawMessage
		r.keys[name] = true
		if name == "problemType" || name == "sizeMapping" || name == "internalArgsSupport" {
			_ = msgpack.Unmarshal(part, &fields) // If it is no map, its keys count as missing.
		}
		for field := range fields {
			r.keys[name+"."+field] = true
		}
	}
	if r.isRocBLAS() {
		return r, r.completeForRocBLAS(raw)
	}
	for _, release := range Releases[slices.Index(Releases, oldest):] {
		if r.keys[release.mark] {
			r.release = release
		}
	}
	return r, nil
}

// objections returns what would keep a release from loading a record, as the ends of sentences that start with its name.
func (f Folder) objections(release *Release, prefix string, r record) []string {
	list := release.objections(r.Solution, r.keys)
	if !release.packedCatalogs && (r.indexed || !f.hasFile(prefix+".dat")) {
		list = append(list, "reads no compressed or indexed catalog")
	}
	return list
}

// ReadSolutions returns the solutions of a placeholder's catalog. It fails if this package could not launch one.
func (f Folder) ReadSolutions(prefix string) (solutions []*Solution, err error) {
	err = f.eachRecord(prefix, func(r record) error {
		if r.isNeverAskedFor() {
			return nil
		}
		list := f.objections(r.release, prefix, r)
		if name := f.mapping(r.release); len(solutions) == 0 && !f.has(name) {
			list = append(list, "needs "+name)
		}
		if len(list) > 0 && r.release.fromSource {
			return fmt.Errorf("it is for %s, which %s", r.release.Name, strings.Join(list, ", and "))
		}
		solutions = append(solutions, r.Solution)
		return r.Validate()
	})
	return solutions, err
}

// Release returns the release that a placeholder's catalog was written for, or nil if it is empty.
func (f Folder) Release(prefix string) (release *Release, err error) {
	err = f.eachRecord(prefix, func(r record) error {
		release = r.release
		return nil
	})
	return release, err
}

// Objections returns why a release cannot use a placeholder's catalog, as the ends of sentences that start with its name.
func (f Folder) Objections(release *Release, prefix string) (list []string, err error) {
	add := func(objections ...string) {
		list = append(list, slices.DeleteFunc(objections, func(text string) bool { return slices.Contains(list, text) })...)
	}
	err = f.eachRecord(prefix, func(r record) error {
		add(f.objections(release, prefix, r)...)
		if renumbered := release.renumbered(r.release); len(renumbered) > 0 && r.Type.ChoosesActivation() {
			add("passes " + strings.Join(renumbered, "; "))
		}
		if r.Mapping.StreamK > 0 && release.streamKTotal != r.release.streamKTotal {
			add("passes other words to Stream-K kernels")
		}
		return nil
	})
	if name := f.mapping(release); !f.has(name) {
		add("finds a solution by its index only through " + name + ", which is absent")
	}
	return list, err
}
