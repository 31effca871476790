package host

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

const masterPrefix, compressed = "TensileLibrary_lazy_", ".zlib"

// A Folder is where a library keeps the files of one processor.
type Folder struct{ Dir, Processor string }

// Folders lists, by processor, the master catalogs that are in dir itself or in a folder of it for one processor.
func Folders(dir string) ([]Folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	found := map[string]Folder{}
	for _, entry := range entries {
		rest, isMaster := strings.CutPrefix(strings.TrimSuffix(entry.Name(), compressed), masterPrefix)
		if processor, ok := strings.CutSuffix(rest, ".dat"); isMaster && ok {
			// Told to use dir, the host looks no further.
			found[processor] = Folder{dir, processor}
		} else if own := (Folder{filepath.Join(dir, entry.Name()), entry.Name()}); found[own.Processor].Dir == "" && own.has(own.master()) {
			found[own.Processor] = own
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Folder) int { return strings.Compare(a.Processor, b.Processor) }), nil
}

func (f Folder) master() string { return masterPrefix + f.Processor + ".dat" }

func (f Folder) mapping(r *Release) string { return strings.Replace(r.mapping, "*", f.Processor, 1) }

func (f Folder) has(catalog string) bool { return f.hasFile(catalog) || f.hasFile(catalog+compressed) }

func (f Folder) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(f.Dir, name))
	return err == nil
}

// Decode reads a catalog, given its name with .dat. Like the host, it prefers a compressed one.
func (f Folder) Decode(name string, into any) error {
	path := filepath.Join(f.Dir, name)
	data, err := inflate(path + compressed)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return err
	}
	if err := msgpack.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: not a hipBLASLt catalog: %w", path, err)
	}
	return nil
}

func inflate(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := zlib.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(reader)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// A Master is what a master catalog says of the other files.
type Master struct {
	// Placeholders are the file name prefixes that it names, sorted.
	Placeholders []string
	// Overlay lists those that an overlay put before its base library's. The host ignores that key.
	Overlay []string
}

// ReadMaster reads the master catalog.
func (f Folder) ReadMaster() (Master, error) {
	var catalog struct {
		Library any      `msgpack:"library"`
		Overlay []string `msgpack:"overlayCatalogs"`
	}
	if err := f.Decode(f.master(), &catalog); err != nil {
		return Master{}, err
	}
	found := map[string]bool{}
	var walk func(node any)
	walk = func(node any) {
		switch node := node.(type) {
		case []any:
			for _, child := range node {
				walk(child)
			}
		case map[string]any:
			if prefix, ok := node["value"].(string); ok && node["type"] == "Placeholder" {
				found[prefix] = true
			}
			for _, child := range node {
				walk(child)
			}
		}
	}
	walk(catalog.Library)
	return Master{slices.Sorted(maps.Keys(found)), catalog.Overlay}, nil
}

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
		if r.indexed = c.Format == indexedFormat; err == nil {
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
		if r.keys[name] = true; name == "problemType" || name == "sizeMapping" || name == "internalArgsSupport" {
			_ = msgpack.Unmarshal(part, &fields) // If it is no map, its keys are missed.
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
