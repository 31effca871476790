package tuning

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/generator/internal/logic"
)

// signature starts each file that we wrote, and may therefore replace.
const signature = "# Written by kernelgen "

// Logic is an Equality file for one problem type.
type Logic struct {
	logic.Draft
	Name   string // of the problem type
	Origin string // the verb that wrote it, and how the rows were chosen
	Rows   []Row  // without any, there is no file
}

// Row gives a size to the solution at a position.
type Row struct {
	Size     logic.Size
	Position int
	Remark   string
}

// Text is the file's content.
func (l *Logic) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s%s\n%s%sExactLogic:  # [M, N, batch, K], and the solution\n", signature, l.Origin, l.Head(), l.Body())
	for _, row := range slices.SortedFunc(slices.Values(l.Rows), func(a, b Row) int { return slices.Compare(a.Size[:], b.Size[:]) }) {
		fmt.Fprintf(&text, "  - %s  # %s\n", logic.Row{Size: row.Size, Position: row.Position}.Text(), row.Remark)
	}
	return text.String()
}

// Write puts each logic in a file of dir, and returns their paths. One without rows removes what an earlier run wrote for its problem type.
// If somebody else's file has one of the names, nothing is written.
func Write(dir string, all []*Logic) (paths []string, err error) {
	for _, l := range all {
		stem := filepath.Join(dir, l.Architecture+"_"+strings.TrimSuffix(strings.TrimPrefix(l.Name, "Cijk_"), "_UserArgs"))
		if l.CUCount != 0 {
			stem += fmt.Sprintf("_CU%d", l.CUCount)
		}
		path := stem + ".yaml"
		for n := 2; slices.Contains(paths, path); n++ {
			path = fmt.Sprintf("%s_%d.yaml", stem, n)
		}
		old, err := os.ReadFile(path)
		if err == nil && !bytes.HasPrefix(old, []byte(signature)) {
			return nil, fmt.Errorf("%s was not written by kernelgen, and is in the way; move it, or name another folder with --out", path)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		paths = append(paths, path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for i, l := range all {
		if len(l.Rows) > 0 {
			err = replaceFile(paths[i], l.Text())
		} else if err = os.Remove(paths[i]); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// replaceFile leaves the old content or the new, whenever it is stopped.
func replaceFile(path, text string) error {
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	if err := os.WriteFile(draft, []byte(text), 0o666); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, path)
}
