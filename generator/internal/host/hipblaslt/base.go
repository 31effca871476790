package hipblaslt

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/host/hipblaslt/catalog"
	"rules_rocm/generator/internal/logic"
)

// base is the installed library under an overlay. Without one, it is empty.
type base struct {
	dir     string
	files   []string // sorted
	mapping map[int]string
}

func readBase(dir string) (*base, error) {
	b := &base{dir: dir}
	if dir == "" {
		return b, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err != nil {
			return nil, err
		} else if info.Mode().IsRegular() {
			b.files = append(b.files, entry.Name())
		}
	}
	if !b.has(catalog.MappingFile) {
		return nil, fmt.Errorf("%s is not a hipBLASLt library folder: it has no %s", dir, catalog.MappingFile)
	}
	return b, catalog.UnmarshalFile(filepath.Join(dir, catalog.MappingFile), &b.mapping)
}

func (b *base) has(file string) bool {
	_, found := slices.BinarySearch(b.files, file)
	return found
}

// nextIndex is the first solution index that the base does not use.
func (b *base) nextIndex() (int, error) {
	if len(b.mapping) == 0 {
		return 0, nil
	}
	last := slices.Max(slices.Collect(maps.Keys(b.mapping)))
	name := b.mapping[last] + ".dat"
	if !b.has(name) { // the folder was cut down to some architectures
		return last + logic.MaxSolutions, nil
	}
	c, err := catalog.Format{}.Read(filepath.Join(b.dir, name))
	if err != nil {
		return 0, err
	}
	for _, s := range c.Solutions {
		last = max(last, s.Index)
	}
	return last + 1, nil
}

// hardwareRows returns the rows of the base's master catalog for arch, byte for byte.
func (b *base) hardwareRows(arch string) ([]any, error) {
	if !b.has(catalog.MasterFile(arch)) {
		return nil, nil
	}
	var master struct {
		Solutions []msgpack.RawMessage `msgpack:"solutions"`
		Library   struct {
			Type string               `msgpack:"type"`
			Rows []msgpack.RawMessage `msgpack:"rows"`
		} `msgpack:"library"`
	}
	path := filepath.Join(b.dir, catalog.MasterFile(arch))
	if err := catalog.UnmarshalFile(path, &master); err != nil {
		return nil, err
	}
	if master.Library.Type != "Hardware" || len(master.Solutions) > 0 {
		return nil, fmt.Errorf("%s is not a lazy master catalog: it must have no solutions and a Hardware node", path)
	}
	var rows []any
	for _, r := range master.Library.Rows {
		rows = append(rows, r)
	}
	return rows, nil
}
