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
			// A catalog in dir itself wins, since the host then looks no further.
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
