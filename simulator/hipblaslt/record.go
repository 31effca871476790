package hipblaslt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A layout is that of the C structure which the test YAML declares as "Arguments".
type layout struct {
	offsets map[string]int
	size    int
}

// wideTypes gives the sizes that are not 4 bytes, as those of int, float and the enumerations are.
var wideTypes = map[string]int{
	"c_char": 1, "c_bool": 1, "c_int8": 1, "c_uint8": 1, "c_int16": 2, "c_uint16": 2,
	"c_int64": 8, "c_uint64": 8, "c_size_t": 8, "c_double": 8,
}

func (r Release) readLayout(arguments *yaml.Node) (*layout, error) {
	var members []map[string]string
	if err := arguments.Decode(&members); err != nil {
		return nil, err
	}
	l := &layout{offsets: map[string]int{}}
	alignTo := func(size int) { l.size = (l.size + size - 1) / size * size }
	for _, member := range members {
		for name, declared := range member {
			element, count, _ := strings.Cut(strings.ReplaceAll(declared, " ", "")+"*1", "*")
			length, err := strconv.Atoi(strings.TrimSuffix(count, "*1"))
			if err != nil {
				return nil, fmt.Errorf("argument %s: %w", name, err)
			}
			size, ok := wideTypes[element]
			if !ok {
				size = 4
			}
			alignTo(size)
			l.offsets[name] = l.size
			l.size += size * length
		}
	}
	alignTo(8)
	for _, name := range append([]string{"name", "category", "gpu_arch", "gpu_arch_exclude", "M", "N", "K", "batch_count", "grouped_gemm"}, r.newMembers...) {
		if _, ok := l.offsets[name]; !ok {
			return nil, fmt.Errorf("the list of Arguments lacks %s, which hipBLASLt %s reads", name, r.Version)
		}
	}
	return l, nil
}

// split cuts a data file into its signature, which is a record between two marks, and its cases.
func (l *layout) split(data []byte) (signature []byte, records []record, err error) {
	const mark = "HIPblaslT\x00"
	end := l.size + 2*len(mark)
	if len(data) < end || !bytes.HasSuffix(data[:end], []byte(mark)) || (len(data)-end)%l.size != 0 {
		return nil, nil, errors.New("the expanded cases do not have the layout that Arguments declares")
	}
	for one := range slices.Chunk(data[end:], l.size) {
		records = append(records, record{l, one})
	}
	return data[:end], records, nil
}

type record struct {
	layout *layout
	data   []byte
}

// from returns the record from a member on. A member that the layout lacks reads as zero.
func (r record) from(member string) []byte {
	if offset, ok := r.layout.offsets[member]; ok {
		return r.data[offset:]
	}
	return make([]byte, 8)
}

func (r record) flag(member string) bool { return r.from(member)[0] != 0 }

func (r record) number(member string) int {
	return int(int32(binary.LittleEndian.Uint32(r.from(member))))
}

func (r record) text(member string) string {
	text, _, _ := bytes.Cut(r.from(member), []byte{0})
	return string(text)
}

func (r record) work() int64 {
	count := func(member string) int { return max(1, r.number(member)) }
	var sum int64
	for gemm := range min(count("grouped_gemm"), 32) {
		size := func(member string) int64 { return int64(binary.LittleEndian.Uint64(r.from(member)[8*gemm:])) }
		sum += size("M") * size("N") * size("K")
	}
	return sum * int64(count("batch_count"))
}

// The values of the record's enumerations that features look for.
const (
	firstBlockScaling = 3
	sigmoidActivation = 5
)

// features tell whether a case needs something that a Selection can leave out.
var features = map[string]func(record) bool{
	"swizzle": func(r record) bool { return r.flag("swizzle_a") || r.flag("swizzle_b") },
	"mx":      func(r record) bool { return max(r.number("scaleA"), r.number("scaleB")) >= firstBlockScaling },
	"sigmoid": func(r record) bool { return r.number("activation_type") == sigmoidActivation },
}

// Features returns the names that Selection.Without takes.
func Features() []string { return slices.Sorted(maps.Keys(features)) }

// appliesTo repeats the client's own filter, so that the number of cases to expect is known beforehand.
func (r record) appliesTo(target string) (bool, error) {
	for member, wanted := range map[string]bool{"gpu_arch": true, "gpu_arch_exclude": false} {
		if pattern := r.text(member); pattern != "" {
			if matches, err := regexp.MatchString(pattern, strings.TrimPrefix(target, "gfx")); err != nil || matches != wanted {
				return false, err
			}
		}
	}
	return true, nil
}
