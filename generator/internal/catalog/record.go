package catalog

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/vmihailenco/msgpack/v5"

	"rules_rocm/generator/internal/logic"
	"rules_rocm/generator/internal/target"
)

// Record is what one logic file gives one target's catalogs. Its file is three msgpack values in
// the order of the fields, so that a step reads no further than it needs.
type Record struct {
	Header
	Entries    [][]byte // from Entry.Encode or EncodeClassic, group after group
	Provenance Provenance
}

// Header is all that laying out a library needs.
type Header struct {
	Source       string // the logic file; it reaches messages and reports, never the library
	Architecture string // the file's; there are no groups if it is not the target's
	Target       target.ID
	Kind         logic.Kind
	CUCount      int
	Classic      bool // it gives a launch manifest, not a catalog
	Groups       []Group
	Helpers      []string // the helper symbols that the entries need
	Digest       [sha256.Size]byte
}

// Group is the run of a record's entries that share a problem type.
type Group struct {
	Problem      logic.ProblemType
	First, Count int
	Table        []Row // sorted by key
}

// Row of a size table.
type Row struct {
	Size, UpTo logic.Size // as in logic.Row
	Entry      int        // its place in Record.Entries
}

// Provenance is what a report tells beyond the catalogs.
type Provenance struct {
	Solutions []Origin // one per entry
	Omitted   []Origin
	Specs     map[string][]byte // the body of each generated kernel's spec
}

// Origin is where a solution came from and what became of its settings.
type Origin struct {
	Position, Line int
	Name, Kernel   string
	Tile           [3]int // M, N and DepthU
	SizeMultiple   [3]int // of M, N and K
	GlobalSplitU   int
	NotFollowed    []string
	Notes          []string
}

// Key is the row's sizes as the host reads and sorts them.
func (r Row) Key(kind logic.Kind) []int {
	if kind != logic.Range {
		return r.Size[:]
	}
	var bounds []int
	for i := range r.Size {
		bounds = append(bounds, r.Size[i], r.UpTo[i])
	}
	return bounds
}

func (h *Header) entries() int {
	if len(h.Groups) == 0 {
		return 0
	}
	last := h.Groups[len(h.Groups)-1]
	return last.First + last.Count
}

// WriteFile writes the record, with a digest of all that reaches the library.
func (r *Record) WriteFile(path string) error {
	content, err := marshal([]any{r.Kind, r.CUCount, r.Groups, r.Entries})
	if err != nil {
		return err
	}
	r.Digest = sha256.Sum256(content)
	var file []byte
	for _, part := range []any{&r.Header, r.Entries, sortedProvenance(r.Provenance)} {
		encoded, err := marshal(part)
		if err != nil {
			return err
		}
		file = append(file, encoded...)
	}
	return os.WriteFile(path, file, 0o666)
}

// sortedProvenance is p in a form whose map the encoder writes in order.
func sortedProvenance(p Provenance) any {
	specs := make(map[string]any, len(p.Specs))
	for name, body := range p.Specs {
		specs[name] = body
	}
	return map[string]any{"Solutions": p.Solutions, "Omitted": p.Omitted, "Specs": specs}
}

// readRecord decodes the leading values of a record's file.
func readRecord(path string, parts ...any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := msgpack.NewDecoder(file).DecodeMulti(parts...); err != nil {
		return fmt.Errorf("%s is not a record from kernelgen expand: %w", path, err)
	}
	return nil
}

// ReadProvenance reads that part of a record's file.
func ReadProvenance(path string) (Provenance, error) {
	var p Provenance
	err := readRecord(path, new(msgpack.RawMessage), new(msgpack.RawMessage), &p)
	return p, err
}
