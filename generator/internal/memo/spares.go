package memo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const spareExtension = ".spare"

// Spares is a folder with a second hard link to each file that a worker has written. Bazel deletes an action's outputs before
// each run, and a link brings an unchanged one back far sooner than writing it does. A nil Spares keeps nothing.
type Spares struct {
	request
	dir  string
	used sync.Map // the names of the spares that this request has wanted
}

// SparesIn returns the spares for one request, or nil outside a worker or without a folder.
func SparesIn(ctx context.Context, dir string) (*Spares, error) {
	r, isInWorker := ctx.Value(requestKey{}).(request)
	if !isInWorker || dir == "" {
		return nil, nil
	}
	return &Spares{request: r, dir: dir}, os.MkdirAll(dir, 0o777)
}

type spareKey struct{ path string }

// written is how a spare was made.
type written struct {
	settings any
	info     fs.FileInfo
}

// Write makes the file at path, and in a worker labels it with its digest. Its content must follow from the comparable settings and the files at sources alone.
func (s *Spares) Write(path string, settings any, sources []string, write func(path string) error) error {
	if s == nil {
		return write(path)
	}
	name := fmt.Sprintf("%x%s", sha256.Sum256([]byte(path)), spareExtension)
	s.used.Store(name, true)
	spare := filepath.Join(s.dir, name)
	if last, found := s.recall(spareKey{spare}, sources); found && last.(written).fits(settings, spare) && os.Link(spare, path) == nil {
		return nil
	}
	if err := errors.Join(os.RemoveAll(spare), write(path)); err != nil {
		return err
	}
	if err := labelWithDigest(path); err != nil {
		return err
	}
	// A file system without hard links only costs time.
	if info, err := os.Stat(path); err == nil && os.Link(path, spare) == nil {
		s.remember(spareKey{spare}, sources, written{settings, info})
	}
	return nil
}

// fits checks the spare itself too, since a user may have changed the output, or another worker replaced it.
func (w written) fits(settings any, spare string) bool {
	now, err := os.Stat(spare)
	return err == nil && w.settings == settings && os.SameFile(w.info, now) && w.info.Size() == now.Size() && w.info.ModTime().Equal(now.ModTime())
}

// DropUnused deletes the spares of files that this request has not written.
func (s *Spares) DropUnused() error {
	if s == nil {
		return nil
	}
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if _, isUsed := s.used.Load(entry.Name()); !isUsed && strings.HasSuffix(entry.Name(), spareExtension) {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, entry.Name())))
		}
	}
	return err
}
