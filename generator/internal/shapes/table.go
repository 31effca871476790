package shapes

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// table reads rows of sizes. A header names their columns, and without one a row is M, N and K.
type table struct {
	defaults  fields
	columns   []string
	separator rune // 0 for spaces
}

// cells splits a line at a separator, or at runs of spaces.
func cells(line string, separator rune) []string {
	if separator == 0 {
		return strings.Fields(line)
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = separator, true
	row, _ := reader.Read() // lazy quotes leave no fault to find in one line
	return row
}

// readHeader takes the line for the header if it names M, N and K.
func (t *table) readHeader(line string) bool {
	line = strings.TrimLeft(line, "# ")
	for _, separator := range "\t;,|:\x00" {
		names := cells(line, separator)
		for i := range names {
			names[i] = fieldName(strings.Join(strings.Fields(unquote(names[i])), "_"))
		}
		if slices.Contains(names, "m") && slices.Contains(names, "n") && slices.Contains(names, "k") && !isProse(names, separator) {
			t.columns, t.separator = names, separator
			return true
		}
	}
	return false
}

// isProse tells a remark such as "sizes as M N K" from a header, whose first or second column is a known one.
func isProse(names []string, separator rune) bool {
	isKnown := func(name string) bool {
		return slices.Contains([]string{"m", "n", "k", "batch_count", "transa", "precision"}, name)
	}
	return separator == 0 && !slices.ContainsFunc(names[:2], isKnown)
}

var (
	faultyCell    = regexp.MustCompile(`#(N/A|[A-Z/0]+[!?])`) // a spreadsheet's error, whose # starts no comment
	total         = regexp.MustCompile(`(?i)^\W*(total|sum)\b`)
	digit         = regexp.MustCompile(`\d`)
	bareSeparator = regexp.MustCompile(`[\s,;|:x×X()\[\]"']+`)
	sizeSyntax    = regexp.MustCompile(`^\s*\d+(x\d+){3}\s*$`)
)

// readRow gives nil for a line that is no row, such as a title.
func (t *table) readRow(line string) (fields, error) {
	if !faultyCell.MatchString(line) {
		line, _, _ = strings.Cut(line, "#")
	}
	if total.MatchString(line) {
		return nil, nil
	}
	f := fields{}
	if t.columns == nil {
		if isRow, err := readBareRow(line, f); !isRow || err != nil {
			return nil, err
		}
	} else {
		row := cells(strings.TrimLeft(line, " "), t.separator)
		for i, cell := range row[:min(len(row), len(t.columns))] {
			f.add(t.columns[i], cell)
		}
		if !digit.MatchString(f["m"]+f["n"]+f["k"]) || len(row) == 1 && !startsWithDigit(line) {
			return nil, nil
		}
		if extra := row[min(len(row), len(t.columns)):]; unquote(strings.Join(extra, "")) != "" {
			return nil, fmt.Errorf("the row has %d cells, and the header %d", len(row), len(t.columns))
		}
	}
	all := maps.Clone(t.defaults)
	maps.DeleteFunc(f, func(_, value string) bool { return value == "" })
	maps.Copy(all, f)
	return all, nil
}

func startsWithDigit(text string) bool {
	text = strings.TrimLeft(text, " \t\"'([-+")
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

func readBareRow(line string, f fields) (isRow bool, err error) {
	words := slices.DeleteFunc(bareSeparator.Split(line, -1), func(word string) bool { return word == "" || word == "-" })
	numbers := len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !startsWithDigit(word) }))
	names := []string{"m", "n", "k"}
	switch {
	case numbers < len(names) && (numbers == 0 || !startsWithDigit(words[0])):
		return false, nil
	case sizeSyntax.MatchString(line):
		names = []string{"m", "n", "batch_count", "k"}
	case len(words) != len(names):
		return true, errors.New("without a header that names the columns, a row is M, N and K, or MxNxBATCHxK")
	}
	for i, name := range names {
		f[name] = words[i]
	}
	return true, nil
}
