// Package yamldoc reads YAML and JSON that people write: within stated limits, in any usual spelling,
// and with every fault located.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Limits on one file.
const (
	MaxFileBytes   = 512 << 20
	MaxNesting     = 64
	MaxAliasedSize = 20_000_000 // values that aliases stand for, in all
)

// Doc is a parsed file and the faults found in it so far. Its nodes hold no aliases.
type Doc struct {
	Path        string
	Root        *yaml.Node
	Strict      bool   // warnings are errors
	LaterWins   bool   // a repeated key is a warning, and its last value holds
	Subject     string // what the faults reported next are about
	Diagnostics Diagnostics

	runs   map[*yaml.Node][]run // the items that are not parsed yet, by list
	errors int
	warned map[string]bool
}

// Fresh is the same file with no faults found yet.
func (d *Doc) Fresh(strict bool) *Doc {
	return &Doc{Path: d.Path, Root: d.Root, Strict: strict, LaterWins: d.LaterWins, runs: d.runs}
}

// ReadFile is os.ReadFile within MaxFileBytes.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileBytes {
		return nil, Diagnostic{File: path, Text: fmt.Sprintf("the file has %d bytes; the limit is %d MiB", info.Size(), MaxFileBytes>>20)}
	}
	return os.ReadFile(path)
}

// Open reads and parses the file at path.
func Open(path string) (*Doc, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses data, which must hold one document. Its error is a Diagnostic.
func Parse(path string, data []byte) (*Doc, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	doc := &Doc{Path: path}
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, syntaxError(path, err)
		}
		switch root := document.Content[0]; {
		case IsNull(root):
		case doc.Root != nil:
			return nil, Diagnostic{File: path, Pos: At(root), Text: "a second YAML document starts here; a file holds one"}
		default:
			doc.Root = root
		}
	}
	if doc.Root == nil {
		return nil, Diagnostic{File: path, Pos: Pos{1, 1}, Text: "the file is empty"}
	}
	resolver := aliasResolver{path: path, anchored: map[*yaml.Node]extent{}}
	if _, err := resolver.resolve(doc.Root, 1); err != nil {
		return nil, err
	}
	return doc, nil
}

var syntaxErrorLine = regexp.MustCompile(`^line (\d+): `)

func syntaxError(path string, err error) Diagnostic {
	d := Diagnostic{File: path, Pos: Pos{Line: 1}, Text: strings.TrimPrefix(err.Error(), "yaml: ")}
	if m := syntaxErrorLine.FindStringSubmatch(d.Text); m != nil {
		d.Pos.Line, _ = strconv.Atoi(m[1])
		d.Text = d.Text[len(m[0]):]
	}
	switch {
	case strings.Contains(d.Text, "max depth"):
		d.Text = tooDeep
	case strings.Contains(d.Text, "UTF-"):
		d.Pos, d.Text = Pos{}, d.Text+"; save the file as UTF-8"
	case strings.Contains(d.Text, "control characters"), strings.Contains(d.Text, "unknown anchor"): // the parser gives no place
		d.Pos, d.Text = Pos{}, "not valid YAML: "+d.Text
	case strings.Contains(d.Text, "cannot start any token"), strings.Contains(d.Text, "tab character"):
		d.Text = "not valid YAML: " + d.Text + " (YAML is indented with spaces, never tabs)"
	default:
		d.Text = "not valid YAML, or cut short: " + d.Text
	}
	return d
}

var tooDeep = fmt.Sprintf("values nest too deeply; the limit is %d levels", MaxNesting)

// extent is the size of a value with its aliases written out.
type extent struct{ values, levels int }

// aliasResolver replaces each alias by the node it names, which is then shared, and enforces the limits.
type aliasResolver struct {
	path     string
	anchored map[*yaml.Node]extent
	aliased  int
}

func (r *aliasResolver) resolve(n *yaml.Node, depth int) (extent, error) {
	if depth > MaxNesting {
		return extent{}, r.fault(n, tooDeep)
	}
	total := extent{values: 1, levels: 1}
	for i, child := range n.Content {
		var size extent
		var err error
		if child.Kind == yaml.AliasNode {
			size, err = r.follow(child, depth)
			n.Content[i] = child.Alias
		} else {
			size, err = r.resolve(child, depth+1)
		}
		if err != nil {
			return extent{}, err
		}
		total = extent{total.values + size.values, max(total.levels, size.levels+1)}
	}
	if n.Anchor != "" {
		r.anchored[n] = total
	}
	return total, nil
}

func (r *aliasResolver) follow(alias *yaml.Node, depth int) (extent, error) {
	size, complete := r.anchored[alias.Alias]
	r.aliased += size.values
	switch {
	case !complete:
		return size, r.fault(alias, "alias *"+alias.Value+" is inside the value that it names")
	case depth+size.levels > MaxNesting:
		return size, r.fault(alias, tooDeep)
	case r.aliased > MaxAliasedSize:
		return size, r.fault(alias, fmt.Sprintf("aliases expand too far; the limit is %d values", MaxAliasedSize))
	}
	return size, nil
}

func (r *aliasResolver) fault(n *yaml.Node, text string) error {
	return Diagnostic{File: r.path, Pos: At(n), Text: text}
}

// At is where n starts.
func At(n *yaml.Node) Pos { return Pos{n.Line, n.Column} }

// Errorf records an error at n.
func (d *Doc) Errorf(n *yaml.Node, format string, args ...any) {
	d.errors++
	d.Diagnostics = append(d.Diagnostics, Diagnostic{File: d.Path, Pos: At(n), Subject: d.Subject, Text: fmt.Sprintf(format, args...)})
}

// Warnf records a warning at n, or an error if the Doc is strict. The same text is given once a file.
func (d *Doc) Warnf(n *yaml.Node, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if d.first(text) {
		d.Diagnostics = append(d.Diagnostics, Diagnostic{File: d.Path, Pos: At(n), Subject: d.Subject, Text: text, Warning: !d.Strict})
	}
}

// UnknownKey warns of key and suggests the nearest of the known ones.
func (d *Doc) UnknownKey(key *yaml.Node, known []string) {
	if d.first(key.Value) {
		d.Warnf(key, "unknown key %s%s", Describe(key), Suggest(key.Value, known))
	}
}

func (d *Doc) first(text string) bool {
	if d.warned[text] {
		return false
	}
	if d.warned == nil {
		d.warned = map[string]bool{}
	}
	d.warned[text] = true
	return true
}

// Errors counts the calls of Errorf, so that a caller can tell whether a part of the file was sound.
func (d *Doc) Errors() int { return d.errors }
