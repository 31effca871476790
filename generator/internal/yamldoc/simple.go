package yamldoc

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// simpleParser reads the YAML that Tensile writes, several times faster than the general parser and to the same nodes.
// It knows lists, mappings, and single words with or without quotes. At anything else, a comment or a fault
// included, it gives up with nil, and the general parser takes over.
type simpleParser struct {
	text            string
	at              int
	line, lineStart int
	spare           []yaml.Node
}

// These keep it well within the general parser's limits.
const (
	simpleNesting = 16
	longestKey    = 256
)

// parseSimple reads a text whose first line has the given number.
func parseSimple(text []byte, firstLine int) *yaml.Node {
	p := &simpleParser{text: string(text), line: firstLine}
	p.skipSpaces()
	if root := p.block(1); p.at == len(p.text) {
		return root
	}
	return nil
}

func (p *simpleParser) column() int           { return p.at - p.lineStart + 1 }
func (p *simpleParser) sees(text string) bool { return strings.HasPrefix(p.text[p.at:], text) }

func (p *simpleParser) take(text string) bool {
	seen := p.sees(text)
	if seen {
		p.at += len(text)
	}
	return seen
}

func (p *simpleParser) skipSpaces() {
	for p.take(" ") {
	}
}

// nextLine moves from the end of a line to the content of the next.
func (p *simpleParser) nextLine() bool {
	if !p.take("\n") {
		return false
	}
	p.line, p.lineStart = p.line+1, p.at
	p.skipSpaces()
	return true
}

func (p *simpleParser) newNode(kind yaml.Kind, style yaml.Style) *yaml.Node {
	if len(p.spare) == 0 {
		p.spare = make([]yaml.Node, 128)
	}
	n := &p.spare[0]
	n.Kind, n.Style, n.Line, n.Column, p.spare = kind, style, p.line, p.column(), p.spare[1:]
	return n
}

// block reads a value up to the content of the line after it.
func (p *simpleParser) block(depth int) *yaml.Node {
	switch end := p.wordEnd(); {
	case depth > simpleNesting:
		return nil
	case p.sees("- "):
		return p.blockList(depth)
	case end > p.at && strings.HasPrefix(p.text[end:], ":"):
		return p.blockMapping(depth)
	}
	return p.restOfLine(depth)
}

func (p *simpleParser) restOfLine(depth int) *yaml.Node {
	if n := p.inline(depth); p.nextLine() {
		return n
	}
	return nil
}

func (p *simpleParser) blockList(depth int) *yaml.Node {
	list := p.newNode(yaml.SequenceNode, 0)
	for p.column() == list.Column && p.take("- ") {
		item := p.block(depth + 1)
		if item == nil {
			return nil
		}
		list.Content = append(list.Content, item)
	}
	return list
}

func (p *simpleParser) blockMapping(depth int) *yaml.Node {
	mapping := p.newNode(yaml.MappingNode, 0)
	for p.column() == mapping.Column && p.at < len(p.text) {
		var value *yaml.Node
		key := p.key()
		switch {
		case key == nil:
		case p.take(" "):
			value = p.restOfLine(depth + 1)
		case p.nextLine() && (p.column() > mapping.Column || p.column() == mapping.Column && p.sees("- ")):
			value = p.block(depth + 1)
		}
		if value == nil {
			return nil
		}
		mapping.Content = append(mapping.Content, key, value)
	}
	return mapping
}

func (p *simpleParser) inline(depth int) *yaml.Node {
	switch {
	case depth > simpleNesting:
		return nil
	case p.sees("["):
		return p.bracketed(yaml.SequenceNode, "]", depth)
	case p.sees("{"):
		return p.bracketed(yaml.MappingNode, "}", depth)
	case p.sees("'"):
		return p.quoted(yaml.SingleQuotedStyle, "'")
	case p.sees(`"`):
		return p.quoted(yaml.DoubleQuotedStyle, `"`)
	}
	return p.word()
}

func (p *simpleParser) bracketed(kind yaml.Kind, closing string, depth int) *yaml.Node {
	n := p.newNode(kind, yaml.FlowStyle)
	for p.at++; !p.take(closing); {
		if len(n.Content) > 0 && (!p.take(",") || !p.take(" ") && !p.nextLine()) {
			return nil
		}
		if kind == yaml.MappingNode {
			key := p.key()
			if key == nil || !p.take(" ") {
				return nil
			}
			n.Content = append(n.Content, key)
		}
		value := p.inline(depth + 1)
		if value == nil {
			return nil
		}
		n.Content = append(n.Content, value)
	}
	return n
}

func (p *simpleParser) quoted(style yaml.Style, quote string) *yaml.Node {
	n := p.newNode(yaml.ScalarNode, style)
	p.at++
	n.Value = p.text[p.at:p.wordEnd()]
	if p.at += len(n.Value); !p.take(quote) {
		return nil
	}
	return n
}

func (p *simpleParser) key() *yaml.Node {
	if key := p.word(); key != nil && len(key.Value) <= longestKey && p.take(":") {
		return key
	}
	return nil
}

// word leaves the tag unresolved, unless it is null: no reader asks for another.
func (p *simpleParser) word() *yaml.Node {
	text := p.text[p.at:p.wordEnd()]
	if text == "" || text == "-" || text == "---" || text == "..." {
		return nil
	}
	n := p.newNode(yaml.ScalarNode, 0)
	if n.Value, p.at = text, p.at+len(text); text == "null" || text == "Null" || text == "NULL" {
		n.Tag = "!!null"
	}
	return n
}

func (p *simpleParser) wordEnd() int {
	end := p.at
	for end < len(p.text) && isInWord(p.text[end]) {
		end++
	}
	return end
}

func isInWord(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '.' || c == '-' || c == '+'
}
