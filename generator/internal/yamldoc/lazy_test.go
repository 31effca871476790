package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// flatten lists every value with its place.
func flatten(d *Doc, n *yaml.Node, out *strings.Builder) {
	if IsNull(n) { // an empty value's place is that of whatever follows it
		out.WriteString("null\n")
		return
	}
	fmt.Fprintf(out, "%v %d %q\n", At(n), n.Kind, n.Value)
	children := n.Content
	if n.Kind == yaml.SequenceNode {
		children, _ = d.List(n, "")
	}
	for _, child := range children {
		flatten(d, child, out)
	}
	out.WriteString("end\n")
}

func read(parse func(string, []byte) (*Doc, error), text string) (string, error) {
	d, err := parse("f", []byte(text))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	flatten(d, d.Root, &out)
	return out.String(), d.Diagnostics.Err()
}

var lazySamples = map[string]int{ // with the number of lists that are cut
	"- a\n- - x: 1\n    y: [1,\n      2]\n  - x: 2\n# note\n\n  - x: 3\n    z:\n    - 4\n- - - [1]\n    - 2\n  - - [3]\n    - 4\n- null": 2,
	"A: # note\r\n- 1\r\n-\r\n  b: 2\r\n- 3\r\nB:\r\n\r\n    - 4\r\n    - 5\r\nC: 6\r\n...\r\n":                                          2,
	"A:\n  B:\n  - 1\n  - 2\n":        0,
	"$:\n- - 1\n  - 2\n":              0,
	"A:\n- 1\n- 2\r- 3\nB: 4\n":       0,
	"A:\n- 1\n- 2\u2028- 3\nB: 4\n":   0,
	"B:\n- \"\n- 2\nC: 1\"":           0,
	"A:\n- &x 1\n- *x\n":              0,
	"A: \"\nB:\n- 1\n- 2\nC: \"\n":    0,
	"A:\n- |\n  - 1\n  - 2\n- text\n": 1,
}

func TestLazyParsingGivesTheSameValuesAndPlaces(t *testing.T) {
	long := "A:\n" + strings.Repeat("  - key: value\n    other: [1, 2]\n", 3*runBytes/30) + "B: 1\n"
	check := func(text string, lists int) {
		want, wantErr := read(Parse, text)
		if got, err := read(ParseLazily, text); got != want || err != nil || wantErr != nil {
			t.Errorf("%.60q: got %v\n%.500s\nwant %v\n%.500s", text, err, got, wantErr, want)
		}
		if d, err := ParseLazily("f", []byte(text)); err != nil || len(d.runs) != lists {
			t.Errorf("%.60q: want %d lists cut; got %v", text, lists, err)
		}
	}
	check(long, 1)
	for text, lists := range lazySamples {
		check(text, lists)
	}
}

func TestLazyParsingLocatesASyntaxError(t *testing.T) {
	const text = "A:\n- 1\n- 2\n- a: b: c\n"
	_, want := read(Parse, text)
	if _, got := read(ParseLazily, text); got == nil || got.Error() != want.Error() {
		t.Errorf("got %v; want %v", got, want)
	}
}

func FuzzLazyParsing(f *testing.F) {
	for text := range lazySamples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 1<<12 || strings.Count(text, "*") > 8 { // flatten writes aliases out
			return
		}
		if got, err := read(ParseLazily, text); err == nil {
			if want, err := read(Parse, text); got != want {
				t.Errorf("got\n%s\nwant %v\n%s", got, err, want)
			}
		}
	})
}
