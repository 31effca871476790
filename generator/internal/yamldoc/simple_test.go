package yamldoc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"rules_rocm/internal/testenv"
)

func describeAll(n *yaml.Node) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%v kind %d style %d null %t %q\n", At(n), n.Kind, n.Style, IsNull(n), n.Value)
	for _, child := range n.Content {
		text.WriteString(describeAll(child))
	}
	return text.String() + "end\n"
}

// readsSimply fails the test if the simple parser takes a text, and the general one reads it otherwise.
func readsSimply(t interface{ Fatalf(string, ...any) }, text string) bool {
	root := parseSimple([]byte(text), 1)
	if root == nil || IsNull(root) {
		return false
	}
	doc, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatalf("%.300q was taken, and is not valid: %v", text, err)
	}
	if got, want := describeAll(root), describeAll(doc.Root); got != want {
		t.Fatalf("%.300q gave\n%.1000s\nwant\n%.1000s", text, got, want)
	}
	return true
}

const simpleSample = `  - 1LDSBuffer: -1
    Name: ''
    Scale: "Scalar"
    Count: null
    Flags: {Version: 1, On: true,
      Off: 'no'}
    Nested:
      Empty: []
      List:
      - 1.5e+3
      - [a, [b]]
    Last: x
  - - [1, 2]
    - [3, 0.0]
`

func TestSimpleParserAgreesOnChangedText(t *testing.T) {
	if !readsSimply(t, simpleSample) {
		t.Fatal("the sample was not taken")
	}
	pieces := strings.Split("| |  |\n|\n  |\n    |-|- |:|: |,|, |[|]|{|}|'|\"|#|&a|*a|!|~|?|\t|\r|a|a: |.|---|...|null|<<", "|")
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := simpleSample
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				from := rapid.IntRange(0, len(text)).Draw(t, "from")
				to := min(from+rapid.IntRange(0, 6).Draw(t, "cut"), len(text))
				text = text[:from] + rapid.SampledFrom(pieces).Draw(t, "piece") + text[to:]
			}
			readsSimply(t, text)
		}
	})
}

func TestSimpleParserTakesAMDsLogic(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "corpus/bench"), "*.yaml"))
	runs := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testenv.Must(t, err)
		_, lists := cutLists(data)
		for start, list := range lists {
			for _, r := range list {
				if runs++; !readsSimply(t, string(r.text)) {
					t.Errorf("%s: the list on line %d was left to the general parser", path, start.Line)
				}
			}
		}
	}
	if runs == 0 {
		t.Error("no list was found")
	}
}

func FuzzSimpleParser(f *testing.F) {
	f.Add(simpleSample)
	f.Fuzz(func(t *testing.T, text string) { readsSimply(t, text) })
}
