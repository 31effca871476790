package shapes

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"rules_rocm/generator/internal/yamldoc"
)

const (
	longestLine = 1 << 20 // the rest of a longer one is read as another part of the same line
	mostFaults  = 20      // that are told one by one
	// Logs repeat a few lines very often, so the meaning of this many bytes of them is remembered.
	rememberedBytes, entryBytes = 4 << 20, 256
)

// Reader gathers the distinct calls of files. Its memory grows with those, and not with the files.
type Reader struct {
	tableDefaults fields
	found

	remembered     map[string]logged
	rememberedSize int
}

// found is what some lines gave.
type found struct {
	Shapes []*Shape // in the order in which they first stand

	byCall     map[Call]*Shape
	faults     yamldoc.Diagnostics
	moreFaults int
}

// logged is the meaning of a line of a log.
type logged struct {
	Call
	count     int
	namesGEMM bool
	err       error
	marker    string // of the format that gave it
}

// NewReader takes what a table's rows mean where they do not say: a type such as bf16, and transposes such as TN.
func NewReader(dataType, transposes string) (*Reader, error) {
	if len(transposes) != 2 {
		return nil, fmt.Errorf("the transposes must be two letters such as TN, not %q", transposes)
	}
	defaults := func() fields {
		return fields{"precision": dataType, "transa": transposes[:1], "transb": transposes[1:]}
	}
	trial := defaults()
	trial["m"], trial["n"], trial["k"] = "1", "1", "1"
	_, _, err := trial.call()
	return &Reader{tableDefaults: defaults()}, err
}

// Faults tells of the lines that name a GEMM and cannot be read, or is nil.
func (r *Reader) Faults() error {
	if r.moreFaults > 0 {
		return errors.Join(r.faults.Err(), fmt.Errorf("%d more lines cannot be read", r.moreFaults))
	}
	return r.faults.Err()
}

// ReadFile adds a file's calls. It is a table only if no line of it is in a log's format, since logs have other numbers too.
func (r *Reader) ReadFile(path string) error {
	var rows found
	var calls []logged
	t, isLog := table{defaults: r.tableDefaults}, false
	err := eachLine(path, func(line []byte, number int) {
		calls = r.loggedIn(line, calls[:0])
		for _, l := range calls {
			r.add(l, path, number)
			isLog, rows = true, found{}
		}
		switch hadHeader := t.columns != nil; {
		case isLog:
		case !t.readHeader(string(line)):
			rows.add(meaning(t.readRow(string(line))), path, number)
		case !hadHeader && len(rows.Shapes) == 0: // what stood above was a title
			rows = found{}
		}
	})
	for _, s := range rows.Shapes {
		r.add(logged{Call: s.Call, count: s.Count, namesGEMM: true}, s.File, s.Line)
	}
	r.faults, r.moreFaults = append(r.faults, rows.faults...), r.moreFaults+rows.moreFaults
	return err
}

func meaning(f fields, err error) logged {
	l := logged{namesGEMM: f != nil || err != nil, err: err}
	if f != nil && err == nil {
		l.Call, l.count, l.err = f.call()
	}
	return l
}

func (f *found) add(l logged, path string, line int) {
	switch {
	case !l.namesGEMM:
	case l.err != nil && len(f.faults) >= mostFaults:
		f.moreFaults++
	case l.err != nil:
		f.faults = append(f.faults, yamldoc.Diagnostic{File: path, Pos: yamldoc.Pos{Line: line}, Text: l.err.Error()})
	case f.byCall[l.Call] != nil:
		f.byCall[l.Call].Count += l.count
	default:
		if f.byCall == nil {
			f.byCall = map[Call]*Shape{}
		}
		f.byCall[l.Call] = &Shape{l.Call, l.count, path, line}
		f.Shapes = append(f.Shapes, f.byCall[l.Call])
	}
}

// loggedIn appends the GEMMs that a line names. Processes that share a log can leave several on one line.
func (r *Reader) loggedIn(line []byte, calls []logged) []logged {
	for _, format := range logFormats {
		marker := []byte(format.marker)
		_, rest, hasMarker := bytes.Cut(line, marker)
		for hasMarker {
			var text []byte
			text, rest, hasMarker = bytes.Cut(rest, marker)
			if l := r.recall(format, text); l.namesGEMM {
				calls = append(calls, l)
			}
		}
		if len(calls) > 0 {
			break
		}
	}
	return calls
}

func (r *Reader) recall(format logFormat, text []byte) logged {
	if l, known := r.remembered[string(text)]; known && l.marker == format.marker {
		return l
	}
	l := meaning(format.read(string(text)))
	l.marker = format.marker
	if r.rememberedSize += len(text) + entryBytes; r.remembered == nil || r.rememberedSize > rememberedBytes {
		r.remembered, r.rememberedSize = map[string]logged{}, 0
	}
	r.remembered[string(text)] = l
	return l
}

var colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")

// eachLine numbers the lines of a text file, which may end in LF, CRLF or CR.
func eachLine(path string, each func(line []byte, number int)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, longestLine)
	for number := 1; ; {
		line, err := reader.ReadSlice('\n')
		if number == 1 && (bytes.HasPrefix(line, []byte{0xff, 0xfe}) || bytes.HasPrefix(line, []byte{0xfe, 0xff})) {
			return fmt.Errorf("%s is in UTF-16; save it as UTF-8", path)
		}
		if bytes.IndexByte(line, '\x1b') >= 0 {
			line = colour.ReplaceAll(line, nil)
		}
		for part := range bytes.SplitSeq(bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff")), []byte("\r")) {
			each(part, number)
		}
		switch {
		case err == nil:
			number++
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
