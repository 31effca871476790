package host

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/internal/testenv"
)

type object = map[string]any

// newestRecord returns a solution with just the keys that the newest release requires.
func newestRecord() object {
	record := object{"problemType": object{}, "sizeMapping": object{}, "internalArgsSupport": object{}}
	for _, key := range release101.required {
		if part, field, nested := strings.Cut(key, "."); nested {
			record[part].(object)[field] = nil
		} else {
			record[key] = object{"type": "TruePred"}
		}
	}
	maps.Copy(record, object{"name": "", "kernelName": "k", "index": 0, "debugKernel": false})
	maps.Copy(record["problemType"].(object), object{
		"aType": "Float8_fnuz", "bType": "BFloat8_fnuz", "cType": "Half", "dType": "Half", "computeType": "Float",
		"computeInputTypeA": "Float8_fnuz", "computeInputTypeB": "BFloat8_fnuz",
	})
	maps.Copy(record["sizeMapping"].(object), object{"workGroup": []int{64, 1, 1}, "macroTile": []int{16, 16, 1}, "depthU": 16})
	return record
}

func TestReadingTheNewestCatalogs(t *testing.T) {
	const mapping = "TensileLiteLibrary_lazy_gfx942_Mapping.dat"
	set := func(part, key string, value any) func(object, object) {
		return func(record, _ object) { record[part].(object)[key] = value }
	}
	// Each change is to the one solution or to the files.
	for want, change := range map[string]func(record, files object){
		"": set("sizeMapping", "tileProcessingStrategy", "StreamK"),

		"requires sizeMapping.LocalSplitU":       func(record, _ object) { delete(record["sizeMapping"].(object), "LocalSplitU") },
		"requires problemType.computeInputTypeA": func(record, _ object) { delete(record["problemType"].(object), "computeInputTypeA") },
		"needs " + mapping:                       func(_, files object) { delete(files, mapping) },
		"has no Stream-K mode 2":                 set("sizeMapping", "streamK", 2),
		"work queues":                            set("sizeMapping", "streamK", 4),
		"argument version 3":                     set("internalArgsSupport", "version", 3),
		"MX block scales":                        set("problemType", "mxBlockA", 32),
		`data type "Float8_fnuz by Half"`:        set("problemType", "computeInputTypeB", "Half"),
		"reads 6 types in a TypesEqual, not 5": func(record, _ object) {
			record["problemPredicate"] = object{"type": "TypesEqual", "value": strings.Fields("Half Half Half Half Half")}
		},
		"solution 7 lies outside": func(_, files object) {
			files["part.dat"] = object{"format_version": 2, "solutions_index": []int{7, 1, 2}, "solutions_blob": []byte{1, 2}}
		},
		"part.dat.zlib: zlib": func(_, files object) { files["part.dat.zlib"] = "not compressed" },
	} {
		root, record := t.TempDir(), newestRecord()
		files := object{"TensileLibrary_lazy_gfx942.dat": object{}, mapping: object{}, "part.dat": object{"solutions": []any{record}}}
		change(record, files)
		testenv.Must(t, os.Mkdir(filepath.Join(root, "gfx942"), 0o777))
		for name, content := range files {
			data, err := msgpack.Marshal(content)
			testenv.Must(t, errors.Join(err, os.WriteFile(filepath.Join(root, "gfx942", name), data, 0o666)))
		}
		folders, err := Folders(root)
		if err != nil || len(folders) != 1 {
			t.Fatalf("got the folders %v and %v", folders, err)
		}
		switch solutions, err := folders[0].ReadSolutions("part"); {
		case (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want):
			t.Errorf("got %v, want %q", err, want)
		case err == nil:
			if s := solutions[0]; s.Release() != release101 || s.Mapping.StreamK != 3 || s.Type.ComputeInput != "Float8BFloat8_fnuz" {
				t.Errorf("read %+v", s)
			}
		}
	}
}
