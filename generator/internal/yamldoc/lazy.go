package yamldoc

import (
	"bytes"
	"errors"
	"iter"
	"regexp"
	"slices"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Parsed YAML takes thirty times its text's memory, and nearly all of a logic file is two long lists. So the
// block lists directly under the root are cut at the lines that start their items, and parsed a run at a time
// when they are read. A file with anchors is parsed whole, since its items may depend on each other.

const runBytes = 64 << 10

// run is the text of some items of a list.
type run struct {
	text        []byte
	linesBefore int
	items       int
}

// ParseLazily is Parse for a file that may be large. The lists under its root keep only their first
// item in Content: read them with Items or List, which also report their syntax errors.
func ParseLazily(path string, data []byte) (*Doc, error) {
	if bytes.IndexByte(data, '&') >= 0 || !hasPlainLines(data) {
		return Parse(path, data)
	}
	outline, runsByStart := cutLists(data)
	doc, err := Parse(path, outline)
	if err != nil {
		return nil, err
	}
	doc.runs = map[*yaml.Node][]run{}
	for _, n := range doc.Root.Content {
		if runs, ok := runsByStart[At(n)]; ok && n.Kind == yaml.SequenceNode && n.Style == 0 && len(n.Content) == 1 {
			doc.runs[n] = runs
		}
	}
	if len(doc.runs) != len(runsByStart) { // the lines were not what they seemed, as inside a long quoted text
		return Parse(path, data)
	}
	return doc, nil
}

// hasPlainLines reports whether YAML ends a line exactly where the text has a line feed byte.
func hasPlainLines(data []byte) bool {
	has := func(lineBreak string) bool { return bytes.Contains(data, []byte(lineBreak)) }
	return utf8.Valid(data) && !slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029"}, has) &&
		bytes.Count(data, []byte("\r")) == bytes.Count(data, []byte("\r\n"))
}

var keyAlone = regexp.MustCompile(`^\w+:\s*(#.*\s*)?$`)

// cutLists blanks all but the first item of each list. It returns the rest by where the list starts.
func cutLists(data []byte) (outline []byte, runsByStart map[Pos][]run) {
	runsByStart = map[Pos][]run{}
	var (
		list           Pos // of the first dash of the list being read; zero outside one
		afterKey       bool
		number, offset int
		listOffset     int   // of the list's first line
		runs           []run // of that list
	)
	for line := range bytes.Lines(data) {
		number, offset = number+1, offset+len(line)
		content := bytes.TrimLeft(line, " ")
		column := 1 + len(line) - len(content)
		isItem := startsItem(content)
		if trimmed := bytes.TrimSpace(content); len(trimmed) > 0 && trimmed[0] != '#' {
			if column < list.Column || column == list.Column && !isItem {
				list, runs = Pos{}, nil
			}
			if list.Line == 0 {
				listOffset = offset - len(line)
			}
			switch {
			case list.Line == 0 && afterKey && isItem:
				list = Pos{number, column}
			case list.Line == 0 && bytes.HasPrefix(line, []byte("- - ")):
				list = Pos{number, 1 + len("- ")}
			case list.Line == 0 || column > list.Column:
			case len(runs) == 0 || len(runs[len(runs)-1].text) >= runBytes:
				start := offset - len(line)
				// A first item that leaves a quote or bracket open could close it beyond the blanked lines.
				if len(runs) == 0 && !isComplete(data[listOffset:start]) {
					return data, nil
				}
				runs = append(runs, run{data[start:start], number - 1, 1})
				runsByStart[list] = runs
			default:
				runs[len(runs)-1].items++
			}
			afterKey = column == 1 && keyAlone.Match(line)
		}
		if len(runs) > 0 {
			last := &runs[len(runs)-1]
			last.text, outline = last.text[:len(last.text)+len(line)], append(outline, '\n')
		} else {
			outline = append(outline, line...)
		}
	}
	return outline, runsByStart
}

func isComplete(text []byte) bool {
	_, err := Parse("", text)
	return err == nil
}

func startsItem(content []byte) bool {
	return len(content) > 1 && content[0] == '-' && bytes.IndexByte([]byte(" \t\r\n"), content[1]) >= 0
}

// Items reads a list an item at a time; null is an empty one.
func (d *Doc) Items(n *yaml.Node, name string) (items iter.Seq2[int, *yaml.Node], count int, ok bool) {
	var first []*yaml.Node
	if ok = IsNull(n) || n.Kind == yaml.SequenceNode; !ok {
		d.Errorf(n, "%s must be a list, not %s", name, Describe(n))
	} else if n != nil {
		first = n.Content
	}
	count = len(first)
	for _, r := range d.runs[n] {
		count += r.items
	}
	return func(yield func(int, *yaml.Node) bool) {
		for i, item := range first {
			if !yield(i, item) {
				return
			}
		}
		place, runs := len(first), d.runs[n]
		next := parseAhead(runs)
		for at, r := range runs {
			simple := <-next
			next = parseAhead(runs[at+1:])
			for i, item := range d.itemsOf(r, simple) {
				if !yield(place+i, item) {
					return
				}
			}
			place += r.items
		}
	}, count, ok
}

// List reads a whole list; null is an empty one.
func (d *Doc) List(n *yaml.Node, name string) ([]*yaml.Node, bool) {
	items, count, ok := d.Items(n, name)
	list := slices.Grow([]*yaml.Node(nil), count)
	for _, item := range items {
		list = append(list, item)
	}
	return list, ok
}

// parseAhead gives the first of runs to the simple parser, which works while the items before it are read.
func parseAhead(runs []run) <-chan *yaml.Node {
	parsed := make(chan *yaml.Node, 1)
	if len(runs) > 0 {
		go func() { parsed <- parseSimple(runs[0].text, runs[0].linesBefore+1) }()
	}
	return parsed
}

// itemsOf takes what the simple parser made of a run, or else gives the run to the general one.
func (d *Doc) itemsOf(r run, simple *yaml.Node) []*yaml.Node {
	if simple != nil && len(simple.Content) == r.items {
		return simple.Content
	}
	parsed, err := Parse(d.Path, r.text)
	if err == nil && len(parsed.Root.Content) != r.items {
		err = Diagnostic{File: d.Path, Pos: Pos{1, 1}, Text: "not valid YAML: a value from here on continues on a line that is not indented under it"}
	}
	if fault := (Diagnostic{}); errors.As(err, &fault) {
		if fault.Pos.Line > 0 {
			fault.Pos.Line += r.linesBefore
		}
		d.errors++
		d.Diagnostics = append(d.Diagnostics, fault)
		return nil
	}
	shiftLines(parsed.Root, r.linesBefore)
	return parsed.Root.Content
}

func shiftLines(n *yaml.Node, by int) {
	n.Line += by
	for _, child := range n.Content {
		shiftLines(child, by)
	}
}
