package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/target"
)

// MappingFile leads from a solution index to its catalog, for all architectures.
const MappingFile = "TensileLiteLibrary_lazy_Mapping.dat"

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
	encoded, err := Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o666)
}

// UnmarshalFile reads one into a Go value.
func UnmarshalFile(path string, value any) error {
	data, err := os.ReadFile(path)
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
	var encoded bytes.Buffer
	encoder := msgpack.NewEncoder(&encoded)
	encoder.SetSortMapKeys(true)
	err := encoder.Encode(value)
	return encoded.Bytes(), err
}
