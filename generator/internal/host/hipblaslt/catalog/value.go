package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// maxDepth bounds the nesting of a catalog that is read, which may be damaged or foreign.
const maxDepth = 200

// valueReader decodes msgpack into int, float64, bool, string, nil, []byte, []any and object. Unlike the library's
// generic decoder it trusts no length or depth, and shares the many equal strings of a catalog.
type valueReader struct {
	data    []byte
	source  *bytes.Reader
	decoder *msgpack.Decoder
	strings map[string]any
}

// object is a map, as its keys and values in turn.
type object []any

func (o object) get(key string) (any, bool) {
	for i := 0; i < len(o); i += 2 {
		if name, ok := o[i].(string); ok && name == key {
			return o[i+1], true
		}
	}
	return nil, false
}

// EncodeMsgpack keeps the order of the keys.
func (o object) EncodeMsgpack(encoder *msgpack.Encoder) error {
	return errors.Join(encoder.EncodeMapLen(len(o)/2), encoder.EncodeMulti(o...))
}

// at follows keys through nested objects. It gives the zero value if there is no T there.
func at[T any](value any, keys ...string) T {
	for _, key := range keys {
		o, _ := value.(object)
		value, _ = o.get(key)
	}
	found, _ := value.(T)
	return found
}

func decodeValue(data []byte) (any, error) {
	source := bytes.NewReader(data)
	r := valueReader{data, source, msgpack.NewDecoder(source), map[string]any{}}
	value, err := r.value(0)
	if err != nil {
		return nil, fmt.Errorf("not msgpack, or cut short, at byte %d: %w", len(data)-source.Len(), err)
	}
	return value, nil
}

func (r *valueReader) value(depth int) (any, error) {
	code, err := r.decoder.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case msgpcode.IsString(code):
		return r.text()
	case msgpcode.IsBin(code):
		return r.bytes()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		pairs, err := r.decoder.DecodeMapLen()
		items, err := r.items(2*pairs, depth, err)
		return object(items), err
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		count, err := r.decoder.DecodeArrayLen()
		return r.items(count, depth, err)
	case code == msgpcode.True || code == msgpcode.False:
		return r.decoder.DecodeBool()
	case code == msgpcode.Float || code == msgpcode.Double:
		return r.decoder.DecodeFloat64()
	case code == msgpcode.Nil:
		return nil, r.decoder.DecodeNil()
	case code == msgpcode.Uint64:
		number, err := r.decoder.DecodeUint64()
		return int(min(number, math.MaxInt)), err
	}
	return r.decoder.DecodeInt()
}

var errLength = errors.New("a length runs past the end")

func (r *valueReader) items(count, depth int, err error) ([]any, error) {
	switch {
	case err != nil:
		return nil, err
	case count > r.source.Len():
		return nil, errLength
	case depth > maxDepth:
		return nil, errors.New("values nest too deeply")
	}
	items := make([]any, 0, min(count, 1024))
	for range count {
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (r *valueReader) bytes() ([]byte, error) {
	length, err := r.decoder.DecodeBytesLen()
	if err != nil {
		return nil, err
	}
	if length > r.source.Len() {
		return nil, errLength
	}
	start := len(r.data) - r.source.Len()
	r.source.Reset(r.data[start+length:])
	return r.data[start : start+length], nil
}

func (r *valueReader) text() (any, error) {
	data, err := r.bytes()
	text, ok := r.strings[string(data)]
	if !ok {
		key := string(data)
		text = key
		r.strings[key] = text
	}
	return text, err
}
