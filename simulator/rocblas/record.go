package rocblas

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

// A signature is a record between these marks. Byte i of its member n is i xor 89 n, and its padding is zero.
const openingMark, closingMark, memberStep = "rocBLAS\x00", "ROCblas\x00", 89

type span struct{ start, end int }

// A layout gives each member's place in a record.
type layout map[string]span

var errLayout = errors.New("it does not start with the signature of this release's test records")

// readLayout returns the layout, and the signature with which data starts.
func readLayout(data []byte, members []string) (layout, []byte, error) {
	body, opened := bytes.CutPrefix(data, []byte(openingMark))
	body, _, closed := bytes.Cut(body, []byte(closingMark))
	if !opened || !closed {
		return nil, nil, errLayout
	}
	l, at := layout{}, 0
	for n, name := range members {
		key := byte(n * memberStep)
		for at < len(body) && body[at] == 0 && key != 0 {
			at++
		}
		start := at
		for at < len(body) && body[at] == key^byte(at-start) {
			at++
		}
		l[name] = span{start, at}
		if at == start {
			return nil, nil, errLayout
		}
	}
	if len(bytes.Trim(body[at:], "\x00")) > 0 {
		return nil, nil, errLayout
	}
	return l, slices.Clone(data[:len(openingMark)+len(body)+len(closingMark)]), nil
}

// readRecords returns a data file's signature and the records that are wanted. The file is too large to hold whole.
func readRecords(path string, members []string, wanted func(record) bool) (signature []byte, records []record, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	reader := bufio.NewReaderSize(file, 1<<20)
	start, _ := reader.Peek(4096) // A short file has no signature, or else fails below.
	l, signature, err := readLayout(start, members)
	if err == nil {
		_, err = reader.Discard(len(signature))
	}
	for r := (record{l, make([]byte, max(0, len(signature)-len(openingMark)-len(closingMark)))}); err == nil; {
		if _, err = io.ReadFull(reader, r.data); err == nil && wanted(r) {
			records = append(records, r.clone())
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return signature, records, nil
}

type record struct {
	layout layout
	data   []byte
}

func (r record) clone() record { return record{r.layout, slices.Clone(r.data)} }

func (r record) bytes(member string) []byte {
	place := r.layout[member]
	return r.data[place.start:place.end]
}

func (r record) text(member string) string {
	text, _, _ := bytes.Cut(r.bytes(member), []byte{0})
	return string(text)
}

// number reads a signed member of 8 bytes, or a smaller one that is not negative.
func (r record) number(member string) int64 {
	var word [8]byte
	copy(word[:], r.bytes(member))
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (r record) real(member string) float64 { return math.Float64frombits(uint64(r.number(member))) }

func (r record) set(member string, value int64) {
	copy(r.bytes(member), binary.LittleEndian.AppendUint64(nil, uint64(value)))
}
