package catalog

import (
	"errors"
	"fmt"
)

// indexedVersion is the format_version of a catalog whose solutions lie encoded in one blob, for the host to decode on demand.
const indexedVersion = 2

// unindex gives an indexed catalog the list of solutions that a plain one has.
func unindex(root object) (object, error) {
	if version := at[int](root, "format_version"); version != indexedVersion {
		return nil, fmt.Errorf("the catalog has format_version %d, and only %d is known", version, indexedVersion)
	}
	const entry = 3 // a solution's index, offset and length
	table, blob := items[int](at[[]any](root, "solutions_index")), at[[]byte](root, "solutions_blob")
	if len(table)%entry != 0 {
		return nil, errors.New("the length of solutions_index is not a multiple of 3")
	}
	solutions := []any{}
	for ; len(table) > 0; table = table[entry:] {
		offset, length := table[1], table[2]
		if offset < 0 || length < 0 || length > len(blob)-offset {
			return nil, fmt.Errorf("solution %d lies outside solutions_blob", table[0])
		}
		solution, err := decodeValue(blob[offset : offset+length])
		if err != nil {
			return nil, fmt.Errorf("solution %d is %w", table[0], err)
		}
		solutions = append(solutions, solution)
	}
	return append(object{"solutions", solutions}, root...), nil
}
