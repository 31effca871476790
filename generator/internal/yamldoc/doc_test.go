package yamldoc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func aliasBomb(levels int) string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < levels; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	return text
}

func TestParseRefusals(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":           {"# nothing\n", "f:1:1: the file is empty"},
		"two documents":   {"a: 1\n---\nb: 2\n", "f:3:1: a second YAML document"},
		"cut in a list":   {"a: 1\nb: [1, 2", "not valid YAML, or cut short"},
		"tab":             {"a:\n\tb: 1\n", "f:2:1: not valid YAML: found character that cannot start any token (YAML is indented with spaces"},
		"latin-1":         {"a: 1 # caf\xe9\n", "save the file as UTF-8"},
		"deep":            {strings.Repeat("[", 100) + strings.Repeat("]", 100), "f:1:65: values nest too deeply; the limit is 64"},
		"very deep":       {strings.Repeat("[", 1e5), "values nest too deeply"},
		"alias in itself": {"a: &a [*a]\n", "f:1:8: alias *a is inside the value that it names"},
		"alias bomb":      {aliasBomb(30), "aliases expand too far"},
	} {
		if _, err := Parse("f", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v; want %q", name, err, c.want)
		}
	}
}

func oversizedFile(tb testing.TB) string {
	path := filepath.Join(tb.TempDir(), "large.yaml")
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		tb.Fatal(err)
	}
	if err := os.Truncate(path, MaxFileBytes+1); err != nil {
		tb.Fatal(err)
	}
	return path
}

func TestOpenRefusesAnOversizedFile(t *testing.T) {
	if _, err := Open(oversizedFile(t)); err == nil || !strings.Contains(err.Error(), "the limit is 512 MiB") {
		t.Errorf("got %v", err)
	}
}

func mustParse(t *testing.T, text string) *Doc {
	t.Helper()
	doc, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestNumberSpellings(t *testing.T) {
	for text, want := range map[string]float64{
		"2": 2, "2.0": 2, `"2"`: 2, "' 2 '": 2, "+2": 2, "02": 2, "0x10": 16, "1_024": 1024, "1e3": 1000, "-1": -1, "0.5": 0.5,
		"True": 1, "yes": 1, `"TRUE"`: 1, "off": 0, "false": 0,
	} {
		if got, ok := Number(mustParse(t, text).Root); !ok || got != want {
			t.Errorf("Number(%s) = %v, %t; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"010", "1,024", "nan", "inf", ".inf", "two", "[2]", `""`} {
		if got, ok := Number(mustParse(t, text).Root); ok {
			t.Errorf("Number(%s) = %v; want a refusal", text, got)
		}
	}
}

func TestFieldsMergeAndDuplicates(t *testing.T) {
	doc := mustParse(t, "- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- <<: [*x, *y]\n  a: 3\n  a: 4\n")
	fields, _ := doc.Fields(doc.Root.Content[2], "m")
	if got := fields.Get("a").Value + fields.Get("b").Value + fields.Get("c").Value; got != "312" {
		t.Errorf("a, b and c are %s; want 312", got)
	}
	if got, want := fmt.Sprint(doc.Diagnostics.Err()), `f:5:3: duplicate key "a"; it is first set on line 4`; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"DepthU", "StaggerU", "StreamK"}
	for word, want := range map[string]string{"Depthu": "DepthU", "DetphU": "DepthU", "StagerU": "StaggerU", "Colour": ""} {
		if got := Suggest(word, known); !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("Suggest(%s) = %q; want %q", word, got, want)
		}
	}
}

// BenchmarkRefusal shows the time and memory that it takes to refuse input past each limit.
func BenchmarkRefusal(b *testing.B) {
	large := oversizedFile(b)
	text := func(s string) func() (*Doc, error) { return func() (*Doc, error) { return Parse("f", []byte(s)) } }
	for name, parse := range map[string]func() (*Doc, error){
		"size": func() (*Doc, error) { return Open(large) }, "nesting": text(strings.Repeat("[", 10<<20)), "aliases": text(aliasBomb(1000)),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := parse(); err == nil {
					b.Fatal("accepted")
				}
			}
		})
	}
}
