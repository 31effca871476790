package compat_test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"

	"rules_rocm/internal/testenv"
)

// A program reads its flags in order, so it reaches --help only if it knows those before.
func TestVerbsAndFlagsAreAccepted(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		for line := range strings.Lines(read(t, release+"/commands.txt")) {
			if words := strings.Fields(line); words[0] != "#" {
				run(t, words[0], append(words[1:], "--help")...)
			}
		}
	})
}

type attribute struct{ file, rule, name string }

type declaration struct{ kind, byDefault string }

// attributes reads the tables of a rule reference.
func attributes(t *testing.T, path string) map[attribute]declaration {
	all := map[attribute]declaration{}
	var file, rule string
	for line := range strings.Lines(read(t, path)) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case mark == "##":
			file = rest
		case mark == "###":
			rule = rest
		case strings.HasPrefix(line, "| `"):
			cells := strings.Split(rest, " | ")
			all[attribute{file, rule, cells[0]}] = declaration{cells[1], cells[2]}
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s lists no attribute", path)
	}
	return all
}

// //docs:reference_test shows that today's reference is that of the rules.
func TestRulesKeepTheirAttributes(t *testing.T) {
	today := attributes(t, testenv.Built(t, "REFERENCE"))
	eachRelease(t, func(t *testing.T, release string) {
		released, rules := attributes(t, release+"/reference.md"), map[string]bool{}
		for a, was := range released {
			rules[a.rule] = true
			if is := today[a]; is.kind != was.kind || is.byDefault != was.byDefault && was.byDefault != "required" {
				t.Errorf("%v was %v, and is %v", a, was, is)
			}
		}
		for a, is := range today {
			if _, old := released[a]; rules[a.rule] && !old && is.byDefault == "required" {
				t.Errorf("%v is new, and required", a)
			}
		}
	})
}

func TestGoAPIIsCompatible(t *testing.T) {
	today := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(filepath.Join("exports", path+".x"))
	})
	eachRelease(t, func(t *testing.T, release string) {
		for _, file := range glob(t, release+"/api/*.export") {
			// apidiff -w writes the import path on the first line.
			path, data, _ := strings.Cut(read(t, file), "\n")
			was, err := gcexportdata.Read(strings.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, path)
			testenv.Must(t, err)
			is, err := today.Import(path)
			testenv.Must(t, err)
			for _, change := range apidiff.Changes(was, is).Changes {
				if !change.Compatible {
					t.Errorf("%s: %s", path, change.Message)
				}
			}
		}
	})
}
