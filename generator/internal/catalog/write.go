package catalog

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/parallel"
	"rules_rocm/generator/internal/target"
)

// MappingFile leads from a solution index to its catalog, for all architectures.
const MappingFile = "TensileLiteLibrary_lazy_Mapping.dat"

const masterPrefix = "TensileLibrary_lazy_"

func masterFile(arch string) string { return masterPrefix + arch + ".dat" }

// variantSuffixes are what the host puts before a code object's extension, in the order it tries them.
var variantSuffixes = [...]string{target.Any: "", target.Off: "-xnack-", target.On: "-xnack+"}

func helperFile(arch, variant string) string { return "Kernels.so-000-" + arch + variant + ".hsaco" }

// document is a master catalog or a part's. The host ignores helperSymbols, which is for Verify.
type document struct {
	Solutions     []indexed `msgpack:"solutions"`
	Library       any       `msgpack:"library"`
	HelperSymbols []string  `msgpack:"helperSymbols,omitempty"`
}

// Write fills dir with the library. helpers gives each target's helper code object; an overlay has none,
// because its parts carry their own.
func (l *Layout) Write(ctx context.Context, dir string, helpers map[target.ID]string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	copies := map[string]string{}
	for _, name := range l.base.files {
		copies[name] = filepath.Join(l.base.dir, name)
	}
	for id, path := range helpers {
		copies[helperFile(id.Arch, variantSuffixes[id.XNACK])] = path
	}
	byArch := map[string][]*Part{}
	mapping := indexMapping{}
	maps.Copy(mapping, l.base.mapping)
	for _, part := range l.Parts {
		for id, path := range part.CodeObjects {
			copies[part.Prefix+variantSuffixes[id.XNACK]+".co"] = path
		}
		byArch[part.Target.Arch] = append(byArch[part.Target.Arch], part)
		mapping[part.FirstIndex] = part.Prefix
	}
	for arch, parts := range byArch {
		baseRows, err := l.base.hardwareRows(arch)
		if err != nil {
			return err
		}
		master := document{Solutions: []indexed{}, Library: rowsNode{"Hardware", append(hardwareRows(parts), baseRows...)}}
		if err := marshalFile(filepath.Join(dir, masterFile(arch)), master); err != nil {
			return err
		}
		delete(copies, masterFile(arch))
	}
	delete(copies, MappingFile)
	names, jobs := slices.Sorted(maps.Keys(copies)), runtime.GOMAXPROCS(0)
	if len(mapping) > 0 {
		if err := marshalFile(filepath.Join(dir, MappingFile), mapping); err != nil {
			return err
		}
	}
	return errors.Join(
		parallel.Each(ctx, jobs, len(l.Classic), func(i int) error { return l.Classic[i].writeManifests(dir) }),
		parallel.Each(ctx, jobs, len(l.Parts), func(i int) error { return l.Parts[i].writeCatalog(dir) }),
		parallel.Each(ctx, jobs, len(names), func(i int) error { return copyFile(copies[names[i]], filepath.Join(dir, names[i])) }),
	)
}

func (p *Part) writeCatalog(dir string) error {
	var entries [][]byte
	if err := readRecord(p.Record, new(msgpack.RawMessage), &entries); err != nil {
		return err
	}
	catalog := document{Library: p.tree(), HelperSymbols: p.Helpers}
	for i := range len(entries) + p.padding {
		catalog.Solutions = append(catalog.Solutions, indexed{entries[min(i, len(entries)-1)], p.FirstIndex + i})
	}
	return marshalFile(filepath.Join(dir, p.Prefix+".dat"), catalog)
}

// indexMapping maps each catalog's lowest solution index to its prefix.
type indexMapping map[int]string

// EncodeMsgpack writes the keys in order.
func (m indexMapping) EncodeMsgpack(encoder *msgpack.Encoder) error {
	err := encoder.EncodeMapLen(len(m))
	for _, first := range slices.Sorted(maps.Keys(m)) {
		err = errors.Join(err, encoder.EncodeMulti(first, m[first]))
	}
	return err
}

func marshalFile(path string, value any) error {
	encoded, err := marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o666)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	destination, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, source)
	return errors.Join(err, destination.Close())
}
