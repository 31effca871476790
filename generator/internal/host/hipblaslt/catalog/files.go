package catalog

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/target"
)

// Compressed follows the name of a file in zlib's format.
const Compressed = ".zlib"

// Folder is the subfolder that holds an architecture's files, or "." if all share one.
func (f *Format) Folder(arch string) string {
	if f.PerArch {
		return arch
	}
	return "."
}

// MappingFile leads from a solution index to its catalog.
func (f *Format) MappingFile(arch string) string {
	if f.PerArch {
		return "TensileLiteLibrary_lazy_" + arch + "_Mapping.dat"
	}
	return "TensileLiteLibrary_lazy_Mapping.dat"
}

const masterPrefix = "TensileLibrary_lazy_"

// MasterFile is the catalog that the host reads first.
func MasterFile(arch string) string { return masterPrefix + arch + ".dat" }

// VariantSuffixes are what the host puts before a code object's extension, in the order it tries them.
var VariantSuffixes = [...]string{target.Any: "", target.Off: "-xnack-", target.On: "-xnack+"}

// HelperFile is the code object of the helper kernels.
func HelperFile(arch, variant string) string { return "Kernels.so-000-" + arch + variant + ".hsaco" }

// IndexMapping maps each catalog's lowest solution index to its prefix.
type IndexMapping map[int]string

// EncodeMsgpack writes the keys in order.
func (m IndexMapping) EncodeMsgpack(encoder *msgpack.Encoder) error {
	err := encoder.EncodeMapLen(len(m))
	for _, first := range slices.Sorted(maps.Keys(m)) {
		err = errors.Join(err, encoder.EncodeMulti(first, m[first]))
	}
	return err
}

// MarshalFile writes a catalog or a mapping.
func MarshalFile(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	return errors.Join(encode(buffered, value), buffered.Flush(), file.Close())
}

// Exists reports whether a catalog or a mapping is there, plain or compressed.
func Exists(path string) bool { return exists(path) || exists(path+Compressed) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// maxInflated bounds what a damaged file can make of itself.
const maxInflated = 1 << 30

// Preferred is the file that holds a catalog or a mapping. Like the hosts that know it, we prefer the compressed form.
func Preferred(path string) string {
	if exists(path + Compressed) {
		return path + Compressed
	}
	return path
}

// ReadFile gives the content of a catalog or a mapping.
func ReadFile(path string) ([]byte, error) {
	file := Preferred(path)
	data, err := os.ReadFile(file)
	if err != nil || file == path {
		return data, err
	}
	inflater, err := zlib.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(inflater, maxInflated))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return data, nil
}

// ReadMapping reads a mapping, whose keys may be numbers or their text.
func ReadMapping(path string) (IndexMapping, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	root, _ := decodeValue(data)
	pairs, ok := root.(object)
	mapping := IndexMapping{}
	for pair := range slices.Chunk(pairs, 2) {
		first, err := strconv.Atoi(fmt.Sprint(pair[0]))
		prefix, isText := pair[1].(string)
		mapping[first], ok = prefix, ok && isText && err == nil
	}
	if !ok {
		return nil, fmt.Errorf("%s is not a mapping from solution indices to catalogs", path)
	}
	return mapping, nil
}

// UnmarshalFile reads a catalog into a Go value.
func UnmarshalFile(path string, value any) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	if err := msgpack.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is not a catalog: %w", path, err)
	}
	return nil
}

// Marshal gives the same bytes for the same value.
func Marshal(value any) ([]byte, error) {
	const usualEntryBytes = 4096
	encoded := bytes.NewBuffer(make([]byte, 0, usualEntryBytes))
	err := encode(encoded, value)
	return encoded.Bytes(), err
}

func encode(w io.Writer, value any) error {
	return msgpack.NewEncoder(w).SetSortMapKeys(true).Encode(value)
}

// HardwareRows returns the rows of a master catalog, byte for byte.
func HardwareRows(path string) ([]any, error) {
	var master struct {
		Solutions []msgpack.RawMessage `msgpack:"solutions"`
		Indexed   []int                `msgpack:"solutions_index"`
		Library   struct {
			Type string               `msgpack:"type"`
			Rows []msgpack.RawMessage `msgpack:"rows"`
		} `msgpack:"library"`
	}
	if err := UnmarshalFile(path, &master); err != nil {
		return nil, err
	}
	if master.Library.Type != "Hardware" || len(master.Solutions)+len(master.Indexed) > 0 {
		return nil, fmt.Errorf("%s is not a lazy master catalog: it must have no solutions and a Hardware node", path)
	}
	var rows []any
	for _, r := range master.Library.Rows {
		rows = append(rows, r)
	}
	return rows, nil
}
