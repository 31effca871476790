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
// generic decoder it trusts no length or depth, and shares the many equal values of a catalog.
type valueReader struct {
	data    []byte
	source  *bytes.Reader
	decoder *msgpack.Decoder
}

// A place remembers the last value that was read there, such as at one key of the previous solution.
// Solutions differ little, so most values are found by comparing bytes, and are not decoded again.
type place struct {
	encoded []byte
	value   any
	items   []place
}

// mostPlaces is how many items of a list or a map have a place each. Those of a longer one, such as a table, share one.
const mostPlaces = 200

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
	r := valueReader{data, source, msgpack.NewDecoder(source)}
	value, err := r.value(new(place), 0)
	if err != nil {
		return nil, fmt.Errorf("not msgpack, or cut short, at byte %d: %w", len(data)-source.Len(), err)
	}
	return value, nil
}

func (r *valueReader) rest() []byte { return r.data[len(r.data)-r.source.Len():] }

func (r *valueReader) value(p *place, depth int) (_ any, err error) {
	rest := r.rest()
	if len(p.encoded) > 0 && bytes.HasPrefix(rest, p.encoded) {
		r.source.Reset(rest[len(p.encoded):])
		return p.value, nil
	}
	p.value, err = r.decode(p, depth)
	p.encoded = rest[:len(rest)-r.source.Len()]
	return p.value, err
}

func (r *valueReader) decode(p *place, depth int) (any, error) {
	code, err := r.decoder.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case msgpcode.IsString(code):
		text, err := r.bytes()
		return string(text), err
	case msgpcode.IsBin(code):
		return r.bytes()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		pairs, err := r.decoder.DecodeMapLen()
		items, err := r.items(p, 2*pairs, depth, err)
		return object(items), err
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		count, err := r.decoder.DecodeArrayLen()
		return r.items(p, count, depth, err)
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

func (r *valueReader) items(p *place, count, depth int, err error) ([]any, error) {
	switch {
	case err != nil:
		return nil, err
	case count > r.source.Len():
		return nil, errLength
	case depth > maxDepth:
		return nil, errors.New("values nest too deeply")
	}
	places := count
	if isSolutions := depth == 1; isSolutions || count > mostPlaces {
		places = 1
	}
	if missing := places - len(p.items); missing > 0 {
		p.items = append(p.items, make([]place, missing)...)
	}
	items := make([]any, 0, min(count, 1024))
	for i := range count {
		item, err := r.value(&p.items[min(i, places-1)], depth+1)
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
	rest := r.rest()
	r.source.Reset(rest[length:])
	return rest[:length], nil
}
