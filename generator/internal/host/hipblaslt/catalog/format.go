package catalog

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
)

// Format is what differs between the files of releases.
type Format struct {
	release string // as the tags from and before name it
	// PerArch gives each architecture a subfolder and a mapping of its own.
	PerArch bool
	// readsCompressed is set if the host prefers a file's .zlib form to the plain one. Such a host also reads indexed catalogs.
	readsCompressed bool
	typesCompared   int   // by TypesEqual
	streamKModes    []int // that the loader takes; nil for any
	addPredicates   func(device, problem *variants)

	keptFields sync.Map // by the type of a struct
}

// The formats, named for the first ROCm that is known to have them.
var (
	Format71  = &Format{release: "7.1", typesCompared: 5}
	Format72  = &Format{release: "7.2", typesCompared: 5}
	Format101 = &Format{
		release: "10.1", PerArch: true, readsCompressed: true, typesCompared: 6, streamKModes: []int{0, 3, 4, 5}, addPredicates: addPredicates101,
	}
)

var oldestFirst = []string{"7.1", "7.2", "10.1"}

// has reports whether a field of the schema is a key of this format.
func (f *Format) has(field reflect.StructField) bool {
	own, before := slices.Index(oldestFirst, f.release), slices.Index(oldestFirst, field.Tag.Get("before"))
	return own >= slices.Index(oldestFirst, field.Tag.Get("from")) && (before < 0 || own < before)
}

func keyOf(field reflect.StructField) (key string, omitEmpty bool) {
	key, option, _ := strings.Cut(field.Tag.Get("msgpack"), ",")
	return key, option == "omitempty"
}

// Keep gives a struct of the schema as a map of this format's keys alone. Under TENSILE_DB=0x1000 any other is fatal.
func (f *Format) Keep(record any) msgpack.CustomEncoder {
	values := reflect.ValueOf(record)
	fields := f.fieldsOf(values.Type())
	kept := make(object, 0, 2*len(fields))
	for _, field := range fields {
		switch value := values.Field(field.index); {
		case field.omitEmpty && value.IsZero():
		case value.Kind() == reflect.Struct:
			kept = append(kept, field.key, f.Keep(value.Interface()))
		default:
			kept = append(kept, field.key, value.Interface())
		}
	}
	return kept
}

type keptField struct {
	index     int
	key       any // a string
	omitEmpty bool
}

// fieldsOf lists those of a struct's fields that this format has. Reading the tags is slow, so it is done once.
func (f *Format) fieldsOf(record reflect.Type) (fields []keptField) {
	if known, found := f.keptFields.Load(record); found {
		return known.([]keptField)
	}
	for field := range record.Fields() {
		if key, omitEmpty := keyOf(field); f.has(field) {
			fields = append(fields, keptField{field.Index[0], key, omitEmpty})
		}
	}
	f.keptFields.Store(record, fields)
	return fields
}

// Fits reports whether a solution has the keys that this format requires and another does not.
func (f *Format) Fits(l Listing) bool {
	for section := range reflect.TypeFor[Solution]().Fields() {
		if section.Type.Kind() != reflect.Struct {
			continue
		}
		name, _ := keyOf(section)
		for field := range section.Type.Fields() {
			key, _ := keyOf(field)
			tellsApart := field.Tag.Get("from")+field.Tag.Get("before") != "" && field.Tag.Get("host") != "optional"
			if _, present := at[object](l.record, name).get(key); tellsApart && f.has(field) && !present {
				return false
			}
		}
	}
	return true
}

// WithOccupancy gives an encoded entry the CUOccupancy of its kernel, which is known only once that is linked.
func WithOccupancy(entry []byte, ofKernel func(name string) (int, error)) ([]byte, error) {
	record, err := decodeValue(entry)
	if err != nil {
		return nil, err
	}
	workgroups, err := ofKernel(at[string](record, "kernelName"))
	if err != nil {
		return nil, err
	}
	launch := at[object](record, "sizeMapping")
	launch[slices.Index(launch, any("CUOccupancy"))+1] = workgroups
	return Marshal(record)
}
