package library

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/kernel"
	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/memo"
	"rules_rocm/generator/internal/target"
)

// Record is what one logic file gives one target's catalogs. Its file is three msgpack values in
// the order of the fields, so that a step reads no further than it needs.
type Record struct {
	Header
	Entries    [][]byte // as the Writer encoded them, group after group
	Provenance Provenance
}

// Header is all that laying out a library needs.
type Header struct {
	Source       string // the logic file; it reaches messages and reports, never the library
	Architecture string // the file's; there are no groups if it is not the target's
	Target       target.ID
	Host         string // that the library is for
	Writer       string // the host that encoded the entries; another one if Host does not serve the file's dialect
	Kind         Kind
	CUCount      int
	IsAPU        *bool // nil: either
	Groups       []Group
	Helpers      []string          // the helper symbols that the entries need
	Needs        []Need            // the helpers among them that may be launched
	Digest       [sha256.Size]byte // of all that reaches the library
	Outline      [sha256.Size]byte // of what a master catalog follows from, which most edits to a solution leave alone

	IsFallback    bool // it serves what no other file does
	MaySkipTarget bool // a target that gets no solution from any file is left out, and is no error
}

// Group is the run of a record's entries that share a problem type.
type Group struct {
	Problem      logic.ProblemType
	First, Count int
	Table        []Row  // sorted by key
	NeverChosen  string // why no request reaches them, if none does
}

// Row of a size table.
type Row struct {
	Size, UpTo logic.Size // as in logic.Row
	Entry      int        // its place in Record.Entries
	IsPicky    bool       // its solution refuses some sizes
}

// Provenance is what a report tells beyond the catalogs.
type Provenance struct {
	Problems  []logic.Keys // one per group, as written
	Solutions []Origin     // one per entry
	Omitted   []Omission
	Kernels   []kernel.Spec // the generated ones, by name
}

// Origin is where a solution came from and what became of its settings.
type Origin struct {
	Conditions
	Position, Line int
	Name, Kernel   string
	Keys           logic.Keys // that rebuild it; nil for a hand-written kernel
	NotFollowed    []string
	Notes          []string
}

// Omission is a solution that was left out.
type Omission struct {
	Position, Line int
	Kernel         string // the custom kernel, if that is what it lacks
	Cause          string
}

// Key is the row's sizes as the host reads and sorts them.
func (r Row) Key(kind Kind) []int {
	if kind != Range {
		return r.Size[:]
	}
	var bounds []int
	for i := range r.Size {
		bounds = append(bounds, r.Size[i], r.UpTo[i])
	}
	return bounds
}

// Count is the number of entries.
func (h *Header) Count() int {
	if len(h.Groups) == 0 {
		return 0
	}
	last := h.Groups[len(h.Groups)-1]
	return last.First + last.Count
}

func (r *Record) setDigests() error {
	reaching := []any{r.Kind, r.CUCount, r.Groups, r.Entries}
	if r.IsAPU != nil {
		reaching = append(reaching, *r.IsAPU)
	}
	content, outline := sha256.New(), sha256.New()
	err := errors.Join(encodeTo(content, reaching), encodeTo(outline, []any{r.Host, r.CUCount, r.IsAPU, r.IsFallback, r.Groups}))
	r.Digest, r.Outline = [sha256.Size]byte(content.Sum(nil)), [sha256.Size]byte(outline.Sum(nil))
	return err
}

// WriteFile writes the record, with its digests.
func (r *Record) WriteFile(path string) error {
	if err := r.setDigests(); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(encodeTo(file, &r.Header, r.Entries, &r.Provenance), file.Close())
}

func encodeTo(w io.Writer, values ...any) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	return errors.Join(msgpack.NewEncoder(buffered).SetSortMapKeys(true).EncodeMulti(values...), buffered.Flush())
}

// readRecord decodes the leading values of a record's file.
func readRecord(path string, parts ...any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := msgpack.NewDecoder(bufio.NewReaderSize(file, 64<<10)).DecodeMulti(parts...); err != nil {
		return fmt.Errorf("%s is not a record from kernelgen expand: %w", path, err)
	}
	return nil
}

// readHeader returns a header whose slices a worker shares between its requests, so they must not be changed.
func readHeader(ctx context.Context, path string) (Header, error) {
	type key struct{ path string }
	return memo.Of(ctx, key{path}, []string{path}, func() (header Header, err error) {
		err = readRecord(path, &header)
		return header, err
	})
}

// Entries reads the entries from the part's record.
func (p *Part) Entries() (entries [][]byte, err error) {
	err = readRecord(p.Record, new(msgpack.RawMessage), &entries)
	return entries, err
}

// Provenance reads the provenance from the part's record.
func (p *Part) Provenance() (provenance Provenance, err error) {
	err = readRecord(p.Record, new(msgpack.RawMessage), new(msgpack.RawMessage), &provenance)
	return provenance, err
}
